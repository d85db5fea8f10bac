#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/error.h"
#include "tool/system/memory.h"
#include "tool/worlds/own/cbw.h"

/* No chunk's record is longer: a palette entry and a run for every block. */
enum { MAX_RECORD = 32 + CB_CHUNK_BLOCKS * (3 + 4) };

typedef struct encoder {
    const cb_world *world;
    cb_bytes *out;
    /* Blocks are numbered by first use, so that the order of loading leaves no trace. */
    cb_block number[CB_MAX_BLOCK_KINDS + 1];
    cb_block by_number[CB_MAX_BLOCK_KINDS + 1];
    size_t block_count;
    uint16_t symbol[CB_MAX_BLOCK_KINDS + 1]; /* in the chunk at hand */
} encoder;

static void make_room(cb_bytes *out, size_t size)
{
    CB_GROW(out->data, out->capacity, out->size + size);
}

static void store(uint8_t *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> (8 * i));
}

static void put_varint(cb_bytes *out, uint32_t value)
{
    for (; value >= 0x80; value >>= 7)
        out->data[out->size++] = (uint8_t)(value | 0x80);
    out->data[out->size++] = (uint8_t)value;
}

static void put_step(cb_bytes *out, int32_t step)
{
    put_varint(out, step < 0 ? 2 * (uint32_t)-step - 1 : 2 * (uint32_t)step);
}

static void number_blocks(encoder *self, const cb_pos_list *list)
{
    self->block_count = 1;
    for (size_t k = 0; k < list->count; k++) {
        const cb_chunk *chunk = cb_world_chunk(self->world, list->items[k]);
        for (size_t i = 0; i < chunk->palette_count; i++) {
            const cb_block block = chunk->palette[i];
            if (block && !self->number[block]) {
                self->number[block] = (cb_block)self->block_count;
                self->by_number[self->block_count++] = block;
            }
        }
    }
}

static void put_table(const encoder *self)
{
    cb_bytes *out = self->out;
    for (size_t i = 0; i < self->block_count; i++) {
        const cb_block_kind *kind = &self->world->blocks.kinds[self->by_number[i]];
        const size_t length = strlen(kind->name);
        make_room(out, 2 + length);
        out->data[out->size++] = (uint8_t)kind->block_class;
        out->data[out->size++] = (uint8_t)length;
        memcpy(out->data + out->size, kind->name, length);
        out->size += length;
    }
}

/* How many blocks from `start` on equal the block `distance` before them. */
static unsigned match_length(const cb_block *blocks, unsigned start, unsigned distance)
{
    unsigned end = start;
    while (start >= distance && end < CB_CHUNK_BLOCKS && blocks[end] == blocks[end - distance])
        end++;
    return end - start;
}

static void put_runs(encoder *self, const cb_chunk *chunk)
{
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(chunk, blocks);
    for (unsigned i = 0; i < chunk->palette_count; i++)
        self->symbol[chunk->palette[i]] = (uint16_t)(CB_CBW_COPIES + i);
    for (unsigned start = 0, length; start < CB_CHUNK_BLOCKS; start += length) {
        unsigned symbol = self->symbol[blocks[start]];
        length = 1 + match_length(blocks, start + 1, 1);
        for (unsigned copy = 0; copy < CB_CBW_COPIES; copy++) {
            const unsigned copied = match_length(blocks, start, cb_cbw_copy_distance(copy));
            if (copied > length) {
                length = copied;
                symbol = copy;
            }
        }
        put_varint(self->out, (length - 1) * (CB_CBW_COPIES + chunk->palette_count) + symbol);
    }
}

static bool same_contents(const cb_block_table *table, const cb_chunk *a, const cb_chunk *b)
{
    if (a == b || cb_chunk_hash(table, a) != cb_chunk_hash(table, b) ||
        a->has_entity != b->has_entity)
        return a == b;
    cb_block first[CB_CHUNK_BLOCKS];
    cb_block second[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(a, first);
    cb_chunk_unpack(b, second);
    return memcmp(first, second, sizeof first) == 0;
}

static void put_chunks(encoder *self, const cb_pos_list *list)
{
    cb_bytes *out = self->out;
    cb_chunk_pos last = {0};
    const cb_chunk *previous = NULL;
    for (size_t k = 0; k < list->count; k++) {
        const cb_chunk_pos pos = list->items[k];
        const cb_chunk *chunk = cb_world_chunk(self->world, pos);
        make_room(out, MAX_RECORD);
        put_step(out, pos.x - last.x);
        put_step(out, pos.y - last.y);
        put_step(out, pos.z - last.z);
        if (previous && same_contents(&self->world->blocks, previous, chunk)) {
            put_varint(out, 0);
        } else {
            put_varint(out, 2U * chunk->palette_count + chunk->has_entity);
            for (size_t i = 0; i < chunk->palette_count; i++)
                put_varint(out, self->number[chunk->palette[i]]);
            if (chunk->palette_count > 1)
                put_runs(self, chunk);
        }
        last = pos;
        previous = chunk;
    }
}

static void put_file(encoder *self, const cb_pos_list *list)
{
    cb_bytes *out = self->out;
    number_blocks(self, list);
    make_room(out, CB_CBW_HEADER_SIZE);
    out->size = CB_CBW_HEADER_SIZE;
    put_table(self);
    put_chunks(self, list);
    make_room(out, CB_CBW_SUM_SIZE);
    uint8_t *file = out->data;
    store(file + out->size, XXH3_64bits(file + CB_CBW_HEADER_SIZE, out->size - CB_CBW_HEADER_SIZE),
          8);
    out->size += CB_CBW_SUM_SIZE;
    memcpy(file, CB_CBW_MAGIC, CB_CBW_MAGIC_SIZE);
    store(file + CB_CBW_AT_VERSION, CB_CBW_VERSION, 4);
    store(file + CB_CBW_AT_BLOCK_COUNT, self->block_count, 4);
    store(file + CB_CBW_AT_CHUNK_COUNT, list->count, 8);
    store(file + CB_CBW_AT_FILE_SIZE, out->size, 8);
    store(file + CB_CBW_AT_HEADER_SUM, XXH3_64bits(file, CB_CBW_AT_HEADER_SUM), 8);
}

bool cb_cbw_encode(const cb_world *world, cb_bytes *bytes, cb_error *error)
{
    *bytes = (cb_bytes){0};
    encoder *self = cb_new(1, sizeof *self);
    self->world = world;
    self->out = bytes;
    cb_pos_list list = {0};
    cb_need(cb_world_list(world, &list, NULL));
    put_file(self, &list);
    const bool ok =
        bytes->size <= CB_MAX_CBW_FILE ||
        cb_fail(error, CB_ERR_LIMIT, "the world would take %zu bytes as .cbw; the limit is %zu",
                bytes->size, CB_MAX_CBW_FILE);
    cb_pos_list_free(&list);
    free(self);
    if (!ok)
        cb_bytes_free(bytes);
    return ok;
}
