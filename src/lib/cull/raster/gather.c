/* Finding the chunks in view, and copying out all that drawing and testing need. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/raster/frame.h"
#include "lib/view/camera.h"

static size_t chunks_within(int32_t reach, size_t chunk_count, int32_t max_distance)
{
    const size_t side = reach < 0 ? 0 : 2 * (size_t)CB_MIN(reach, max_distance) + 1;
    return CB_MIN(side * side * side, chunk_count);
}

bool cb_raster_reserve(cb_raster_frame *frame, size_t chunk_count, size_t most_slabs,
                       int32_t max_distance)
{
    const cb_raster_settings *settings = &frame->settings;
    const size_t entries = chunks_within(max_distance, chunk_count, max_distance);
    size_t words = settings->subchunk_levels ? 0 : entries * CB_RASTER_TARGET_WORDS;
    for (int level = 0; level < CB_RASTER_LEVELS; level++)
        words += (size_t)cb_raster_level_words(level) *
                 chunks_within(settings->cube_reach[level], chunk_count, max_distance);
    const size_t slabs =
        most_slabs * chunks_within(settings->occluder_reach, chunk_count, max_distance);
    return words <= UINT32_MAX && slabs <= UINT32_MAX &&
           CB_HEAP_RESERVE(frame->heap, frame->entries, frame->entry_capacity, entries + 1) &&
           CB_HEAP_RESERVE(frame->heap, frame->words, frame->word_capacity, words + 1) &&
           CB_HEAP_RESERVE(frame->heap, frame->slabs, frame->slab_capacity, slabs + 1);
}

/* Clips blocks min to max, counted from the eye's chunk, to the chunk at `offset`. */
static void clip_to_chunk(const int32_t min[3], const int32_t max[3], const int16_t offset[3],
                          int first[3], int last[3])
{
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = CB_MAX(min[axis] - offset[axis] * CB_CHUNK_SIZE, 0);
        last[axis] = CB_MIN(max[axis] - offset[axis] * CB_CHUNK_SIZE, CB_CHUNK_SIZE - 1);
    }
}

/* Bits first to last, or none if those are out of order. */
static uint64_t bit_run(int first, int last)
{
    return first > last ? 0 : (UINT64_MAX << first) & (UINT64_MAX >> (63 - last));
}

static unsigned opaque_row(const void *data, int row)
{
    const cb_raster_chunk *chunk = data;
    if (!chunk)
        return 0;
    return chunk->buried ? 0xffff : cb_raster_shape_of(chunk)->opaque[row];
}

bool cb_raster_may_start_in_rock(const cb_store *store, const cb_camera *camera)
{
    int32_t min[3], max[3];
    cb_camera_near_blocks(camera, min, max);
    return cb_store_may_hold_rock(store, camera->chunk, min, max, opaque_row);
}

/* Copies the single blocks that are within block_reach, and counts them. */
static int copy_blocks(const cb_raster_frame *frame, const int16_t offset[3], const uint64_t *from,
                       uint64_t *to)
{
    int32_t min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = frame->views.eye_block[axis] - frame->settings.block_reach;
        max[axis] = frame->views.eye_block[axis] + frame->settings.block_reach;
    }
    int first[3], last[3], count = 0;
    clip_to_chunk(min, max, offset, first, last);
    if (first[0] > last[0] || first[1] > last[1] || first[2] > last[2])
        return 0;
    memset(to, 0, (size_t)cb_raster_level_words(CB_RASTER_BLOCK_LEVEL) * sizeof *to);
    const uint64_t columns = bit_run(first[0], last[0]) * 0x0001000100010001U;
    for (int k = 0; k < 4; k++) {
        const uint64_t mask = columns & bit_run(CB_MAX(16 * first[2] - 64 * k, 0),
                                                CB_MIN(16 * last[2] + 15 - 64 * k, 63));
        for (int y = first[1]; y <= last[1]; y++) {
            const uint64_t word = to[4 * y + k] = from[4 * y + k] & mask;
            count += word ? cb_popcount64(word) : 0;
        }
    }
    return count;
}

