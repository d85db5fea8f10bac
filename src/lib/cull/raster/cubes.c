#include "lib/cull/raster/cubes.h"

#include <string.h>

#include "base/bits.h"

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
    cb_raster_slab slabs[CB_RASTER_MAX_SLABS];
    if (!header.buried && (settings->slabs || settings->join))
        cb_raster_find_slabs(settings, snapshot, slabs, header.slab_ends);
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
