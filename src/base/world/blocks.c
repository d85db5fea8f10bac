#include "base/world/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/heap.h"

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

bool cb_blocks_append(cb_block_table *table, const char *name, cb_block_class block_class)
{
    if (!CB_RESERVE(table->kinds, table->capacity, table->count + 1) ||
        (table->count >= table->index_size / 2 && !grow_index(table)))
        return false;
    char *copy = cb_copy_text(NULL, name);
    if (!copy)
        return false;
    table->kinds[table->count] = (cb_block_kind){.name = copy, .block_class = block_class};
    *probe(table, name, &block_class) = (cb_block)table->count++;
    return true;
}

cb_block cb_blocks_look_up(const cb_block_table *table, const char *name,
                           const cb_block_class *block_class)
{
    return *probe(table, name, block_class);
}

void cb_blocks_free(cb_block_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->kinds[i].name);
    free(table->kinds);
    free(table->index);
    *table = (cb_block_table){0};
}
