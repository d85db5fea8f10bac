/* A signature starts and ends the file. In versions 1 and 2 a single zstd stream holds a table of
 * sizes and then the columns. Version 3, which its author calls "Linear v2", cuts the region into
 * square buckets with a stream each. Streams are inflated a column at a time, since a whole one
 * can run to gigabytes. */
#include "tool/worlds/minecraft/linear.h"

#include <string.h>
#include <xxhash.h>
#include <zstd.h>

#include "base/array.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/reader.h"
#include "tool/worlds/minecraft/dimensions.h"

enum { WIDTH = CB_REGION_WIDTH, SLOTS = WIDTH * WIDTH, SIGNATURE = 8, TIMESTAMP = 8 };

typedef struct linear {
    cb_column_reader *columns;
    const char *path;
    bool placed; /* the file's name gives x and z */
    int32_t x, z;
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer stream;
    bool ended; /* the stream has been read to its end, and has passed its checksum */
    cb_bytes column;
} linear;

/* Inflates exactly `size` bytes. */
static bool pull(linear *self, void *data, size_t size, cb_error *error)
{
    for (ZSTD_outBuffer out = {data, size, 0}; out.pos < size;) {
        const size_t before = out.pos + self->stream.pos;
        const size_t result = ZSTD_decompressStream(self->zstd, &out, &self->stream);
        if (ZSTD_isError(result) || out.pos + self->stream.pos == before)
            return cb_fail(error, CB_ERR_INPUT, "the compressed data is corrupt (%s)",
                           ZSTD_isError(result) ? ZSTD_getErrorName(result) : "it ends early");
        self->ended = result == 0 && self->stream.pos == self->stream.size;
    }
    return true;
}

static bool check_end(linear *self, cb_error *error)
{
    uint8_t extra;
    if (!self->ended && pull(self, &extra, 1, error))
        return cb_fail(error, CB_ERR_INPUT, "there is more data than its table of chunks gives");
    return self->ended;
}

static bool is_wanted(const linear *self, int x, int z)
{
    return !self->placed ||
           cb_loader_wants_column(self->columns->loader, self->x * WIDTH + x, self->z * WIDTH + z);
}

/* A damaged column may be skipped here. A failure means that the rest of the stream is lost. */
static bool take_column(linear *self, int x, int z, uint32_t size, cb_error *error)
{
    cb_loader *loader = self->columns->loader;
    const int32_t xz[2] = {self->x * WIDTH + x, self->z * WIDTH + z};
    if (size > CB_MAX_INFLATED_CHUNK)
        return cb_fail(error, CB_ERR_LIMIT,
                       "chunk %d,%d inflates to more than the limit of %zu bytes", xz[0], xz[1],
                       CB_MAX_INFLATED_CHUNK);
    if (!CB_RESERVE(self->column.data, self->column.capacity, (size_t)size + 1))
        return cb_fail_memory(error);
    if (!pull(self, self->column.data, size, error))
        return false;
    if (size == 0 || !is_wanted(self, x, z))
        return true;
    if (loader->listed)
        cb_column_set_add(loader->listed, xz[0], xz[1]);
    if (loader->listed ||
        cb_column_load(self->columns, self->column.data, size, self->placed ? xz : NULL, error))
        return true;
    cb_error_prefix(error, "chunk %d,%d", xz[0], xz[1]);
    if (!loader->skip_damaged || error->status != CB_ERR_INPUT)
        return false;
    cb_error_prefix(error, "%s", self->path);
    loader->report.stored++;
    return cb_loader_skip(loader, error);
}

static bool truncated(cb_error *error)
{
    return cb_fail(error, CB_ERR_INPUT, "the file is truncated");
}

static bool read_one_stream(linear *self, cb_reader *file, cb_error *error)
{
    enum { REST_OF_HEADER = 15, ENTRY = 8 }; /* an entry is a size and a time */
    uint8_t table[SLOTS * ENTRY];
    if (!cb_read_skip(file, REST_OF_HEADER))
        return truncated(error);
    self->stream = (ZSTD_inBuffer){file->data, file->size, file->offset};
    bool ok = pull(self, table, sizeof table, error);
    for (int slot = 0; ok && slot < SLOTS; slot++)
        ok = take_column(self, slot % WIDTH, slot / WIDTH, cb_u32be(table + (size_t)slot * ENTRY),
                         error);
    return ok && check_end(self, error);
}

