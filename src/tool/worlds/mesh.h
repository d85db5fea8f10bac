/* The meshers by name, and their quads. Any thread may run all of this. */
#ifndef CB_WORLDS_MESH_H
#define CB_WORLDS_MESH_H

#include "base/world/snapshot.h"
#include "tool/worlds/world.h"

#define CB_MESHERS 3

/* "naive", "greedy" or "binary". */
const char *cb_mesher_name(cb_mesher mesher);
/* A usage error for an unknown name. */
bool cb_mesher_parse(const char *name, cb_mesher *mesher, cb_error *error);

/* cb_mesh_chunk, for seven chunks that may have left their world. */
size_t cb_mesh_neighbourhood(const cb_neighbourhood *around, cb_mesher mesher, cb_quad *quads);

/* The number of block faces that a quad covers. */
static inline uint32_t cb_quad_area(const cb_quad *quad)
{
    return (uint32_t)quad->size[0] * quad->size[1] * quad->size[2];
}

/* In blocks from the chunk's lowest corner, 0 to 16, anticlockwise as seen from the front. */
static inline void cb_quad_corners(const cb_quad *quad, int32_t corners[4][3])
{
    const int axis = quad->side / 2;
    const int positive = quad->side & 1;
    /* first x second is the normal. */
    const int first = (axis + 2 - positive) % 3;
    const int second = (axis + 1 + positive) % 3;
    for (int i = 0; i < 4; i++) {
        corners[i][axis] = quad->min[axis] + positive;
        corners[i][first] = quad->min[first] + (i == 1 || i == 2 ? quad->size[first] : 0);
        corners[i][second] = quad->min[second] + (i >= 2 ? quad->size[second] : 0);
    }
}

/* One chunk's quads, kept. */
typedef struct cb_mesh {
    size_t count;
    cb_quad quads[];
} cb_mesh;

/* A copy to free with free(). */
cb_mesh *cb_mesh_create(const cb_quad *quads, size_t count);

#endif
