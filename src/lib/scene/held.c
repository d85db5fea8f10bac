#include "lib/scene/held.h"

#include <string.h>

#include "base/bits.h"
#include "base/rows.h"

/* ---- Sides ---- */

typedef uint16_t layer[CB_CHUNK_SIZE];

/* A layer is named by its place in `mixed`, or is one of these two, which take no room. */
enum { EMPTY = 2 * CB_SIDES, FULL };

struct cb_sides {
    uint8_t own[CB_SIDES], needed[CB_SIDES];
    layer mixed[];
};

/* Shared by all buried chunks. */
static const cb_sides BURIED = {{FULL, FULL, FULL, FULL, FULL, FULL},
                                {FULL, FULL, FULL, FULL, FULL, FULL}};

static uint16_t row_of(const cb_sides *sides, uint8_t name, int row)
{
    return name == EMPTY ? 0 : name == FULL ? UINT16_MAX : sides->mixed[name][row];
}

/* Names the layer that has just been written to mixed[*count], and counts it if it must stay. */
static uint8_t name_layer(layer *mixed, uint8_t *count)
{
    uint16_t any = 0, all = UINT16_MAX;
    for (int row = 0; row < CB_CHUNK_SIZE; row++) {
        any |= mixed[*count][row];
        all &= mixed[*count][row];
    }
    return !any ? EMPTY : all == UINT16_MAX ? FULL : (*count)++;
}

const cb_sides *cb_sides_create(cb_heap *heap, const cb_snapshot *snapshot)
{
    if (snapshot->opaque_count == CB_CHUNK_BLOCKS && !snapshot->has_faces)
        return &BURIED;
    cb_sides names;
    layer mixed[2 * CB_SIDES];
    uint8_t count = 0;
    for (int side = 0; side < CB_SIDES; side++) {
        layer opaque, clear = {0};
        cb_rows_layer(opaque, snapshot->opaque, side);
        if (snapshot->clear_count)
            cb_rows_layer(clear, snapshot->clear, side);
        memcpy(mixed[count], opaque, sizeof opaque);
        names.own[side] = name_layer(mixed, &count);
        /* A block of the border that touches only air has taken no face away. */
        for (int row = 0; row < CB_CHUNK_SIZE; row++)
            mixed[count][row] = snapshot->border[side][row] & (opaque[row] | clear[row]);
        names.needed[side] = name_layer(mixed, &count);
    }
    cb_sides *sides = cb_alloc(heap, sizeof *sides + count * sizeof(layer));
    if (sides) {
        *sides = names;
        memcpy(sides->mixed, mixed, count * sizeof(layer));
    }
    return sides;
}

void cb_sides_destroy(cb_heap *heap, const cb_sides *sides)
{
    if (sides != &BURIED)
        cb_free(heap, (void *)sides);
}

/* ---- Breaches ---- */

/* Finds the blocks that `sides` needs on one side and that the neighbour there lacks. Either chunk
 * may be NULL. Returns whether there are any. */
static bool find_missing(layer missing, const cb_sides *sides, const cb_sides *beyond, int side)
{
    const uint8_t needed = sides ? sides->needed[side] : EMPTY;
    const uint8_t there = beyond ? beyond->own[side ^ 1] : EMPTY;
    uint16_t any = 0;
    for (int row = 0; needed != EMPTY && there != FULL && row < CB_CHUNK_SIZE; row++)
        any |= missing[row] = row_of(sides, needed, row) & ~row_of(beyond, there, row);
    return any != 0;
}

static cb_held_region *region_at(const cb_held *held, cb_chunk_pos pos)
{
    return cb_map_get(&held->regions, cb_region_of(pos));
}

static const cb_sides *sides_in(const cb_held_region *region, cb_chunk_pos pos)
{
    return region ? region->sides[cb_region_slot(pos)] : NULL;
}

static void check_side(cb_held *held, cb_held_region *region, cb_chunk_pos pos, int side,
                       const cb_sides *beyond)
{
    layer missing;
    const int slot = cb_region_slot(pos);
    const bool was = cb_region_bit(region->breached[side], slot);
    const bool is = find_missing(missing, region->sides[slot], beyond, side);
    cb_region_set_bit(region->breached[side], slot, is);
    region->breach_count = region->breach_count + is - was;
    held->breach_count = held->breach_count + is - was;
}

