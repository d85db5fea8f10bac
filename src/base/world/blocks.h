/* A world's table of blocks. An entry is a name and a class, so a slab and a double slab can share
 * a name. Block 0 is air. */
#ifndef CB_BASE_WORLD_BLOCKS_H
#define CB_BASE_WORLD_BLOCKS_H

#include "cullbench.h"

#define CB_MAX_BLOCK_KINDS 65535
#define CB_MAX_BLOCK_NAME 255 /* bytes */

typedef struct cb_block_kind {
    char *name;
    cb_block_class block_class;
    float overhang; /* how far its model sticks out, in blocks */
    bool seamless;  /* see cb_world_set_seamless; the tool takes every clear block to be */
} cb_block_kind;

typedef struct cb_block_table {
    cb_block_kind *kinds;
    size_t count, capacity;
    cb_block *index; /* open addressing by name; 0 marks a free slot */
    size_t index_size;
} cb_block_table;

/* Adds an entry without looking for its like. False when out of memory. */
bool cb_blocks_append(cb_block_table *table, const char *name, cb_block_class block_class);
/* The first block with this name, and with this class unless that is NULL. 0 if there is none. */
cb_block cb_blocks_look_up(const cb_block_table *table, const char *name,
                           const cb_block_class *block_class);
void cb_blocks_free(cb_block_table *table);

#endif
