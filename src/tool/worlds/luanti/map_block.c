#include "tool/worlds/luanti/map_block.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/array.h"
#include "base/regions.h"
#include "tool/system/memory.h"
#include "tool/worlds/inflate.h"

enum { OLDEST_VERSION = 25, FIRST_LIGHTING_VERSION = 27, ZSTD_VERSION = 29 };
enum { NOT_GENERATED = 0x08, IDS = 65536 };

/* What the report says of a map block. Each implies those before it. */
typedef enum outcome { UNSEEN, STORED, UNFINISHED, LEFT_OUT } outcome;

struct cb_map_block_reader {
    cb_loader *loader;
    ZSTD_DCtx *zstd;
    cb_bytes nodes, metadata;
    /* An id has a meaning in this map block if its stamp is the current one. */
    uint32_t stamp, stamps[IDS];
    cb_block blocks[IDS];
    bool has_ignore;
    cb_map outcomes; /* for each region, a byte for each of its map blocks */
};

cb_map_block_reader *cb_map_block_reader_create(cb_loader *loader)
{
    cb_map_block_reader *reader = cb_new(1, sizeof *reader);
    reader->zstd = cb_need_block(ZSTD_createDCtx());
    reader->loader = loader;
    loader->knows = cb_luanti_knows;
    loader->report.unit = "map blocks";
    return reader;
}

void cb_map_block_reader_destroy(cb_map_block_reader *reader)
{
    if (!reader)
        return;
    ZSTD_freeDCtx(reader->zstd);
    cb_bytes_free(&reader->nodes);
    cb_bytes_free(&reader->metadata);
    cb_map_free_all(&reader->outcomes);
    free(reader);
}

cb_loader *cb_map_block_loader(const cb_map_block_reader *reader)
{
    return reader->loader;
}

bool cb_map_block_position(int64_t key, cb_chunk_pos *pos)
{
    const int64_t limit = (int64_t)1 << 36;
    if (key < -limit || key > limit)
        return false;
    const uint64_t biased = (uint64_t)(key + 0x800800800);
    *pos =
        (cb_chunk_pos){(int32_t)(biased & 0xfff) - 0x800, (int32_t)(biased >> 12 & 0xfff) - 0x800,
                       (int32_t)(biased >> 24 & 0xfff) - 0x800};
    return true;
}

static bool truncated(const char *part, cb_error *error)
{
    return cb_fail(error, CB_ERR_INPUT, "truncated in its %s", part);
}

static bool decode_zstd(cb_map_block_reader *self, const cb_reader *reader, cb_error *error)
{
    cb_bytes *bytes = &self->nodes;
    ZSTD_inBuffer in = {reader->data, reader->size, reader->offset};
    ZSTD_DCtx_reset(self->zstd, ZSTD_reset_session_only);
    for (bytes->size = 0;;) {
        if (bytes->size >= CB_MAX_INFLATED_CHUNK)
            return cb_fail(error, CB_ERR_LIMIT, "inflates to more than the limit of %zu bytes",
                           CB_MAX_INFLATED_CHUNK);
        if (!CB_RESERVE(bytes->data, bytes->capacity, CB_MAX(bytes->size + 1, (size_t)1 << 16)))
            return cb_fail_memory(error);
        ZSTD_outBuffer out = {bytes->data, CB_MIN(bytes->capacity, CB_MAX_INFLATED_CHUNK),
                              bytes->size};
        const size_t result = ZSTD_decompressStream(self->zstd, &out, &in);
        bytes->size = out.pos;
        if (result == 0)
            return true;
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return cb_fail_memory(error);
        if (ZSTD_isError(result))
            return cb_fail(error, CB_ERR_INPUT, "the compressed data is corrupt (%s)",
                           ZSTD_getErrorName(result));
        if (in.pos == in.size && out.pos < out.size)
            return truncated("compressed data", error);
    }
}

static bool read_names(cb_map_block_reader *self, cb_reader *reader, cb_error *error)
{
    uint16_t count;
    if (!cb_read_skip(reader, 1) || !cb_read_u16be(reader, &count))
        return truncated("names", error);
    self->stamp++;
    self->has_ignore = false;
    for (size_t i = 0; i < count; i++) {
        uint16_t id;
        uint16_t size;
        const uint8_t *bytes;
        char name[CB_MAX_BLOCK_NAME + 1];
        if (!cb_read_u16be(reader, &id) || !cb_read_u16be(reader, &size) ||
            !cb_read_bytes(reader, size, &bytes))
            return truncated("names", error);
        if (!cb_name_copy(name, bytes, size, error) ||
            !cb_loader_block(self->loader, name, cb_luanti_class(name), &self->blocks[id], error))
            return false;
        self->stamps[id] = self->stamp;
        self->has_ignore |= strcmp(name, "ignore") == 0;
    }
    return true;
}

static bool read_widths(cb_reader *reader, cb_error *error)
{
    const uint8_t *widths;
    if (!cb_read_bytes(reader, 2, &widths))
        return truncated("header", error);
    if (widths[0] != 2 || widths[1] != 2)
        return cb_fail(error, CB_ERR_INPUT, "its nodes have widths %d and %d; expected 2 and 2",
                       widths[0], widths[1]);
    return true;
}

/* Version 29: one zstd frame, with the names before the nodes. */
static bool read_new(cb_map_block_reader *self, const cb_reader *blob, uint8_t *flags,
                     cb_reader *nodes, cb_error *error)
{
    if (!decode_zstd(self, blob, error))
        return false;
    *nodes = (cb_reader){self->nodes.data, self->nodes.size, 0};
    if (!cb_read_u8(nodes, flags) || !cb_read_skip(nodes, 2 + 4)) /* lighting, timestamp */
        return truncated("header", error);
    return read_names(self, nodes, error) && read_widths(nodes, error);
}

