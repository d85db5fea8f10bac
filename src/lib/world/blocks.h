/* A world's table of blocks. An entry is a name and a class, so a slab and a double slab can share
 * a name. Every name for empty space (air, cave_air, void_air, ignore) is block 0. */
#ifndef CB_WORLD_BLOCKS_H
#define CB_WORLD_BLOCKS_H

#include "cullbench.h"

#define CB_MAX_BLOCK_KINDS 65535
#define CB_MAX_BLOCK_NAME 255 /* bytes */

/* Names, chunks and worlds carry hashes of their contents, which only the tool reads. So the
 * program that links this code supplies the function: XXH3 in the tool
 * (tool/worlds/content_hash.c), and a constant in libcullbench (unhashed.c), which then needs no
 * hash library. */
uint64_t cb_content_hash(const void *bytes, size_t size, uint64_t seed);

typedef struct cb_block_kind {
    char *name;
    cb_block_class block_class;
    float overhang; /* how far its model sticks out, in blocks */
    uint64_t hash;  /* of the name and class */
} cb_block_kind;

typedef struct cb_block_table {
    cb_block_kind *kinds;
    size_t count, capacity;
    cb_block *index; /* open addressing by name; 0 marks a free slot */
    size_t index_size;
} cb_block_table;

/* Both return false when out of memory. */
bool cb_blocks_init(cb_block_table *table);
bool cb_blocks_copy(cb_block_table *copy, const cb_block_table *table);
void cb_blocks_free(cb_block_table *table);

/* Finds or adds. Adding "minecraft:air" also makes that the name shown for block 0, which no hash
 * depends on. */
bool cb_blocks_add(cb_block_table *table, const char *name, cb_block_class block_class,
                   cb_block *block, cb_error *error);
/* The first block added under this name, of any class. */
bool cb_blocks_find(const cb_block_table *table, const char *name, cb_block *block);

bool cb_name_is_empty_space(const char *name);
/* "air", "opaque" or "clear". */
const char *cb_class_name(cb_block_class block_class);

#endif
