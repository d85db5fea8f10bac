#include "lib/cull/raster/chunk.h"

#include <string.h>

#include "base/bits.h"

/* ---- Slabs ----
 *
 * Slabs are tiles of opaque blocks, one block thick. `join` grows each slab and large cube through
 * the rock around it, so that it overlaps its neighbours and the inset leaves no crack between
 * them. Any box of opaque blocks is a sound occluder, buried parts and all: a ray that starts in
 * the open has met a visible face by the time it is inside. */

/* Every slab of every tier on three axes, and the cubes that are joined, each at most twice. */
#define MOST_SLABS (2 * (3 * 16 * (1 + 4 + 16) + 8 + 64))
#define LEAST_JOINED_CUBE 4
#define THIN_BLOCKS 2

typedef struct box {
    int min[3], max[3]; /* half-open */
} box;

typedef struct finder {
    const cb_raster_settings *settings;
    const cb_snapshot *snapshot;
    cb_raster_slab *slabs;
    int count;
    uint16_t joined[CB_CHUNK_ROWS]; /* the blocks in some grown box */
} finder;

static unsigned bit_run(int first, int end)
{
    return (1U << end) - (1U << first);
}

/* Of a box within the chunk. */
static bool has_all(const uint16_t rows[CB_CHUNK_ROWS], const box *blocks)
{
    const unsigned run = bit_run(blocks->min[0], blocks->max[0]);
    for (int y = blocks->min[1]; y < blocks->max[1]; y++)
        for (int z = blocks->min[2]; z < blocks->max[2]; z++)
            if (~rows[y * CB_CHUNK_SIZE + z] & run)
                return false;
    return true;
}

/* Whether the layer of blocks against one side of a box within the chunk is all opaque. */
static bool is_backed(const cb_snapshot *snapshot, const box *blocks, int side)
{
    const int axis = side / 2;
    box layer = *blocks;
    layer.min[axis] = side & 1 ? blocks->max[axis] : blocks->min[axis] - 1;
    layer.max[axis] = layer.min[axis] + 1;
    if (layer.min[axis] >= 0 && layer.min[axis] < CB_CHUNK_SIZE)
        return has_all(snapshot->opaque, &layer);
    const int row_axis = axis == 1 ? 2 : 1, bit_axis = axis == 0 ? 2 : 0;
    const unsigned run = bit_run(blocks->min[bit_axis], blocks->max[bit_axis]);
    for (int row = blocks->min[row_axis]; row < blocks->max[row_axis]; row++)
        if (~snapshot->border[side][row] & run)
            return false;
    return true;
}

static bool at_border(const box *blocks, int side)
{
    return side & 1 ? blocks->max[side / 2] == CB_CHUNK_SIZE : blocks->min[side / 2] == 0;
}

static void push_side(box *blocks, int side)
{
    if (side & 1)
        blocks->max[side / 2]++;
    else
        blocks->min[side / 2]--;
}

static void set_all(uint16_t rows[CB_CHUNK_ROWS], const box *blocks)
{
    const unsigned run = bit_run(blocks->min[0], blocks->max[0]);
    for (int y = blocks->min[1]; y < blocks->max[1]; y++)
        for (int z = blocks->min[2]; z < blocks->max[2]; z++)
            rows[y * CB_CHUNK_SIZE + z] |= (uint16_t)run;
}

static void add(finder *found, const box *blocks)
{
    cb_raster_slab *slab = &found->slabs[found->count++];
    for (int axis = 0; axis < 3; axis++) {
        slab->min[axis] = (int8_t)blocks->min[axis];
        slab->size[axis] = (int8_t)(blocks->max[axis] - blocks->min[axis]);
    }
}

/* A layer at a time on each side in turn, as far as the rock and the chunk go. */
static void grow(const cb_snapshot *snapshot, box *blocks)
{
    for (unsigned open = (1U << CB_SIDES) - 1; open;) {
        for (int side = 0; side < CB_SIDES; side++) {
            if (open >> side & 1 && !at_border(blocks, side) && is_backed(snapshot, blocks, side))
                push_side(blocks, side);
            else
                open &= ~(1U << side);
        }
    }
}

/* The first of y, z and x on a tie. */
static int thinnest_axis(const box *blocks)
{
    int thinnest = 1;
    for (int axis = 2; axis != 1; axis = (axis + 1) % 3)
        if (blocks->max[axis] - blocks->min[axis] < blocks->max[thinnest] - blocks->min[thinnest])
            thinnest = axis;
    return thinnest;
}

