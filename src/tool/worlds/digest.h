/* The value of cb_world_hash, for chunks that are only part of a world or are never held together.
 * All zeroes is a digest of none. */
#ifndef CB_WORLDS_DIGEST_H
#define CB_WORLDS_DIGEST_H

#include "lib/world/world.h"
#include "tool/worlds/column_set.h"

typedef struct cb_digest {
    uint64_t count, sum;
} cb_digest;

/* Each position may be added once. A chunk of empty space adds nothing, as a world drops it. */
void cb_digest_add(cb_digest *digest, cb_chunk_pos pos, const cb_chunk *chunk);
/* The world's chunks in these columns, or in all if that is NULL. */
void cb_digest_add_world(cb_digest *digest, const cb_world *world, const cb_column_set *columns);
uint64_t cb_digest_hash(const cb_digest *digest);

#endif
