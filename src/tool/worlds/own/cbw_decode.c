#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"
#include "tool/system/reader.h"
#include "tool/worlds/own/cbw.h"

typedef struct decoder {
    cb_reader reader;
    cb_world *world;
    uint32_t block_count;
    cb_block *blocks;   /* by number in the file */
    cb_chunk **uniform; /* likewise: chunks of that block alone, which are shared */
    cb_chunk *previous;
    cb_chunk_pos pos;
} decoder;

bool cb_cbw_detect(const uint8_t *data, size_t size)
{
    /* The rest of the magic number is there to catch a transfer as text, which gets its message. */
    return size > 0 && memcmp(data, CB_CBW_MAGIC, CB_MIN(size, 4)) == 0;
}

static bool check_frame(const uint8_t *data, size_t size, cb_error *error)
{
    if (size > 0 && memcmp(data, CB_CBW_MAGIC, CB_MIN(size, CB_CBW_MAGIC_SIZE)) != 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "byte 0: the magic number is corrupt, as after a transfer as text");
    if (size < CB_CBW_HEADER_SIZE + CB_CBW_SUM_SIZE)
        return cb_fail(error, CB_ERR_INPUT, "the file is truncated: it ends at byte %zu", size);
    if (XXH3_64bits(data, CB_CBW_AT_HEADER_SUM) != cb_u64le(data + CB_CBW_AT_HEADER_SUM))
        return cb_fail(error, CB_ERR_INPUT,
                       "bytes 0 to %d: the header is corrupt: it fails its checksum",
                       CB_CBW_HEADER_SIZE - 1);
    const uint32_t version = cb_u32le(data + CB_CBW_AT_VERSION);
    if (version != CB_CBW_VERSION)
        return cb_fail(error, CB_ERR_INPUT, ".cbw version %u; this release reads version %d",
                       version, CB_CBW_VERSION);
    const uint64_t stated = cb_u64le(data + CB_CBW_AT_FILE_SIZE);
    if (stated > size)
        return cb_fail(error, CB_ERR_INPUT,
                       "the file is truncated: it ends at byte %zu of %" PRIu64, size, stated);
    if (stated < size)
        return cb_fail(error, CB_ERR_INPUT, "byte %" PRIu64 ": the file goes on past its end",
                       stated);
    const size_t end = size - CB_CBW_SUM_SIZE;
    if (XXH3_64bits(data + CB_CBW_HEADER_SIZE, end - CB_CBW_HEADER_SIZE) != cb_u64le(data + end))
        return cb_fail(error, CB_ERR_INPUT,
                       "bytes %d to %zu: the contents are corrupt: they fail their checksum",
                       CB_CBW_HEADER_SIZE, size - 1);
    return true;
}

static bool read_kind(decoder *self, cb_block *block, cb_error *error)
{
    uint8_t block_class;
    uint8_t length;
    const uint8_t *bytes;
    if (!cb_read_u8(&self->reader, &block_class) || !cb_read_u8(&self->reader, &length) ||
        !cb_read_bytes(&self->reader, length, &bytes))
        return cb_fail(error, CB_ERR_INPUT, "the table of blocks runs past the end of the file");
    if (block_class > CB_CLEAR || length == 0 || memchr(bytes, 0, length))
        return cb_fail(error, CB_ERR_INPUT, "expected a class of 0, 1 or 2, then a name");
    char name[UINT8_MAX + 1] = {0};
    memcpy(name, bytes, length);
    if (cb_name_is_empty_space(name) && block_class != CB_AIR)
        return cb_fail(error, CB_ERR_INPUT, "\"%s\" is empty space, so its class must be 0", name);
    return cb_world_name_block(self->world, name, (cb_block_class)block_class, block, error);
}

static bool read_number(decoder *self, const char *what, uint32_t limit, uint32_t *value,
                        cb_error *error)
{
    if (!cb_read_varint(&self->reader, value))
        return cb_fail(error, CB_ERR_INPUT, "expected %s", what);
    if (*value > limit)
        return cb_fail(error, CB_ERR_INPUT, "%s is %u, and can be at most %u", what, *value, limit);
    return true;
}

static bool read_position(decoder *self, cb_error *error)
{
    int32_t *axes[] = {&self->pos.x, &self->pos.y, &self->pos.z};
    for (int i = 0; i < 3; i++) {
        uint32_t step;
        if (!read_number(self, "a step in position", UINT32_MAX, &step, error))
            return false;
        const int64_t value =
            *axes[i] + (step & 1 ? -(int64_t)(step / 2) - 1 : (int64_t)(step / 2));
        if (llabs(value) > CB_MAX_COORDINATE / 16)
            return cb_fail(error, CB_ERR_LIMIT,
                           "%c = %" PRId64 " passes the limit of %d on coordinates", "xyz"[i],
                           value * 16, CB_MAX_COORDINATE);
        *axes[i] = (int32_t)value;
    }
    if (cb_world_chunk(self->world, self->pos))
        return cb_fail(error, CB_ERR_INPUT, "a second chunk at %d,%d,%d", self->pos.x, self->pos.y,
                       self->pos.z);
    return true;
}

