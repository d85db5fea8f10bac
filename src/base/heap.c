#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_BYTES 16 /* holds a block's size, and keeps it aligned */

/* The Windows C library has no aligned_alloc, since its free could not take the block. */
#ifdef _WIN32
#include <malloc.h>
#define CB_ALIGNED_ALLOC(alignment, size) _aligned_malloc(size, alignment)
#define CB_ALIGNED_FREE _aligned_free
#else
#define CB_ALIGNED_ALLOC aligned_alloc
#define CB_ALIGNED_FREE free
#endif

void *cb_alloc_exact(cb_heap *heap, size_t size, size_t alignment)
{
    alignment = CB_MAX(alignment, HEADER_BYTES);
    void *block = heap && heap->allocate
                      ? heap->allocate(heap->user, size, alignment)
                      : CB_ALIGNED_ALLOC(alignment, (size + alignment - 1) / alignment * alignment);
    if (block && heap)
        atomic_fetch_add(&heap->held_bytes, size);
    return block;
}

void cb_free_exact(cb_heap *heap, void *block, size_t size)
{
    if (!block)
        return;
    if (heap)
        atomic_fetch_sub(&heap->held_bytes, size);
    if (heap && heap->release)
        heap->release(heap->user, block, size);
    else
        CB_ALIGNED_FREE(block);
}

void *cb_alloc(cb_heap *heap, size_t size)
{
    if (!heap)
        return malloc(size);
    if (size > SIZE_MAX / 2)
        return NULL;
    size += HEADER_BYTES;
    uint8_t *block = cb_alloc_exact(heap, size, HEADER_BYTES);
    if (!block)
        return NULL;
    memcpy(block, &size, sizeof size);
    return block + HEADER_BYTES;
}

void *cb_alloc_zeroed(cb_heap *heap, size_t count, size_t item_size)
{
    if (!heap)
        return calloc(count, item_size);
    void *block = count <= SIZE_MAX / item_size ? cb_alloc(heap, count * item_size) : NULL;
    return block ? memset(block, 0, count * item_size) : NULL;
}

char *cb_copy_text(cb_heap *heap, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = cb_alloc(heap, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void cb_free(cb_heap *heap, void *block)
{
    if (!heap || !block) {
        free(block);
        return;
    }
    uint8_t *start = (uint8_t *)block - HEADER_BYTES;
    size_t size;
    memcpy(&size, start, sizeof size);
    cb_free_exact(heap, start, size);
}

bool cb_heap_reserve(cb_heap *heap, void *items_address, size_t *capacity, size_t needed,
                     size_t item_size)
{
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    const size_t grown = CB_MAX(needed, *capacity + *capacity / 2 + 8);
    void *old;
    memcpy(&old, items_address, sizeof old);
    void *fresh = heap ? cb_alloc(heap, grown * item_size) : realloc(old, grown * item_size);
    if (!fresh)
        return false;
    if (heap && old) {
        memcpy(fresh, old, *capacity * item_size);
        cb_free(heap, old);
    }
    memcpy(items_address, &fresh, sizeof fresh);
    *capacity = grown;
    return true;
}
