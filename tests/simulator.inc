# Tests of the model, the CTF reader and the cache, and the simulator that some of them use.
SIMULATOR = tests/sim/simulator.c tests/sim/simulator.h
libtests_a_SOURCES += tests/unit/story.c tests/unit/story.h $(SIMULATOR)

check_PROGRAMS += tests/sim/simulate
tests_sim_simulate_SOURCES = tests/sim/simulate.c $(SIMULATOR)
tests_sim_simulate_LDADD = $(GLIB_LIBS)

UNIT_TESTS += \
	tests/unit/cache.test \
	tests/unit/gaps.test \
	tests/unit/lifetime.test \
	tests/unit/modes.test \
	tests/unit/properties.test \
	tests/unit/scheduler.test \
	tests/unit/track.test \
	tests/unit/values.test

END_TO_END_TESTS += tests/e2e/cache.py tests/e2e/ctf_traces.py tests/e2e/ctf_damage.py
EXTRA_DIST += tests/e2e/simulated.py
