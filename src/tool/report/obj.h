/* A world's mesh as Wavefront OBJ. */
#ifndef CB_REPORT_OBJ_H
#define CB_REPORT_OBJ_H

#include <stdio.h>

#include "tool/worlds/mesh.h"

/* Writes the quads of these chunks, in world coordinates. A failed write shows in ferror(file). */
void cb_obj_write(FILE *file, const cb_world *world, const cb_pos_list *chunks, cb_mesher mesher,
                  cb_quad scratch[CB_MAX_QUADS]);

#endif
