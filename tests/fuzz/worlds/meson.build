fuzz_targets += {'worlds-own': files('own.c', 'harness.c')}
if have['pictures'] and have['minecraft']
  fuzz_targets += {'worlds-heights': files('heights.c', 'harness.c')}
endif
if have['minecraft']
  fuzz_targets += {'worlds-minecraft': files('minecraft.c', 'harness.c')}
endif
if have['luanti']
  fuzz_targets += {'worlds-other': files('other.c', 'harness.c')}
endif
