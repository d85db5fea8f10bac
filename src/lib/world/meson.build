core_sources += files('culler.c', 'world.c', 'mesh/binary.c', 'mesh/blockwise.c')
