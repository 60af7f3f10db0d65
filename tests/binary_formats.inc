UNIT_TESTS += tests/unit/ended_cpus.test
