libschedview_a_SOURCES += \
	src/import/ftrace/ftrace.c \
	src/import/ftrace/ftrace.h

if HAVE_TRACECMD
libschedview_a_SOURCES += \
	src/import/ftrace/layout.c \
	src/import/ftrace/layout.h \
	src/import/ftrace/read.c \
	src/import/ftrace/salvage.c \
	src/import/ftrace/salvage.h
endif
