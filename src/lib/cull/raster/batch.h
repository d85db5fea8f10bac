/* Turning gathered chunks, cubes and slabs into boxes for the kernels. Each function needs room in
 * the batch for what it adds. */
#ifndef CB_CULL_RASTER_BATCH_H
#define CB_CULL_RASTER_BATCH_H

#include "base/bits.h"
#include "lib/cull/raster/frame.h"

#define CB_RASTER_WORD_CUBES 64

static inline void cb_raster_add_chunk(const cb_raster_frame *frame, const cb_raster_entry *entry,
                                       cb_raster_boxes *boxes)
{
    float corner[3];
    cb_raster_entry_corner(frame, entry, corner);
    cb_raster_boxes_add(boxes, corner, (float[]){CB_CHUNK_SIZE, CB_CHUNK_SIZE, CB_CHUNK_SIZE});
}

/* The cubes in word `index` of a level. */
static inline void cb_raster_add_cubes(const float corner[3], int level, int index, uint64_t word,
                                       cb_raster_boxes *boxes)
{
    const float size = (float)(CB_CHUNK_SIZE >> level);
    for (; word; word &= word - 1) {
        const int bit = cb_ctz64(word), row = 4 * index + (bit >> 4);
        const float min[3] = {corner[0] + size * (float)(bit & 15),
                              corner[1] + size * (float)(row >> level),
                              corner[2] + size * (float)(row & ((1 << level) - 1))};
        cb_raster_boxes_add(boxes, min, (float[]){size, size, size});
    }
}

static inline void cb_raster_add_slab(const float corner[3], const cb_raster_slab *slab,
                                      cb_raster_boxes *boxes)
{
    float min[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = corner[axis] + (float)slab->min[axis];
        size[axis] = (float)slab->size[axis];
    }
    cb_raster_boxes_add(boxes, min, size);
}

#endif
