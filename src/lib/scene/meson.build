core_sources += files('engine_chunk.c', 'held.c', 'overhangs.c', 'scene.c')
