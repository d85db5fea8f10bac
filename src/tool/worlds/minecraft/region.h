/* A region file: a table of 1024 slots, then each column compressed in sectors of its own. Anvil
 * and McRegion differ only in the columns. A Linear file is passed on to linear.c. */
#ifndef CB_WORLDS_MINECRAFT_REGION_H
#define CB_WORLDS_MINECRAFT_REGION_H

#include "tool/worlds/minecraft/column.h"
#include "tool/worlds/tree.h"

/* What the regions of one dimension share. Start with {{loader}, tree}. */
typedef struct cb_region_reader {
    cb_column_reader columns;
    cb_tree *tree;
    cb_bytes packed, inflated;
    int waits; /* for a writer, so far */
} cb_region_reader;

void cb_region_reader_free(cb_region_reader *reader);

/* `path` gives the region's coordinates if it has the usual name, and the folder for columns that
 * are stored outside. Messages start with it. The game may be writing a file on disk meanwhile. */
bool cb_region_read_file(cb_region_reader *reader, const char *path, cb_error *error);
bool cb_region_read(cb_region_reader *reader, const char *path, const uint8_t *data, size_t size,
                    cb_error *error);

#endif