static bool skip_objects(cb_reader *blob)
{
    uint16_t count;
    if (!cb_read_skip(blob, 1) || !cb_read_u16be(blob, &count))
        return false;
    for (uint16_t size; count > 0; count--) /* a type, a position and data */
        if (!cb_read_skip(blob, 1 + 12) || !cb_read_u16be(blob, &size) || !cb_read_skip(blob, size))
            return false;
    return true;
}

/* Earlier versions: the nodes and their metadata in two zlib streams, and the names near the end.
 */
static bool read_old(cb_map_block_reader *self, int version, cb_reader *blob, uint8_t *flags,
                     cb_reader *nodes, cb_error *error)
{
    if (!cb_read_u8(blob, flags) || !cb_read_skip(blob, version >= FIRST_LIGHTING_VERSION ? 2 : 0))
        return truncated("header", error);
    if (!read_widths(blob, error) ||
        !cb_inflate(blob, CB_MAX_INFLATED_CHUNK, &self->nodes, error) ||
        !cb_inflate(blob, CB_MAX_INFLATED_CHUNK, &self->metadata, error))
        return false;
    if (!skip_objects(blob) || !cb_read_skip(blob, 4)) /* timestamp */
        return truncated("objects", error);
    *nodes = (cb_reader){self->nodes.data, self->nodes.size, 0};
    return read_names(self, blob, error);
}

/* Nodes are ordered z, y, x. */
static bool read_nodes(const cb_map_block_reader *self, cb_reader *nodes, cb_block *blocks,
                       cb_error *error)
{
    const uint8_t *ids;
    if (!cb_read_bytes(nodes, (size_t)2 * CB_CHUNK_BLOCKS, &ids))
        return truncated("nodes", error);
    for (int z = 0; z < 16; z++) {
        for (int y = 0; y < 16; y++) {
            cb_block *row = &blocks[cb_block_index(0, y, z)];
            for (int x = 0; x < 16; x++, ids += 2) {
                const uint16_t id = cb_u16be(ids);
                if (self->stamps[id] != self->stamp)
                    return cb_fail(error, CB_ERR_INPUT, "node id %d has no name", id);
                row[x] = self->blocks[id];
            }
        }
    }
    return true;
}

/* The generator spills a layer of terrain, and the odd tree, into the map blocks round what it has
 * finished, and leaves their other nodes as "ignore". Those nodes are real. In an unfinished map
 * block with no "ignore", nothing says which nodes are. */
static bool holds_spill(const cb_map_block_reader *self, const cb_block *blocks)
{
    for (size_t i = 0; self->has_ignore && i < CB_CHUNK_BLOCKS; i++)
        if (blocks[i])
            return true;
    return false;
}

/* Replaces what was counted at that position, since a map block that the game saves during the
 * reading is met twice. */
static void count_as(cb_map_block_reader *self, cb_chunk_pos pos, outcome now)
{
    uint8_t *region =
        cb_need_block(cb_map_get_or_add(&self->outcomes, cb_region_of(pos), CB_REGION_CHUNKS));
    const outcome before = region[cb_region_slot(pos)];
    region[cb_region_slot(pos)] = (uint8_t)now;
    cb_import_report *report = &self->loader->report;
    report->stored += before == UNSEEN;
    report->unfinished = report->unfinished - (before >= UNFINISHED) + (now >= UNFINISHED);
    report->left_out = report->left_out - (before == LEFT_OUT) + (now == LEFT_OUT);
}

static bool read_block(cb_map_block_reader *self, cb_chunk_pos pos, const uint8_t *data,
                       size_t size, cb_error *error)
{
    cb_loader *loader = self->loader;
    cb_reader blob = {data, size, 0};
    cb_reader nodes;
    uint8_t version;
    uint8_t flags;
    count_as(self, pos, STORED);
    if (!cb_read_u8(&blob, &version))
        return cb_fail(error, CB_ERR_INPUT, "has no data");
    if (version < OLDEST_VERSION || version > ZSTD_VERSION)
        return cb_fail(error, CB_ERR_INPUT, "is of version %d; versions %d to %d are read", version,
                       OLDEST_VERSION, ZSTD_VERSION);
    cb_block blocks[CB_CHUNK_BLOCKS];
    if (!(version == ZSTD_VERSION ? read_new(self, &blob, &flags, &nodes, error)
                                  : read_old(self, version, &blob, &flags, &nodes, error)) ||
        !read_nodes(self, &nodes, blocks, error))
        return false;
    if (flags & NOT_GENERATED) {
        count_as(self, pos, UNFINISHED);
        if (!loader->keep_unfinished && (loader->skip_unfinished || !holds_spill(self, blocks))) {
            count_as(self, pos, LEFT_OUT);
            return true;
        }
    }
    return cb_loader_put(loader, pos, blocks, false, error);
}

bool cb_map_block_take(cb_map_block_reader *reader, const char *path, cb_chunk_pos pos,
                       const uint8_t *data, size_t size, cb_error *error)
{
    cb_loader *loader = reader->loader;
    if (loader->listed)
        cb_column_set_add(loader->listed, pos.x, pos.z);
    if (loader->listed || read_block(reader, pos, data, size, error))
        return true;
    cb_error_prefix(error, "%s: map block %d,%d,%d", path, pos.x, pos.y, pos.z);
    return cb_loader_skip(loader, error);
}
