core_sources += files('flood.c', 'planks.c', 'region.c')
