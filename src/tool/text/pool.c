#include "tool/text/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"

void *cb_pool_adopt(cb_pool *pool, void *block)
{
    CB_GROW(pool->blocks, pool->capacity, pool->count + 1);
    return pool->blocks[pool->count++] = block;
}

void *cb_pool_array(cb_pool *pool, size_t count, size_t item_size)
{
    return cb_pool_adopt(pool, cb_new(count, item_size));
}

char *cb_pool_copy(cb_pool *pool, const char *text)
{
    return text ? cb_pool_adopt(pool, cb_new_copy(text)) : NULL;
}

const char *cb_pool_format_of(cb_pool *pool, const char *format, va_list args)
{
    char *text;
    cb_need(vasprintf(&text, format, args) >= 0);
    return cb_pool_adopt(pool, text);
}

const char *cb_pool_format(cb_pool *pool, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = cb_pool_format_of(pool, format, args);
    va_end(args);
    return text;
}

void cb_pool_free(cb_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->blocks[i]);
    free((void *)pool->blocks);
    *pool = (cb_pool){0};
}

bool cb_names_have(const cb_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

void cb_names_add(cb_names *names, const char *name, cb_pool *pool)
{
    if (cb_names_have(names, name))
        return;
    if (names->count == names->capacity) {
        const char **items =
            (const char **)cb_pool_array(pool, 2 * names->count + 8, sizeof *items);
        for (size_t i = 0; i < names->count; i++)
            items[i] = names->items[i];
        *names = (cb_names){items, names->count, 2 * names->count + 8};
    }
    names->items[names->count++] = name;
}
