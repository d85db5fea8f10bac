#include "tool/worlds/minecraft/region.h"

#include <errno.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

#include "base/array.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/machine.h"
#include "tool/system/reader.h"
#include "tool/worlds/inflate.h"
#include "tool/worlds/loader.h"
#include "tool/worlds/minecraft/dimensions.h"
#include "tool/worlds/minecraft/linear.h"

/* ---- LZ4, as lz4-java's LZ4BlockOutputStream writes it ---- */

/* Each block has a header of "LZ4Block", a method, two sizes and a sum. */
enum { HEADER_SIZE = 21, STORED = 0x10, COMPRESSED = 0x20, SUM_BITS = 0x0fffffff };
#define SUM_SEED 0x9747b28cU

static bool decode_block(const uint8_t *header, cb_reader *reader, cb_bytes *out, cb_error *error)
{
    const unsigned method = header[8] & 0xf0;
    const uint32_t packed_size = cb_u32le(header + 9);
    const uint32_t size = cb_u32le(header + 13);
    const uint8_t *packed;
    if (packed_size > INT32_MAX || !cb_read_bytes(reader, packed_size, &packed))
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block is truncated");
    /* LZ4 cannot shrink data by more than 255 times. */
    if (size / 255 > packed_size)
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block claims an impossible size, %u", size);
    if (size > CB_MAX_INFLATED_CHUNK - out->size)
        return cb_fail(error, CB_ERR_LIMIT, "inflates to more than the limit of %zu bytes",
                       CB_MAX_INFLATED_CHUNK);
    if (!CB_RESERVE(out->data, out->capacity, out->size + size))
        return cb_fail_memory(error);
    uint8_t *target = out->data + out->size;
    if (method == STORED && packed_size == size)
        memcpy(target, packed, size);
    else if (method != COMPRESSED || LZ4_decompress_safe((const char *)packed, (char *)target,
                                                         (int)packed_size, (int)size) != (int)size)
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block is corrupt");
    /* Zero is taken as no sum. */
    const uint32_t sum = cb_u32le(header + 17);
    if (sum && ((sum ^ XXH32(target, size, SUM_SEED)) & SUM_BITS))
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block fails its checksum");
    out->size += size;
    return true;
}

/* Replaces the contents of `out`. */
static bool decode_lz4(const uint8_t *data, size_t size, cb_bytes *out, cb_error *error)
{
    cb_reader reader = {data, size, 0};
    out->size = 0;
    /* An empty block ends the stream. If that is missing, the NBT shows whether anything else is.
     */
    for (const uint8_t *header; cb_read_bytes(&reader, HEADER_SIZE, &header);) {
        if (memcmp(header, "LZ4Block", 8) != 0)
            return cb_fail(error, CB_ERR_INPUT, "expected \"LZ4Block\" after %zu bytes",
                           reader.offset - HEADER_SIZE);
        if (cb_u32le(header + 13) == 0)
            break;
        if (!decode_block(header, &reader, out, error))
            return false;
    }
    return true;
}

/* ---- Where the bytes come from ---- */

enum { SECTOR = 4096, WIDTH = CB_REGION_WIDTH, SLOTS = WIDTH * WIDTH };
enum { GZIP = 1, ZLIB, PLAIN, LZ4, EXTERNAL = 128 };

typedef struct region {
    cb_region_reader *reader;
    const char *path;
    FILE *file; /* NULL if the region is in `data` */
    const uint8_t *data;
    uint64_t size;
    int64_t modified_s;
    uint8_t table[SECTOR];
} region;

void cb_region_reader_free(cb_region_reader *reader)
{
    cb_id_table_free(&reader->columns.ids);
    cb_bytes_free(&reader->packed);
    cb_bytes_free(&reader->inflated);
}

/* Returns how many bytes there were. */
static size_t read_at(region *self, uint64_t offset, void *out, size_t size)
{
    if (self->file)
        return cb_file_seek(self->file, offset) ? fread(out, 1, size, self->file) : 0;
    if (offset >= self->size)
        return 0;
    size = (size_t)CB_MIN(size, self->size - offset);
    memcpy(out, self->data + offset, size);
    return size;
}

/* The size is taken last, since a writer fills the sectors before it points the table at them. */
static bool read_table(region *self)
{
    const bool whole = read_at(self, 0, self->table, SECTOR) == SECTOR;
    cb_file_status status;
    if (self->file && cb_file_stat(self->path, &status)) {
        self->size = status.size;
        self->modified_s = status.modified_s;
    }
    return whole;
}

static uint32_t slot_entry(const region *self, size_t slot)
{
    return cb_u32be(self->table + 4 * slot);
}

