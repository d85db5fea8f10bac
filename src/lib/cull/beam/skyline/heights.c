/* Works out a stack's tops, surfaces, bottoms and holes from its chunks. Column (x, z) has the
 * index 16 * x + z. Most loops here are written so that compilers can take several columns at once.
 */
#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/beam/skyline/stacks.h"

#define COLUMNS 256
#define TALLEST_WINDOW 8 /* in blocks; a taller hole is large */

/* An overhang is peeled off if it has at most this many columns. In a stack with windows, one at
 * the border counts for more, since it may be the corner of a house that goes on in the next stack.
 */
#define MOST_PEELED 64
#define BORDER_WEIGHT 16
#define BLOCKS_PER_WEIGHT 4 /* So does a tall run, since it hides more. */

/* A window is a small hole whose sill is at least LEAST_SILL above a neighbour's top. A stack with
 * walls counts as having windows if this many columns have one. */
#define WINDOW_COLUMNS 4
#define HOUSE_WINDOWS 8 /* With this many, nothing in the stack is peeled. */
#define LEAST_SILL 2

/* A column is a wall's edge if, of the nine columns around it, LEVEL_COLUMNS are as high as it and
 * some are WALL_HEIGHT lower. That leaves out tree trunks and hillsides. */
#define WALL_HEIGHT 4
#define LEVEL_COLUMNS 3
#define LOWER_BY_THICK_WALL 3
#define LOWER_BY_THIN_WALL 5
#define WALL_COLUMNS 8 /* A stack has walls if it has this many such columns. */

static const uint32_t AIR[COLUMNS];
static const uint32_t ROCK[COLUMNS] = {CB_SIXTEEN(CB_SIXTEEN(CB_COLUMN_OPAQUE))};
/* These blocks hide nothing, and any of them may be seen. */
static const uint32_t UNKNOWN[COLUMNS] = {CB_SIXTEEN(CB_SIXTEEN(CB_COLUMN_SURFACE))};

const uint32_t *const cb_stack_no_blocks[CB_STACK_SLOTS] = {CB_SIXTEEN(AIR), AIR, AIR, AIR};

/* ---- Runs ---- */

/* Heights that have been found so far on the way down a stack, or 0. */
typedef struct descent {
    int16_t top[COLUMNS], surface[COLUMNS], bottom[COLUMNS];
} descent;

/* One more than the place of the highest of 16 bits, or 0 if there is none. */
static inline int16_t bit_length(uint16_t bits)
{
    const int16_t length = (int16_t)((cb_float_bits((float)bits) >> 23) - 126);
    return CB_MAX(length, 0);
}

static inline int16_t higher(int16_t found, uint16_t blocks, int16_t corner)
{
    const int16_t height = (int16_t)((corner + bit_length(blocks)) & -(blocks != 0));
    return CB_MAX(found, height);
}

/* These two take in a chunk whose lowest block is at `corner`, and return whether some column still
 * lacks its height. The first finds the highest block of one half of a column. */
static bool find_highest(int16_t *restrict found, const uint32_t *restrict blocks, int shift,
                         int16_t corner)
{
    int16_t least = 1;
    for (int i = 0; i < COLUMNS; i++) {
        found[i] = higher(found[i], (uint16_t)(blocks[i] >> shift), corner);
        least = CB_MIN(least, found[i]);
    }
    return least == 0;
}

/* This one needs the tops from before that chunk. */
static bool find_bottoms(descent *restrict found, const uint32_t *restrict blocks, int16_t corner)
{
    int16_t least = 1;
    for (int i = 0; i < COLUMNS; i++) {
        const uint16_t opaque = (uint16_t)blocks[i];
        uint16_t under_top = opaque | (uint16_t) - (found->top[i] != 0);
        under_top |= under_top >> 1;
        under_top |= under_top >> 2;
        under_top |= under_top >> 4;
        under_top |= under_top >> 8;
        found->bottom[i] = higher(found->bottom[i], under_top & (uint16_t)~opaque, corner);
        least = CB_MIN(least, found->bottom[i]);
    }
    return least == 0;
}

