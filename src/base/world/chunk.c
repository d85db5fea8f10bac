#include "base/world/chunk.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Bit rows read memory as little-endian"
#endif

#define FOUR(x) x, x, x, x
static const uint16_t NO_ROWS[CB_CHUNK_ROWS] = {0};
static const uint16_t FULL_ROWS[CB_CHUNK_ROWS] = {FOUR(FOUR(FOUR(FOUR(0xffff))))};

/* A chunk before it is packed. */
typedef struct draft {
    uint16_t indices[CB_CHUNK_BLOCKS];
    uint16_t opaque[CB_CHUNK_ROWS], clear[CB_CHUNK_ROWS];
    unsigned palette_count, opaque_count, clear_count;
    /* These have room for each kind in the table. */
    uint32_t *class_bits; /* of the palette's kinds: bit 0 if opaque, bit 16 if clear */
    cb_block *palette;
    uint16_t *place; /* each kind's, in the palette, plus one */
} draft;

#define BYTES_A_KIND 8 /* in those three arrays */

static void index_blocks(draft *out, const cb_block_table *table, const cb_block *blocks)
{
    uint16_t *restrict place = out->place;
    uint32_t *restrict class_bits = out->class_bits;
    memset(place, 0, table->count * sizeof *place);
    unsigned count = 0;
    uint32_t totals = 0;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        uint32_t bits = 0;
        CB_UNROLL(16)
        for (int x = 0; x < 16; x++) {
            const cb_block block = blocks[row * 16 + x];
            if (CB_UNLIKELY(!place[block])) {
                const cb_block_class block_class = table->kinds[block].block_class;
                class_bits[count] = (block_class == CB_OPAQUE) | (block_class == CB_CLEAR) << 16;
                out->palette[count++] = block;
                place[block] = (uint16_t)count;
            }
            const unsigned index = place[block] - 1U;
            out->indices[row * 16 + x] = (uint16_t)index;
            bits |= class_bits[index] << x;
            totals += class_bits[index];
        }
        out->opaque[row] = (uint16_t)bits;
        out->clear[row] = (uint16_t)(bits >> 16);
    }
    out->palette_count = count;
    out->opaque_count = totals & 0xffff;
    out->clear_count = totals >> 16;
}

/* Halves the number of words until each holds 16 bits of indices. */
static void pack_indices(uint16_t *words, unsigned bits)
{
    for (unsigned width = bits, count = CB_CHUNK_BLOCKS / 2; width < 16; width *= 2, count /= 2) {
        uint16_t joined[CB_CHUNK_BLOCKS / 2];
        for (size_t i = 0; i < count; i++)
            joined[i] = (uint16_t)(words[2 * i] | words[2 * i + 1] << width);
        memcpy(words, joined, count * sizeof *words);
    }
}

static bool is_mixed(unsigned count)
{
    return count > 0 && count < CB_CHUNK_BLOCKS;
}

/* Copies words to *tail, moves it past them, and returns the copy. */
static const uint16_t *place_words(uint16_t **tail, const uint16_t *words, size_t count)
{
    uint16_t *copy = memcpy(*tail, words, count * sizeof *words);
    *tail += count;
    return copy;
}

static const uint16_t *place_rows(uint16_t **tail, const uint16_t *rows, unsigned count)
{
    if (is_mixed(count))
        return place_words(tail, rows, CB_CHUNK_ROWS);
    return count ? FULL_ROWS : NO_ROWS;
}

static void find_only_clear(cb_chunk *chunk, const cb_block_table *table)
{
    unsigned clear_kinds = 0;
    for (unsigned i = 0; i < chunk->palette_count; i++)
        if (table->kinds[chunk->palette[i]].block_class == CB_CLEAR)
            chunk->only_clear = clear_kinds++ ? 0 : chunk->palette[i];
}

/* With room for `words` after it. */
static cb_chunk *allocate(size_t words, bool has_entity)
{
    cb_chunk *chunk = malloc(sizeof *chunk + words * sizeof(uint16_t));
    if (chunk) {
        *chunk = (cb_chunk){.has_entity = has_entity, .palette_count = 1, .indices = NO_ROWS};
        atomic_init(&chunk->references, 1);
    }
    return chunk;
}

