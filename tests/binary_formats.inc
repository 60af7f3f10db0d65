END_TO_END_TESTS += tests/e2e/perf_data.py tests/e2e/trace_dat.py
TRACE_ARCHIVES += tests/traces/variants.tar.xz
EXTRA_DIST += tests/e2e/binary_formats.py tests/fuzz/perf.c
UNIT_TESTS += tests/unit/ended_cpus.test
