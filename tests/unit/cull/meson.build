unit_tests += {
  'borders': scenario_sources + files('test_borders.c', '../property/variants.c'),
  'host': files('test_host.c'),
  'scene': files('test_scene.c', 'landscape.c'),
  'scene-memory': files('test_memory.c', 'landscape.c'),
}

executable('bench-memory', 'bench_memory.c', dependencies: internal_dep, build_by_default: false)
