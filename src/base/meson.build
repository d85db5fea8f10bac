base_sources = files(
  'camera.c', 'chunk_map.c', 'clock.c', 'cpu.c', 'error.c', 'frustum.c', 'heap.c',
  'node.c', 'pos.c', 'regions.c', 'rows.c', 'table.c', 'trig.c', 'words.c', 'world/blocks.c',
  'world/chunk.c', 'world/snapshot.c', 'world/world.c',
)

config = configuration_data()
config.set_quoted('CB_VERSION_TEXT', meson.project_version())
family_isas = {
  'x86_64': ['sse4', 'avx2', 'avx512'],
  'aarch64': ['neon'],
  'wasm32': ['simd128'],
}.get(host_machine.cpu_family(), [])
foreach isa : ['sse4', 'avx2', 'avx512', 'neon', 'simd128']
  config.set10('CB_HAVE_' + isa.to_upper(), isa in family_isas)
endforeach
configure_file(output: 'config.h', configuration: config)
