core_deps = [cc.find_library('m', required: false)]

# Each folder adds its files to these lists. A SIMD file is built with its own flags, and only for a
# CPU family that has its set.
core_sources = base_sources
sse4_sources = []
avx2_sources = []
avx512_sources = []
neon_sources = []
simd128_sources = []
foreach folder : ['scene', 'view', 'cull', 'world']
  subdir(folder)
endforeach

avx2_flags = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
isa_flags = {
  'sse4': ['-msse4.2', '-mpopcnt'],
  'avx2': avx2_flags,
  'avx512': avx2_flags + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  'neon': [],
  'simd128': ['-msimd128'],
}
core_args = []
if cc.get_id() == 'msvc'
  isa_flags += {'sse4': [], 'avx2': ['/arch:AVX2'], 'avx512': ['/arch:AVX512']}
elif cc.get_id() == 'gcc' and host_machine.system() == 'windows'
  # GCC does not align the stack for 32-byte spills there (its bug 54412).
  core_args += '-Wa,-muse-unaligned-vector-move'
endif
if host_machine.system() == 'windows' and get_option('default_library') != 'static'
  core_args += '-DCB_BUILDING_DLL'
endif

kernels = []
foreach isa : family_isas
  sources = get_variable(isa + '_sources')
  if sources.length() > 0
    kernels += static_library('kernels-' + isa, sources,
      c_args: core_args + isa_flags[isa],
      include_directories: src_include,
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach

core = static_library('core', core_sources,
  c_args: core_args,
  dependencies: core_deps,
  include_directories: src_include,
  link_whole: kernels,
  gnu_symbol_visibility: 'hidden',
)
