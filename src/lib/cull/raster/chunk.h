/* What the raster culler keeps for a chunk: its levels of cubes, as rows of bits, and the larger
 * occluders that the `slabs` and `join` options add. */
#ifndef CB_CULL_RASTER_CHUNK_H
#define CB_CULL_RASTER_CHUNK_H

#include "base/heap.h"
#include "lib/cull/raster/settings.h"

/* A box of opaque blocks, from the chunk's lowest block. It may reach one block past the chunk. */
typedef struct cb_raster_slab {
    int8_t min[3], size[3];
} cb_raster_slab;

/* A level with n cubes a side has n * n rows of 16 bits, four to a word. Row y * n + z holds cube x
 * in bit x. */
#define CB_RASTER_LEVEL_WORDS (1 + 1 + 4 + 16 + 64)
#define CB_RASTER_TARGET_WORDS 4

static inline int cb_raster_level_words(int level)
{
    return level == 0 ? 1 : 1 << (2 * level - 2);
}

static inline int cb_raster_level_start(int level)
{
    static const uint8_t STARTS[CB_RASTER_LEVELS] = {0, 1, 2, 6, 22};
    return STARTS[level];
}

typedef struct cb_raster_shape {
    /* Opaque cubes; with visible-faces, only those in which some block has a visible face. */
    uint64_t occluders[CB_RASTER_LEVEL_WORDS];
    uint64_t targets[CB_RASTER_TARGET_WORDS]; /* the cubes to test, without subchunk-levels */
    uint16_t opaque[CB_CHUNK_ROWS];
    cb_raster_slab slabs[]; /* tier by tier */
} cb_raster_shape;

/* One block from the heap: this, and after it the shape, unless the chunk is buried. */
typedef struct cb_raster_chunk {
    _Alignas(cb_raster_shape) uint8_t levels; /* a bit for each level that has an occluder */
    bool has_entity;
    bool buried; /* all opaque, with nothing to draw or test */
    uint16_t cube_counts[CB_RASTER_LEVELS];
    uint16_t slab_ends[CB_RASTER_SLAB_TIERS]; /* slabs in this tier and those before it */
} cb_raster_chunk;

static inline const cb_raster_shape *cb_raster_shape_of(const cb_raster_chunk *chunk)
{
    return (const cb_raster_shape *)(chunk + 1);
}

/* Gives NULL for a chunk with neither a block nor an entity. False when out of memory. */
bool cb_raster_chunk_create(cb_heap *heap, const cb_raster_settings *settings,
                            const cb_snapshot *snapshot, cb_raster_chunk **chunk);

#endif
