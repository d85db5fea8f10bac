core_sources += files('casters.c', 'cells.c', 'march.c', 'orthographic.c', 'sweep.c')