/* Lists the stack's chunks, and finds each column's highest run and surface. */
static void find_runs(cb_stack *stack, const cb_store *store, cb_chunk_pos pos)
{
    cb_stack_body *body = stack->body;
    for (int slot = 0; slot < CB_STACK_SLOTS; slot++)
        body->blocks[slot] = UNKNOWN;
    stack->drawable = 0;
    descent found = {0};
    bool lacks_tops = true, lacks_surfaces = true, lacks_bottoms = true;
    const uint32_t *last = AIR;
    const cb_region *region = NULL;
    for (int level = CB_STACK_LEVELS - 1; level >= 0; level--) {
        pos.y = stack->base + level;
        if (level == CB_STACK_LEVELS - 1 || (pos.y & 7) == 7)
            region = cb_store_region(store, pos);
        const int slot = cb_region_slot(pos);
        const cb_beam_chunk *chunk = region ? region->data[slot] : NULL;
        const bool is_stale = region && cb_region_bit(region->stale, slot);
        const bool is_rock = !chunk && region && cb_region_hides(region, slot);
        const uint32_t *blocks = chunk ? chunk->columns : is_rock ? ROCK : AIR;
        if (!is_stale)
            body->blocks[CB_STACK_BASE_SLOT + level] = blocks;
        stack->drawable |= (uint32_t)(chunk || is_stale) << (CB_STACK_BASE_SLOT + level);
        stack->peaks[level] = is_stale ? 16 : chunk ? chunk->peak : 0;
        const int16_t corner = (int16_t)(16 * level);
        /* A second chunk of plain air or rock can start or end nothing. */
        if (lacks_bottoms && blocks != last)
            lacks_bottoms = find_bottoms(&found, blocks, corner);
        if (lacks_tops && blocks != last)
            lacks_tops = find_highest(found.top, blocks, 0, corner);
        if (lacks_surfaces && (chunk || is_stale))
            lacks_surfaces = find_highest(found.surface, is_stale ? UNKNOWN : blocks, 16, corner);
        last = blocks;
    }
    cb_stack_rows *rows = &body->rows[1];
    for (int x = 0; x < 16; x++) {
        for (int z = 0; z < 16; z++) {
            const int i = 16 * x + z;
            rows->top[x][z] = (uint8_t)found.top[i];
            rows->surface[x][z] = (uint8_t)found.surface[i];
            rows->bottom[x][z] = (uint8_t)(found.bottom[i] + (found.top[i] && !found.bottom[i]));
        }
    }
}

/* The top of a column's highest block under `height` that is opaque, or that is not. It may be 0 if
 * there is none above `lowest`. */
static int next_down(const cb_stack_body *body, int column, int height, int lowest, bool opaque)
{
    while (height > CB_MAX(lowest, 0)) {
        const int level = (height - 1) / 16;
        const uint32_t blocks = body->blocks[CB_STACK_BASE_SLOT + level][column];
        const uint32_t found = (opaque ? blocks : ~blocks) & ((1U << (height - 16 * level)) - 1);
        if (found)
            return 16 * level + 32 - cb_clz32(found);
        height = 16 * level;
    }
    return 0;
}

/* ---- Holes ---- */

/* The tops with a border of neighbours. Column (x, z) is at [x + 1][z + 1]. */
typedef uint8_t bordered_tops[18][18];

static void border_tops(bordered_tops tops, const cb_stack_body *body, bool with_neighbours)
{
    memset(tops, UINT8_MAX, sizeof(bordered_tops));
    for (int i = 0; i < 16; i++)
        memcpy(&tops[i + 1][1], body->rows[1].top[i], 16);
    for (int i = 0; with_neighbours && i < 16; i++) {
        tops[0][i + 1] = body->beside[CB_STACK_LOW_X][i];
        tops[17][i + 1] = body->beside[CB_STACK_HIGH_X][i];
        tops[i + 1][0] = body->beside[CB_STACK_LOW_Z][i];
        tops[i + 1][17] = body->beside[CB_STACK_HIGH_Z][i];
    }
}

static inline uint8_t lowest_neighbour(bordered_tops tops, int x, int z)
{
    const uint8_t along_x = CB_MIN(tops[x][z + 1], tops[x + 2][z + 1]);
    const uint8_t along_z = CB_MIN(tops[x + 1][z], tops[x + 1][z + 2]);
    return CB_MIN(along_x, along_z);
}

