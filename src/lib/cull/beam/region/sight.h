/* The answer to one region query, as sweeps or the flood add to it. */
#ifndef CB_CULL_BEAM_REGION_SIGHT_H
#define CB_CULL_BEAM_REGION_SIGHT_H

#include "lib/cull/beam/scene.h"

typedef struct cb_sight {
    const cb_beam_scene *scene;
    const cb_region_query *query;
    cb_chunk_pos home;     /* holds the lowest corner of the eyes */
    cb_chunk_pos min, max; /* the chunks in range of any eye, both ends included */
    uint64_t *kept;        /* a bit for each of those */
    cb_cull_result *result;
} cb_sight;

static inline size_t cb_sight_index(const cb_sight *sight, cb_chunk_pos pos)
{
    const cb_chunk_pos min = sight->min, max = sight->max;
    const int32_t row = (pos.y - min.y) * (max.z - min.z + 1) + (pos.z - min.z);
    const int32_t index = row * (max.x - min.x + 1) + (pos.x - min.x);
    return (size_t)index;
}

static inline bool cb_sight_has(const cb_sight *sight, cb_chunk_pos pos)
{
    const size_t index = cb_sight_index(sight, pos);
    return sight->kept[index / 64] >> index % 64 & 1;
}

/* Lists a chunk, unless it is listed already. */
static inline void cb_sight_keep(cb_sight *sight, cb_chunk_pos pos)
{
    if (cb_sight_has(sight, pos))
        return;
    const size_t index = cb_sight_index(sight, pos);
    sight->kept[index / 64] |= (uint64_t)1 << index % 64;
    sight->result->chunks[sight->result->count++] = pos;
}

#endif
