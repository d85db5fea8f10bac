/* Keeps the stacks in step with the store: which exist, which chunks each describes, and what each
 * knows of its neighbours. */
#include "lib/cull/beam/skyline/stacks.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/store_history.h"

/* A stack describes at most this many chunks over its highest solid one, so that clouds of clear
 * blocks do not push the ground out. */
#define MOST_CLEAR_LEVELS 3
/* The highest solid chunk is sought in this many bands, which bounds the work of a commit. */
#define SEARCHED_BANDS 4

/* ---- Bands ---- */

size_t cb_stack_find_band(const cb_stack_body *body, int32_t key)
{
    size_t first = 0;
    size_t end = body->band_count;
    while (first < end) {
        const size_t middle = first + (end - first) / 2;
        if (body->bands[middle].key < key)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* False when out of memory, which only a drawable chunk can be. */
static bool note_chunk(cb_heap *heap, cb_stack_body *body, int32_t y, bool drawable, bool solid)
{
    const size_t at = cb_stack_find_band(body, y >> 6);
    if (at == body->band_count || body->bands[at].key != y >> 6) {
        if (!drawable)
            return true;
        if (!CB_HEAP_RESERVE(heap, body->bands, body->band_capacity, body->band_count + 1))
            return false;
        memmove(body->bands + at + 1, body->bands + at,
                (body->band_count++ - at) * sizeof *body->bands);
        body->bands[at] = (cb_stack_band){.key = y >> 6};
    }
    cb_stack_band *band = &body->bands[at];
    const uint64_t bit = (uint64_t)1 << (y & 63);
    band->drawable = (band->drawable & ~bit) | (drawable ? bit : 0);
    band->solid = (band->solid & ~bit) | (solid ? bit : 0);
    if (!band->drawable)
        memmove(band, band + 1, (--body->band_count - at) * sizeof *band);
    return true;
}

static int32_t highest_in(const cb_stack_band *band, uint64_t chunks)
{
    return 64 * band->key + 63 - cb_clz64(chunks);
}

/* The y of the highest chunk to describe. */
static int32_t choose_summit(const cb_stack_body *body)
{
    const cb_stack_band *last = &body->bands[body->band_count - 1];
    const int32_t highest = highest_in(last, last->drawable);
    for (size_t i = 0; i < CB_MIN(body->band_count, SEARCHED_BANDS); i++) {
        const cb_stack_band *band = last - i;
        if (band->solid)
            return CB_MIN(highest, highest_in(band, band->solid) + MOST_CLEAR_LEVELS);
    }
    return highest;
}

static void note_chunks_beyond(cb_stack *stack)
{
    const cb_stack_band *first = stack->body->bands;
    const cb_stack_band *last = first + stack->body->band_count - 1;
    stack->drawable &= ~(CB_SLOTS_UNDER | CB_SLOTS_OVER);
    if (64 * first->key + cb_ctz64(first->drawable) < stack->base)
        stack->drawable |= CB_SLOTS_UNDER;
    if (highest_in(last, last->drawable) >= stack->base + CB_STACK_LEVELS)
        stack->drawable |= CB_SLOTS_OVER;
}

/* ---- Memory ---- */

/* Copies whatever a job may be reading of a stack and of the way to it. Returns the stack's patch,
 * or NULL if there is none. */
static cb_stack_patch *own_stack(cb_stacks *stacks, cb_store *store, int32_t x, int32_t z)
{
    cb_history_own_map(store, &stacks->patches, &stacks->born);
    cb_stack_patch *patch = cb_map_get(&stacks->patches, cb_stack_patch_key(x, z));
    if (!patch || !store->history)
        return patch;
    patch = cb_history_own_exact(store, patch, sizeof *patch, patch->born);
    patch->born = cb_history_epoch(store);
    cb_map_put(&stacks->patches, cb_stack_patch_key(x, z), patch); /* Replacing cannot fail. */
    cb_stack *stack = &patch->stacks[cb_stack_place(x, z)];
    if (stack->body) {
        cb_stack_body *body = stack->body;
        stack->body = body = cb_history_own_exact(store, body, sizeof *body, body->born);
        body->bands = cb_history_own(store, body->bands, body->band_capacity * sizeof *body->bands,
                                     body->born);
        body->born = patch->born;
    }
    return patch;
}

static cb_stack_patch *add_patch(cb_stacks *stacks, cb_chunk_pos key)
{
    cb_stack_patch *patch = cb_alloc_exact(stacks->patches.heap, sizeof *patch, 64);
    if (patch && cb_map_put(&stacks->patches, key, patch))
        return memset(patch, 0, sizeof *patch);
    cb_free_exact(stacks->patches.heap, patch, sizeof *patch);
    return NULL;
}

static void free_body(cb_heap *heap, cb_stack_body *body)
{
    if (body) {
        cb_free(heap, body->bands);
        cb_free_exact(heap, body, sizeof *body);
    }
}

void cb_stacks_free(cb_stacks *stacks)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&stacks->patches, entry));) {
        cb_stack_patch *patch = entry->value;
        for (size_t i = 0; i < CB_COUNT_OF(patch->stacks); i++)
            free_body(stacks->patches.heap, patch->stacks[i].body);
        cb_free_exact(stacks->patches.heap, patch, sizeof *patch);
    }
    cb_map_free(&stacks->patches);
}

