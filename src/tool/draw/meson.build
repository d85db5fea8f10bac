tool_sources += files('gpu_tables.c')
if have['draw']
  tool_sources += files(
    'ballast.c', 'context.c', 'draw_list.c', 'exact_pixel.c', 'gl.c', 'gpu_boxes.c', 'gpu_cull.c',
    'gpu_hiz.c', 'meshes.c', 'pipeline.c', 'renderer.c',
  )
else
  tool_sources += files('absent.c')
endif
if have['draw'] and have['window']
  tool_sources += files('viewer.c')
endif
