libschedview_a_SOURCES += \
	src/import/cache.c \
	src/import/cache.h \
	src/import/cache_key.c \
	src/import/ctf/ctf.c \
	src/import/ctf/ctf.h \
	src/import/ctf/events.c \
	src/import/ctf/events.h \
	src/import/ctf/graph.c \
	src/import/ctf/graph.h \
	src/import/ctf/read.c \
	src/import/ctf/salvage.c \
	src/import/ctf/salvage.h
