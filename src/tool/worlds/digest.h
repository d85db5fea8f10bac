#ifndef CB_WORLDS_DIGEST_H
#define CB_WORLDS_DIGEST_H

#include "lib/world/world.h"
#include "tool/worlds/column_set.h"

/* What cb_world_hash would give if the world had only these columns. */
uint64_t cb_world_part_hash(const cb_world *world, const cb_column_set *columns);

#endif
