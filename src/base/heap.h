/* A scene's memory: it comes from the caller's allocator, and is counted. Any thread may use a
 * heap. Every function takes a NULL heap to mean plain malloc and free. */
#ifndef CB_BASE_HEAP_H
#define CB_BASE_HEAP_H

#include "base/array.h"
#include "base/atomic.h"
#include "cullbench.h"

typedef struct cb_heap {
    cb_allocate_function *allocate; /* both NULL for the C library's */
    cb_release_function *release;
    void *user;
    atomic_size_t held_bytes;
} cb_heap;

/* Aligned to 16 bytes, and NULL when out of memory. cb_free takes NULL. */
void *cb_alloc(cb_heap *heap, size_t size);
void *cb_alloc_zeroed(cb_heap *heap, size_t count, size_t item_size);
char *cb_copy_text(cb_heap *heap, const char *text);
void cb_free(cb_heap *heap, void *block);

/* The blocks above note their own size, in 16 more bytes. These do not, so the caller must. */
void *cb_alloc_exact(cb_heap *heap, size_t size, size_t alignment);
void cb_free_exact(cb_heap *heap, void *block, size_t size);

#endif
