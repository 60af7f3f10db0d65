UNIT_TESTS += tests/unit/text_reader.test
END_TO_END_TESTS += tests/e2e/inputs.py tests/e2e/record.py tests/e2e/text_traces.py
EXTRA_DIST += tests/fuzz/text.c
