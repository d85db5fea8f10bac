/* The two meshers that look at one block at a time. They work out visible faces for themselves,
 * so they are also an independent check on snapshots. */
#ifndef CB_WORLD_MESH_BLOCKWISE_H
#define CB_WORLD_MESH_BLOCKWISE_H

#include "base/world/snapshot.h"

/* The centre chunk must not be NULL. */
size_t cb_mesh_naive(const cb_neighbourhood *around, cb_quad *quads);
size_t cb_mesh_greedy(const cb_neighbourhood *around, cb_quad *quads);

#endif
