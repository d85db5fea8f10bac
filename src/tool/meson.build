# An optional feature is on when all its packages are found.
features = {
  'minecraft': ['zlib', 'liblz4', 'libzstd'],
  'luanti': ['sqlite3', 'libzstd', 'zlib'],
  'leveldb': ['leveldb'],
  'archives': ['libzip'],
  'pictures': ['libpng'],
  'draw': ['epoxy'],
  'window': ['epoxy', 'sdl2'],
  'instructions': ['valgrind'],
}
tool_deps = [dependency('libcjson'), dependency('libxxhash', version: '>= 0.8.0')]
have = {}
build_info = configuration_data()
foreach feature, packages : features
  deps = []
  found = true
  foreach package : packages
    if package == 'leveldb'
      # It installs no pkg-config file.
      deps += cc.find_library(package, has_headers: 'leveldb/c.h', required: get_option(feature))
    elif package == 'valgrind'
      # Only its header is used.
      deps += dependency(package, required: get_option(feature)).partial_dependency()
    else
      deps += dependency(package, required: get_option(feature))
    endif
    found = found and deps[-1].found()
  endforeach
  tool_deps += found ? deps : []
  have += {feature: found}
  build_info.set10('CB_HAVE_' + feature.to_upper(), found)
endforeach
summary(have, section: 'Features', bool_yn: true)

tool_sources = []
cli_sources = []

# What results say about the build, and where an installed program looks for its scenes.
flags = get_option('optimization') == 'plain' ? [] : ['-O' + get_option('optimization')]
flags += '-ffp-contract=off'
if '@0@'.format(get_option('b_sanitize')) not in ['none', '[]']
  flags += '-fsanitize=@0@'.format(get_option('b_sanitize'))
endif
if get_option('b_lto')
  flags += '-flto'
endif
foreach flag : get_option('c_args')
  # Flags that name folders say more about the machine than the code, and may not be portable C text.
  if not (flag.contains('/') or flag.contains('\\'))
    flags += flag
  endif
endforeach
build_info.set_quoted('CB_COMPILER', cc.get_id() + ' ' + cc.version())
build_info.set_quoted('CB_FLAGS', ' '.join(flags))
build_info.set_quoted('CB_BINDIR', get_option('prefix') / get_option('bindir'))
build_info.set_quoted('CB_DATADIR', get_option('prefix') / get_option('datadir'))
configure_file(output: 'build_info.h', configuration: build_info)

tool_sources += vcs_tag(
  command: ['git', '--git-dir', meson.project_source_root() / '.git', 'rev-parse', '--short=12', 'HEAD'],
  fallback: 'unknown',
  input: 'commit.h.in',
  output: 'commit.h',
)

foreach folder : [
  'system', 'text', 'worlds', 'paths', 'plan', 'replay', 'score', 'results', 'gate', 'draw',
  'reduce', 'tune', 'pictures', 'report', 'cli',
]
  subdir(folder)
endforeach

tool = static_library('tool', tool_sources,
  dependencies: core_deps + tool_deps,
  include_directories: src_include,
  link_with: core,
)
# Everything but the command line, private headers included.
internal_dep = declare_dependency(
  link_with: [tool, core],
  dependencies: core_deps + tool_deps,
  include_directories: src_include,
)
