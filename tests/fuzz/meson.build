# Each folder adds {name: files} to fuzz_targets, which become fuzz-NAME.
fuzz_targets = {}
foreach folder : ['worlds', 'paths', 'replay', 'gate', 'command']
  subdir(folder)
endforeach

foreach name, sources : fuzz_targets
  executable('fuzz-' + name, sources, 'only.c',
    dependencies: internal_dep,
    include_directories: test_include,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
