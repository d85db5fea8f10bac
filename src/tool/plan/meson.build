tool_sources += files(
  'bundled.c', 'command.c', 'cullers.c', 'import_options.c', 'placement.c', 'plan.c', 'range.c',
  'run_names.c', 'scenario.c', 'settings.c', 'spec_text.c', 'sweep_values.c', 'switches.c',
)
