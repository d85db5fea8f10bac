/* Setting blocks one at a time, for formats that are not stored by chunk. A bounded number of
 * chunks are held unpacked. */
#ifndef CB_WORLDS_PLACER_H
#define CB_WORLDS_PLACER_H

#include "tool/worlds/loader.h"

/* Start with {.loader = loader}. */
typedef struct cb_placer {
    cb_loader *loader;
    cb_map open; /* of cb_block[CB_CHUNK_BLOCKS] */
    cb_chunk_pos last_pos;
    cb_block *last;
} cb_placer;

/* Refuses a box that passes the limits on coordinates or volume. */
bool cb_placer_check_box(const int64_t min[3], const int64_t size[3], cb_error *error);

/* Makes a chunk the last one. For cb_placer_set. */
bool cb_placer_open(cb_placer *placer, cb_chunk_pos pos, cb_error *error);

/* Empty space leaves what was there. */
static inline bool cb_placer_set(cb_placer *placer, int32_t x, int32_t y, int32_t z, cb_block block,
                                 cb_error *error)
{
    if (block == 0)
        return true;
    const cb_chunk_pos pos = {cb_chunk_of(x), cb_chunk_of(y), cb_chunk_of(z)};
    if ((!placer->last || !cb_pos_equal(pos, placer->last_pos)) &&
        !cb_placer_open(placer, pos, error))
        return false;
    placer->last[cb_block_index(x, y, z)] = block;
    return true;
}

/* Frees the placer, first putting its chunks in the world if `ok`. True if all went well. */
bool cb_placer_close(cb_placer *placer, bool ok, cb_error *error);

#endif
