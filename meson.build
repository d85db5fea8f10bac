project('cullbench', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>= 0.61.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')

# Without contraction, every kernel and compiler rounds alike.
if cc.get_argument_syntax() == 'msvc'
  # MSVC contracts only when asked, and clang-cl unless told not to.
  add_project_arguments('-D_CRT_SECURE_NO_WARNINGS',
    cc.get_id() == 'clang-cl' ? ['/clang:-ffp-contract=off'] : [],
    language: 'c',
  )
else
  add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno', language: 'c')
  add_project_arguments(
    cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
    language: 'c',
  )
endif

subdir('src')
subdir('scripts/cmake')

if get_option('tool')
  subdir('src/tool')
  cullbench = executable('cullbench', cli_sources,
    dependencies: internal_dep,
    install: not meson.is_subproject(),
  )
endif

if get_option('tool') and not meson.is_subproject()
  subdir('docs/examples')
  subdir('src/plugins/embree')
  subdir('scripts/packaging')
  if get_option('tests').allowed()
    subdir('tests')
  endif
endif