/* Each column follows its size, which counts a timestamp too. Unlike elsewhere, z runs fastest. */
static bool read_bucket(linear *self, int x, int z, int side, uint64_t hash, cb_error *error)
{
    bool wanted = false;
    for (int i = 0; i < side * side; i++)
        wanted |= is_wanted(self, x + i / side, z + i % side);
    if (!wanted || self->stream.size == 0)
        return true;
    if (XXH64(self->stream.src, self->stream.size, 0) != hash)
        return cb_fail(error, CB_ERR_INPUT, "the chunks from %d,%d fail their checksum",
                       self->x * WIDTH + x, self->z * WIDTH + z);
    ZSTD_DCtx_reset(self->zstd, ZSTD_reset_session_only);
    for (int i = 0; i < side * side; i++) {
        uint8_t head[4 + TIMESTAMP];
        if (!pull(self, head, sizeof head, error) ||
            !take_column(self, x + i / side, z + i % side,
                         CB_MAX(cb_u32be(head), TIMESTAMP) - TIMESTAMP, error))
            return false;
    }
    return check_end(self, error);
}

/* The header's bitmap of columns is not used: servers leave out those of buckets that they have not
 * opened. */
static bool read_buckets(linear *self, cb_reader *file, cb_error *error)
{
    enum { POSITION = 8, BITMAP = SLOTS / 8, ENTRY = 13 }; /* a size, a level and a hash */
    uint8_t grid, name_length = 1;
    const uint8_t *table, *bucket;
    if (!cb_read_u8(file, &grid) || !cb_read_skip(file, POSITION + BITMAP))
        return truncated(error);
    /* A list of "features", each a name and a number, which servers pass over too. */
    while (name_length > 0)
        if (!cb_read_u8(file, &name_length) ||
            (name_length && !cb_read_skip(file, name_length + 4)))
            return truncated(error);
    if (grid == 0 || WIDTH % grid != 0)
        return cb_fail(error, CB_ERR_INPUT, "a grid of %d buckets does not divide a region", grid);
    if (!cb_read_bytes(file, (uint64_t)grid * grid * ENTRY, &table))
        return truncated(error);
    const int side = WIDTH / grid;
    for (int i = 0; i < grid * grid; i++, table += ENTRY) {
        if (!cb_read_bytes(file, cb_u32be(table), &bucket))
            return truncated(error);
        self->stream = (ZSTD_inBuffer){bucket, cb_u32be(table), 0};
        if (read_bucket(self, i / grid * side, i % grid * side, side, cb_u64be(table + 5), error))
            continue;
        if (!self->columns->loader->skip_damaged || error->status != CB_ERR_INPUT)
            return false;
        cb_error_prefix(error, "%s", self->path);
        if (!cb_loader_skip_unplaced(self->columns->loader, error))
            return false;
    }
    return cb_reader_left(file) == 0 ||
           cb_fail(error, CB_ERR_INPUT, "there is more data than its table of buckets gives");
}

static bool read_file(linear *self, const uint8_t *data, size_t size, cb_error *error)
{
    enum { HEADER = SIGNATURE + 1 + TIMESTAMP };
    if (size < SIGNATURE || memcmp(data, CB_LINEAR_SIGNATURE, SIGNATURE) != 0)
        return cb_fail(error, CB_ERR_INPUT, "byte 0: not the start of a Linear region");
    if (size < HEADER + SIGNATURE || memcmp(data + size - SIGNATURE, data, SIGNATURE) != 0)
        return truncated(error);
    cb_reader file = {data, size - SIGNATURE, HEADER};
    const int version = data[SIGNATURE];
    if (version < 1 || version > 3)
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "is of Linear's version %d, and only 1 to 3 are read", version);
    return version == 3 ? read_buckets(self, &file, error) : read_one_stream(self, &file, error);
}

bool cb_linear_read(cb_column_reader *columns, const char *path, const uint8_t *data, size_t size,
                    cb_error *error)
{
    linear self = {.columns = columns, .path = path, .zstd = cb_need_block(ZSTD_createDCtx())};
    self.placed = cb_region_suffix(cb_path_name(path), &self.x, &self.z) != NULL;
    const bool ok = size == 0 || read_file(&self, data, size, error);
    ZSTD_freeDCtx(self.zstd);
    cb_bytes_free(&self.column);
    return ok || cb_fail_in(error, "%s", path) || cb_loader_skip_unplaced(columns->loader, error);
}
