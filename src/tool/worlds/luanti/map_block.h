/* One map block of 16x16x16 nodes, in serialisation versions 25 to 29. */
#ifndef CB_WORLDS_LUANTI_MAP_BLOCK_H
#define CB_WORLDS_LUANTI_MAP_BLOCK_H

#include "cullbench.h"
#include "tool/worlds/loader.h"

/* The memory that is reused from one map block to the next. */
typedef struct cb_map_block_reader cb_map_block_reader;

cb_map_block_reader *cb_map_block_reader_create(cb_loader *loader);
void cb_map_block_reader_destroy(cb_map_block_reader *reader);
cb_loader *cb_map_block_loader(const cb_map_block_reader *reader);

/* From a database's key, z * 4096^2 + y * 4096 + x with each of them signed. False if no map block
 * has that key. */
bool cb_map_block_position(int64_t key, cb_chunk_pos *pos);

/* For a map block that the loader wants: reads it, lists its column, or reports its damage in a
 * message that starts with `path`. */
bool cb_map_block_take(cb_map_block_reader *reader, const char *path, cb_chunk_pos pos,
                       const uint8_t *data, size_t size, cb_error *error);

/* ---- The nodes of Minetest Game ---- */

cb_block_class cb_luanti_class(const char *name);
bool cb_luanti_knows(const char *name);

#endif