static void copy_occluders(cb_raster_frame *frame, cb_raster_entry *entry,
                           const cb_raster_chunk *chunk, int32_t distance)
{
    const cb_raster_settings *settings = &frame->settings;
    const cb_raster_shape *shape = cb_raster_shape_of(chunk);
    CB_UNROLL(5)
    for (int level = 0; level < CB_RASTER_LEVELS; level++) {
        if (distance > settings->cube_reach[level])
            continue;
        const uint64_t *from = shape->occluders + cb_raster_level_start(level);
        uint64_t *to = frame->words + frame->word_count;
        const size_t words = (size_t)cb_raster_level_words(level);
        int count = chunk->cube_counts[level];
        if (level == CB_RASTER_BLOCK_LEVEL)
            count = count ? copy_blocks(frame, entry->offset, from, to) : 0;
        else
            memcpy(to, from, words * sizeof *to);
        frame->word_count += count ? words : 0;
        frame->cubes_gathered += (uint64_t)count;
        entry->levels |= (uint8_t)((count > 0) << level);
    }
    if (distance > settings->slab_reach[0])
        return;
    int tier = 0;
    while (tier + 1 < CB_RASTER_SLAB_TIERS && distance <= settings->slab_reach[tier + 1])
        tier++;
    entry->slab_count = chunk->slab_ends[tier];
    memcpy(frame->slabs + frame->slab_count, shape->slabs,
           entry->slab_count * sizeof *shape->slabs);
    frame->slab_count += entry->slab_count;
    frame->cubes_gathered += entry->slab_count;
}

static void gather_chunk(cb_raster_frame *frame, const cb_cull_request *request,
                         const cb_region *region, int slot, uint32_t first_group)
{
    const cb_raster_settings *settings = &frame->settings;
    const cb_raster_chunk *chunk = region->data[slot];
    if (!chunk && !cb_region_bit(region->drawable, slot))
        return;
    const cb_chunk_pos pos = cb_region_pos(region, slot);
    const int32_t x = pos.x - frame->centre.x, y = pos.y - frame->centre.y,
                  z = pos.z - frame->centre.z;
    const int32_t distance = CB_MAX(abs(x), CB_MAX(abs(y), abs(z)));
    const bool untested = distance <= settings->untested_reach;
    cb_raster_entry *entry = &frame->entries[frame->entry_count++];
    *entry = (cb_raster_entry){
        .offset = {(int16_t)x, (int16_t)y, (int16_t)z},
        .verdict = cb_already_dropped(request, pos) ? CB_RASTER_DROP
                   : untested                       ? CB_RASTER_KEEP
                                                    : CB_RASTER_PENDING,
        .untested = untested,
        .first_word = (uint32_t)frame->word_count,
        .first_slab = (uint32_t)frame->slab_count,
        .group = first_group + (uint32_t)((slot >> 6 & 4) | (slot >> 4 & 2) | (slot >> 2 & 1)),
    };
    if (!settings->subchunk_levels && !cb_region_bit(region->stale, slot) && chunk &&
        !chunk->has_entity) {
        entry->has_targets = true;
        memcpy(frame->words + frame->word_count, cb_raster_shape_of(chunk)->targets,
               CB_RASTER_TARGET_WORDS * sizeof *frame->words);
        frame->word_count += CB_RASTER_TARGET_WORDS;
    }
    if (distance <= settings->occluder_reach && chunk && !chunk->buried)
        copy_occluders(frame, entry, chunk, distance);
}

void cb_raster_gather(cb_raster_frame *frame, const cb_store *store, const cb_cull_request *request)
{
    cb_frustum frustum;
    cb_frustum_init(&frustum, request->camera);
    int plane_count = CB_FRUSTUM_PLANES;
    if (!frame->settings.world_frustum) {
        frustum.planes[0] = frustum.planes[CB_FRUSTUM_PLANES - 1];
        plane_count = 1;
    }
    uint32_t first_group = 0;
    cb_region_walk walk = cb_store_walk(store, request->camera);
    for (const cb_region *region; (region = cb_region_walk_next(&walk));) {
        uint64_t mask[8];
        memcpy(mask, frame->settings.visible_faces ? region->drawable : region->present,
               sizeof mask);
        if (!cb_frustum_clip_region(&frustum, plane_count, region->corner, mask))
            continue;
        /* Chunks lie all over the heap, so ask for a region's worth before reading any. */
        uint16_t slots[CB_REGION_CHUNKS];
        int count = 0;
        for (int y = 0; y < 8; y++) {
            for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
                slots[count] = (uint16_t)(64 * y + cb_ctz64(bits));
                CB_PREFETCH(region->data[slots[count++]]);
            }
        }
        for (int i = 0; i < count; i++)
            gather_chunk(frame, request, region, slots[i], first_group);
        first_group += 8;
    }
}
