tool_sources += files('csv.c', 'obj.c', 'table.c')
subdir('export')
