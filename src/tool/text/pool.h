/* Small allocations, mostly strings, that are freed together. All zeroes is an empty pool. */
#ifndef CB_TEXT_POOL_H
#define CB_TEXT_POOL_H

#include <stdarg.h>

#include "base/error.h"

typedef struct cb_pool {
    void **blocks;
    size_t count, capacity;
} cb_pool;

/* Takes over a block from malloc, or NULL. */
void *cb_pool_adopt(cb_pool *pool, void *block);
void *cb_pool_array(cb_pool *pool, size_t count, size_t item_size); /* zeroed */
/* NULL for NULL. */
char *cb_pool_copy(cb_pool *pool, const char *text);
const char *cb_pool_format(cb_pool *pool, const char *format, ...) CB_PRINTF(2, 3);
const char *cb_pool_format_of(cb_pool *pool, const char *format, va_list args) CB_PRINTF(2, 0);

void cb_pool_free(cb_pool *pool);

/* Distinct strings, in the order in which they were added. All zeroes is empty. */
typedef struct cb_names {
    const char **items;
    size_t count, capacity;
} cb_names;

bool cb_names_have(const cb_names *names, const char *name);
/* The list grows in the pool, and the string is not copied. */
void cb_names_add(cb_names *names, const char *name, cb_pool *pool);

#endif
