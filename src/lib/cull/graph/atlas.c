#include "lib/cull/graph/atlas.h"

#include "base/array.h"
#include "base/bits.h"
#include "base/error.h"
#include "lib/view/camera.h"

/* What is kept of a chunk. One with nothing opaque keeps nothing. */
typedef struct chunk_sides {
    uint64_t barred;
    uint8_t open_sides;
    bool full;
    cb_open_blocks open[]; /* one, unless the chunk is full */
} chunk_sides;

bool cb_atlas_prepare(const void *atlas, const cb_snapshot *snapshot, void **data)
{
    const cb_atlas *self = atlas;
    *data = NULL;
    if (snapshot->opaque_count == 0)
        return true;
    const bool full = snapshot->opaque_count == CB_CHUNK_BLOCKS;
    chunk_sides *chunk =
        cb_alloc(cb_store_heap(&self->store), sizeof *chunk + (full ? 0 : sizeof(cb_open_blocks)));
    if (!chunk)
        return false;
    *chunk = (chunk_sides){.barred = CB_ALL_WAYS, .full = full};
    if (!full) {
        cb_open_blocks_init(chunk->open, snapshot->opaque);
        chunk->open_sides = (uint8_t)cb_sides_open(chunk->open);
        uint64_t ways = cb_ways_of_pairs(cb_sides_joined(chunk->open));
        if (ways && self->monotone)
            ways = cb_ways_monotone(chunk->open);
        chunk->barred &= ~ways;
    }
    *data = chunk;
    return true;
}

const cb_atlas_region *cb_atlas_region_of(const cb_atlas *atlas, cb_chunk_pos pos)
{
    static const cb_atlas_region air;
    const cb_atlas_region *region = cb_map_get(&atlas->regions, cb_region_of(pos));
    return region ? region : &air;
}

static bool is_present(const cb_atlas *atlas, cb_chunk_pos pos)
{
    const cb_region *stored = cb_store_region(&atlas->store, pos);
    return stored && cb_region_bit(stored->present, cb_region_slot(pos));
}

static void widen_bounds(cb_atlas *atlas, cb_chunk_pos pos)
{
    const int32_t at[3] = {pos.x, pos.y, pos.z};
    for (int side = 0; side < CB_SIDES; side++) {
        const int32_t here = at[side / 2], bound = atlas->bounds[side];
        if (atlas->on_bound[side] == 0 || (side & 1 ? here > bound : here < bound)) {
            atlas->bounds[side] = here;
            atlas->on_bound[side] = 0;
        }
        atlas->on_bound[side] += here == atlas->bounds[side];
    }
}

/* The bounds are found afresh only when the last chunk has left one of them. */
static void narrow_bounds(cb_atlas *atlas, cb_chunk_pos removed)
{
    const int32_t at[3] = {removed.x, removed.y, removed.z};
    bool loose = false;
    for (int side = 0; side < CB_SIDES; side++)
        loose |= at[side / 2] == atlas->bounds[side] && --atlas->on_bound[side] == 0;
    if (!loose)
        return;
    for (int side = 0; side < CB_SIDES; side++)
        atlas->on_bound[side] = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&atlas->store.regions, entry));) {
        const cb_region *stored = entry->value;
        for (int y = 0; y < 8; y++) {
            for (uint64_t bits = stored->present[y]; bits; bits &= bits - 1)
                widen_bounds(atlas, cb_region_pos(stored, y * 64 + cb_ctz64(bits)));
        }
    }
}

/* Copies what the store now says of a chunk into the masks. */
static void refresh(cb_atlas *atlas, cb_chunk_pos pos, bool was_present)
{
    const cb_region *stored = cb_store_region(&atlas->store, pos);
    if (is_present(atlas, pos) != was_present)
        (was_present ? narrow_bounds : widen_bounds)(atlas, pos);
    if (!stored) {
        cb_free(atlas->regions.heap, cb_map_remove(&atlas->regions, cb_region_of(pos)));
        return;
    }
    const int slot = cb_region_slot(pos);
    const chunk_sides *chunk = stored->data[slot];
    const uint64_t bit = (uint64_t)1 << (slot % 64);
    cb_atlas_region *region = cb_map_get(&atlas->regions, cb_region_of(pos));
    cb_atlas_layer *layer = &region->layers[slot / 64];
    const uint64_t barred = chunk ? chunk->barred : 0;
    for (uint64_t changed = barred ^ region->barred[slot]; changed; changed &= changed - 1)
        layer->barred[cb_ctz64(changed)] ^= bit;
    region->barred[slot] = barred;
    layer->drawable = stored->drawable[slot / 64];
}

