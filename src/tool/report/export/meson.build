tool_sources += files(
  'csv.c', 'escape.c', 'findings.c', 'junit.c', 'markdown.c', 'trace.c', 'trackers.c',
)