static void replace_sides(cb_held *held, cb_held_region *region, cb_chunk_pos pos,
                          const cb_sides *sides)
{
    cb_sides_destroy(held->regions.heap, sides_in(region, pos));
    region->sides[cb_region_slot(pos)] = sides;
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_chunk_pos next = cb_pos_step(pos, side);
        cb_held_region *beyond = region_at(held, next);
        check_side(held, region, pos, side, sides_in(beyond, next));
        if (beyond)
            check_side(held, beyond, next, side ^ 1, sides);
    }
}

cb_box cb_held_breach(const cb_held *held, cb_chunk_pos pos, int side)
{
    const cb_chunk_pos next = cb_pos_step(pos, side);
    layer missing = {0};
    find_missing(missing, sides_in(region_at(held, pos), pos),
                 sides_in(region_at(held, next), next), side);
    uint32_t rows = 0, bits = 0;
    for (int row = 0; row < CB_CHUNK_SIZE; row++) {
        rows |= (uint32_t)(missing[row] != 0) << row;
        bits |= missing[row];
    }
    const int axis = side / 2, row_axis = axis == 1 ? 2 : 1, bit_axis = axis == 0 ? 2 : 0;
    cb_box box = cb_chunk_box(next);
    box.min[axis] += side & 1 ? 0 : 15;
    box.max[axis] = box.min[axis] + 1;
    box.min[row_axis] += cb_ctz32(rows);
    box.max[row_axis] -= cb_clz32(rows) - 16;
    box.min[bit_axis] += cb_ctz32(bits);
    box.max[bit_axis] -= cb_clz32(bits) - 16;
    return box;
}

/* ---- Changes ---- */

/* Returns the chunk's region, or NULL when out of memory. */
static cb_held_region *hold(cb_held *held, cb_chunk_pos pos, bool drawable)
{
    cb_held_region *region = cb_map_get_or_add(&held->regions, cb_region_of(pos), sizeof *region);
    if (!region)
        return NULL;
    const int slot = cb_region_slot(pos);
    const bool is_new = !cb_region_bit(region->held, slot);
    region->count += is_new;
    held->count += is_new;
    cb_region_set_bit(region->held, slot, true);
    cb_region_set_bit(region->drawable, slot, drawable);
    return region;
}

bool cb_held_commit(cb_held *held, cb_chunk_pos pos, bool drawable, uint64_t handle,
                    const cb_sides *sides)
{
    cb_heap *heap = held->regions.heap;
    cb_held_region *region = hold(held, pos, drawable);
    if (!region) {
        cb_sides_destroy(heap, sides);
        return false;
    }
    replace_sides(held, region, pos, sides);
    if (handle && !region->handles)
        region->handles = cb_alloc_zeroed(heap, CB_REGION_CHUNKS, sizeof *region->handles);
    if (region->handles)
        region->handles[cb_region_slot(pos)] = handle;
    held->has_handles |= handle != 0;
    return region->handles || !handle;
}

bool cb_held_invalidate(cb_held *held, cb_chunk_pos pos, bool still_hides)
{
    cb_held_region *region = hold(held, pos, true);
    if (region && !still_hides)
        replace_sides(held, region, pos, NULL);
    return region != NULL;
}

static void free_region(cb_heap *heap, cb_held_region *region)
{
    for (int slot = 0; region->count > 0 && slot < CB_REGION_CHUNKS; slot++)
        if (region->sides[slot])
            cb_sides_destroy(heap, region->sides[slot]);
    cb_free(heap, region->handles);
    cb_free(heap, region);
}

void cb_held_remove(cb_held *held, cb_chunk_pos pos)
{
    cb_held_region *region = region_at(held, pos);
    const int slot = cb_region_slot(pos);
    if (!region || !cb_region_bit(region->held, slot))
        return;
    replace_sides(held, region, pos, NULL);
    cb_region_set_bit(region->held, slot, false);
    cb_region_set_bit(region->drawable, slot, false);
    if (region->handles)
        region->handles[slot] = 0;
    held->count--;
    if (--region->count == 0)
        free_region(held->regions.heap, cb_map_remove(&held->regions, cb_region_of(pos)));
}

void cb_held_reset(cb_held *held)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&held->regions, entry));)
        free_region(held->regions.heap, entry->value);
    cb_map_free(&held->regions);
    held->count = held->breach_count = 0;
}

void cb_held_handles(const cb_held *held, const cb_chunk_pos *chunks, size_t count,
                     uint64_t *handles)
{
    for (size_t i = 0; i < count; i++) {
        const cb_held_region *region = region_at(held, chunks[i]);
        handles[i] = region && region->handles ? region->handles[cb_region_slot(chunks[i])] : 0;
    }
}
