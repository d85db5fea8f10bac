#include "tool/worlds/column_set.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/system/memory.h"

enum { WIDTH = CB_REGION_WIDTH, SHIFT = 5 };

typedef struct square {
    uint32_t rows[WIDTH]; /* bit x of row z */
    uint32_t count;
} square;

static cb_chunk_pos key_of(int32_t x, int32_t z)
{
    return (cb_chunk_pos){x >> SHIFT, 0, z >> SHIFT};
}

void cb_column_set_free(cb_column_set *set)
{
    cb_map_free_all(&set->regions);
    *set = (cb_column_set){0};
}

bool cb_column_set_has(const cb_column_set *set, int32_t x, int32_t z)
{
    const square *own = cb_map_get(&set->regions, key_of(x, z));
    return own && own->rows[z & (WIDTH - 1)] >> (x & (WIDTH - 1)) & 1;
}

bool cb_column_set_has_region(const cb_column_set *set, int32_t x, int32_t z)
{
    return cb_map_get(&set->regions, key_of(x, z)) != NULL;
}

static void add_row(cb_column_set *set, cb_chunk_pos key, int64_t row, uint32_t bits)
{
    if (!bits)
        return;
    square *own = cb_need_block(cb_map_get_or_add(&set->regions, key, sizeof *own));
    for (uint32_t added = bits & ~own->rows[row]; added; added &= added - 1) {
        own->count++;
        set->count++;
    }
    own->rows[row] |= bits;
}

void cb_column_set_add(cb_column_set *set, int32_t x, int32_t z)
{
    add_row(set, key_of(x, z), z & (WIDTH - 1), (uint32_t)1 << (x & (WIDTH - 1)));
}

void cb_column_set_add_all(cb_column_set *set, const cb_column_set *more)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&more->regions, entry));)
        for (int row = 0; row < WIDTH; row++)
            add_row(set, entry->pos, row, ((const square *)entry->value)->rows[row]);
}

static void add_overlap(cb_column_set *set, cb_chunk_pos key, const square *among, int32_t x,
                        int32_t z, int32_t radius)
{
    const int64_t dx = x - (int64_t)key.x * WIDTH, dz = z - (int64_t)key.z * WIDTH;
    const int64_t first = CB_MAX(dx - radius, 0), last = CB_MIN(dx + radius, WIDTH - 1);
    if (!among || first > last)
        return;
    const uint32_t mask = (uint32_t)(((uint64_t)2 << last) - ((uint64_t)1 << first));
    for (int64_t row = CB_MAX(dz - radius, 0); row <= CB_MIN(dz + radius, WIDTH - 1); row++)
        add_row(set, key, row, among->rows[row] & mask);
}

/* Goes through the squares within the radius or those of `among`, whichever are fewer. */
void cb_column_set_add_near(cb_column_set *set, const cb_column_set *among, int32_t x, int32_t z,
                            int32_t radius)
{
    assert(radius >= 0);
    const int32_t span = radius / WIDTH + 1;
    if ((2.0 * span + 1) * (2.0 * span + 1) > (double)among->regions.count) {
        for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&among->regions, entry));)
            add_overlap(set, entry->pos, entry->value, x, z, radius);
        return;
    }
    const cb_chunk_pos centre = key_of(x, z);
    cb_chunk_pos key = {0};
    for (key.x = centre.x - span; key.x <= centre.x + span; key.x++)
        for (key.z = centre.z - span; key.z <= centre.z + span; key.z++)
            add_overlap(set, key, cb_map_get(&among->regions, key), x, z, radius);
}

/* The square that holds the middle column of those in a run of sorted squares. */
static size_t median_square(const cb_column_set *set, const cb_chunk_pos *keys, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += ((const square *)cb_map_get(&set->regions, keys[i]))->count;
    size_t at = 0;
    for (uint64_t passed = 0; at + 1 < count; at++) {
        passed += ((const square *)cb_map_get(&set->regions, keys[at]))->count;
        if (2 * passed > total)
            break;
    }
    return at;
}

/* The median in x, then the median in z of the squares at that x, which unlike a mean is never in
 * the void between two far parts. Within that square, the column nearest its centre. */
void cb_column_set_middle(const cb_column_set *set, int32_t *x, int32_t *z)
{
    assert(set->count > 0);
    cb_pos_list keys = {0};
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&set->regions, entry));)
        cb_pos_list_add(&keys, entry->pos);
    cb_pos_list_sort(&keys);
    size_t first = median_square(set, keys.items, keys.count), end = first;
    while (end < keys.count && keys.items[end].x == keys.items[first].x)
        end++;
    while (first > 0 && keys.items[first - 1].x == keys.items[first].x)
        first--;
    const cb_chunk_pos key =
        keys.items[first + median_square(set, keys.items + first, end - first)];
    cb_pos_list_free(&keys);

    int32_t nearest = INT32_MAX;
    for (int32_t i = 0; i < WIDTH * WIDTH; i++) {
        const int32_t own_x = key.x * WIDTH + i % WIDTH, own_z = key.z * WIDTH + i / WIDTH;
        const int32_t away = abs(i % WIDTH - WIDTH / 2) + abs(i / WIDTH - WIDTH / 2);
        if (away < nearest && cb_column_set_has(set, own_x, own_z)) {
            nearest = away;
            *x = own_x;
            *z = own_z;
        }
    }
}
