UNIT_TESTS += tests/unit/bars.test
END_TO_END_TESTS += tests/e2e/screens.py
END_TO_END_TESTS += tests/e2e/french.py
EXTRA_DIST += tests/screens
