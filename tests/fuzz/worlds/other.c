/* Luanti's map blocks and databases, zipped saves, .vox, .npy, and telling formats apart. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>
#include <zstd.h>

#include "fuzz/only.h"
#include "fuzz/worlds/harness.h"
#include "tool/build_info.h"
#include "tool/system/file_name.h"
#include "tool/worlds/formats.h"
#include "tool/worlds/import.h"
#include "tool/worlds/luanti/luanti.h"

static bool read_map_block(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    cb_map_block_reader *reader = cb_map_block_reader_create(loader);
    const bool ok =
        !reader || cb_map_block_take(reader, "map", (cb_chunk_pos){0}, data, size, error);
    cb_map_block_reader_destroy(reader);
    return ok;
}

/* The input is the start of what a version 29 block compresses; zeroes make up the nodes. */
static bool read_plain_map_block(cb_loader *loader, const uint8_t *data, size_t size,
                                 cb_error *error)
{
    const size_t plain_size = size + (size % 4 ? 8192 : 0);
    const size_t room = ZSTD_compressBound(plain_size);
    uint8_t *plain = calloc(plain_size + 1 + room, 1);
    if (!plain)
        return true;
    memcpy(plain, data, size);
    uint8_t *blob = plain + plain_size;
    blob[0] = 29;
    const bool ok = read_map_block(loader, blob,
                                   1 + ZSTD_compress(blob + 1, room, plain, plain_size, 1), error);
    free(plain);
    return ok;
}

static char folder[] = "/tmp/cullbench-fuzz-XXXXXX";
static char *map_path;
static char *settings_path;

static void remove_files(void)
{
    unlink(map_path);
    unlink(settings_path);
    rmdir(folder);
}

static void write_file(char *const *path, const uint8_t *data, size_t size)
{
    if (!map_path) {
        if (!mkdtemp(folder))
            abort();
        map_path = cb_path_join(folder, "map.sqlite");
        settings_path = cb_path_join(folder, "world.mt");
        atexit(remove_files);
    }
    FILE *file = fopen(*path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    /* Readers wait for damage in a fresh file to pass, in case a game is writing it. */
    if (utime(*path, &(struct utimbuf){0}) != 0)
        abort();
}

static bool read_any_file(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    const cb_import_options options = {.skip_damaged = loader->skip_damaged};
    write_file(&map_path, data, size);
    cb_world *world = cb_world_load(map_path, &options, NULL, error);
    const bool ok = world != NULL;
    cb_world_destroy(world);
    return ok;
}

static bool read_settings(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    write_file(&settings_path, data, size);
    unlink(map_path);
    cb_tree disk = {0};
    cb_luanti_map map = {0};
    const bool ok = cb_luanti_open_folder(&map, loader, &disk, folder, error);
    cb_luanti_free(&map);
    cb_tree_free(&disk);
    return ok;
}

static bool read_key(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    (void)loader, (void)data, (void)size, (void)error;
#if CB_HAVE_LEVELDB
    cb_chunk_pos pos;
    if (cb_leveldb_key_position((const char *)data, size, &pos) && abs(pos.z) > 2048)
        abort();
#endif
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzzed_reader *const readers[] = {read_map_block, read_plain_map_block, cb_vox_read,
                                             cb_npy_read,    read_any_file,        read_settings,
                                             read_key};
    static const char *const names[] = {"block",    "block", "vox",    "npy", "file",
                                        "settings", "key",   "sqlite", NULL};
    enum { SQLITE = 7 };
    if (size == 0)
        return 0;
    const size_t choice = data[0] % 64 % 7;
    const bool is_database =
        readers[choice] == read_any_file && size > 6 && memcmp(data + 1, "SQLite", 6) == 0;
    if (!is_fuzzed(names, is_database ? SQLITE : choice))
        return 0;
    run_reader(readers[choice], data[0], data + 1, size - 1);
    return 0;
}