static bool make_room(cb_atlas *atlas, cb_chunk_pos pos)
{
    return cb_map_get_or_add(&atlas->regions, cb_region_of(pos), sizeof(cb_atlas_region));
}

bool cb_atlas_commit(void *atlas, cb_chunk_pos pos, void *data, bool drawable)
{
    if (!make_room(atlas, pos)) {
        cb_store_discard(atlas, data);
        return false;
    }
    const bool was_present = is_present(atlas, pos);
    const bool done = cb_store_commit(atlas, pos, data, drawable);
    refresh(atlas, pos, was_present);
    return done;
}

bool cb_atlas_invalidate(void *atlas, cb_chunk_pos pos, bool still_hides)
{
    if (!make_room(atlas, pos))
        return false;
    const bool was_present = is_present(atlas, pos);
    const bool done = cb_store_invalidate(atlas, pos, still_hides);
    refresh(atlas, pos, was_present);
    return done;
}

void cb_atlas_remove(void *atlas, cb_chunk_pos pos)
{
    if (!is_present(atlas, pos))
        return;
    cb_store_remove(atlas, pos);
    refresh(atlas, pos, true);
}

void *cb_atlas_create(const cb_culler_setup *setup, size_t size, cb_error *error)
{
    cb_atlas *atlas = cb_alloc_zeroed(setup->host, 1, size);
    if (atlas)
        *atlas = (cb_atlas){.store = cb_store_for(setup), .regions = {.heap = setup->host}};
    else
        (void)cb_fail_memory(error);
    return atlas;
}

void cb_atlas_destroy(void *atlas)
{
    cb_atlas_free(atlas);
    cb_free(cb_store_heap(atlas), atlas);
}

void cb_atlas_free(cb_atlas *atlas)
{
    cb_map_free_all(&atlas->regions);
    cb_store_free(&atlas->store);
}

static unsigned opaque_row(const void *data, int row)
{
    const chunk_sides *chunk = data;
    if (!chunk)
        return 0;
    return chunk->full ? 0xffff : ~(unsigned)(chunk->open->words[row / 4] >> row % 4 * 16) & 0xffff;
}

bool cb_atlas_find_start(const cb_atlas *atlas, const cb_camera *camera, cb_atlas_start *start)
{
    double eye[3];
    int32_t block[3], min[3], max[3];
    cb_camera_local_eye(camera, eye);
    cb_camera_eye_to_near_blocks(camera, min, max);
    start->near_crosses = false;
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = CB_MIN((int32_t)eye[axis], CB_CHUNK_SIZE - 1);
        /* A near plane wider than a chunk could start rays two chunks from the eye's. */
        if ((int64_t)max[axis] - min[axis] > CB_CHUNK_SIZE)
            return false;
        start->near_crosses |= min[axis] < 0 || max[axis] >= CB_CHUNK_SIZE;
    }
    if (cb_store_may_hold_rock(&atlas->store, camera->chunk, min, max, opaque_row))
        return false;
    const cb_region *stored = cb_store_region(&atlas->store, camera->chunk);
    const chunk_sides *own = stored ? stored->data[cb_region_slot(camera->chunk)] : NULL;
    start->block = cb_block_index(block[0], block[1], block[2]);
    start->open = own && atlas->monotone ? own->open : NULL;
    start->sides = own && !atlas->monotone
                       ? cb_sides_from_block(own->open, own->open_sides, start->block)
                       : CB_ALL_SIDES;
    return true;
}

unsigned cb_atlas_exits(const cb_atlas_start *start, const cb_octant *octant)
{
    if (start->open)
        return cb_ways_from_block(start->open, octant, start->block);
    unsigned exits = 0;
    for (int axis = 0; axis < 3; axis++)
        exits |= (start->sides >> octant->exit_side[axis] & 1) << axis;
    return exits;
}
