#include "lib/world/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/heap.h"

static const char *const CLASS_NAMES[] = {"air", "opaque", "clear"};

const char *cb_class_name(cb_block_class block_class)
{
    return CLASS_NAMES[block_class];
}

bool cb_name_is_empty_space(const char *name)
{
    static const char PREFIX[] = "minecraft:";
    if (strcmp(name, "ignore") == 0)
        return true;
    if (strncmp(name, PREFIX, sizeof PREFIX - 1) == 0)
        name += sizeof PREFIX - 1;
    return strcmp(name, "air") == 0 || strcmp(name, "cave_air") == 0 ||
           strcmp(name, "void_air") == 0;
}

/* The slot of the first entry with this name, and this class if one is given, or a free slot. */
static cb_block *probe(const cb_block_table *table, const char *name, const cb_block_class *wanted)
{
    const size_t mask = table->index_size - 1;
    size_t at = 0;
    for (const char *letter = name; *letter; letter++)
        at = at * 131 + (uint8_t)*letter;
    for (at = (at * 2654435761U >> 8) & mask; table->index[at]; at = (at + 1) & mask) {
        const cb_block_kind *kind = &table->kinds[table->index[at]];
        if ((!wanted || kind->block_class == *wanted) && strcmp(kind->name, name) == 0)
            break;
    }
    return &table->index[at];
}

static bool grow_index(cb_block_table *table)
{
    const size_t size = table->index_size ? table->index_size * 2 : 64;
    cb_block *index = calloc(size, sizeof *index);
    if (!index)
        return false;
    free(table->index);
    table->index = index;
    table->index_size = size;
    for (size_t i = 1; i < table->count; i++)
        *probe(table, table->kinds[i].name, &table->kinds[i].block_class) = (cb_block)i;
    return true;
}

static bool append(cb_block_table *table, const char *name, cb_block_class block_class)
{
    if (!CB_RESERVE(table->kinds, table->capacity, table->count + 1) ||
        (table->count >= table->index_size / 2 && !grow_index(table)))
        return false;
    char *copy = cb_copy_text(NULL, name);
    if (!copy)
        return false;
    const uint64_t hash = table->count ? cb_content_hash(name, strlen(name), block_class) : 0;
    table->kinds[table->count] =
        (cb_block_kind){.name = copy, .block_class = block_class, .hash = hash};
    *probe(table, name, &block_class) = (cb_block)table->count++;
    return true;
}

bool cb_blocks_init(cb_block_table *table)
{
    *table = (cb_block_table){0};
    return append(table, "air", CB_AIR);
}

bool cb_blocks_copy(cb_block_table *copy, const cb_block_table *table)
{
    *copy = (cb_block_table){0};
    for (size_t i = 0; i < table->count; i++) {
        if (!append(copy, table->kinds[i].name, table->kinds[i].block_class))
            return false;
        copy->kinds[i].overhang = table->kinds[i].overhang;
    }
    return true;
}

void cb_blocks_free(cb_block_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->kinds[i].name);
    free(table->kinds);
    free(table->index);
    *table = (cb_block_table){0};
}

static bool name_air(cb_block_table *table, const char *name, cb_error *error)
{
    if (strcmp(name, "minecraft:air") != 0 || strcmp(name, table->kinds[0].name) == 0)
        return true;
    char *copy = cb_copy_text(NULL, name);
    if (!copy)
        return cb_fail_memory(error);
    free(table->kinds[0].name);
    table->kinds[0].name = copy;
    return true;
}

bool cb_blocks_add(cb_block_table *table, const char *name, cb_block_class block_class,
                   cb_block *block, cb_error *error)
{
    *block = 0;
    if (cb_name_is_empty_space(name))
        return name_air(table, name, error);
    const size_t length = strlen(name);
    if (length == 0 || length > CB_MAX_BLOCK_NAME)
        return cb_fail(error, length ? CB_ERR_LIMIT : CB_ERR_INPUT,
                       "a block name has %zu bytes; expected 1 to %d", length, CB_MAX_BLOCK_NAME);
    if ((unsigned)block_class > CB_CLEAR)
        return cb_fail(error, CB_ERR_INPUT, "block '%s' has the unknown class %u", name,
                       (unsigned)block_class);
    *block = *probe(table, name, &block_class);
    if (*block)
        return true;
    if (table->count >= CB_MAX_BLOCK_KINDS)
        return cb_fail(error, CB_ERR_LIMIT, "the limit is %d kinds of block", CB_MAX_BLOCK_KINDS);
    if (!append(table, name, block_class))
        return cb_fail_memory(error);
    *block = (cb_block)(table->count - 1);
    return true;
}

bool cb_blocks_find(const cb_block_table *table, const char *name, cb_block *block)
{
    *block = *probe(table, name, NULL);
    return *block || cb_name_is_empty_space(name);
}
