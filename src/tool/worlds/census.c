#include "tool/worlds/census.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/memory.h"

/* The faces of a large box are a few chunks, each shared by many positions. A small table by hash
 * saves going through their blocks again. */
enum { RECENT = 256 };

static bool holds_wanted(const cb_chunk *chunk, const bool *wanted)
{
    for (size_t i = 0; wanted && i < chunk->palette_count; i++)
        if (wanted[chunk->palette[i]])
            return true;
    return !wanted;
}

static void count_chunk(const cb_chunk *chunk, uint64_t times, uint64_t *counts)
{
    if (chunk->palette_count == 1) {
        counts[chunk->palette[0]] += times * CB_CHUNK_BLOCKS;
        return;
    }
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(chunk, blocks);
    for (size_t start = 0, end = 1; start < CB_CHUNK_BLOCKS; start = end++) {
        while (end < CB_CHUNK_BLOCKS && blocks[end] == blocks[start])
            end++;
        counts[blocks[start]] += times * (end - start);
    }
}

static void count_world(const cb_world *world, const bool *wanted, uint64_t *counts)
{
    const cb_chunk *recent[RECENT] = {0};
    uint64_t times[RECENT] = {0};
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const cb_chunk *chunk = entry->value;
        const size_t slot = cb_chunk_cache_slot(chunk, RECENT);
        if (!holds_wanted(chunk, wanted))
            continue;
        if (recent[slot] && recent[slot] != chunk) {
            count_chunk(recent[slot], times[slot], counts);
            times[slot] = 0;
        }
        recent[slot] = chunk;
        times[slot]++;
    }
    for (size_t slot = 0; slot < RECENT; slot++)
        if (recent[slot])
            count_chunk(recent[slot], times[slot], counts);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const cb_name_count *)a)->name, ((const cb_name_count *)b)->name);
}

static int by_count(const void *a, const void *b)
{
    const uint64_t first = ((const cb_name_count *)a)->count;
    const uint64_t second = ((const cb_name_count *)b)->count;
    return first == second ? by_name(a, b) : first > second ? -1 : 1;
}

static void merge_names(cb_census *census)
{
    qsort(census->names, census->count, sizeof *census->names, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < census->count; i++) {
        const cb_name_count entry = census->names[i];
        if (kept == 0 || by_name(&census->names[kept - 1], &entry) != 0) {
            census->names[kept++] = entry;
            continue;
        }
        census->names[kept - 1].count += entry.count;
        for (size_t c = 0; c < CB_COUNT_OF(entry.by_class); c++)
            census->names[kept - 1].by_class[c] += entry.by_class[c];
        free(entry.name);
    }
    census->count = kept;
    qsort(census->names, census->count, sizeof *census->names, by_count);
}

void cb_census_take(cb_census *census, const cb_world *world, const bool *wanted)
{
    const cb_block_table *table = &world->blocks;
    uint64_t *counts = cb_new(table->count, sizeof *counts);
    *census = (cb_census){.names = cb_new(table->count, sizeof *census->names)};
    count_world(world, wanted, counts);
    for (size_t block = 1; block < table->count; block++) {
        if (counts[block] == 0 || (wanted && !wanted[block]))
            continue;
        cb_name_count *entry = &census->names[census->count++];
        entry->name = cb_new_copy(table->kinds[block].name);
        entry->count = entry->by_class[table->kinds[block].block_class] = counts[block];
    }
    free(counts);
    merge_names(census);
}

void cb_census_free(cb_census *census)
{
    for (size_t i = 0; i < census->count; i++)
        free(census->names[i].name);
    free(census->names);
    *census = (cb_census){0};
}

/* Sets bit i of used[axis] if the chunk has a block at that coordinate. */
static void find_used(const cb_chunk *chunk, unsigned used[3])
{
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_block along_x[16] = {0};
    cb_chunk_unpack(chunk, blocks);
    used[0] = used[1] = used[2] = 0;
    for (unsigned row = 0; row < CB_CHUNK_ROWS; row++) {
        cb_block any = 0;
        for (unsigned x = 0; x < 16; x++) {
            along_x[x] |= blocks[row * 16 + x];
            any |= blocks[row * 16 + x];
        }
        used[1] |= (unsigned)(any != 0) << (row / 16);
        used[2] |= (unsigned)(any != 0) << (row % 16);
    }
    for (unsigned x = 0; x < 16; x++)
        used[0] |= (unsigned)(along_x[x] != 0) << x;
}

bool cb_world_block_bounds(const cb_world *world, int32_t min[3], int32_t max[3])
{
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = INT32_MAX;
        max[axis] = INT32_MIN;
    }
    const cb_chunk *recent[RECENT] = {0};
    unsigned recent_used[RECENT][3] = {{0}};
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const int32_t base[3] = {entry->pos.x * 16, entry->pos.y * 16, entry->pos.z * 16};
        bool could_widen = false;
        for (int axis = 0; axis < 3; axis++)
            could_widen |= base[axis] < min[axis] || base[axis] + 15 > max[axis];
        if (!could_widen)
            continue;
        const cb_chunk *chunk = entry->value;
        unsigned *used = recent_used[cb_chunk_cache_slot(chunk, RECENT)];
        if (recent[cb_chunk_cache_slot(chunk, RECENT)] != chunk)
            find_used(chunk, used);
        recent[cb_chunk_cache_slot(chunk, RECENT)] = chunk;
        for (int axis = 0; axis < 3 && used[axis]; axis++) {
            min[axis] = CB_MIN(min[axis], base[axis] + __builtin_ctz(used[axis]));
            max[axis] = CB_MAX(max[axis], base[axis] + 31 - __builtin_clz(used[axis]));
        }
    }
    return min[0] <= max[0];
}
