tool_sources += files('draft.c', 'reduce.c')
