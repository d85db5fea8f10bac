src_include = include_directories('.')
subdir('base')
subdir('lib')

libcullbench = library('cullbench',
  include_directories: src_include,
  gnu_symbol_visibility: 'hidden',
  objects: core.extract_all_objects(recursive: true), # zig's linker for macOS has no link_whole
  dependencies: core_deps,
  version: meson.project_version(),
  kwargs: host_machine.system() == 'windows' ? {'name_prefix': '', 'soversion': ''} : {'soversion': '1'},
  install: true,
)
is_dll = host_machine.system() == 'windows' and get_option('default_library') == 'shared'
dll_args = is_dll ? ['-DCB_DLL'] : []
cullbench_dep = declare_dependency(
  link_with: libcullbench,
  compile_args: dll_args,
  include_directories: src_include,
)
meson.override_dependency('cullbench', cullbench_dep)
install_headers('cullbench.h')
import('pkgconfig').generate(libcullbench,
  description: 'Occlusion culling for block games',
  extra_cflags: dll_args,
)

install_subdir('bindings', install_dir: get_option('datadir') / 'cullbench')
