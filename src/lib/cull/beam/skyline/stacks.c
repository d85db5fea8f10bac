#include "lib/cull/beam/skyline/stacks.h"

#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/store_history.h"

#define STRIP_BYTES (sizeof(cb_run_row) * 16 * 8)
#define WINDOW_GAPS 4

/* ---- Members ---- */

static size_t list_size(uint32_t capacity)
{
    return sizeof(cb_stack_list) + capacity * sizeof(cb_stack_member);
}

static bool make_room(cb_heap *heap, cb_stack *stack)
{
    if (stack->list && stack->count < stack->list->capacity)
        return true;
    const uint32_t capacity = stack->count + stack->count / 4 + 4;
    cb_stack_list *list = cb_alloc_zeroed(heap, 1, list_size(capacity));
    if (!list)
        return false;
    if (stack->list)
        memcpy(list, stack->list, list_size(stack->count));
    cb_free(heap, stack->list);
    list->capacity = capacity;
    stack->list = list;
    return true;
}

/* Adds, replaces or, given no chunk, removes the member at y. False when out of memory. */
static bool set_member(cb_heap *heap, cb_stack *stack, int32_t y, const cb_beam_chunk *chunk)
{
    uint32_t at = 0;
    while (at < stack->count && stack->list->members[at].y > y)
        at++;
    const bool exists = at < stack->count && stack->list->members[at].y == y;
    if (!chunk && !exists)
        return true;
    if (!exists && !make_room(heap, stack))
        return false;
    cb_stack_member *members = stack->list->members;
    const uint32_t after = stack->count - at - exists;
    memmove(members + at + (chunk != NULL), members + at + exists, after * sizeof *members);
    stack->count = at + (chunk != NULL) + after;
    if (chunk)
        members[at] = (cb_stack_member){chunk, y, chunk->outline};
    memcpy(stack->highest, members, CB_MIN(stack->count, CB_STACK_HIGHEST) * sizeof *members);
    return true;
}

/* ---- Runs ---- */

static const cb_beam_chunk *occluder_at(const cb_store *store, cb_chunk_pos pos)
{
    const cb_region *region = cb_store_region(store, pos);
    return region ? cb_beam_occluder(region, cb_region_slot(pos)) : NULL;
}

/* A walk down a stack. Word i of a mask holds the columns of z = 4i to 4i + 3. */
typedef struct descent {
    uint64_t started[4], inside[4];
    uint8_t top[256], bottom[256];
} descent;

static void set_heights(uint8_t *heights, uint64_t columns, int height)
{
    for (; columns; columns &= columns - 1)
        heights[cb_ctz64(columns)] = (uint8_t)height;
}

/* Takes in a slab of blocks whose top is at `height`. Returns whether any run may go lower. */
static bool descend(descent *walk, const uint16_t rows[16], int height)
{
    uint64_t unfinished = 0;
    for (size_t i = 0; i < 4; i++) {
        const uint16_t *row = rows + 4 * i;
        const uint64_t opaque =
            row[0] | (uint64_t)row[1] << 16 | (uint64_t)row[2] << 32 | (uint64_t)row[3] << 48;
        const uint64_t starting = opaque & ~walk->started[i];
        set_heights(walk->top + 64 * i, starting, height);
        set_heights(walk->bottom + 64 * i, walk->inside[i] & ~opaque, height);
        walk->started[i] |= starting;
        walk->inside[i] = (walk->inside[i] & opaque) | starting;
        unfinished |= walk->inside[i] | ~walk->started[i];
    }
    return unfinished != 0;
}

static bool has_opaque(const cb_beam_chunk *chunk)
{
    uint16_t any = 0;
    for (int row = 0; chunk && row < CB_CHUNK_ROWS; row++)
        any |= chunk->opaque[row];
    return any != 0;
}

/* The places, from each of 16 rows to the next, where one run's bottom is above the other's top. */
static int count_gaps(const cb_run_row *rows)
{
    int count = 0;
    for (int row = 0; row < 15; row++)
        for (int i = 0; i < 16; i++)
            count += (rows[row].bottom[i] > rows[row + 1].top[i]) |
                     (rows[row + 1].bottom[i] > rows[row].top[i]);
    return count;
}

/* `pos` is any chunk of the stack, which has members. */
static void find_runs(cb_stack *stack, const cb_store *store, cb_chunk_pos pos)
{
    const cb_stack_member *members = stack->list->members;
    pos.y = members[0].y;
    for (uint32_t i = 1; i < stack->count && !has_opaque(occluder_at(store, pos)); i++)
        pos.y = members[i].y;
    stack->base = 16 * pos.y + 16 - CB_STACK_DEPTH;

    descent walk = {0};
    int height = CB_STACK_DEPTH;
    for (bool more = true; more && height > 1; pos.y--) {
        const cb_beam_chunk *chunk = occluder_at(store, pos);
        const uint16_t *rows = (chunk ? chunk : &cb_beam_air)->opaque;
        /* In a chunk of plain air or rock, only the first slab can start or end a run. */
        const bool is_uniform = !chunk || chunk == &cb_beam_rock;
        const int end = CB_MAX(height - 16, 1);
        for (size_t y = 15; more && height > end; y--) {
            more = descend(&walk, rows + 16 * y, height);
            height = is_uniform ? end : height - 1;
        }
    }
    for (size_t i = 0; i < 4; i++)
        set_heights(walk.bottom + 64 * i, walk.inside[i], height);

    cb_run_row *const *runs = stack->runs;
    uint8_t highest = 0, lowest = CB_STACK_DEPTH;
    for (int z = 0; z < 16; z++) {
        for (int x = 0; x < 16; x++) {
            runs[0][z].top[x] = runs[1][x].top[z] = walk.top[z * 16 + x];
            runs[0][z].bottom[x] = runs[1][x].bottom[z] = walk.bottom[z * 16 + x];
            highest = CB_MAX(highest, walk.top[z * 16 + x]);
            lowest = CB_MIN(lowest, walk.top[z * 16 + x]);
        }
    }
    stack->has_thin_walls = false;
    for (uint32_t i = 0; i < stack->count && 16 * members[i].y + 16 > stack->base + lowest; i++)
        stack->has_thin_walls |= members[i].chunk->has_thin_walls;
    stack->has_windows =
        stack->has_thin_walls && count_gaps(runs[0]) + count_gaps(runs[1]) >= WINDOW_GAPS;
    stack->top = CB_MAX(16 * members[0].y + members[0].outline.top, stack->base + highest);
}

