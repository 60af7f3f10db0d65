libschedview_a_SOURCES += \
	src/ui/canvas.c \
	src/ui/canvas.h \
	src/ui/theme.c \
	src/ui/theme.h
