/* Step 3: draws the gathered occluders into the depth buffer.
 *
 * A hidden chunk's cubes touch only its own pixels and lie no nearer than it does, so they cannot
 * change the buffer. With skip-hidden, chunks are therefore drawn in bands from front to back, and
 * each band is tested first against what the bands before it drew. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/raster/batch.h"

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
    cb_raster_entry_corner(frame, entry, corner);
    const uint64_t *words = cb_raster_entry_occluders(frame, entry);
    for (unsigned levels = entry->levels; levels; levels &= levels - 1) {
        const int level = cb_ctz32(levels);
        for (int i = 0; i < cb_raster_level_words(level); i++) {
            if (batch->count > CB_RASTER_BATCH - CB_RASTER_WORD_CUBES)
                flush(frame);
            cb_raster_add_cubes(corner, level, i, *words++, batch);
        }
    }
    for (uint32_t i = 0; i < entry->slab_count; i++) {
        if (batch->count == CB_RASTER_BATCH)
            flush(frame);
        cb_raster_add_slab(corner, &frame->slabs[entry->first_slab + i], batch);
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
            cb_raster_add_chunk(frame, entries[count++], chunks);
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

/* The C library copies with wider stores than this file is built for. */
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
