tool_sources += files(
  'columns.c', 'figures.c', 'history.c', 'measurement.c', 'migrate.c', 'origin.c',
  'ranking.c', 'results.c', 'results_read.c', 'results_write.c', 'runner.c', 'trend.c',
)
