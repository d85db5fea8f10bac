#include "tool/worlds/luanti/luanti.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/build_info.h"
#include "tool/system/file_name.h"
#include "tool/text/text.h"

enum { MAX_SETTINGS_FILE = 1 << 22, BACKEND_SIZE = 41 };

static bool begin(cb_luanti_map *map, cb_loader *loader, const char *path, bool needs_copy,
                  cb_error *error)
{
    *map = (cb_luanti_map){.blocks = cb_map_block_reader_create(loader), .path = path};
    if (needs_copy && !(map->copy = cb_folder_make_temporary()))
        return cb_fail(error, CB_ERR_IO, "%s: cannot make a temporary folder to copy it to: %s",
                       path, strerror(errno));
    return true;
}

bool cb_luanti_open_sqlite(cb_luanti_map *map, cb_loader *loader, cb_tree *tree, const char *path,
                           cb_error *error)
{
    if (!begin(map, loader, path, tree->archive != NULL, error))
        return false;
    map->sqlite = map->copy ? cb_tree_join(tree, map->copy, cb_path_name(path)) : path;
    if (!map->copy) {
        cb_file_protect(path);
        return cb_file_check(path, error);
    }
    /* A world that was zipped while open has its latest changes in the write-ahead log, or what is
     * needed to undo a half-written save in the journal. */
    static const char *const suffixes[] = {"", "-wal", "-journal"};
    for (size_t i = 0; i < CB_COUNT_OF(suffixes); i++) {
        const char *file = cb_pool_format(&tree->pool, "%s%s", path, suffixes[i]);
        if (cb_tree_is_file(tree, file) && !cb_tree_copy(tree, file, map->copy, error))
            return false;
    }
    cb_sqlite_map_recover(map->sqlite);
    return true;
}

static bool open_leveldb(cb_luanti_map *map, cb_loader *loader, cb_tree *tree, const char *folder,
                         cb_error *error)
{
#if CB_HAVE_LEVELDB
    return begin(map, loader, folder, true, error) &&
           (map->leveldb = cb_leveldb_map_open(loader, tree, folder, map->copy, error)) != NULL;
#else
    (void)map, (void)loader, (void)tree;
    return cb_fail(error, CB_ERR_UNSUPPORTED,
                   "%s: this build cannot read LevelDB maps; install libleveldb-dev and build it "
                   "again, or convert the map with the server's --migrate sqlite3",
                   folder);
#endif
}

/* Leaves `backend` alone if the settings name none. */
static bool read_backend(cb_tree *tree, const char *path, char backend[BACKEND_SIZE],
                         cb_error *error)
{
    cb_bytes bytes = {0};
    if (!cb_tree_read(tree, path, MAX_SETTINGS_FILE, &bytes, error))
        return false;
    /* As in the game, the file is bytes: the world's name in it may be in any encoding. */
    for (char *rest = (char *)bytes.data; rest;) {
        char *value = strsep(&rest, "\n");
        const char *key = cb_text_trim(strsep(&value, "="));
        if (value && strcmp(key, "backend") == 0)
            snprintf(backend, BACKEND_SIZE, "%s", cb_text_trim(value));
    }
    cb_bytes_free(&bytes);
    return true;
}

bool cb_luanti_open_folder(cb_luanti_map *map, cb_loader *loader, cb_tree *tree, const char *folder,
                           cb_error *error)
{
    if (cb_tree_has(tree, folder, "CURRENT"))
        return open_leveldb(map, loader, tree, folder, error);
    const bool has_sqlite = cb_tree_has(tree, folder, "map.sqlite");
    const bool has_leveldb = cb_tree_has(tree, folder, "map.db/CURRENT");
    const char *settings = cb_tree_join(tree, folder, "world.mt");
    char backend[BACKEND_SIZE];
    snprintf(backend, sizeof backend, "%s", has_leveldb && !has_sqlite ? "leveldb" : "sqlite3");
    if (cb_tree_is_file(tree, settings) && !read_backend(tree, settings, backend, error))
        return false;

    const bool is_sqlite = strcmp(backend, "sqlite3") == 0;
    if (!is_sqlite && strcmp(backend, "leveldb") != 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "%s: the map's backend is %s, and only sqlite3 and leveldb are read; the "
                       "server's --migrate sqlite3 converts it",
                       settings, backend);
    const char *name = is_sqlite ? "map.sqlite" : "map.db";
    if (!(is_sqlite ? has_sqlite : has_leveldb))
        return cb_fail(error, CB_ERR_IO, "%s: the map's backend is %s, but there is no %s", folder,
                       backend, name);
    const char *path = cb_tree_join(tree, folder, name);
    return is_sqlite ? cb_luanti_open_sqlite(map, loader, tree, path, error)
                     : open_leveldb(map, loader, tree, path, error);
}

bool cb_luanti_read(cb_luanti_map *map, cb_error *error)
{
#if CB_HAVE_LEVELDB
    if (map->leveldb)
        return cb_leveldb_map_read(map->leveldb, map->blocks, error);
#endif
    return cb_sqlite_map_read(map->blocks, map->sqlite, map->path, error);
}

void cb_luanti_free(cb_luanti_map *map)
{
#if CB_HAVE_LEVELDB
    cb_leveldb_map_close(map->leveldb);
#endif
    if (map->copy)
        cb_folder_remove(map->copy);
    free(map->copy);
    cb_map_block_reader_destroy(map->blocks);
}
