demodir = $(pkgdatadir)/demo/kernel
dist_demo_DATA = data/demo/kernel/metadata data/demo/kernel/k_0 data/demo/kernel/k_1 \
	data/demo/kernel/k_2 data/demo/kernel/k_3
