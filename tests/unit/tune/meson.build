unit_tests += {'tune': files('test_search.c')}
