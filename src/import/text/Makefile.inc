libschedview_a_SOURCES += \
	src/import/text/text.c \
	src/import/text/text.h
