screenshots: schedview demo-trace
	cd $(srcdir)/docs/images && LC_ALL=C.UTF-8 XDG_CONFIG_HOME=/dev/null \
		$(abs_builddir)/schedview --demo --theme dark --size 110x28 --script make.script
.PHONY: screenshots
