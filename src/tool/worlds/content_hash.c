/* The hash that names, chunks and worlds carry in the tool. See lib/world/blocks.h. */
#include <xxhash.h>

#include "lib/world/blocks.h"

uint64_t cb_content_hash(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}
