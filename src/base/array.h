/* Arrays that grow. */
#ifndef CB_BASE_ARRAY_H
#define CB_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define CB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CB_MAX(a, b) ((a) > (b) ? (a) : (b))

struct cb_heap;

/* Makes room for `needed` items behind the pointer at `items_address`, and keeps those there. When
 * out of memory it returns false and changes nothing. A NULL heap is realloc. */
bool cb_heap_reserve(struct cb_heap *heap, void *items_address, size_t *capacity, size_t needed,
                     size_t item_size);

#define CB_HEAP_RESERVE(heap, items, capacity, needed) \
    cb_heap_reserve(heap, &(items), &(capacity), needed, sizeof *(items))
#define CB_RESERVE(items, capacity, needed) CB_HEAP_RESERVE(NULL, items, capacity, needed)

#endif
