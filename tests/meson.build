# Each folder of unit/ adds {name: files} to unit_tests; the name is the test's and its program's.
unit_tests = {}
test_include = include_directories('.')
foreach folder : [
  'system', 'text', 'world', 'formats', 'camera', 'paths', 'mesh', 'truth', 'cull', 'raster',
  'graph', 'beam', 'property', 'parallel', 'reuse', 'stream', 'replay', 'gate', 'tune', 'draw',
]
  subdir('unit' / folder)
endforeach

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  foreach name, sources : unit_tests
    program = executable('test-' + name, sources,
      dependencies: [internal_dep, cmocka],
      include_directories: test_include,
    )
    test(name, program, timeout: 600, workdir: meson.current_source_dir())
  endforeach
endif

if get_option('fuzz')
  subdir('fuzz')
endif
