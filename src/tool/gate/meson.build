tool_sources += files(
  'against.c', 'correctness.c', 'counting.c', 'culling.c', 'gate.c', 'inputs.c',
  'interval.c', 'other_build.c', 'repeat.c', 'serve.c', 'stored_times.c', 'times.c', 'tolerance.c',
  'verdict.c', 'worker.c',
)
