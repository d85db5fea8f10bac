/* libcullbench never reads a content hash, so it spends no time on them. See blocks.h. */
#include "lib/world/blocks.h"

uint64_t cb_content_hash(const void *bytes, size_t size, uint64_t seed)
{
    (void)bytes;
    (void)size;
    (void)seed;
    return 0;
}
