/* Step 4: tests the candidates against the finished depth buffer. */
#include "base/array.h"
#include "lib/cull/raster/batch.h"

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
    cb_raster_entry_corner(frame, entry, corner);
    frame->candidates.count = 0;
    for (int i = 0; i < cb_raster_level_words(level); i++)
        cb_raster_add_cubes(corner, level, i, frame->words[entry->first_word + (uint32_t)i],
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
        cb_raster_add_chunk(frame, entries[i], &frame->candidates);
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
