libschedview_a_SOURCES += \
	src/import/perf/perf.c \
	src/import/perf/perf.h
