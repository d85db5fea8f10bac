#include "base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool cb_array_reserve(void *items_address, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    const size_t grown = CB_MAX(needed, *capacity ? *capacity * 2 : 8);
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}
