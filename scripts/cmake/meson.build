# What lets CMake's find_package(cullbench) give the target cullbench::cullbench.
folder = get_option('libdir') / 'cmake' / 'cullbench'
up = []
foreach part : folder.split('/')
  up += '..'
endforeach
configure_file(
  input: 'cullbenchConfig.cmake.in',
  output: 'cullbenchConfig.cmake',
  configuration: {
    'PREFIX_FROM_HERE': '/'.join(up),
    'LIBDIR': get_option('libdir'),
    'INCLUDEDIR': get_option('includedir'),
    'IS_DLL': is_dll ? 'TRUE' : 'FALSE',
  },
  format: 'cmake@',
  install_dir: folder,
)
configure_file(
  input: 'cullbenchConfigVersion.cmake.in',
  output: 'cullbenchConfigVersion.cmake',
  configuration: {'VERSION': meson.project_version()},
  format: 'cmake@',
  install_dir: folder,
)
