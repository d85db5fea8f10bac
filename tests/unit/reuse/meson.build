unit_tests += {
  'reuse': files('test_reuse.c', 'maze.c'),
  'reuse-margins': files('test_margins.c', 'maze.c'),
}

executable('bench-reuse', 'bench_reuse.c', dependencies: internal_dep, build_by_default: false)