/* ---- Patches ---- */

/* The chunk whose surface stands for the one at `pos`, or NULL if that is not drawable. */
static const cb_beam_chunk *surface_at(const cb_store *store, cb_chunk_pos pos)
{
    const cb_region *region = cb_store_region(store, pos);
    const int slot = cb_region_slot(pos);
    if (!region)
        return NULL;
    return cb_region_bit(region->stale, slot) ? &cb_beam_air : region->data[slot];
}

/* `way` is 0 for the strip along x through a stack, and 1 for the one along z. */
static cb_stack_strip *strip_of(cb_stack_patch *patch, int slot, int way)
{
    return &patch->strips[way][way ? slot & 7 : slot >> 3];
}

/* Points a strip's stacks at their runs, or frees it if none has members. */
static void settle_strip(cb_heap *heap, cb_stack_patch *patch, int slot, int way)
{
    cb_stack_strip *strip = strip_of(patch, slot, way);
    bool is_used = false;
    for (int i = 0; i < 8; i++) {
        cb_stack *stack = &patch->stacks[way ? 8 * i + (slot & 7) : (slot & ~7) + i];
        stack->runs[way] = stack->count ? strip->runs[i] : NULL;
        is_used |= stack->count > 0;
    }
    if (!is_used) {
        cb_free_exact(heap, strip->runs, STRIP_BYTES);
        strip->runs = NULL;
    }
}

static bool make_strip(cb_heap *heap, cb_stack_strip *strip)
{
    if (!strip->runs)
        strip->runs = cb_alloc_exact(heap, STRIP_BYTES, 64);
    return strip->runs != NULL;
}

/* Copies whatever a job may be reading of the way to a stack, and of the stack itself. Returns its
 * patch, or NULL if there is none. Its strips must be settled afterwards. */
static cb_stack_patch *own_stack(cb_stacks *stacks, cb_store *store, cb_chunk_pos key, int slot)
{
    cb_history_own_map(store, &stacks->patches, &stacks->born);
    cb_stack_patch *patch = cb_map_get(&stacks->patches, key);
    if (!patch || !store->history)
        return patch;
    const size_t epoch = cb_history_epoch(store);
    patch = cb_history_own_exact(store, patch, sizeof *patch, patch->born);
    patch->born = epoch;
    cb_map_put(&stacks->patches, key, patch); /* replacing cannot fail */
    for (int way = 0; way < 2; way++) {
        cb_stack_strip *strip = strip_of(patch, slot, way);
        strip->runs = cb_history_own_exact(store, strip->runs, STRIP_BYTES, strip->born);
        strip->born = epoch;
    }
    cb_stack_list *list = patch->stacks[slot].list;
    if (list) {
        list = cb_history_own(store, list, list_size(list->capacity), list->born);
        list->born = epoch;
        patch->stacks[slot].list = list;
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

bool cb_stacks_update(cb_stacks *stacks, cb_store *store, cb_chunk_pos pos)
{
    cb_heap *heap = stacks->patches.heap;
    const cb_beam_chunk *chunk = surface_at(store, pos);
    const cb_chunk_pos key = cb_stack_patch_key(pos.x, pos.z);
    const int slot = cb_stack_slot(pos.x, pos.z);
    cb_stack_patch *patch = own_stack(stacks, store, key, slot);
    if (!patch && chunk)
        patch = add_patch(stacks, key);
    if (!patch)
        return !chunk;

    cb_stack *stack = &patch->stacks[slot];
    patch->count -= stack->count > 0;
    stacks->member_count -= stack->count;
    bool ok = true;
    for (int way = 0; chunk && way < 2; way++)
        ok = ok && make_strip(heap, strip_of(patch, slot, way));
    ok = ok && set_member(heap, stack, pos.y, chunk);
    patch->count += stack->count > 0;
    stacks->member_count += stack->count;
    for (int way = 0; way < 2; way++)
        settle_strip(heap, patch, slot, way);
    if (stack->count > 0) {
        find_runs(stack, store, pos);
        return ok;
    }
    cb_free(heap, stack->list);
    *stack = (cb_stack){0};
    if (patch->count == 0)
        cb_free_exact(heap, cb_map_remove(&stacks->patches, key), sizeof *patch);
    return ok;
}

void cb_stacks_free(cb_stacks *stacks)
{
    cb_heap *heap = stacks->patches.heap;
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&stacks->patches, &cursor));) {
        cb_stack_patch *patch = entry->value;
        for (int slot = 0; slot < 64; slot++)
            cb_free(heap, patch->stacks[slot].list);
        for (int i = 0; i < 16; i++)
            cb_free_exact(heap, patch->strips[i / 8][i % 8].runs, STRIP_BYTES);
        cb_free_exact(heap, patch, sizeof *patch);
    }
    cb_map_free(&stacks->patches);
}
