/* NBT, chunk columns, region files, LZ4 framing, level.dat, .schem and .litematic. All but regions
 * may be given uncompressed, so that changes reach their parsers. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "fuzz/only.h"
#include "fuzz/worlds/harness.h"
#include "tool/worlds/formats.h"
#include "tool/worlds/minecraft/linear.h"
#include "tool/worlds/minecraft/region.h"
#include "tool/worlds/minecraft/states.h"

static bool read_column(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    cb_column_reader reader = {.loader = loader};
    return cb_minecraft_begin(loader, error) && cb_column_load(&reader, data, size, NULL, error);
}

static bool read_region(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    cb_tree disk = {0};
    cb_region_reader reader = {.columns.loader = loader, .tree = &disk};
    const char *name = size % 2 ? "absent/r.-1.0.mca" : "absent/renamed";
    const bool ok = cb_region_read(&reader, name, data, size, error);
    cb_region_reader_free(&reader);
    cb_tree_free(&disk);
    return ok;
}

/* Names a spread of ids by the table, and aborts if one of a mod hides anything. */
static bool read_settings(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    cb_id_table table = {0};
    bool ok = cb_id_table_parse(&table, data, size, error);
    const int32_t version = cb_id_table_version(&table, size % 2 ? CB_VERSION_1_6 : 0);
    for (uint32_t id = 0; ok && id < 300; id += 11) {
        cb_block block;
        ok = cb_id_table_block(&table, loader, version, id << 4, &block, error);
        const cb_block_kind *kind = &loader->world->blocks.kinds[ok ? block : 0];
        if (kind->block_class == CB_OPAQUE && strncmp(kind->name, "minecraft:", 10) != 0)
            abort();
    }
    cb_id_table_free(&table);
    return ok;
}

/* The input is the first two slots, then the sectors: the rest of the header is zeroes. */
static bool read_short_region(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    enum { SLOTS = 8, HEADER = 8192 };
    uint8_t *file = size >= SLOTS ? calloc(HEADER + size - SLOTS, 1) : NULL;
    if (!file)
        return true;
    memcpy(file, data, SLOTS);
    memcpy(file + HEADER, data + SLOTS, size - SLOTS);
    const bool ok = read_region(loader, file, HEADER + size - SLOTS, error);
    free(file);
    return ok;
}

/* Mends the hashes of version 3's buckets, which random changes would never get past. */
static void mend_buckets(uint8_t *file, size_t size)
{
    enum { VERSION = 8, GRID = 17, FEATURES = 154, ENTRY = 13 };
    size_t entry = FEATURES;
    if (size <= FEATURES || file[VERSION] != 3)
        return;
    while (entry < size && file[entry])
        entry += 1 + (size_t)file[entry] + 4;
    const size_t table_end = ++entry + (size_t)file[GRID] * file[GRID] * ENTRY;
    for (size_t bucket = table_end; entry < table_end && bucket <= size; entry += ENTRY) {
        const size_t length = cb_u32be(file + entry);
        if (length <= size - bucket)
            XXH64_canonicalFromHash((XXH64_canonical_t *)(file + entry + 5),
                                    XXH64(file + bucket, length, 0));
        bucket += length;
    }
}

static bool read_linear(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    uint8_t *file = size ? malloc(size) : NULL;
    if (!file)
        return true;
    mend_buckets(memcpy(file, data, size), size);
    cb_column_reader reader = {.loader = loader};
    const bool ok =
        cb_linear_read(&reader, size % 2 ? "r.0.0.linear" : "renamed", file, size, error);
    free(file);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzzed_reader *const readers[] = {read_column, cb_schematic_read, read_short_region,
                                             read_region, read_settings,     read_linear};
    static const char *const names[] = {"column", "schematic", "region", "region",
                                        "level",  "linear",    NULL};
    if (size == 0 || !is_fuzzed(names, data[0] % 64 % 6))
        return 0;
    run_reader(readers[data[0] % 64 % 6], data[0], data + 1, size - 1);
    return 0;
}
