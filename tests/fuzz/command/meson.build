fuzz_targets += {'command': files('command.c')}
