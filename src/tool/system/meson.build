tool_sources += files(
  'crash.c', 'file.c', 'file_name.c', 'folder.c', 'libc.c', 'magic.c', 'output.c', 'progress.c',
)

is_windows = host_machine.system() == 'windows'
foreach name : ['files.c', 'machine.c', 'output.c', 'process.c', 'program.c']
  tool_sources += files((is_windows ? 'windows' : 'posix') / name)
endforeach

if is_windows
  tool_sources += files('windows/win32.c')
  cli_sources += import('windows').compile_resources('windows/program.rc',
    depend_files: 'windows/program.manifest',
    include_directories: include_directories('windows'),
  )
  tool_deps += [cc.find_library('shlwapi'), cc.find_library('winpthread', static: true)]
  # As much stack as Linux gives.
  tool_deps += declare_dependency(link_args: '-Wl,--stack,8388608')
else
  tool_deps += [dependency('threads'), cc.find_library('dl', required: false)]
endif
if host_machine.system() != 'linux'
  tool_deps += declare_dependency(compile_args: ['-include', meson.current_source_dir() / 'libc.h'])
endif