/* ---- Neighbours ---- */

/* The tops along one side of a stack, which may be NULL, as heights above another's base. */
static void read_side(uint8_t tops[16], const cb_stack *stack, int side, int32_t base)
{
    memset(tops, 0, 16);
    if (!stack || !stack->body)
        return;
    const uint8_t *own = stack->body->rows[side < CB_STACK_LOW_Z].top[side & 1 ? 15 : 0];
    const int32_t rise = 16 * CB_MIN(CB_MAX(stack->base - base, -16), 16);
    for (int i = 0; i < 16; i++)
        tops[i] = (uint8_t)(own[i] ? CB_MIN(CB_MAX(own[i] + rise, 0), UINT8_MAX) : 0);
}

/* Holes at a border depend on the tops on both sides of it. Tops depend on their own stack alone,
 * so a change spreads no further than these four neighbours. */
static void exchange_sides(cb_stacks *stacks, cb_store *store, cb_stack *stack, cb_chunk_pos pos)
{
    for (int side = 0; side < CB_STACK_SIDES; side++) {
        const int32_t way = side & 1 ? 1 : -1;
        const int32_t x = pos.x + (side < CB_STACK_LOW_Z ? way : 0);
        const int32_t z = pos.z + (side < CB_STACK_LOW_Z ? 0 : way);
        const cb_stack *neighbour = cb_stack_at(stacks, x, z);
        if (stack->body)
            read_side(stack->body->beside[side], neighbour, side ^ 1, stack->base);
        if (!neighbour)
            continue;
        uint8_t tops[16];
        read_side(tops, stack, side, neighbour->base);
        if (memcmp(tops, neighbour->body->beside[side ^ 1], sizeof tops) == 0)
            continue;
        cb_stack *owned = &own_stack(stacks, store, x, z)->stacks[cb_stack_place(x, z)];
        assert(owned->body);
        memcpy(owned->body->beside[side ^ 1], tops, sizeof tops);
        cb_stack_find_holes(owned);
    }
}

/* ---- A change ---- */

/* Follows a change to a stack that has a drawable chunk. */
static void describe_stack(cb_stacks *stacks, cb_store *store, cb_stack *stack, cb_chunk_pos pos)
{
    const int32_t base = choose_summit(stack->body) + 1 - CB_STACK_LEVELS;
    const bool is_new = stack->drawable == 0;
    if (is_new || base != stack->base || (pos.y >= base && pos.y < base + CB_STACK_LEVELS)) {
        stack->base = base;
        cb_stack_measure(stack, store, pos);
        exchange_sides(stacks, store, stack, pos);
        cb_stack_find_holes(stack);
    }
    note_chunks_beyond(stack);
}

bool cb_stacks_update(cb_stacks *stacks, cb_store *store, cb_chunk_pos pos)
{
    cb_heap *heap = stacks->patches.heap;
    const cb_region *region = cb_store_region(store, pos);
    const int slot = cb_region_slot(pos);
    const cb_beam_chunk *chunk = region ? region->data[slot] : NULL;
    const bool drawable = chunk || (region && cb_region_bit(region->stale, slot));
    const cb_chunk_pos key = cb_stack_patch_key(pos.x, pos.z);
    cb_stack_patch *patch = own_stack(stacks, store, pos.x, pos.z);
    if (!patch && drawable)
        patch = add_patch(stacks, key);
    if (!patch)
        return !drawable;

    cb_stack *stack = &patch->stacks[cb_stack_place(pos.x, pos.z)];
    if (!stack->body && drawable) {
        stack->body = cb_alloc_exact(heap, sizeof *stack->body, 64);
        if (!stack->body)
            return false;
        memset(stack->body, 0, sizeof *stack->body);
        patch->count++;
        stacks->count++;
    }
    if (stack->body) {
        if (!note_chunk(heap, stack->body, pos.y, drawable, chunk && chunk->has_opaque))
            return false;
        if (stack->body->band_count > 0) {
            describe_stack(stacks, store, stack, pos);
            return true;
        }
        free_body(heap, stack->body);
        *stack = (cb_stack){0};
        patch->count--;
        stacks->count--;
        exchange_sides(stacks, store, stack, pos);
    }
    if (patch->count == 0)
        cb_free_exact(heap, cb_map_remove(&stacks->patches, key), sizeof *patch);
    return true;
}
