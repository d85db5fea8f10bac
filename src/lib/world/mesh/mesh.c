#include "lib/world/mesh/blockwise.h"

size_t cb_mesh_chunk(const cb_world *world, cb_chunk_pos pos, cb_mesher mesher, cb_quad *quads)
{
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    if (!chunk || chunk->opaque_count + chunk->clear_count == 0)
        return 0;
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    if (mesher == CB_MESHER_NAIVE)
        return cb_mesh_naive(&around, quads);
    if (mesher == CB_MESHER_GREEDY)
        return cb_mesh_greedy(&around, quads);
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, &around);
    return cb_mesh_snapshot(&snapshot, quads);
}
