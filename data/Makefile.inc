demodir = $(pkgdatadir)/demo/kernel
dist_demo_DATA = data/demo/kernel/metadata data/demo/kernel/k_0 data/demo/kernel/k_1 \
	data/demo/kernel/k_2 data/demo/kernel/k_3

# So that --demo works before installing.
noinst_DATA = demo-trace
demo-trace:
	$(AM_V_GEN)rm -f $@ && ln -s $(abs_srcdir)/data/demo $@
CLEANFILES += demo-trace

dist_pkgdata_DATA = data/config.example
dist_man_MANS = data/schedview.1

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = data/completions/schedview
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = data/completions/_schedview

# Rewrites the tables in docs/reference.md from the program's own, and the man page from that.
.PHONY: manual
manual: schedview demo-trace
	$(AM_V_GEN)python3 $(srcdir)/scripts/make-manual ./schedview $(srcdir)
