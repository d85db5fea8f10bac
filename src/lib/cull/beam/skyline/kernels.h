/* The skyline's inner loops. The plain C ones in kernels_scalar.c are the specification.
 *
 * A cell is a column's place across the sweep. Plane n of a layer is the near side of its slab n,
 * and depths are from the eye. */
#ifndef CB_CULL_BEAM_SKYLINE_KERNELS_H
#define CB_CULL_BEAM_SKYLINE_KERNELS_H

#include "lib/cull/beam/skyline/stacks.h"

/* ---- Wedges ---- */

#define CB_SKYLINE_GROUP 16 /* wedges that share a byte shuffle */
#define CB_SKYLINE_TILE 32  /* wedges that a kernel takes at once */

/* Planes nearer than this stop no ray. A ray that is steeper than CB_SKYLINE_STEEP is 3,125 blocks
 * up or down by then, which is out of any range, so slopes can be limited to that. */
#define CB_SKYLINE_NEAREST 0x1p-5F
#define CB_SKYLINE_STEEP 1e5F

/* A shuffle reaches 16 cells. A group starts up to a cell into them, drifts two in a step, and ends
 * with a footprint under a cell wide. That leaves just under 12 for its other 15 wedges. */
#define CB_SKYLINE_WIDEST 0.79F
/* In a layer a tile spans at most 32 wedges, a drift of 16 and 3 cells of spread: under 48 cells.
 */
#define CB_SKYLINE_TILE_STACKS 4

/* Wedge i of tile n holds the rays whose slope across is from (32n + i) / R - 1 to 1 / R more. */
typedef struct cb_skyline_tile {
    /* No ray that is still going rises more slowly than this, unless it is in a leak. */
    _Alignas(32) float slopes[CB_SKYLINE_TILE];
    float highs[CB_SKYLINE_TILE];  /* None of its rays in the frustum rises faster. */
    uint8_t open[CB_SKYLINE_TILE]; /* 255 where those rays may be under the tops, and otherwise 0 */
    float least_slope;
    float most_slope; /* in the frustum */
    int32_t index;
    uint32_t open_bits; /* `open` as bits after a march, and otherwise 0 only if none is */
    bool is_lower;      /* It holds rays that passed under a run, and another tile those over it. */
} cb_skyline_tile;

/* Far from the eye, slopes are kept in 16-bit words: the height over the eye at the layer's `unit`
 * of depth, in 64ths of a block. From this depth on, a layer is under half a unit thick. */
#define CB_WORDS_FROM_DEPTH 40
/* That is 312 blocks, which leaves any window, and it can still grow by half without overflow. */
#define CB_WORD_LIMIT 20000.0F

/* The planes of a layer. Those with two values have the least over all the eyes, then the greatest.
 */
typedef struct cb_skyline_layer {
    /* The caller gives these. */
    int32_t resolution; /* R */
    int step;           /* slabs from one plane that is used to the next: 1 or 2 */
    int first_slab;     /* a multiple of the step */
    double start;       /* the depth of plane 0 from the middle eye, which may be negative */
    double reach;       /* of the eyes, along the sweep */
    double spread;      /* by how many cells the eyes together widen a footprint */

    /* The kernel `measure` fills in the rest. */
    bool has_many_eyes;
    int extra_cells; /* Each cell that is read stands for this many more, to its right. */
    int first_plane; /* the first that is at least CB_SKYLINE_NEAREST from every eye */
    float middle[20], depths[2][20], inverses[2][20];
    /* Where the left and right edges of a group's wedges are at each plane, from the group's own
     * left edge: whole cells, and 256ths less 128. */
    _Alignas(16) uint8_t cells[17][2][CB_SKYLINE_GROUP];
    int8_t parts[17][2][CB_SKYLINE_GROUP];
    /* These are for slopes in words. Each factor is in 65536ths, and is in both halves of its 32
     * bits. The first is (depth - unit) / unit, and the second half of unit / depth. */
    float unit;
    uint32_t to_height[2][20], to_slope[2][20];
} cb_skyline_layer;

#define CB_WINDOW_STACKS 32
/* The last stack is followed by room for a load that starts in it. */
#define CB_WINDOW_CELLS (16 * (CB_WINDOW_STACKS + 2))

