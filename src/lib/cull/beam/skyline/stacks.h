/* The world as a height field. A stack is the chunks that share x and z. Each of its columns of
 * blocks has a run: unbroken opaque blocks from the column's top down. The top is usually the
 * highest opaque block, but the skyline is right for any choice. */
#ifndef CB_CULL_BEAM_SKYLINE_STACKS_H
#define CB_CULL_BEAM_SKYLINE_STACKS_H

#include <string.h>

#include "lib/cull/beam/chunk.h"

/* A stack describes this many chunks, from its base up, so that their heights fit in a byte. */
#define CB_STACK_LEVELS 15

/* Masks and tables of a stack's chunks go by slot. Two slots at each end stand for all the chunks
 * beyond the described ones, so that any chunk and the one over it have neighbouring slots. */
#define CB_STACK_BASE_SLOT 2
#define CB_STACK_SLOTS (CB_STACK_LEVELS + 4)
#define CB_SLOTS_UNDER 3U
#define CB_SLOTS_OVER (3U << (CB_STACK_BASE_SLOT + CB_STACK_LEVELS))

/* Stands for a hole that is too tall to be a window or a door. */
#define CB_LARGE_HOLE 255

/* Heights of the 256 columns, in blocks above the stack's base. 0 means that there is none. */
typedef struct cb_stack_rows {
    uint8_t top[16][16];     /* of the run */
    uint8_t surface[16][16]; /* of the highest block with a visible face */
    uint8_t bottom[16][16];  /* of the run, and at least 1 if there is a run */
    /* The bottom again, or CB_LARGE_HOLE, where it is above the top of a neighbouring column. */
    uint8_t hole[16][16];
} cb_stack_rows;

/* The stack's chunks from y = 64 * key up, a bit each. */
typedef struct cb_stack_band {
    uint64_t drawable;
    uint64_t solid; /* those of them with an opaque block */
    int32_t key;
} cb_stack_band;

/* The four sides of a stack. The opposite of a side is side ^ 1. */
enum { CB_STACK_LOW_X, CB_STACK_HIGH_X, CB_STACK_LOW_Z, CB_STACK_HIGH_Z, CB_STACK_SIDES };

typedef struct cb_stack_body {
    /* The same heights twice: [z][x] for sweeps along z, and [x][z] for sweeps along x. */
    _Alignas(64) cb_stack_rows rows[2];
    const uint32_t *blocks[CB_STACK_SLOTS]; /* like cb_beam_chunk.columns */
    uint8_t beside[CB_STACK_SIDES][16];     /* the tops of the neighbours' columns */
    cb_stack_band *bands;                   /* from the bottom up, and none is empty */
    size_t band_count, band_capacity;
    size_t born; /* see store_history.h */
} cb_stack_body;

/* How built up a stack is. The values are its weight when a sweep chooses how finely to work. */
enum { CB_NO_WALLS = 0, CB_THICK_WALLS = 1, CB_THIN_WALLS = 8, CB_WINDOWS = 9 };

/* What a sweep needs in order to decide whether to read the body. It is all zeroes for a stack with
 * no drawable chunk. */
typedef struct cb_stack {
    cb_stack_body *body;
    int32_t base;      /* the y of the lowest chunk that is described */
    uint32_t drawable; /* by slot */
    uint8_t top;       /* the greatest top or surface */
    uint8_t hole;      /* the greatest bottom of a column with a hole */
    uint8_t ground;    /* the least top, here or beside */
    uint8_t walls;
    uint8_t peaks[CB_STACK_LEVELS]; /* cb_beam_chunk.peak, from the base up */
} cb_stack;

/* 8x8 stacks, by z * 8 + x. */
typedef struct cb_stack_patch {
    cb_stack stacks[64];
    uint32_t count; /* of stacks with a body */
    size_t born;
} cb_stack_patch;

typedef struct cb_stacks {
    cb_map patches; /* by x / 8, 0, z / 8 */
    size_t born;    /* of that map */
    size_t count;   /* of stacks with a body */
} cb_stacks;

/* Call after the store's chunk at `pos` has changed. False when out of memory: the chunk must then
 * leave the store, and this be called again. */
bool cb_stacks_update(cb_stacks *stacks, cb_store *store, cb_chunk_pos pos);
void cb_stacks_free(cb_stacks *stacks);

/* The first of a stack's bands whose key is at least this, or band_count. */
size_t cb_stack_find_band(const cb_stack_body *body, int32_t key);

/* From heights.c: describes the chunks from the stack's base up, except for its holes. `pos` is any
 * chunk of the stack. */
void cb_stack_measure(cb_stack *stack, const cb_store *store, cb_chunk_pos pos);
/* From heights.c: finds the holes again, after the tops here or beside have changed. */
void cb_stack_find_holes(cb_stack *stack);

/* Blocks for a stack that is not there. */
extern const uint32_t *const cb_stack_no_blocks[CB_STACK_SLOTS];

/* A float's exponent gives the place of a bit, in a way that compilers can do for many at once. */
static inline int32_t cb_float_bits(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float cb_float_of_bits(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline cb_chunk_pos cb_stack_patch_key(int32_t x, int32_t z)
{
    return (cb_chunk_pos){x >> 3, 0, z >> 3};
}

static inline int cb_stack_place(int32_t x, int32_t z)
{
    return (z & 7) << 3 | (x & 7);
}

/* The stack at these chunk coordinates, or NULL if it has no drawable chunk. */
static inline const cb_stack *cb_stack_at(const cb_stacks *stacks, int32_t x, int32_t z)
{
    const cb_stack_patch *patch = cb_map_get(&stacks->patches, cb_stack_patch_key(x, z));
    const cb_stack *stack = patch ? &patch->stacks[cb_stack_place(x, z)] : NULL;
    return stack && stack->body ? stack : NULL;
}

#endif
