core_sources += files('engine_chunk.c', 'scene.c')
