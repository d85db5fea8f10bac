core_sources += files('engine_chunk.c', 'overhangs.c', 'scene.c')
