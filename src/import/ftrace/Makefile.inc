libschedview_a_SOURCES += \
	src/import/ftrace/ftrace.c \
	src/import/ftrace/ftrace.h
