#include "tool/worlds/luanti/luanti.h"

#include <leveldb/c.h>
#include <stdlib.h>
#include <string.h>

#include "tool/text/text.h"

#include "tool/system/memory.h"

struct cb_leveldb_map {
    const char *path;
    leveldb_t *database;
};

/* ---- Copying ---- */

static bool ends_in(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, suffix) == 0;
}

/* A table never changes once the manifest names it. */
static bool is_table(const char *name)
{
    return ends_in(name, ".ldb") || ends_in(name, ".sst");
}

static bool is_manifest(const char *name)
{
    return strncmp(name, "MANIFEST-", 9) == 0;
}

/* Changes whenever the set of tables does, since that adds to the manifest or starts a new one. */
static uint64_t manifest_stamp(cb_tree *tree, const char *folder)
{
    uint64_t stamp = 0;
    cb_listing listing = {0};
    if (!tree->archive)
        cb_tree_list(tree, folder, &listing, NULL);
    for (size_t i = 0; i < listing.count; i++) {
        cb_file_status status;
        if (is_manifest(listing.names[i]) &&
            cb_file_stat(cb_tree_join(tree, folder, listing.names[i]), &status))
            stamp = stamp * 31 + status.size + (uint64_t)status.modified_ns;
    }
    cb_listing_free(&listing);
    return stamp;
}

/* Keeps the tables that an earlier attempt copied whole, so that each attempt is shorter. */
static bool copy_file(cb_tree *tree, const char *folder, const char *name, const char *copy,
                      cb_error *error)
{
    const char *path = cb_tree_join(tree, folder, name), *target = cb_tree_join(tree, copy, name);
    cb_file_status old, now;
    if (cb_file_stat(target, &old)) {
        if (is_table(name) && cb_file_stat(path, &now) && now.size == old.size)
            return true;
        cb_file_remove(target);
    }
    return cb_tree_copy(tree, path, copy, error);
}

static bool copy_files(cb_tree *tree, const char *folder, const char *copy, cb_error *error)
{
    cb_listing listing = {0};
    bool ok = cb_tree_list(tree, folder, &listing, error);
    for (size_t i = 0; ok && i < listing.count; i++) {
        const char *name = listing.names[i];
        if (is_table(name) || is_manifest(name) || ends_in(name, ".log") ||
            !strcmp(name, "CURRENT"))
            ok = copy_file(tree, folder, name, copy, error);
    }
    cb_listing_free(&listing);
    return ok;
}

/* While the manifest stays as it is, a writer only adds to the logs and writes tables that are not
 * yet in use, so the copy is the map at some moment. Just after a change it deletes files. */
static bool copy_database(cb_tree *tree, const char *folder, const char *copy, cb_error *error)
{
    enum { MOST_ATTEMPTS = 50, MOST_FAILURES = 3 };
    for (int attempt = 0, failures = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const uint64_t stamp = manifest_stamp(tree, folder);
        const bool ok = copy_files(tree, folder, copy, error);
        if (stamp == manifest_stamp(tree, folder) &&
            (ok || tree->archive || ++failures == MOST_FAILURES))
            return ok;
    }
    return cb_fail(error, CB_ERR_IO,
                   "%s: the map kept changing while it was copied; try again when the game is idle",
                   folder);
}

/* ---- Reading ---- */

/* Frees LevelDB's message. */
static bool fail_database(const char *path, char *message, cb_error *error)
{
    const bool damaged = strncmp(message, "Corruption", 10) == 0;
    cb_error_set(error, damaged ? CB_ERR_INPUT : CB_ERR_IO,
                 "%s: cannot be read as a Luanti map: %s", path, message);
    leveldb_free(message);
    return false;
}

static leveldb_t *open_copy(const char *path, const char *copy, bool strict, cb_error *error)
{
    enum { OPEN_TABLES = 80 }; /* each is mapped into memory, and they are read in order */
    char *message = NULL;
    leveldb_options_t *options = leveldb_options_create();
    leveldb_options_set_paranoid_checks(options, strict);
    leveldb_options_set_max_open_files(options, OPEN_TABLES);
    leveldb_t *database = leveldb_open(options, copy, &message);
    leveldb_options_destroy(options);
    if (message)
        fail_database(path, message, error);
    return database;
}

cb_leveldb_map *cb_leveldb_map_open(cb_loader *loader, cb_tree *tree, const char *folder,
                                    const char *copy, cb_error *error)
{
    if (!copy_database(tree, folder, copy, error))
        return NULL;
    /* Unless it is strict, LevelDB drops the damaged parts of a log without a word. */
    leveldb_t *database = open_copy(folder, copy, true, error);
    if (!database && loader->skip_damaged && cb_loader_skip(loader, error))
        database = open_copy(folder, copy, false, error);
    if (!database)
        return NULL;
    cb_leveldb_map *map = cb_new_unset(sizeof *map);
    *map = (cb_leveldb_map){folder, database};
    return map;
}

void cb_leveldb_map_close(cb_leveldb_map *map)
{
    if (map)
        leveldb_close(map->database);
    free(map);
}

bool cb_leveldb_key_position(const char *key, size_t size, cb_chunk_pos *pos)
{
    char text[24];
    int64_t number;
    if (size == 0 || size >= sizeof text || memchr(key, 0, size))
        return false;
    memcpy(text, key, size);
    text[size] = '\0';
    return cb_parse_integer(text, &number) && cb_map_block_position(number, pos);
}

static bool read_entry(const cb_leveldb_map *map, const leveldb_iterator_t *entry,
                       cb_map_block_reader *blocks, cb_error *error)
{
    cb_loader *loader = cb_map_block_loader(blocks);
    size_t size;
    cb_chunk_pos pos;
    const char *key = leveldb_iter_key(entry, &size);
    if (!cb_leveldb_key_position(key, size, &pos)) {
        cb_error_set(error, CB_ERR_INPUT,
                     "%s: a key of %zu bytes is not the position of a Luanti map block", map->path,
                     size);
        return cb_loader_skip_unplaced(loader, error);
    }
    if (!cb_loader_wants_chunk(loader, pos))
        return true;
    const char *data = leveldb_iter_value(entry, &size);
    return cb_map_block_take(blocks, map->path, pos, (const uint8_t *)data, size, error);
}

bool cb_leveldb_map_read(cb_leveldb_map *map, cb_map_block_reader *blocks, cb_error *error)
{
    leveldb_readoptions_t *options = leveldb_readoptions_create();
    leveldb_readoptions_set_verify_checksums(options, true);
    leveldb_readoptions_set_fill_cache(options, false);
    leveldb_iterator_t *entry = leveldb_create_iterator(map->database, options);
    bool ok = true;
    for (leveldb_iter_seek_to_first(entry); ok && leveldb_iter_valid(entry);
         leveldb_iter_next(entry))
        ok = read_entry(map, entry, blocks, error);
    /* The iterator steps over a damaged part of a table, and tells of it here. */
    char *message = NULL;
    if (ok)
        leveldb_iter_get_error(entry, &message);
    if (message)
        ok = fail_database(map->path, message, error) ||
             cb_loader_skip_unplaced(cb_map_block_loader(blocks), error);
    leveldb_iter_destroy(entry);
    leveldb_readoptions_destroy(options);
    return ok;
}
