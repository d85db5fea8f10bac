tool_sources += files(
  'csv.c', 'csv_number.c', 'json_get.c', 'json_parse.c', 'json_write.c', 'pool.c', 'text.c',
)
