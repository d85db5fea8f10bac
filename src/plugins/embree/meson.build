# Embree has no pkg-config file. Debian 12 has version 3; later systems have 4.
embree_version = cc.has_header('embree4/rtcore.h') ? '4' : '3'
embree = cc.find_library('embree' + embree_version,
  has_headers: 'embree@0@/rtcore.h'.format(embree_version),
  required: get_option('embree'),
)
summary('embree', embree.found() ? true : 'NO (libembree-dev adds it)',
  section: 'Features',
  bool_yn: true,
)

if embree.found()
  # The core is linked in privately, so the plug-in is one file. Embree's thread library cannot be
  # unloaded safely, hence nodelete.
  shared_module('embree', 'depth.c', 'embree.c', 'occluder.c',
    name_prefix: '',
    name_suffix: 'so',
    c_args: '-DCB_EMBREE_VERSION=' + embree_version,
    include_directories: src_include,
    dependencies: [embree, core_deps],
    link_with: core,
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'),
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / 'cullbench',
  )
endif
