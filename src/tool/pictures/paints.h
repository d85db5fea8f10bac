/* A colour for every block, guessed from the words in its name. */
#ifndef CB_PICTURES_PAINTS_H
#define CB_PICTURES_PAINTS_H

#include "tool/pictures/canvas.h"
#include "tool/worlds/world.h"

typedef struct cb_paint {
    cb_colour colour;
    float opacity; /* if the block is clear */
} cb_paint;

cb_paint cb_paint_of(const cb_block_kind *kind);

/* A bright colour that follows from a hash. */
cb_colour cb_colour_of_hash(uint64_t hash);

#endif
