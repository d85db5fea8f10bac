/* Visible faces: from a chunk and its neighbours to a cb_snapshot. */
#ifndef CB_BASE_WORLD_SNAPSHOT_H
#define CB_BASE_WORLD_SNAPSHOT_H

#include "base/world/world.h"

/* NULL is air. Retain the seven chunks to keep a neighbourhood while the world changes. */
typedef struct cb_neighbourhood {
    cb_chunk_pos pos;
    const cb_chunk *centre;
    const cb_chunk *sides[CB_SIDES];
} cb_neighbourhood;

cb_neighbourhood cb_world_neighbourhood(const cb_world *world, cb_chunk_pos pos);

/* Pure, so any thread may run it. */
void cb_snapshot_take(cb_snapshot *snapshot, const cb_neighbourhood *around);

/* The snapshot as cb_scene_prepare_rows takes a chunk. The rows point into it. */
cb_chunk_rows cb_snapshot_rows(const cb_snapshot *snapshot);

static inline bool cb_snapshot_drawable(const cb_snapshot *snapshot)
{
    return snapshot->has_faces || snapshot->has_entity;
}

#endif
