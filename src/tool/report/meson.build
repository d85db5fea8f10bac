tool_sources += files(
  'csv.c', 'grid.c', 'history_table.c', 'obj.c', 'overview.c', 'ranking_table.c', 'table.c',
)
subdir('export')
