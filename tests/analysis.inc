# Tests of the analyses and the reports.
libtests_a_SOURCES += tests/unit/plot.c tests/unit/plot.h

UNIT_TESTS += \
	tests/unit/explain.test \
	tests/unit/findings.test \
	tests/unit/search.test \
	tests/unit/statistics.test

END_TO_END_TESTS += tests/e2e/analysis.py
