/* Luanti (Minetest) worlds: a database of map blocks, which a running game may be writing. */
#ifndef CB_WORLDS_LUANTI_LUANTI_H
#define CB_WORLDS_LUANTI_LUANTI_H

#include "tool/worlds/luanti/map_block.h"
#include "tool/worlds/tree.h"

/* ---- A map in LevelDB ---- */

typedef struct cb_leveldb_map cb_leveldb_map;

/* LevelDB cannot open a database without locking it and writing to it, so this copies `folder` to
 * the empty folder `copy` and opens that. */
cb_leveldb_map *cb_leveldb_map_open(cb_loader *loader, cb_tree *tree, const char *folder,
                                    const char *copy, cb_error *error);
bool cb_leveldb_map_read(cb_leveldb_map *map, cb_map_block_reader *blocks, cb_error *error);
void cb_leveldb_map_close(cb_leveldb_map *map);

/* A key is cb_map_block_position's number in decimal. */
bool cb_leveldb_key_position(const char *key, size_t size, cb_chunk_pos *pos);

/* ---- A map in SQLite ---- */

/* Opens `file`, and calls it `path` in messages. */
bool cb_sqlite_map_read(cb_map_block_reader *blocks, const char *file, const char *path,
                        cb_error *error);

/* Undoes a half-written save from its journal. It writes, so it is only for a temporary copy. */
void cb_sqlite_map_recover(const char *copy);

/* ---- A world, with either ---- */

/* All zeroes may be freed. */
typedef struct cb_luanti_map {
    cb_map_block_reader *blocks;
    const char *path;   /* of the database, for messages */
    const char *sqlite; /* the file to open, or NULL for LevelDB */
    cb_leveldb_map *leveldb;
    char *copy; /* a temporary folder, or NULL */
} cb_luanti_map;

/* Messages from these start with a file's name. `folder` is a world's, or its map.db. */
bool cb_luanti_open_folder(cb_luanti_map *map, cb_loader *loader, cb_tree *tree, const char *folder,
                           cb_error *error);
bool cb_luanti_open_sqlite(cb_luanti_map *map, cb_loader *loader, cb_tree *tree, const char *path,
                           cb_error *error);
/* Reads the map blocks that the loader now wants. */
bool cb_luanti_read(cb_luanti_map *map, cb_error *error);
void cb_luanti_free(cb_luanti_map *map);

#endif