static bool read_runs(decoder *self, const uint32_t *palette, uint32_t count, cb_block *blocks,
                      cb_error *error)
{
    const uint32_t symbols = CB_CBW_COPIES + count;
    for (uint32_t at = 0; at < CB_CHUNK_BLOCKS;) {
        uint32_t run;
        if (!read_number(self, "a run", (CB_CHUNK_BLOCKS - at) * symbols - 1, &run, error))
            return false;
        const uint32_t symbol = run % symbols;
        const uint32_t end = at + run / symbols + 1;
        if (symbol >= CB_CBW_COPIES) {
            for (const cb_block block = self->blocks[palette[symbol - CB_CBW_COPIES]]; at < end;
                 at++)
                blocks[at] = block;
            continue;
        }
        const unsigned distance = cb_cbw_copy_distance(symbol);
        if (at < distance)
            return cb_fail(error, CB_ERR_INPUT, "a run copies from before the chunk's first block");
        for (; at < end; at++)
            blocks[at] = blocks[at - distance];
    }
    return true;
}

static bool read_contents(decoder *self, uint32_t count, bool has_entity, cb_chunk **chunk,
                          cb_error *error)
{
    const cb_block_table *table = &self->world->blocks;
    uint32_t palette[CB_CHUNK_BLOCKS];
    if (count == 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "a chunk has no palette, and does not repeat one before it");
    for (uint32_t i = 0; i < count; i++)
        if (!read_number(self, "a block's number", self->block_count - 1, &palette[i], error))
            return false;
    if (count > 1) {
        cb_block blocks[CB_CHUNK_BLOCKS] = {0};
        if (!read_runs(self, palette, count, blocks, error))
            return false;
        *chunk = cb_chunk_create(table, blocks, has_entity);
    } else {
        cb_chunk **shared = &self->uniform[2 * palette[0] + has_entity];
        if (!*shared)
            *shared = cb_chunk_create_uniform(table, self->blocks[palette[0]], has_entity);
        *chunk = cb_chunk_retain(*shared);
    }
    return *chunk ? true : cb_fail_memory(error);
}

static bool read_chunk(decoder *self, cb_error *error)
{
    uint32_t head;
    if (!read_position(self, error) ||
        !read_number(self, "a chunk's head", 2 * CB_CHUNK_BLOCKS + 1, &head, error))
        return false;
    if (head != 0 || !self->previous) {
        cb_chunk *chunk;
        if (!read_contents(self, head / 2, head & 1, &chunk, error))
            return false;
        cb_chunk_release(self->previous);
        self->previous = chunk;
    }
    return cb_world_put_chunk(self->world, self->pos, cb_chunk_retain(self->previous), error);
}

static bool read_body(decoder *self, uint64_t chunk_count, cb_error *error)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->block_count; i++)
        ok = read_kind(self, &self->blocks[i], error);
    for (uint64_t i = 0; ok && i < chunk_count; i++)
        ok = read_chunk(self, error);
    if (ok && cb_reader_left(&self->reader))
        ok = cb_fail(error, CB_ERR_INPUT, "there is more after the last chunk");
    return ok ? true : cb_fail_in(error, "byte %zu", self->reader.offset);
}

static bool check_counts(uint32_t blocks, uint64_t chunks, cb_error *error)
{
    if (blocks == 0)
        return cb_fail(error, CB_ERR_INPUT, "byte %d: the table of blocks is empty",
                       CB_CBW_AT_BLOCK_COUNT);
    if (blocks > CB_MAX_BLOCK_KINDS)
        return cb_fail(error, CB_ERR_LIMIT, "byte %d: %u kinds of block; the limit is %d",
                       CB_CBW_AT_BLOCK_COUNT, blocks, CB_MAX_BLOCK_KINDS);
    if (chunks > CB_MAX_CHUNKS)
        return cb_fail(error, CB_ERR_LIMIT, "byte %d: %" PRIu64 " chunks; the limit is %d",
                       CB_CBW_AT_CHUNK_COUNT, chunks, CB_MAX_CHUNKS);
    return true;
}

cb_world *cb_cbw_decode(const uint8_t *data, size_t size, cb_error *error)
{
    if (!check_frame(data, size, error))
        return NULL;
    const uint32_t block_count = cb_u32le(data + CB_CBW_AT_BLOCK_COUNT);
    const uint64_t chunk_count = cb_u64le(data + CB_CBW_AT_CHUNK_COUNT);
    if (!check_counts(block_count, chunk_count, error))
        return NULL;
    decoder self = {
        .reader = {data, size - CB_CBW_SUM_SIZE, CB_CBW_HEADER_SIZE},
        .world = cb_need_block(cb_world_create()),
        .block_count = block_count,
        .blocks = cb_new(block_count, sizeof *self.blocks),
        .uniform = cb_new((size_t)2 * block_count, sizeof *self.uniform),
    };
    const bool ok = read_body(&self, chunk_count, error);
    for (size_t i = 0; i < (size_t)2 * block_count; i++)
        cb_chunk_release(self.uniform[i]);
    cb_chunk_release(self.previous);
    free(self.uniform);
    free(self.blocks);
    if (ok)
        return self.world;
    cb_world_destroy(self.world);
    return NULL;
}
