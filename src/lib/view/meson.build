core_sources += files(
  'camera.c', 'chunk_list.c', 'dump.c', 'frame.c', 'levels.c', 'matrices.c', 'region.c',
  'shadow.c', 'shafts.c', 'view.c',
)
