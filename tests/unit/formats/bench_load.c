/* bench-load PASSES WORLD REGION...: prints, for each pass, the milliseconds taken to inflate the
 * regions' chunks from memory with zlib, then to load the world. For scripts/bench/load.py. */
#include <stdlib.h>
#include <zlib.h>

#include "base/clock.h"
#include "tool/system/file.h"
#include "tool/system/reader.h"
#include "tool/worlds/import.h"
#include "tool/worlds/loader.h"

static bool inflate_region(const cb_bytes *file)
{
    static uint8_t out[1 << 22];
    for (size_t slot = 0; file->size >= 4096 && slot < 1024; slot++) {
        cb_reader reader = {file->data, file->size, 0};
        const size_t offset = (size_t)(cb_u32be(file->data + 4 * slot) >> 8) * 4096;
        uint32_t length;
        uLongf size = sizeof out;
        if (offset &&
            (!cb_read_skip(&reader, offset) || !cb_read_u32be(&reader, &length) ||
             !cb_read_skip(&reader, 1) ||
             uncompress(out, &size, file->data + reader.offset, cb_reader_left(&reader)) != Z_OK))
            return false;
    }
    return true;
}

static bool time_pass(const char *path, char **regions, cb_error *error)
{
    uint64_t inflate_ns = 0;
    for (; *regions; regions++) {
        cb_bytes file;
        if (!cb_file_read(*regions, CB_MAX_WORLD_FILE, &file, error))
            return false;
        const uint64_t start_ns = cb_now_ns();
        const bool ok = inflate_region(&file);
        inflate_ns += cb_now_ns() - start_ns;
        cb_bytes_free(&file);
        if (!ok)
            return false;
    }
    cb_import_report report;
    const uint64_t start_ns = cb_now_ns();
    cb_world *world = cb_world_load(path, NULL, &report, error);
    if (!world)
        return false;
    printf("%.3f %.3f\n", (double)inflate_ns / 1e6, (double)(cb_now_ns() - start_ns) / 1e6);
    cb_import_report_free(&report);
    cb_world_destroy(world);
    return true;
}

int main(int argc, char **argv)
{
    cb_error error = {.message = "a chunk is not compressed with zlib"};
    for (long passes = argc > 2 ? strtol(argv[1], NULL, 10) : 0; passes > 0; passes--) {
        if (!time_pass(argv[2], argv + 3, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
