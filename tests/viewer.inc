# Tests and benchmarks of the viewer: in a terminal, from scripts, and under random input.
UNIT_TESTS += tests/unit/random_keys.test
EXTRA_DIST += tests/unit/viewer_rig.h
END_TO_END_TESTS += tests/e2e/scripts.py tests/e2e/terminal.py
EXTRA_DIST += tests/e2e/terminals.py

EXTRA_PROGRAMS += bench/frames
CLEANFILES += bench/frames
EXTRA_DIST += bench/link.py
