/* The flood: what may be seen from a box of eyes that is too large for a sweep, or that holds rock.
 * docs/reuse.md gives the method and its proof.
 *
 * It follows one face of the cube of directions at a time. Depth w counts slabs along that face's
 * axis, u runs along the bits of a row of blocks, and v numbers the rows. All three start at a
 * corner of the chunk `home`. */
#ifndef CB_CULL_BEAM_REGION_FLOOD_H
#define CB_CULL_BEAM_REGION_FLOOD_H

#include "lib/cull/beam/region/sight.h"

/* Keeps the chunks, and marks the query's boxes, that an eye may see. False when out of memory. */
bool cb_flood(cb_sight *sight);

#endif
