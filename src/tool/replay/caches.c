#include "tool/replay/caches.h"

#include "base/array.h"
#include "tool/system/machine.h"
#include "tool/system/memory.h"
#include "tool/system/random.h"

#define LINE_BYTES 64
#define PAGE_BYTES 4096
#define MIN_BYTES ((size_t)64 << 20)
#define MAX_BYTES ((size_t)512 << 20)

static uint64_t *buffer;
static size_t word_count;

size_t cb_caches_bytes(void)
{
    static size_t bytes;
    if (bytes == 0)
        bytes = CB_MIN(CB_MAX(2 * cb_cpu_cache_bytes(), MIN_BYTES), MAX_BYTES);
    return bytes;
}

void cb_caches_empty(void)
{
    if (!buffer) {
        buffer = cb_new_unset(cb_caches_bytes());
        word_count = cb_caches_bytes() / sizeof *buffer;
        /* The system may back untouched or identical pages with one page, which evicts nothing. */
        for (size_t i = 0; i < word_count; i += PAGE_BYTES / sizeof *buffer)
            buffer[i] = cb_mix64(i);
    }
    /* Reads, not writes: the timed frame would pay for writing dirty lines back. */
    const volatile uint64_t *words = buffer;
    for (size_t i = 0; i < word_count; i += LINE_BYTES / sizeof *words)
        (void)words[i];
}
