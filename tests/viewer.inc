# Tests and benchmarks of the viewer: in a terminal, from scripts, and under random input.
UNIT_TESTS += tests/unit/random_keys.test
EXTRA_DIST += tests/unit/viewer_rig.h
