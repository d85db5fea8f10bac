core_sources += files(
  'beam.c', 'chunk.c', 'marks.c', 'pass.c', 'scene.c', 'sweeper.c',
  'grid/close.c', 'grid/face.c', 'grid/gather.c', 'grid/grid.c', 'grid/kernels_scalar.c',
  'grid/query.c', 'grid/surfaces.c',
  'skyline/heights.c', 'skyline/kernels_scalar.c', 'skyline/leaks.c', 'skyline/lines.c',
  'skyline/open.c', 'skyline/record.c', 'skyline/seed.c', 'skyline/skyline.c', 'skyline/stacks.c',
)
sse4_sources += files('grid/kernels_sse4.c', 'skyline/kernels_sse4.c')
avx2_sources += files('grid/kernels_avx2.c', 'skyline/kernels_avx2.c')
avx512_sources += files('skyline/kernels_avx512.c')
neon_sources += files('grid/kernels_neon.c', 'skyline/kernels_neon.c')
simd128_sources += files('grid/kernels_simd128.c', 'skyline/kernels_simd128.c')
subdir('parallel')
subdir('reuse')
