unit_tests += {
  'property': scenario_sources + files(
    'checks.c', 'probes.c', 'test_property.c', 'variants.c', '../reuse/maze.c',
    '../truth/reference.c',
  ),
  'property-levels': scenario_sources + files('test_levels.c'),
}
