core_sources += files(
  'open.c', 'options.c', 'store.c', 'store_changes.c', 'store_history.c',
  'frustum/frustum.c',
)
subdir('beam')
subdir('beam/region')
subdir('graph')
subdir('raster')
