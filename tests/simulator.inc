# Tests of the model, the CTF reader and the cache, and the simulator that some of them use.
libtests_a_SOURCES += tests/unit/story.c tests/unit/story.h

UNIT_TESTS += \
	tests/unit/cache.test
