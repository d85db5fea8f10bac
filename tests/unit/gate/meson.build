unit_tests += {'gate-statistics': files('test_statistics.c')}
