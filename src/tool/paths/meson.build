tool_sources += files(
  'convention.c', 'keyframes.c', 'load.c', 'log.c', 'optics.c', 'options.c', 'path.c',
  'partial_load.c',
  'read_commands.c', 'read_flashback.c', 'read_json.c', 'read_table.c', 'read_timelines.c', 'write.c',
  'gen/cave.c', 'gen/explore.c', 'gen/flight.c', 'gen/generate.c', 'gen/play.c', 'gen/route.c',
  'gen/survey.c', 'gen/walk.c',
)
