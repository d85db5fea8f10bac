#include "lib/cull/raster/debug.h"

#include <math.h>

#include "base/array.h"
#include "lib/cull/raster/batch.h"

/* Empties a batch of boxes that are counted from the chunk's lowest block. */
static void list_boxes(cb_raster_debug *debug, cb_raster_boxes *boxes, cb_chunk_pos chunk,
                       int level)
{
    const int32_t corner[3] = {chunk.x, chunk.y, chunk.z};
    for (size_t i = 0; i < boxes->count; i++) {
        cb_debug_occluder *occluder = &debug->occluders[debug->occluder_count++];
        occluder->chunk = chunk;
        occluder->level = level;
        for (int axis = 0; axis < 3; axis++) {
            occluder->box.min[axis] = (double)corner[axis] * CB_CHUNK_SIZE + boxes->min[axis][i];
            occluder->box.max[axis] = (double)corner[axis] * CB_CHUNK_SIZE + boxes->max[axis][i];
        }
    }
    boxes->count = 0;
}

/* A slab has the level of the widest cube that its longest side would hold. */
static int level_of(const cb_raster_slab *slab)
{
    const int longest = CB_MAX(slab->size[0], CB_MAX(slab->size[1], slab->size[2]));
    int level = 0;
    while (CB_CHUNK_SIZE >> level > longest)
        level++;
    return level;
}

static void list_entry(cb_raster_debug *debug, const cb_raster_frame *frame,
                       const cb_raster_entry *entry)
{
    const float corner[3] = {0};
    const cb_chunk_pos chunk = cb_raster_entry_pos(frame, entry);
    const uint64_t *words = cb_raster_entry_occluders(frame, entry);
    cb_raster_boxes boxes;
    boxes.count = 0;
    for (int level = 0; level < CB_RASTER_LEVELS; level++) {
        for (int i = 0; entry->levels >> level & 1 && i < cb_raster_level_words(level); i++) {
            cb_raster_add_cubes(corner, level, i, *words++, &boxes);
            list_boxes(debug, &boxes, chunk, level);
        }
    }
    for (uint32_t i = 0; i < entry->slab_count; i++) {
        const cb_raster_slab *slab = &frame->slabs[entry->first_slab + i];
        cb_raster_add_slab(corner, slab, &boxes);
        list_boxes(debug, &boxes, chunk, level_of(slab));
    }
}

bool cb_raster_debug_fill(cb_raster_debug *debug, const cb_raster_frame *frame, bool drawn)
{
    const int32_t width = frame->settings.width_px, height = frame->settings.height_px;
    if (!CB_HEAP_RESERVE(frame->heap, debug->depth, debug->depth_capacity,
                         (size_t)width * (size_t)height) ||
        !CB_HEAP_RESERVE(frame->heap, debug->occluders, debug->occluder_capacity,
                         frame->cubes_gathered + 1))
        return false;
    const cb_raster_view *view = &frame->views.occluder;
    for (int32_t y = 0; y < height; y++)
        for (int32_t x = 0; x < width; x++)
            debug->depth[y * width + x] =
                drawn ? cb_raster_linear_depth(view, frame->depth[y * view->stride + x]) : INFINITY;
    debug->occluder_count = 0;
    for (size_t i = 0; i < frame->entry_count; i++)
        list_entry(debug, frame, &frame->entries[i]);
    return true;
}

void cb_raster_debug_free(cb_heap *heap, cb_raster_debug *debug)
{
    cb_free(heap, debug->depth);
    cb_free(heap, debug->occluders);
}
