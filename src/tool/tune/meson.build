tool_sources += files('course.c', 'knobs.c', 'search.c', 'tune.c')