/* Lists the columns whose bottom is above a neighbour's top, and returns how many there are. */
static int list_holes(uint8_t columns[COLUMNS], bordered_tops tops, const cb_stack_rows *rows)
{
    int count = 0;
    for (int x = 0; x < 16; x++) {
        uint8_t is_hole[16];
        CB_UNROLL(1)
        for (int z = 0; z < 16; z++)
            is_hole[z] = rows->bottom[x][z] > lowest_neighbour(tops, x, z);
        uint64_t halves[2];
        memcpy(halves, is_hole, sizeof halves);
        for (int z = 0; (halves[0] | halves[1]) && z < 16; z++) {
            columns[count] = (uint8_t)(16 * x + z);
            count += is_hole[z];
        }
    }
    return count;
}

/* The top of the block under a column's hole, or 0 if the hole is large. */
static int sill_of(const cb_stack_body *body, int column)
{
    const int bottom = body->rows[1].bottom[column / 16][column % 16];
    const int sill = next_down(body, column, bottom, bottom - TALLEST_WINDOW - 1, true);
    return bottom - sill > TALLEST_WINDOW ? 0 : sill;
}

void cb_stack_find_holes(cb_stack *stack)
{
    cb_stack_body *body = stack->body;
    bordered_tops tops;
    border_tops(tops, body, true);
    uint8_t ground = UINT8_MAX;
    for (size_t i = 0; i < sizeof tops; i++)
        ground = CB_MIN(ground, ((const uint8_t *)tops)[i]);
    stack->ground = ground;

    stack->hole = 0;
    for (int way = 0; way < 2; way++)
        memset(body->rows[way].hole, 0, sizeof body->rows[way].hole);
    uint8_t columns[COLUMNS];
    for (int i = list_holes(columns, tops, &body->rows[1]); i-- > 0;) {
        const int x = columns[i] / 16;
        const int z = columns[i] % 16;
        const uint8_t bottom = body->rows[1].bottom[x][z];
        body->rows[0].hole[z][x] = body->rows[1].hole[x][z] =
            sill_of(body, columns[i]) ? bottom : CB_LARGE_HOLE;
        stack->hole = CB_MAX(stack->hole, bottom);
    }
}

/* ---- Overhangs ---- */

typedef struct peeling {
    cb_stack_body *body;
    bordered_tops tops;  /* without the neighbours, so that no stack's tops depend on another's */
    bool stays[COLUMNS]; /* An earlier try spread through this column, and went too far. */
    int border_weight;
} peeling;

typedef struct run {
    uint8_t column, top, bottom;
} run;

static void set_run(peeling *self, run to)
{
    const int x = to.column / 16;
    const int z = to.column % 16;
    self->tops[x + 1][z + 1] = self->body->rows[1].top[x][z] = to.top;
    self->body->rows[1].bottom[x][z] = to.bottom;
}

/* Gives a column that has a hole the next run down, so that a branch or an eave hides nothing and
 * is no hole. That may open holes beside it. If they spread too far, this is a building or a cave,
 * and all is put back. */
static void peel(peeling *self, uint8_t start)
{
    const cb_stack_rows *rows = &self->body->rows[1];
    run peeled[MOST_PEELED];
    uint8_t waiting[5 * MOST_PEELED + 1] = {start};
    int count = 0;
    int weight = 0;
    for (int next = 0, end = 1; next < end; next++) {
        const uint8_t column = waiting[next];
        const int x = column / 16;
        const int z = column % 16;
        if (rows->bottom[x][z] <= lowest_neighbour(self->tops, x, z))
            continue;
        weight += x % 15 == 0 || z % 15 == 0 ? self->border_weight : 1;
        weight += (rows->top[x][z] - rows->bottom[x][z]) / BLOCKS_PER_WEIGHT;
        if (weight > MOST_PEELED || self->stays[column]) {
            while (count-- > 0) {
                set_run(self, peeled[count]);
                self->stays[peeled[count].column] = true;
            }
            return;
        }
        peeled[count++] = (run){column, rows->top[x][z], rows->bottom[x][z]};
        /* A run that was cut off at the base has none under it. */
        const int under = rows->bottom[x][z] > 1 ? rows->bottom[x][z] : 0;
        const int top = next_down(self->body, column, under, 0, true);
        const int bottom = next_down(self->body, column, top, 0, false);
        set_run(self, (run){column, (uint8_t)top, (uint8_t)CB_MAX(bottom, top > 0)});
        waiting[end++] = column;
        waiting[end++] = (uint8_t)(column - (x > 0 ? 16 : 0));
        waiting[end++] = (uint8_t)(column + (x < 15 ? 16 : 0));
        waiting[end++] = (uint8_t)(column - (z > 0));
        waiting[end++] = (uint8_t)(column + (z < 15));
    }
}

