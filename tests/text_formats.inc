UNIT_TESTS += tests/unit/text_reader.test
EXTRA_DIST += tests/fuzz/text.c