/* The heights that one step of a layer needs, for stacks side by side. */
typedef struct cb_skyline_row {
    uint8_t plane[CB_WINDOW_CELLS]; /* the higher of the tops on the near plane's two sides */
    /* Those of even stacks and those of odd ones, with zeroes between. None is under 1. */
    uint8_t surface[2][CB_WINDOW_CELLS];
    uint8_t top[CB_WINDOW_CELLS]; /* only with a step of 1 */
    uint8_t hole[CB_WINDOW_CELLS];
    uint8_t bottom[CB_WINDOW_CELLS]; /* the greatest in the step and the slab before; at least 1 */
} cb_skyline_row;

/* A part of a layer, at most CB_WINDOW_STACKS wide and 255 blocks tall. Heights count from its
 * bottom, and 0 stands for all that is there or lower. */
typedef struct cb_skyline_window {
    _Alignas(64) cb_skyline_row rows[16];
    float eye[2];  /* the lowest eye and the highest, with a margin for the rounding of floats */
    bool in_words; /* The eyes are then within the window's heights. */
    /* For each stack: the lowest block that can be seen there from above the tops; the lowest in
     * which rays have met surface, or 255; and a bit for each chunk in which they have. */
    uint8_t grounds[CB_WINDOW_STACKS], floors[CB_WINDOW_STACKS];
    uint16_t levels[CB_WINDOW_STACKS];
    /* How many wedges have met surface in a layer, and how many of those were open at some step. */
    int32_t seeing, open;
} cb_skyline_window;

/* A stack to be copied into a window. */
typedef struct cb_skyline_source {
    const cb_stack_rows *rows, *before; /* It follows `before`, of the last layer. */
    uint8_t drop, drop_before;          /* from their heights to the window's */
    int flip;                           /* XORed with a slab's number to give its row */
    bool with_holes;
} cb_skyline_source;

/* A tile on its way through a window. */
typedef struct cb_skyline_crossing {
    cb_skyline_tile *tile;
    int first_stack, stack_count; /* under it */
    float eye_cell;               /* the leftmost eye's, from the first of those stacks */
    bool with_holes; /* False only if it is not open and its rays pass over all holes. */
    bool with_leaks; /* Without them, every hole counts as large. */
} cb_skyline_crossing;

/* The small holes that a crossing met. */
typedef struct cb_skyline_trace {
    /* A bit for each step, by its first slab, in which wedges met one. The rest is set only for
     * those: a bit for each such wedge, the hole's height, and the slope before it rose. */
    uint32_t leaking_slabs;
    uint16_t leaking[16][2];
    _Alignas(32) uint8_t holes[16][CB_SKYLINE_TILE];
    int16_t words[16][CB_SKYLINE_TILE];
    float slopes[16][CB_SKYLINE_TILE];
} cb_skyline_trace;

/* The lowest eye in 64ths, less one for the rounding of a factor. */
static inline int16_t cb_word_eye_low(const cb_skyline_window *window)
{
    return (int16_t)((int)(64 * window->eye[0]) - 1);
}

/* The highest eye in 128ths, rounded up, and two more for the rounding of a factor. */
static inline int16_t cb_word_eye_high(const cb_skyline_window *window)
{
    return (int16_t)((int)(128 * window->eye[1]) + 3);
}

/* Notes that rays have met surface in a stack from one height up to another, if that is higher. */
static inline void cb_window_note(cb_skyline_window *window, int at, uint8_t floor, uint8_t peak)
{
    const unsigned levels = (2U << ((peak - 1) >> 4 & 15)) - (1U << (floor >> 4));
    window->floors[at] = CB_MIN(window->floors[at], floor);
    window->levels[at] |= (uint16_t)(levels & -(unsigned)(peak > floor));
}

/* The highest eye, and one more, so that a height from there rounds down to the top of its block.
 */
static inline float cb_ceiling_eye(const cb_skyline_window *window)
{
    return window->eye[1] + 1;
}

/* In words, a top of 0 raises a slope as any other does, though the ground may be far lower. That
 * is harmless within the window, and a word is believed only if it is above this one, whose rays
 * are still half a block inside the window at the layer's end. */
static inline int16_t cb_word_doubted(const cb_skyline_layer *layer,
                                      const cb_skyline_window *window)
{
    return (int16_t)((0.5F - window->eye[1]) * layer->inverses[1][16] * (64 * layer->unit));
}

/* Taken off before a slope becomes a word, since a negative one is rounded up, and off a word
 * before it becomes a slope. Floats near CB_WORD_LIMIT are out by under 0.005. */
