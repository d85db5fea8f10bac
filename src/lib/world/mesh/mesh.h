/* From a chunk and its six neighbours to quads. Everything here is pure, so any thread may run it.
 */
#ifndef CB_WORLD_MESH_MESH_H
#define CB_WORLD_MESH_MESH_H

#include "lib/world/snapshot.h"

#define CB_MESHERS 3

/* "naive", "greedy" or "binary". */
const char *cb_mesher_name(cb_mesher mesher);
/* A usage error for an unknown name. */
bool cb_mesher_parse(const char *name, cb_mesher *mesher, cb_error *error);

/* Like cb_mesh_chunk: `quads` has room for CB_MAX_QUADS, and the count is returned. */
size_t cb_mesh_neighbourhood(const cb_neighbourhood *around, cb_mesher mesher, cb_quad *quads);

/* The number of block faces that a quad covers. */
static inline uint32_t cb_quad_area(const cb_quad *quad)
{
    return (uint32_t)quad->size[0] * quad->size[1] * quad->size[2];
}

/* In blocks from the chunk's lowest corner, 0 to 16, anticlockwise as seen from the front. */
void cb_quad_corners(const cb_quad *quad, int32_t corners[4][3]);

/* One chunk's quads, kept. */
typedef struct cb_mesh {
    size_t count;
    cb_quad quads[];
} cb_mesh;

/* A copy to free with free(), or NULL when out of memory. */
cb_mesh *cb_mesh_create(const cb_quad *quads, size_t count);

#endif
