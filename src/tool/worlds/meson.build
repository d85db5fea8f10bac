tool_sources += files(
  'archive.c', 'placer.c', 'census.c', 'column_set.c', 'mesh.c', 'world.c', 'edit.c', 'find.c', 'import.c',
  'loader.c', 'npy.c', 'options.c', 'report.c', 'rules.c', 'tree.c', 'vox.c', 'gen/column.c', 'gen/gen.c',
  'gen/city.c', 'gen/noise.c', 'gen/terrain.c', 'gen/town.c', 'minecraft/dimensions.c', 'own/cbw_decode.c',
  'own/cbw_encode.c', 'land/height_map.c', 'land/land.c', 'lod.c', 'own/world_json.c',
)
if have['minecraft'] or have['luanti']
  tool_sources += files('inflate.c')
endif
if have['minecraft']
  tool_sources += files(
    'minecraft/block_classes.c', 'minecraft/column.c', 'minecraft/id_table.c', 'minecraft/linear.c',
    'minecraft/nbt.c', 'minecraft/numbered.c', 'minecraft/region.c',
    'minecraft/save.c', 'minecraft/schematic.c', 'minecraft/section.c', 'minecraft/states.c',
  )
endif
if have['luanti']
  tool_sources += files(
    'luanti/luanti.c', 'luanti/map_block.c', 'luanti/node_classes.c', 'luanti/sqlite_map.c',
  )
endif
if have['luanti'] and have['leveldb']
  tool_sources += files('luanti/leveldb_map.c')
endif
