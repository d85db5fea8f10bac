/* The tool's memory. Running out of it ends the program with a message and the exit code 1, so none
 * of these fails. Free what they return with free().
 *
 * There are two exceptions. An input's bytes and blocks, which may be large, come from malloc, so
 * that the error can name the file. And the library reports its own failures, as to an engine. */
#ifndef CB_SYSTEM_MEMORY_H
#define CB_SYSTEM_MEMORY_H

#include <stdlib.h>
#include <string.h>

#include "base/chunk_map.h"

/* Removes unfinished outputs first. Any thread may call it. */
_Noreturn void cb_out_of_memory(void);

/* For the result of a call that can fail only for want of memory. */
static inline void cb_need(bool had_memory)
{
    if (!had_memory)
        cb_out_of_memory();
}

static inline void *cb_need_block(void *block)
{
    cb_need(block != NULL);
    return block;
}

/* All zeroes. The count may be 0. */
static inline void *cb_new(size_t count, size_t item_size)
{
    return cb_need_block(calloc(count ? count : 1, item_size));
}

static inline void *cb_new_unset(size_t size)
{
    return cb_need_block(malloc(size ? size : 1));
}

static inline char *cb_new_copy(const char *text)
{
    return cb_need_block(strdup(text));
}

/* CB_RESERVE, cb_pos_list_push and cb_map_put, for the tool. */
#define CB_GROW(items, capacity, needed) cb_need(CB_RESERVE(items, capacity, needed))
#define cb_pos_list_add(list, ...) cb_need(cb_pos_list_push(list, __VA_ARGS__))
#define cb_map_set(map, ...) cb_need(cb_map_put(map, __VA_ARGS__))

#endif
