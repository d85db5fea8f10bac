core_sources += files(
  'chunk.c', 'frame.c', 'gather.c', 'kernels_scalar.c', 'projection.c', 'raster.c', 'settings.c',
)
if cc.get_id() != 'msvc'
  sse4_sources += files('kernels_sse4.c')
  avx2_sources += files('kernels_avx2.c')
  avx512_sources += files('kernels_avx512.c')
  neon_sources += files('kernels_neon.c')
endif