/* Pushes the box one block over the chunk's borders along one axis. Returns over how many. */
static int cross_borders(const cb_snapshot *snapshot, const box *blocks, int axis, box *longer)
{
    int crossed = 0;
    *longer = *blocks;
    for (int side = 2 * axis; side < 2 * axis + 2; side++) {
        if (at_border(blocks, side) && is_backed(snapshot, blocks, side)) {
            push_side(longer, side);
            crossed++;
        }
    }
    return crossed;
}

/* A snapshot does not show the chunks that lie diagonally, so a box may cross borders along one
 * axis only. A thin one is listed once for each of its long axes. A thick one need not be: from
 * most places its sides overlap its neighbours anyway. */
static void add_joined(finder *found, box blocks)
{
    if (has_all(found->joined, &blocks))
        return;
    grow(found->snapshot, &blocks);
    set_all(found->joined, &blocks);
    const int axis = thinnest_axis(&blocks);
    box first, second;
    const int first_crossed = cross_borders(found->snapshot, &blocks, (axis + 1) % 3, &first);
    const int second_crossed = cross_borders(found->snapshot, &blocks, (axis + 2) % 3, &second);
    add(found, first_crossed >= second_crossed ? &first : &second);
    if (first_crossed && second_crossed && blocks.max[axis] - blocks.min[axis] <= THIN_BLOCKS)
        add(found, first_crossed >= second_crossed ? &second : &first);
}

static void add_tile(finder *found, box tile)
{
    if (found->settings->join)
        add_joined(found, tile);
    else
        add(found, &tile);
}

/* Every opaque tile of a grid; with visible-faces, those that hold a block in `shown`. The top
 * comes first, since the ground is most often seen from above. */
static void add_tiles(finder *found, const int size[3], const uint16_t shown[CB_CHUNK_ROWS])
{
    for (int y = CB_CHUNK_SIZE - size[1]; y >= 0; y -= size[1]) {
        for (int z = 0; z < CB_CHUNK_SIZE; z += size[2]) {
            unsigned opaque = UINT16_MAX, wanted = found->settings->visible_faces ? 0 : UINT16_MAX;
            for (int row = y * CB_CHUNK_SIZE + z, i = 0; i < size[1]; i++, row += CB_CHUNK_SIZE) {
                for (int k = 0; k < size[2]; k++) {
                    opaque &= found->snapshot->opaque[row + k];
                    wanted |= shown[row + k];
                }
            }
            while (wanted & opaque) {
                const int x = cb_ctz32(wanted & opaque) & -size[0];
                const unsigned run = bit_run(x, x + size[0]);
                wanted &= ~run;
                if (!(~opaque & run))
                    add_tile(found, (box){{x, y, z}, {x + size[0], y + size[1], z + size[2]}});
            }
        }
    }
}

static void add_slabs(finder *found, int width, int axis)
{
    uint16_t shown[CB_CHUNK_ROWS];
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        shown[row] =
            found->snapshot->faces[2 * axis][row] | found->snapshot->faces[2 * axis + 1][row];
    int size[3] = {width, width, width};
    size[axis] = 1;
    add_tiles(found, size, shown);
}

/* Lists them tier by tier, widest first; ends[t] counts those of tiers 0 to t. */
static void find_slabs(const cb_raster_settings *settings, const cb_snapshot *snapshot,
                       cb_raster_slab slabs[MOST_SLABS], uint16_t ends[CB_RASTER_SLAB_TIERS])
{
    finder found = {.settings = settings, .snapshot = snapshot, .slabs = slabs};
    for (int tier = 0; tier < CB_RASTER_SLAB_TIERS; tier++) {
        const int width = CB_CHUNK_SIZE >> tier;
        for (int i = 0; settings->slabs && i < 3; i++)
            add_slabs(&found, width, (i + 1) % 3);
        if (settings->join && width / 2 >= LEAST_JOINED_CUBE)
            add_tiles(&found, (int[]){width / 2, width / 2, width / 2}, snapshot->surface);
        ends[tier] = (uint16_t)found.count;
    }
}

/* ---- Cubes ---- */