static uint64_t slot_offset(const region *self, size_t slot)
{
    return (uint64_t)(slot_entry(self, slot) >> 8) * SECTOR;
}

/* ---- One slot ---- */

static bool read_payload(cb_region_reader *reader, int method, const cb_bytes *payload,
                         const int32_t *xz, cb_error *error)
{
    cb_bytes *inflated = &reader->inflated;
    if (method == PLAIN)
        return cb_column_load(&reader->columns, payload->data, payload->size, xz, error);
    if (method != GZIP && method != ZLIB && method != LZ4)
        return cb_fail(error, CB_ERR_INPUT, "unknown compression type %d", method);
    const bool ok = method == LZ4 ? decode_lz4(payload->data, payload->size, inflated, error)
                                  : cb_inflate(&(cb_reader){payload->data, payload->size, 0},
                                               CB_MAX_INFLATED_CHUNK, inflated, error);
    return ok && cb_column_load(&reader->columns, inflated->data, inflated->size, xz, error);
}

static bool read_external(region *self, int method, const int32_t *xz, cb_error *error)
{
    if (!xz)
        return cb_fail(
            error, CB_ERR_INPUT,
            "is stored in a .mcc file, which cannot be found unless the region is named r.X.Z.mca");
    char name[48];
    snprintf(name, sizeof name, "c.%d.%d.mcc", xz[0], xz[1]);
    char *path = cb_path_beside(self->path, name);
    cb_tree *tree = self->reader->tree;
    cb_bytes bytes = {0};
    const bool ok = cb_tree_is_file(tree, path)
                        ? cb_tree_read(tree, path, CB_MAX_INFLATED_CHUNK, &bytes, error) &&
                              read_payload(self->reader, method, &bytes, xz, error)
                        : cb_fail(error, CB_ERR_INPUT, "is stored in %s, which is missing", name);
    cb_bytes_free(&bytes);
    free(path);
    return ok;
}

static bool read_slot(region *self, size_t slot, const int32_t *xz, cb_error *error)
{
    const uint64_t offset = slot_offset(self, slot);
    if (offset < (uint64_t)2 * SECTOR)
        return cb_fail(error, CB_ERR_INPUT, "its data would lie in the file's header");
    for (size_t other = 0; other < slot; other++)
        if (slot_offset(self, other) == offset)
            return cb_fail(error, CB_ERR_INPUT, "its data is that of another chunk");
    uint8_t head[5];
    if (offset + sizeof head > self->size || read_at(self, offset, head, sizeof head) < sizeof head)
        return cb_fail(error, CB_ERR_INPUT, "the file is truncated: it ends at byte %llu",
                       (unsigned long long)self->size);
    const int method = head[4];
    if (method & EXTERNAL)
        return read_external(self, method - EXTERNAL, xz, error);
    if (cb_u32be(head) == 0)
        return cb_fail(error, CB_ERR_INPUT, "its length is zero");

    /* The length should count the method's byte, but some writers leave it out. Every payload marks
     * its own end, so one byte too many does no harm. */
    cb_bytes *packed = &self->reader->packed;
    const uint64_t left = CB_MIN(self->size - offset - sizeof head, CB_MAX_INFLATED_CHUNK);
    const size_t length = (size_t)CB_MIN(cb_u32be(head), left);
    if (!CB_RESERVE(packed->data, packed->capacity, length + 1))
        return cb_fail_memory(error);
    packed->size = read_at(self, offset + sizeof head, packed->data, length);
    /* The game frees a column's sectors only after it has changed the column's entry. */
    uint8_t entry[4];
    if (read_at(self, 4 * slot, entry, 4) < 4 || cb_u32be(entry) != slot_entry(self, slot))
        return cb_fail(error, CB_ERR_INPUT, "it was saved again each time that it was read");
    return read_payload(self->reader, method, packed, xz, error);
}

/* Before 1.15 the game rewrites a column in place, so a fault in a file that has just been written
 * may pass. The waits are few, so that a file that is truly damaged costs little. */
static bool wait_for_writer(region *self, int *waits)
{
    enum { RECENT_S = 5, MOST_FOR_A_COLUMN = 3, MOST_IN_ALL = 100, FIRST_WAIT_NS = 2000000 };
    if (*waits == MOST_FOR_A_COLUMN || self->reader->waits == MOST_IN_ALL ||
        self->modified_s + RECENT_S < (int64_t)time(NULL))
        return false;
    cb_sleep_ns((uint64_t)FIRST_WAIT_NS << (2 * (*waits)++));
    self->reader->waits++;
    return read_table(self);
}

