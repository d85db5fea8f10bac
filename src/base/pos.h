/* Chunk coordinates. */
#ifndef CB_BASE_POS_H
#define CB_BASE_POS_H

#include "cullbench.h"

/* The chunk that holds a block, on one axis. */
static inline int32_t cb_chunk_of(int32_t block)
{
    return block >> 4;
}

/* The region of 8x8x8 chunks that holds a chunk. */
static inline cb_chunk_pos cb_region_of(cb_chunk_pos pos)
{
    return (cb_chunk_pos){pos.x >> 3, pos.y >> 3, pos.z >> 3};
}

static inline cb_box cb_chunk_box(cb_chunk_pos pos)
{
    return (cb_box){{16.0 * pos.x, 16.0 * pos.y, 16.0 * pos.z},
                    {16.0 * pos.x + 16, 16.0 * pos.y + 16, 16.0 * pos.z + 16}};
}

/* Where a block lies in its chunk's arrays. */
static inline int cb_block_index(int32_t x, int32_t y, int32_t z)
{
    return (y & 15) << 8 | (z & 15) << 4 | (x & 15);
}

static inline bool cb_pos_equal(cb_chunk_pos a, cb_chunk_pos b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* The neighbour on a cb_side. */
static inline cb_chunk_pos cb_pos_step(cb_chunk_pos pos, int side)
{
    const int32_t step = side & 1 ? 1 : -1;
    return (cb_chunk_pos){pos.x + (side / 2 == 0 ? step : 0), pos.y + (side / 2 == 1 ? step : 0),
                          pos.z + (side / 2 == 2 ? step : 0)};
}

/* How far apart two coordinates are. */
static inline uint32_t cb_apart(int32_t a, int32_t b)
{
    return a > b ? (uint32_t)a - (uint32_t)b : (uint32_t)b - (uint32_t)a;
}

/* Along the axis on which they are furthest apart. */
static inline uint32_t cb_pos_apart(cb_chunk_pos a, cb_chunk_pos b)
{
    const uint32_t x = cb_apart(a.x, b.x), y = cb_apart(a.y, b.y), z = cb_apart(a.z, b.z);
    return x > y && x > z ? x : y > z ? y : z;
}

/* Grows a box to hold another. */
void cb_box_join(cb_box *box, const cb_box *other);

/* Fails for a chunk or a node past CB_MAX_COORDINATE. */
bool cb_pos_check(cb_chunk_pos pos, cb_error *error);

/* Fails unless it is from 0 to CB_MAX_OVERHANG. */
bool cb_overhang_check(double overhang, cb_error *error);
/* Grows `bounds`, or sets it if *any is false, to hold a block and all within `overhang` of it. */
void cb_bounds_add_block(cb_box *bounds, bool *any, cb_chunk_pos pos, int index, double overhang);

/* For qsort and bsearch: by x, then y, then z. */
int cb_pos_compare(const void *a, const void *b);

/* Sorts in that order, drops repeats, and returns how many are left. */
size_t cb_pos_sort(cb_chunk_pos *items, size_t count);

typedef struct cb_pos_list {
    cb_chunk_pos *items;
    size_t count, capacity;
} cb_pos_list;

/* False when out of memory. */
bool cb_pos_list_push(cb_pos_list *list, cb_chunk_pos pos);
/* As cb_pos_sort. */
void cb_pos_list_sort(cb_pos_list *list);
/* The list must be sorted. */
bool cb_pos_list_has(const cb_pos_list *list, cb_chunk_pos pos);
void cb_pos_list_free(cb_pos_list *list);

#endif
