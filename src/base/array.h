/* Arrays that grow. */
#ifndef CB_BASE_ARRAY_H
#define CB_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define CB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Makes room for `needed` items behind the pointer at `items_address`, at least doubling. When out
 * of memory it returns false and changes nothing. */
bool cb_array_reserve(void *items_address, size_t *capacity, size_t needed, size_t item_size);

#define CB_RESERVE(items, capacity, needed) \
    cb_array_reserve(&(items), &(capacity), needed, sizeof *(items))

#endif
