demodir = $(pkgdatadir)/demo/kernel
dist_demo_DATA = data/demo/kernel/metadata data/demo/kernel/k_0 data/demo/kernel/k_1 \
	data/demo/kernel/k_2 data/demo/kernel/k_3

# So that --demo works before installing.
noinst_DATA = demo-trace
demo-trace:
	$(AM_V_GEN)rm -f $@ && ln -s $(abs_srcdir)/data/demo $@
CLEANFILES += demo-trace
