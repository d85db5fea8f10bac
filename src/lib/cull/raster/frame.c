/* Drawing a frame's occluders into its depth buffer, and testing its chunks against that. */
#include "lib/cull/raster/frame.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"

/* ---- From gathered chunks, cubes and slabs to boxes. Each needs room in the batch. ---- */

/* The chunk's lowest corner, as the kernels take coordinates. */
static inline void entry_corner(const cb_raster_frame *frame, const cb_raster_entry *entry,
                                float corner[3])
{
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = (float)(entry->offset[axis] * CB_CHUNK_SIZE - frame->views.eye_block[axis]);
}

static inline const uint64_t *entry_occluders(const cb_raster_frame *frame,
                                              const cb_raster_entry *entry)
{
    return frame->words + entry->first_word + (entry->has_targets ? CB_RASTER_TARGET_WORDS : 0);
}

static inline void add_chunk(const cb_raster_frame *frame, const cb_raster_entry *entry,
                             cb_raster_boxes *boxes)
{
    float corner[3];
    entry_corner(frame, entry, corner);
    cb_raster_boxes_add(boxes, corner, (float[]){CB_CHUNK_SIZE, CB_CHUNK_SIZE, CB_CHUNK_SIZE});
}

/* The cubes in word `index` of a level. */
static inline void add_cubes(const float corner[3], int level, int index, uint64_t word,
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

static inline void add_slab(const float corner[3], const cb_raster_slab *slab,
                            cb_raster_boxes *boxes)
{
    float min[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = corner[axis] + (float)slab->min[axis];
        size[axis] = (float)slab->size[axis];
    }
    cb_raster_boxes_add(boxes, min, size);
}

/* ---- Drawing ----
 *
 * A hidden chunk's cubes touch only its own pixels and lie no nearer than it does, so they cannot
 * change the buffer. With skip-hidden, chunks are therefore drawn in bands from front to back, and
 * each band is tested first against what the bands before it drew. */

#define WORD_CUBES 64
#define BANDS 256
#define BANDS_PER_CHUNK 1.0F
#define NO_ENTRY UINT32_MAX

static void flush(cb_raster_frame *frame)
{
    frame->kernels->draw(&frame->views.occluder, &frame->occluders, frame->depth, &frame->work);
    frame->occluders.count = 0;
}

static void draw_entry(cb_raster_frame *frame, const cb_raster_entry *entry)
{
    cb_raster_boxes *batch = &frame->occluders;
    float corner[3];
    entry_corner(frame, entry, corner);
    const uint64_t *words = entry_occluders(frame, entry);
    for (unsigned levels = entry->levels; levels; levels &= levels - 1) {
        const int level = cb_ctz32(levels);
        for (int i = 0; i < cb_raster_level_words(level); i++) {
            if (batch->count > CB_RASTER_BATCH - WORD_CUBES)
                flush(frame);
            add_cubes(corner, level, i, *words++, batch);
        }
    }
    for (uint32_t i = 0; i < entry->slab_count; i++) {
        if (batch->count == CB_RASTER_BATCH)
            flush(frame);
        add_slab(corner, &frame->slabs[entry->first_slab + i], batch);
    }
}

static void sort_into_bands(cb_raster_frame *frame, uint32_t heads[BANDS])
{
    for (int band = 0; band < BANDS; band++)
        heads[band] = NO_ENTRY;
    const float *forward = frame->views.occluder.rotation[2];
    for (uint32_t i = 0; i < frame->entry_count; i++) {
        cb_raster_entry *entry = &frame->entries[i];
        if (!entry->levels && !entry->slab_count)
            continue;
        const float ahead = forward[0] * (float)entry->offset[0] +
                            forward[1] * (float)entry->offset[1] +
                            forward[2] * (float)entry->offset[2];
        const int band = CB_MAX(CB_MIN((int)(ahead * BANDS_PER_CHUNK), BANDS - 1), 0);
        entry->next = heads[band];
        heads[band] = i;
    }
}

/* Takes one batch of chunks from a band, and returns the rest of it. */
static uint32_t draw_visible_chunks(cb_raster_frame *frame, uint32_t head)
{
    cb_raster_boxes *chunks = &frame->candidates;
    cb_raster_entry *entries[CB_RASTER_BATCH];
    bool visible[CB_RASTER_BATCH];
    size_t count = 0;
    for (chunks->count = 0; head != NO_ENTRY && count < CB_RASTER_BATCH;
         head = frame->entries[head].next) {
        entries[count] = &frame->entries[head];
        if (entries[count]->untested)
            draw_entry(frame, entries[count]);
        else
            add_chunk(frame, entries[count++], chunks);
    }
    flush(frame);
    frame->kernels->test(&frame->views.box, chunks, frame->depth, visible, &frame->work);
    for (size_t i = 0; i < count; i++) {
        if (visible[i])
            draw_entry(frame, entries[i]);
        else
            entries[i]->verdict = CB_RASTER_DROP;
    }
    return head;
}

/* Fills one row and copies it, since memcpy uses wider stores than this file is compiled for. */
static void clear(cb_raster_frame *frame)
{
    const int32_t stride = frame->views.occluder.stride;
    float *depth = frame->depth;
    for (int32_t x = 0; x < stride; x++)
        depth[x] = INFINITY;
    for (int32_t y = 1; y < frame->settings.height_px; y++)
        memcpy(depth + y * stride, depth, (size_t)stride * sizeof *depth);
}

void cb_raster_draw(cb_raster_frame *frame)
{
    clear(frame);
    if (frame->settings.skip_hidden) {
        uint32_t heads[BANDS];
        sort_into_bands(frame, heads);
        for (int band = 0; band < BANDS; band++)
            while (heads[band] != NO_ENTRY)
                heads[band] = draw_visible_chunks(frame, heads[band]);
    } else {
        for (size_t i = 0; i < frame->entry_count; i++)
            draw_entry(frame, &frame->entries[i]);
    }
    flush(frame);
}

/* ---- Testing ---- */

/* The bounds of a superchunk's pending members. */
typedef struct group {
    int16_t min[3], max[3];
    uint16_t members;
    uint16_t box; /* its place in the batch */
} group;

static void add_member(group *bounds, const cb_raster_entry *entry)
{
    for (int axis = 0; axis < 3; axis++) {
        const int16_t offset = entry->offset[axis];
        if (!bounds->members || offset < bounds->min[axis])
            bounds->min[axis] = offset;
        if (!bounds->members || offset > bounds->max[axis])
            bounds->max[axis] = offset;
    }
    bounds->members++;
}

static void add_group(cb_raster_frame *frame, group *bounds)
{
    float min[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = (float)(bounds->min[axis] * CB_CHUNK_SIZE - frame->views.eye_block[axis]);
        size[axis] = (float)((bounds->max[axis] - bounds->min[axis] + 1) * CB_CHUNK_SIZE);
    }
    bounds->box = (uint16_t)frame->candidates.count;
    cb_raster_boxes_add(&frame->candidates, min, size);
}

/* Drops the members of hidden superchunks, for one batch of them. Returns the next entry. */
static size_t test_groups(cb_raster_frame *frame, size_t start)
{
    group groups[CB_RASTER_BATCH] = {0};
    cb_raster_entry *entries = frame->entries;
    const uint32_t first_group = entries[start].group & ~7U;
    size_t end = start;
    for (; end < frame->entry_count && entries[end].group - first_group < CB_RASTER_BATCH; end++)
        if (entries[end].verdict == CB_RASTER_PENDING)
            add_member(&groups[entries[end].group - first_group], &entries[end]);

    frame->candidates.count = 0;
    for (int i = 0; i < CB_RASTER_BATCH; i++)
        if (groups[i].members > 1)
            add_group(frame, &groups[i]);
    bool visible[CB_RASTER_BATCH];
    frame->kernels->test(&frame->views.group, &frame->candidates, frame->depth, visible,
                         &frame->work);

    for (size_t i = start; i < end; i++) {
        const group *own = &groups[entries[i].group - first_group];
        if (entries[i].verdict == CB_RASTER_PENDING && own->members > 1 && !visible[own->box])
            entries[i].verdict = CB_RASTER_DROP;
    }
    return end;
}

static bool any_cube_is_visible(cb_raster_frame *frame, const cb_raster_entry *entry)
{
    const int level = frame->settings.subchunk_level;
    float corner[3];
    entry_corner(frame, entry, corner);
    frame->candidates.count = 0;
    for (int i = 0; i < cb_raster_level_words(level); i++)
        add_cubes(corner, level, i, frame->words[entry->first_word + (uint32_t)i],
                  &frame->candidates);
    return frame->kernels->test(&frame->views.cube, &frame->candidates, frame->depth, NULL,
                                &frame->work);
}

/* Tests one batch of whole chunks. Returns the next entry. */
static size_t test_chunks(cb_raster_frame *frame, size_t next)
{
    cb_raster_entry *entries[CB_RASTER_BATCH];
    size_t count = 0;
    for (; next < frame->entry_count && count < CB_RASTER_BATCH; next++) {
        entries[count] = &frame->entries[next];
        count += frame->entries[next].verdict == CB_RASTER_PENDING;
    }
    frame->candidates.count = 0;
    for (size_t i = 0; i < count; i++)
        add_chunk(frame, entries[i], &frame->candidates);
    bool visible[CB_RASTER_BATCH];
    frame->kernels->test(&frame->views.box, &frame->candidates, frame->depth, visible,
                         &frame->work);
    for (size_t i = 0; i < count; i++)
        entries[i]->verdict = visible[i] ? CB_RASTER_KEEP : CB_RASTER_DROP;
    return next;
}

void cb_raster_test(cb_raster_frame *frame)
{
    for (size_t next = 0; frame->settings.superchunks && next < frame->entry_count;)
        next = test_groups(frame, next);
    for (size_t i = 0; !frame->settings.subchunk_levels && i < frame->entry_count; i++) {
        cb_raster_entry *entry = &frame->entries[i];
        if (entry->verdict == CB_RASTER_PENDING && entry->has_targets)
            entry->verdict = any_cube_is_visible(frame, entry) ? CB_RASTER_KEEP : CB_RASTER_DROP;
    }
    for (size_t next = 0; next < frame->entry_count;)
        next = test_chunks(frame, next);
}

/* ---- For pictures ---- */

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
    const uint64_t *words = entry_occluders(frame, entry);
    cb_raster_boxes boxes;
    boxes.count = 0;
    for (int level = 0; level < CB_RASTER_LEVELS; level++) {
        for (int i = 0; entry->levels >> level & 1 && i < cb_raster_level_words(level); i++) {
            add_cubes(corner, level, i, *words++, &boxes);
            list_boxes(debug, &boxes, chunk, level);
        }
    }
    for (uint32_t i = 0; i < entry->slab_count; i++) {
        const cb_raster_slab *slab = &frame->slabs[entry->first_slab + i];
        add_slab(corner, slab, &boxes);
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