cb_chunk *cb_chunk_create_uniform(const cb_block_table *table, cb_block block, bool has_entity)
{
    cb_chunk *chunk = allocate(1, has_entity);
    if (!chunk)
        return NULL;
    const cb_block_class block_class = table->kinds[block].block_class;
    chunk->opaque_count = block_class == CB_OPAQUE ? CB_CHUNK_BLOCKS : 0;
    chunk->clear_count = block_class == CB_CLEAR ? CB_CHUNK_BLOCKS : 0;
    chunk->opaque = chunk->opaque_count ? FULL_ROWS : NO_ROWS;
    chunk->clear = chunk->clear_count ? FULL_ROWS : NO_ROWS;
    chunk->palette = memcpy(chunk + 1, &block, sizeof block);
    find_only_clear(chunk, table);
    return chunk;
}

static cb_chunk *pack(draft *from, const cb_block_table *table, bool has_entity)
{
    unsigned bits = 1;
    while (1U << bits < from->palette_count)
        bits *= 2;
    pack_indices(from->indices, bits);

    const size_t index_words = bits * CB_CHUNK_BLOCKS / 16;
    const size_t masks = is_mixed(from->opaque_count) + is_mixed(from->clear_count);
    cb_chunk *chunk =
        allocate(from->palette_count + index_words + masks * CB_CHUNK_ROWS, has_entity);
    if (!chunk)
        return NULL;
    chunk->index_bits = (uint8_t)bits;
    chunk->palette_count = (uint16_t)from->palette_count;
    chunk->opaque_count = (uint16_t)from->opaque_count;
    chunk->clear_count = (uint16_t)from->clear_count;
    uint16_t *tail = (uint16_t *)(chunk + 1);
    chunk->opaque = place_rows(&tail, from->opaque, from->opaque_count);
    chunk->clear = place_rows(&tail, from->clear, from->clear_count);
    chunk->indices = place_words(&tail, from->indices, index_words);
    chunk->palette = place_words(&tail, from->palette, from->palette_count);
    find_only_clear(chunk, table);
    return chunk;
}

cb_chunk *cb_chunk_create(const cb_block_table *table, const cb_block blocks[CB_CHUNK_BLOCKS],
                          bool has_entity)
{
    if (memcmp(blocks, blocks + 1, (CB_CHUNK_BLOCKS - 1) * sizeof *blocks) == 0)
        return cb_chunk_create_uniform(table, blocks[0], has_entity);
    draft from;
    from.class_bits = malloc(table->count * BYTES_A_KIND);
    if (!from.class_bits)
        return NULL;
    from.palette = (cb_block *)(from.class_bits + table->count);
    from.place = from.palette + table->count;
    index_blocks(&from, table, blocks);
    cb_chunk *chunk = pack(&from, table, has_entity);
    free(from.class_bits);
    return chunk;
}

cb_chunk *cb_chunk_with_models(cb_chunk *chunk, const cb_box *models)
{
    if (!chunk || !models)
        return chunk;
    chunk->models = malloc(sizeof *models);
    if (!chunk->models) {
        cb_chunk_release(chunk);
        return NULL;
    }
    *chunk->models = *models;
    return chunk;
}

cb_chunk *cb_chunk_retain(const cb_chunk *chunk)
{
    cb_chunk *shared = (cb_chunk *)chunk;
    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void cb_chunk_release(const cb_chunk *chunk)
{
    cb_chunk *shared = (cb_chunk *)chunk;
    if (shared && atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1) {
        free(shared->models);
        free(shared);
    }
}

static inline void unpack_width(const cb_chunk *chunk, cb_block *restrict blocks, unsigned bits)
{
    const unsigned per_word = 16 / bits;
    for (unsigned word = 0; word < CB_CHUNK_BLOCKS / per_word; word++)
        for (unsigned i = 0; i < per_word; i++)
            *blocks++ = chunk->palette[(chunk->indices[word] >> (i * bits)) & ((1U << bits) - 1)];
}

void cb_chunk_unpack(const cb_chunk *chunk, cb_block blocks[CB_CHUNK_BLOCKS])
{
    /* A constant width lets the compiler unroll each case. */
    switch (chunk ? chunk->index_bits : 0) {
    case 0:
        for (int i = 0, block = chunk ? chunk->palette[0] : 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = (cb_block)block;
        break;
    case 1:
        unpack_width(chunk, blocks, 1);
        break;
    case 2:
        unpack_width(chunk, blocks, 2);
        break;
    case 4:
        unpack_width(chunk, blocks, 4);
        break;
    default:
        unpack_width(chunk, blocks, chunk->index_bits);
    }
}
