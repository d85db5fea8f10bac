tool_sources += files(
  'columns.c', 'figures.c', 'instructions.c', 'measurement.c', 'migrate.c', 'origin.c', 'results.c', 'results_read.c',
  'results_write.c', 'runner.c', 'stats.c',
)