/* Damage in a file on disk may be only a writer's work in progress, so it is read again. */
static bool read_slot_in_use(region *self, size_t slot, const int32_t *xz, cb_error *error)
{
    enum { MOST_ATTEMPTS = 100 };
    int waits = 0;
    for (int attempt = 1; slot_entry(self, slot) && !read_slot(self, slot, xz, error); attempt++) {
        if (!self->file || error->status != CB_ERR_INPUT || attempt == MOST_ATTEMPTS)
            return false;
        if (ferror(self->file))
            return cb_fail(error, CB_ERR_IO, "cannot read: %s", strerror(errno));
        uint8_t before[SECTOR];
        memcpy(before, self->table, SECTOR);
        if (!read_table(self) ||
            (memcmp(before, self->table, SECTOR) == 0 && !wait_for_writer(self, &waits)))
            return false;
    }
    return true;
}

/* ---- The file ---- */

static bool read_slots(region *self, cb_error *error)
{
    cb_loader *loader = self->reader->columns.loader;
    if (!read_table(self)) {
        if (self->size == 0)
            return true;
        cb_error_set(error, CB_ERR_INPUT,
                     "%s: the file is truncated: it ends at byte %llu, in its header", self->path,
                     (unsigned long long)self->size);
        return cb_loader_skip_unplaced(loader, error);
    }
    int32_t x = 0, z = 0;
    const bool placed = cb_region_suffix(cb_path_name(self->path), &x, &z) != NULL;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const int32_t xz[2] = {(placed ? x * WIDTH : 0) + (int32_t)(slot % WIDTH),
                               (placed ? z * WIDTH : 0) + (int32_t)(slot / WIDTH)};
        if (!slot_entry(self, slot) || (placed && !cb_loader_wants_column(loader, xz[0], xz[1])))
            continue;
        if (loader->listed)
            cb_column_set_add(loader->listed, xz[0], xz[1]);
        if (loader->listed || read_slot_in_use(self, slot, placed ? xz : NULL, error))
            continue;
        cb_error_prefix(error, "%s: chunk %d,%d%s at byte %llu", self->path, xz[0], xz[1],
                        placed ? "" : " of the region",
                        (unsigned long long)slot_offset(self, slot));
        if (!cb_loader_skip(loader, error))
            return false;
        loader->report.stored++;
    }
    return true;
}

static bool is_linear(const char *path, const uint8_t *data, size_t size)
{
    return cb_path_has_suffix(path, ".linear") ||
           (size >= 8 && memcmp(data, CB_LINEAR_SIGNATURE, 8) == 0);
}

bool cb_region_read(cb_region_reader *reader, const char *path, const uint8_t *data, size_t size,
                    cb_error *error)
{
    if (is_linear(path, data, size))
        return cb_linear_read(&reader->columns, path, data, size, error);
    region self = {.reader = reader, .path = path, .data = data, .size = size};
    return read_slots(&self, error);
}

/* Servers replace a Linear file whole, so only an Anvil file on disk must be read in place. */
static bool read_in_place(cb_region_reader *reader, const char *path, cb_error *error)
{
    region self = {.reader = reader, .path = path, .file = cb_file_open(path)};
    if (!self.file)
        return cb_fail(error, CB_ERR_IO, "%s: cannot open: %s", path, strerror(errno));
    /* A buffer would hide what a writer has done since it was filled. */
    setvbuf(self.file, NULL, _IONBF, 0);
    const bool ok = read_slots(&self, error);
    fclose(self.file);
    return ok;
}

bool cb_region_read_file(cb_region_reader *reader, const char *path, cb_error *error)
{
    cb_loader *loader = reader->columns.loader;
    cb_tree *tree = reader->tree;
    if (!cb_tree_is_file(tree, path)) {
        cb_error_set(error, CB_ERR_INPUT, "%s: is not an ordinary file", path);
        return cb_loader_skip_unplaced(loader, error);
    }
    cb_bytes bytes = {0};
    if (!cb_tree_read_head(tree, path, SECTOR, &bytes, error))
        return cb_loader_skip_unplaced(loader, error);
    const bool whole =
        is_linear(path, bytes.data, bytes.size) || (tree->archive && !loader->listed);
    if (whole) {
        cb_bytes_free(&bytes);
        if (!cb_tree_read(tree, path, CB_MAX_WORLD_FILE, &bytes, error))
            return cb_loader_skip(loader, error);
    }
    const bool ok = whole || tree->archive
                        ? cb_region_read(reader, path, bytes.data, bytes.size, error)
                        : read_in_place(reader, path, error);
    cb_bytes_free(&bytes);
    return ok;
}
