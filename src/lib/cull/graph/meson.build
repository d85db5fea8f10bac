core_sources += files('atlas.c', 'graph.c', 'grid.c', 'layers.c', 'search.c', 'slopes.c', 'ways.c')
