/* Box tests, as an engine makes them after each cull: one for each chunk in range that has an
 * entity. A world does not keep where its entities stand, so the box is the size of a player, in
 * the middle of the chunk. */
#ifndef CB_REPLAY_ENTITIES_H
#define CB_REPLAY_ENTITIES_H

#include "base/chunk_map.h"
#include "tool/replay/step.h"

/* All zeroes is empty. */
typedef struct cb_entities {
    cb_map chunks; /* that have one; the values mean nothing */
    cb_box *boxes;
    uint8_t *visible;
    size_t box_capacity, visible_capacity;
} cb_entities;

bool cb_world_has_entities(const cb_world *world);

/* Before a step's cull, follows its changes. */
void cb_entities_follow(cb_entities *entities, const cb_step *step, bool starts_pass);
/* After it, fills in step->boxes. */
void cb_entities_test(cb_entities *entities, const cb_view *view, cb_step *step);
void cb_entities_free(cb_entities *entities);

#endif