#define CB_TO_WORD_MARGIN 1.02F
#define CB_FROM_WORD_MARGIN 0.02F
/* In 256ths of a cell, taken off a group's left edge. Floats there are out by under 0.25. */
#define CB_GROUP_MARGIN 0.5F
/* What a top of 0 counts as in floats: far under any range. */
#define CB_NO_TOP (-65536)

/* ---- Leaks ---- */

#define CB_LEAK_BATCH 64
enum {
    CB_LEAK_FIRST,
    CB_LEAK_MIDDLE,
    CB_LEAK_LAST,
    CB_LEAK_BEHIND_LEFT,
    CB_LEAK_BEHIND_RIGHT,
    CB_LEAK_COLUMNS
};

/* The eyes, as leaks see them. Heights are from the bottom of the eye's chunk. */
typedef struct cb_leak_eye {
    float left, right; /* cells, with a margin for rounding */
    float height;      /* the middle eye's */
    float start;       /* the depth of the layer's plane 0 from that eye */
    /* A ray with slope s is within rise + |s| * reach of the middle eye's. Both include rounding.
     */
    float rise, reach;
    /* A slab's number XOR `flip` is its row in a chunk, and these lead from a column to the next.
     */
    int32_t flip, slab_shift, cell_shift;
} cb_leak_eye;

/* Leaks that cross a slab each, together. A leak is the rays whose slopes are from left to right
 * across, and from low to high upward. */
typedef struct cb_leak_batch {
    _Alignas(64) float left[CB_LEAK_BATCH];
    float right[CB_LEAK_BATCH], low[CB_LEAK_BATCH], high[CB_LEAK_BATCH];
    int32_t slab[CB_LEAK_BATCH];

    /* The kernel `locate` finds the cells that each leak sweeps, which are at most three, those at
     * its near plane, and the lower of the two chunks that are to be read. */
    int32_t first[CB_LEAK_BATCH], last[CB_LEAK_BATCH];
    int32_t near_left[CB_LEAK_BATCH], near_right[CB_LEAK_BATCH];
    int32_t trailing[CB_LEAK_BATCH]; /* the cell of its trailing edge at the far plane */
    int32_t level[CB_LEAK_BATCH];
    float margin[CB_LEAK_BATCH]; /* on heights */

    int32_t has_upper[CB_LEAK_BATCH]; /* 1 if the leak may reach the upper chunk, or else 0 */
    /* The columns to read: the first, middle and last cells, and in the slab before, the near
     * plane's two. The caller reads them from the lower chunk and the upper. */
    int32_t columns[CB_LEAK_COLUMNS][CB_LEAK_BATCH];
    uint32_t blocks[CB_LEAK_COLUMNS][2][CB_LEAK_BATCH];

    /* The kernel `cut` narrows each leak to its lowest opening, and makes low greater than high if
     * it has none. The rays from `rest` up to the old high have yet to cross the slab. */
    float rest[CB_LEAK_BATCH];
    float old_left[CB_LEAK_BATCH], old_right[CB_LEAK_BATCH], old_high[CB_LEAK_BATCH];
    /* In the first cell's stack and the last's: the chunks that were seen, as bits from `level` up,
     * and the lowest block, or INT32_MAX. If they are one stack, the first has it all. */
    uint32_t chunks[2][CB_LEAK_BATCH];
    int32_t floors[2][CB_LEAK_BATCH];
} cb_leak_batch;

typedef struct cb_skyline_kernels {
    cb_isa isa;
    void (*measure)(cb_skyline_layer *layer);
    /* Copies a stack to the window's place number `at`. */
    void (*read)(cb_skyline_window *window, int at, const cb_skyline_source *source, int step);
    /* Takes a tile through the layer. */
    void (*march)(const cb_skyline_crossing *crossing, const cb_skyline_layer *layer,
                  cb_skyline_window *window, cb_skyline_trace *trace);
    /* These two may go on past `count` leaks, to the next multiple of 8. */
    void (*locate)(cb_leak_batch *batch, int count, const cb_leak_eye *eye);
    void (*cut)(cb_leak_batch *batch, int count, const cb_leak_eye *eye);
} cb_skyline_kernels;

extern const cb_skyline_kernels cb_skyline_kernels_scalar, cb_skyline_kernels_sse4,
    cb_skyline_kernels_avx2, cb_skyline_kernels_avx512, cb_skyline_kernels_neon,
    cb_skyline_kernels_simd128;

/* The best kernels that `isa`, which must be available, can run. */
const cb_skyline_kernels *cb_skyline_kernels_for(cb_isa isa);

#endif
