core_sources += files(
  'blocks.c', 'chunk.c', 'culler.c', 'snapshot.c', 'world.c', 'mesh/binary.c', 'mesh/blockwise.c',
  'mesh/mesh.c',
)
# Whatever links the core without the tool adds this.
unhashed_source = files('unhashed.c')
