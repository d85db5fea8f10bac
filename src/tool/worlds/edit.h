/* Filling boxes of blocks, and replacing whole chunks. */
#ifndef CB_WORLDS_EDIT_H
#define CB_WORLDS_EDIT_H

#include "tool/worlds/world.h"

#define CB_MAX_BOX_CHUNKS 2500000 /* that one box may touch */

/* If `affected` is not NULL, appends each chunk that changed, and each neighbour that exists and
 * touches the changed part of one; a position may repeat. The cost follows the box, not the world,
 * and chunks that come out alike share memory. */
bool cb_world_fill(cb_world *world, const cb_block_box *box, cb_block block, cb_pos_list *affected,
                   cb_error *error);

/* Shares the chunk, which holds blocks of this world's table. `affected` is as above, but always
 * gets this position. */
bool cb_world_replace(cb_world *world, cb_chunk_pos pos, const cb_chunk *chunk,
                      cb_pos_list *affected, cb_error *error);

#endif
