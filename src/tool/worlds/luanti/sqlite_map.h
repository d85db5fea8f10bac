/* A map in SQLite, which a running game may be writing. */
#ifndef CB_WORLDS_LUANTI_SQLITE_MAP_H
#define CB_WORLDS_LUANTI_SQLITE_MAP_H

#include "tool/worlds/luanti/map_block.h"

/* Opens `file`, and calls it `path` in messages. */
bool cb_sqlite_map_read(cb_map_block_reader *blocks, const char *file, const char *path,
                        cb_error *error);

/* Undoes a half-written save from its journal. It writes, so it is only for a temporary copy. */
void cb_sqlite_map_recover(const char *copy);

#endif
