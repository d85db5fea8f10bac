tool_sources += files(
  'bundled.c', 'command.c', 'cullers.c', 'placement.c', 'plan.c', 'range.c',
  'run_names.c', 'scenario.c', 'settings.c', 'spec_text.c', 'switches.c',
)
