unit_tests += {
  'beam-kernels': files('test_kernels.c'),
  'beam-skyline': files('test_skyline.c'),
  'beam-margins': files('test_margins.c'),
  'beam-stacks': files('test_stacks.c'),
}
