/* Height maps, their scales, and the nodes that are made from them. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "fuzz/only.h"
#include "fuzz/worlds/harness.h"
#include "tool/system/reader.h"
#include "tool/worlds/formats.h"
#include "tool/worlds/land/land.h"

#define TILE_BYTES ((size_t)2 * 1201 * 1201)
#define MOST_SIDE 512 /* of a PNG; larger ones are only slower */

/* The input's first three lines are the file's name, --block-metres and --sample-metres. */
static bool read_map(cb_loader *loader, char lines[3][64], const uint8_t *data, size_t size,
                     cb_error *error)
{
    const cb_import_options options = {.block_metres = *lines[1] ? lines[1] : NULL,
                                       .sample_metres = *lines[2] ? lines[2] : NULL};
    if (!cb_height_map_read(loader, &options, lines[0], data, size, error))
        return false;
    for (int level = 0; level <= 6; level += 3) {
        cb_land_span ys;
        if (!cb_land_crust(loader->world->land, level, 0, 0, &ys))
            abort();
        cb_chunk *node = cb_land_node(loader->world, level, (cb_chunk_pos){0, ys.high, 0});
        if (node && node->opaque_count == 0)
            abort();
        cb_chunk_release(node);
    }
    free(loader->world->land);
    loader->world->land = NULL;
    return true;
}

/* Returns how many bytes they took. */
static size_t take_lines(const uint8_t *data, size_t size, char lines[3][64])
{
    size_t at = 0;
    for (int line = 0; line < 3; line++) {
        size_t length = 0;
        while (at < size && data[at++] != '\n' && length < 63)
            lines[line][length++] = (char)data[at - 1];
        lines[line][length] = '\0';
    }
    return at;
}

/* The rest of the input is repeated to fill a tile, unless its size is odd. */
static bool read_hgt(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    char lines[3][64];
    const size_t start = take_lines(data, size, lines), count = size - start;
    uint8_t *tile = count > 0 && count % 2 == 0 ? malloc(TILE_BYTES) : NULL;
    for (size_t at = 0; tile && at < TILE_BYTES; at += count)
        memcpy(tile + at, data + start, count < TILE_BYTES - at ? count : TILE_BYTES - at);
    const bool ok =
        read_map(loader, lines, tile ? tile : data + start, tile ? TILE_BYTES : count, error);
    free(tile);
    return ok;
}

/* The rest of the input is a PNG, whose checksums are mended. */
static bool read_png(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    char lines[3][64];
    const size_t start = take_lines(data, size, lines), count = size - start;
    uint8_t *png = malloc(count + 1);
    if (!png)
        return true;
    memcpy(png, data + start, count);
    for (size_t at = 8; at + 12 <= count && cb_u32be(png + at) <= count - at - 12;) {
        const uint32_t length = cb_u32be(png + at),
                       sum = (uint32_t)crc32(0, png + at + 4, length + 4);
        for (int i = 0; i < 4; i++)
            png[at + 8 + length + i] = (uint8_t)(sum >> (24 - 8 * i));
        at += 12 + length;
    }
    const bool is_large =
        count >= 24 && cb_u32be(png + 16) > MOST_SIDE && cb_u32be(png + 20) > MOST_SIDE;
    const bool ok = is_large || read_map(loader, lines, png, count, error);
    free(png);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"hgt", "png", NULL};
    if (size > 0 && is_fuzzed(names, data[0] % 2))
        run_reader(data[0] % 2 ? read_png : read_hgt, 0, data + 1, size - 1);
    return 0;
}
