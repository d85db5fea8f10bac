tool_sources += files(
  'grid.c', 'history_table.c', 'obj.c', 'overview.c', 'ranking_table.c', 'table.c',
)
subdir('export')
