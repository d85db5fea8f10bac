#include "lib/cull/store.h"

#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "base/frustum.h"
#include "lib/view/chunk_list.h"

#define MOST_ROCK_CHUNKS 64 /* that cb_store_may_hold_rock will read */

void cb_store_discard(const void *store, void *data)
{
    const cb_store *self = store;
    if (data)
        (self->free_data ? self->free_data : cb_free)(cb_store_heap(self), data);
}

/* `min` and `max` count from the chunk's lowest block, and may reach outside it. */
static bool chunk_may_hold_rock(const cb_store *store, cb_chunk_pos pos, const int32_t min[3],
                                const int32_t max[3], cb_opaque_row *opaque_row)
{
    const cb_region *region = cb_store_region(store, pos);
    const int slot = cb_region_slot(pos);
    if (!region || !cb_region_bit(region->present, slot))
        return false;
    if (cb_region_bit(region->stale, slot))
        return true;
    const unsigned columns = (2U << CB_MIN(max[0], 15)) - (1U << CB_MAX(min[0], 0));
    for (int y = CB_MAX(min[1], 0); y <= CB_MIN(max[1], 15); y++)
        for (int z = CB_MAX(min[2], 0); z <= CB_MIN(max[2], 15); z++)
            if (opaque_row(region->data[slot], y * 16 + z) & columns)
                return true;
    return false;
}

bool cb_store_may_hold_rock(const cb_store *store, cb_chunk_pos origin, const int32_t min[3],
                            const int32_t max[3], cb_opaque_row *opaque_row)
{
    int64_t chunks = 1;
    for (int axis = 0; axis < 3; axis++)
        chunks *= cb_chunk_of(max[axis]) - cb_chunk_of(min[axis]) + 1;
    if (chunks > MOST_ROCK_CHUNKS)
        return true;
    for (int32_t y = cb_chunk_of(min[1]); y <= cb_chunk_of(max[1]); y++) {
        for (int32_t z = cb_chunk_of(min[2]); z <= cb_chunk_of(max[2]); z++) {
            for (int32_t x = cb_chunk_of(min[0]); x <= cb_chunk_of(max[0]); x++) {
                const cb_chunk_pos pos = {origin.x + x, origin.y + y, origin.z + z};
                const int32_t first[3] = {min[0] - 16 * x, min[1] - 16 * y, min[2] - 16 * z};
                const int32_t last[3] = {max[0] - 16 * x, max[1] - 16 * y, max[2] - 16 * z};
                if (chunk_may_hold_rock(store, pos, first, last, opaque_row))
                    return true;
            }
        }
    }
    return false;
}

void cb_store_keep_candidates(const cb_store *store, const cb_camera *camera,
                              cb_cull_result *result)
{
    cb_frustum frustum;
    cb_frustum_init(&frustum, camera);
    cb_store_keep_in_frustum(store, camera, &frustum, result);
}

void cb_store_keep_in_frustum(const cb_store *store, const cb_camera *camera,
                              const cb_frustum *frustum, cb_cull_result *result)
{
    cb_region_walk walk = cb_store_walk(store, camera);
    for (const cb_region *region; (region = cb_region_walk_next(&walk));) {
        uint64_t mask[8];
        memcpy(mask, region->drawable, sizeof mask);
        if (cb_frustum_clip_region(frustum, CB_FRUSTUM_PLANES, region->corner, mask))
            cb_result_add_mask(result, region->corner, mask);
    }
}
