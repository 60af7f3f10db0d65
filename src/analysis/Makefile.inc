libschedview_a_SOURCES += \
	src/analysis/contention.c \
	src/analysis/contention.h \
	src/analysis/critical_path.c \
	src/analysis/critical_path.h \
	src/analysis/event_match.c \
	src/analysis/event_match.h \
	src/analysis/explain.c \
	src/analysis/explain.h \
	src/analysis/finding_text.c \
	src/analysis/findings.c \
	src/analysis/findings.h \
	src/analysis/latency.c \
	src/analysis/latency.h \
	src/analysis/names.c \
	src/analysis/names.h \
	src/analysis/query.c \
	src/analysis/query.h \
	src/analysis/scope.c \
	src/analysis/scope.h \
	src/analysis/search.c \
	src/analysis/search.h \
	src/analysis/slice_match.c \
	src/analysis/slice_match.h \
	src/analysis/statistics.c \
	src/analysis/statistics.h \
	src/analysis/tally.c
