/* A chunk's blocks. A chunk never changes and does not know where it is, so worlds, positions and
 * threads share one by counting references. Blocks are indexed by cb_block_index. */
#ifndef CB_BASE_WORLD_CHUNK_H
#define CB_BASE_WORLD_CHUNK_H

#include "base/atomic.h"
#include "base/world/blocks.h"

typedef struct cb_chunk {
    atomic_uint references;
    bool has_entity;
    uint8_t index_bits; /* 0, 1, 2, 4, 8 or 16 */
    uint16_t palette_count;
    uint16_t opaque_count, clear_count;
    cb_block only_clear;     /* the one kind of clear block in it; 0 if none or several */
    uint64_t memo;           /* 0 at first; the tool keeps its hash here, once it needs one */
    const uint16_t *opaque;  /* rows as in cb_snapshot; never NULL */
    const uint16_t *clear;   /* likewise */
    const cb_block *palette; /* the blocks in use, in order of first appearance */
    const uint16_t *indices; /* into the palette, packed from the low bits up */
    cb_box *models; /* NULL, or the bounds of what sticks out of its blocks, from its corner */
} cb_chunk;

/* Each returns one reference, or NULL when out of memory. Every block must be in the table. */
cb_chunk *cb_chunk_create(const cb_block_table *table, const cb_block blocks[CB_CHUNK_BLOCKS],
                          bool has_entity);
cb_chunk *cb_chunk_create_uniform(const cb_block_table *table, cb_block block, bool has_entity);

/* For a chunk that is not shared yet. NULL for `models` does nothing. Takes the reference, which
 * may be NULL, and gives it back, or NULL when out of memory. */
cb_chunk *cb_chunk_with_models(cb_chunk *chunk, const cb_box *models);

/* These three take NULL, which is all air. */
cb_chunk *cb_chunk_retain(const cb_chunk *chunk);
void cb_chunk_release(const cb_chunk *chunk);
void cb_chunk_unpack(const cb_chunk *chunk, cb_block blocks[CB_CHUNK_BLOCKS]);

static inline cb_block cb_chunk_block(const cb_chunk *chunk, int index)
{
    const unsigned bits = chunk->index_bits;
    const unsigned at = (unsigned)index * bits;
    return chunk->palette[(chunk->indices[at / 16] >> (at % 16)) & ((1U << bits) - 1)];
}

#endif