typedef struct pyramid {
    uint16_t rows[CB_RASTER_LEVELS][CB_CHUNK_ROWS];
} pyramid;

static unsigned even_bits(unsigned row)
{
    row &= 0x5555;
    row = (row | row >> 1) & 0x3333;
    row = (row | row >> 2) & 0x0f0f;
    return (row | row >> 4) & 0x00ff;
}

/* From the blocks up: a cube's bit is set if all its eight children's are, or else if any is. */
static void build_pyramid(pyramid *cubes, const uint16_t blocks[CB_CHUNK_ROWS], bool all)
{
    memcpy(cubes->rows[CB_RASTER_BLOCK_LEVEL], blocks, sizeof cubes->rows[0]);
    for (int level = CB_RASTER_BLOCK_LEVEL - 1; level >= 0; level--) {
        const int side = 1 << level;
        for (int y = 0; y < side; y++) {
            for (int z = 0; z < side; z++) {
                const uint16_t *low = &cubes->rows[level + 1][4 * y * side + 2 * z];
                const uint16_t *high = low + 2 * side;
                const unsigned every = low[0] & low[1] & high[0] & high[1];
                const unsigned some = low[0] | low[1] | high[0] | high[1];
                cubes->rows[level][y * side + z] =
                    (uint16_t)even_bits(all ? every & every >> 1 : some | some >> 1);
            }
        }
    }
}

/* Packs the cubes that are in both pyramids, and counts them. */
static uint16_t pack_level(const pyramid *a, const pyramid *b, int level, uint64_t *words)
{
    int count = 0;
    for (int i = 0; i < cb_raster_level_words(level); i++) {
        uint64_t word = 0;
        for (int k = 0; k < (level == 0 ? 1 : 4); k++)
            word |= (uint64_t)(a->rows[level][4 * i + k] & b->rows[level][4 * i + k]) << (16 * k);
        words[i] = word;
        count += word ? cb_popcount64(word) : 0;
    }
    return (uint16_t)count;
}

static void build_cubes(const cb_raster_settings *settings, const cb_snapshot *snapshot,
                        cb_raster_chunk *chunk, cb_raster_shape *shape)
{
    uint16_t blocks[CB_CHUNK_ROWS];
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        blocks[row] = settings->visible_faces ? snapshot->surface[row]
                                              : snapshot->opaque[row] | snapshot->clear[row];
    pyramid opaque, shown;
    build_pyramid(&opaque, snapshot->opaque, true);
    build_pyramid(&shown, blocks, false);
    for (int level = 0; level < CB_RASTER_LEVELS; level++) {
        chunk->cube_counts[level] =
            pack_level(&opaque, &shown, level, shape->occluders + cb_raster_level_start(level));
        chunk->levels |= (uint8_t)((chunk->cube_counts[level] > 0) << level);
    }
    memset(shape->targets, 0, sizeof shape->targets);
    pack_level(&shown, &shown, settings->subchunk_level, shape->targets);
    memcpy(shape->opaque, snapshot->opaque, sizeof shape->opaque);
}

bool cb_raster_chunk_create(cb_heap *heap, const cb_raster_settings *settings,
                            const cb_snapshot *snapshot, cb_raster_chunk **chunk)
{
    *chunk = NULL;
    if (snapshot->opaque_count + snapshot->clear_count == 0 && !snapshot->has_entity)
        return true;
    cb_raster_chunk header = {
        .has_entity = snapshot->has_entity,
        .buried = settings->visible_faces && !snapshot->has_faces && !snapshot->has_entity &&
                  snapshot->opaque_count == CB_CHUNK_BLOCKS,
    };
    cb_raster_slab slabs[MOST_SLABS];
    if (!header.buried && (settings->slabs || settings->join))
        find_slabs(settings, snapshot, slabs, header.slab_ends);
    const size_t slab_bytes = header.slab_ends[CB_RASTER_SLAB_TIERS - 1] * sizeof slabs[0];

    *chunk =
        cb_alloc(heap, sizeof header + (header.buried ? 0 : sizeof(cb_raster_shape) + slab_bytes));
    if (!*chunk)
        return false;
    **chunk = header;
    if (!header.buried) {
        cb_raster_shape *shape = (cb_raster_shape *)(*chunk + 1);
        build_cubes(settings, snapshot, *chunk, shape);
        memcpy(shape->slabs, slabs, slab_bytes);
    }
    return true;
}
