unit_tests += {'replay': files('test_replay.c'), 'own-clock': files('test_own_clock.c')}
