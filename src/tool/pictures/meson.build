tool_sources += files(
  'buffers.c', 'canvas.c', 'explain.c', 'font.c', 'legend.c', 'lines.c', 'map.c', 'paints.c',
  'picture.c', 'scene.c', 'shade.c', 'wireframe.c',
)