/* ---- The whole stack ---- */

static uint8_t weigh_walls(bordered_tops bordered)
{
    /* It goes straight through the rows, and leaves out their borders by their value. */
    const uint8_t *tops = (const uint8_t *)bordered;
    uint8_t thick = 0;
    uint8_t thin = 0;
    for (int i = 19; i < 18 * 17 - 1; i++) {
        const uint8_t foot = (uint8_t)(CB_MAX(tops[i], WALL_HEIGHT) - WALL_HEIGHT);
        uint8_t level = 0;
        uint8_t lower = 0;
        CB_UNROLL(9)
        for (int around = 0; around < 9; around++) {
            const uint8_t other = tops[i + 18 * (around / 3 - 1) + around % 3 - 1];
            level += other == tops[i];
            lower += (uint8_t)(other - 1) < foot; /* A top of 0 is no foot of a wall. */
        }
        const uint8_t is_level = (level >= LEVEL_COLUMNS) & (tops[i] != UINT8_MAX);
        thick += is_level & (lower >= LOWER_BY_THICK_WALL);
        thin += is_level & (lower >= LOWER_BY_THIN_WALL);
    }
    return thin >= WALL_COLUMNS    ? CB_THIN_WALLS
           : thick >= WALL_COLUMNS ? CB_THICK_WALLS
                                   : CB_NO_WALLS;
}

/* Counts as far as HOUSE_WINDOWS. */
static int count_windows(peeling *self, const uint8_t *holes, int count)
{
    int windows = 0;
    for (int i = 0; i < count && windows < HOUSE_WINDOWS; i++)
        windows += sill_of(self->body, holes[i]) >=
                   lowest_neighbour(self->tops, holes[i] / 16, holes[i] % 16) + LEAST_SILL;
    return windows;
}

void cb_stack_measure(cb_stack *stack, const cb_store *store, cb_chunk_pos pos)
{
    find_runs(stack, store, pos);
    cb_stack_rows *rows = stack->body->rows;
    peeling overhangs = {.body = stack->body};
    border_tops(overhangs.tops, stack->body, false);
    uint8_t columns[COLUMNS];
    const int count = list_holes(columns, overhangs.tops, &rows[1]);
    int windows = count_windows(&overhangs, columns, count);
    stack->walls = weigh_walls(overhangs.tops);
    /* In a house, peeling takes long and is nearly all put back. */
    if (count > 0 && !(stack->walls && windows == HOUSE_WINDOWS)) {
        overhangs.border_weight = windows > 0 ? BORDER_WEIGHT : 1;
        for (int i = 0; i < count; i++)
            peel(&overhangs, columns[i]);
        stack->walls = weigh_walls(overhangs.tops);
        windows = count_windows(&overhangs, columns, list_holes(columns, overhangs.tops, &rows[1]));
    }
    if (stack->walls && windows >= WINDOW_COLUMNS)
        stack->walls = CB_WINDOWS;

    uint8_t highest = 0;
    for (int x = 0; x < 16; x++) {
        for (int z = 0; z < 16; z++) {
            const uint8_t own = CB_MAX(rows[1].top[x][z], rows[1].surface[x][z]);
            highest = CB_MAX(highest, own);
        }
    }
    stack->top = highest;
    for (int x = 0; x < 16; x++) {
        for (int z = 0; z < 16; z++) {
            rows[0].top[z][x] = rows[1].top[x][z];
            rows[0].surface[z][x] = rows[1].surface[x][z];
            rows[0].bottom[z][x] = rows[1].bottom[x][z];
        }
    }
}
