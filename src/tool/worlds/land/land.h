/* Land: ground that is given by heights, and is far too wide to hold as blocks. Chunks and coarser
 * nodes are made from it only where they are needed.
 *
 * It is hollow. A node that lies wholly under the ground, with no surface touching it, cannot be
 * seen from the open air, and is never made. */
#ifndef CB_WORLDS_LAND_LAND_H
#define CB_WORLDS_LAND_LAND_H

#include "tool/worlds/world.h"

#define CB_MAX_LAND_SAMPLES 8193 /* along each side */
#define CB_MAX_LAND_SPACING 4096 /* blocks from one sample to the next */
#define CB_MAX_LAND_HEIGHT 32768 /* blocks either side of zero */
#define CB_LAND_HEIGHT_STEPS 16  /* to a block */

/* Gives the world a land that is centred on the origin, with samples this many blocks apart. Fill
 * in its heights, and then call cb_land_finish. */
bool cb_land_start(cb_world *world, const int32_t counts[2], const double spacing[2],
                   cb_error *error);
void cb_land_finish(cb_land *land);
/* Cuts it along x and z. */
bool cb_land_crop(cb_land *land, const cb_block_box *crop, cb_error *error);

/* Both ends are included. */
typedef struct cb_land_span {
    int32_t low, high;
} cb_land_span;

/* The y of the lowest and the highest surface block in a square of columns, from x and z up. False
 * if none of them is on the land. */
bool cb_land_surface(const cb_land *land, int32_t x, int32_t z, int32_t width, cb_land_span *ys);
/* The same for the nodes of one level and column that the surface touches. */
bool cb_land_crust(const cb_land *land, int level, int32_t x, int32_t z, cb_land_span *ys);

/* The node at a place in a level, in which a cell is solid if any of its blocks is. NULL when out
 * of memory. */
cb_chunk *cb_land_node(const cb_world *world, int level, cb_chunk_pos place);

/* Adds to the world the land's chunks in the columns from min to max, both included. */
bool cb_land_lay(cb_world *world, cb_chunk_pos min, cb_chunk_pos max, cb_error *error);
/* Turns all of the world's land, if it has any, into chunks. */
bool cb_land_lay_all(cb_world *world, cb_error *error);

#endif
