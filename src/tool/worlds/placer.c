#include "tool/worlds/placer.h"

#include "tool/system/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_OPEN = 8192 }; /* 64 MiB, and room for a model of 256 blocks a side at any offset */

bool cb_placer_check_box(const int64_t min[3], const int64_t size[3], cb_error *error)
{
    double chunks = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (min[axis] < -CB_MAX_COORDINATE || size[axis] > CB_MAX_COORDINATE - min[axis])
            return cb_fail(error, CB_ERR_LIMIT,
                           "%" PRId64 " blocks from %c = %" PRId64
                           " pass the limit of %d on coordinates",
                           size[axis], "xyz"[axis], min[axis], CB_MAX_COORDINATE);
        const int64_t span = ((min[axis] + size[axis] - 1) >> 4) - (min[axis] >> 4) + 1;
        chunks *= size[axis] ? (double)span : 0;
    }
    if (chunks > CB_MAX_BOX_CHUNKS)
        return cb_fail(error, CB_ERR_LIMIT,
                       "%" PRId64 " x %" PRId64 " x %" PRId64
                       " blocks touch %.0f chunks; the limit is %d",
                       size[0], size[1], size[2], chunks, CB_MAX_BOX_CHUNKS);
    return true;
}

bool cb_placer_close(cb_placer *placer, bool ok, cb_error *error)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&placer->open, entry));) {
        ok = ok && cb_loader_put(placer->loader, entry->pos, entry->value, false, error);
        free(entry->value);
    }
    cb_map_free(&placer->open);
    *placer = (cb_placer){.loader = placer->loader};
    return ok;
}

bool cb_placer_open(cb_placer *placer, cb_chunk_pos pos, cb_error *error)
{
    cb_block *blocks = cb_map_get(&placer->open, pos);
    if (!blocks) {
        if (placer->open.count == MAX_OPEN && !cb_placer_close(placer, true, error))
            return false;
        blocks = cb_new_unset(CB_CHUNK_BLOCKS * sizeof *blocks);
        cb_map_set(&placer->open, pos, blocks);
        cb_chunk_unpack(cb_world_chunk(placer->loader->world, pos), blocks);
    }
    placer->last = blocks;
    placer->last_pos = pos;
    return true;
}
