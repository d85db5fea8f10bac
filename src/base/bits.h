/* Bit operations, in each compiler's own form. cb_ctz and cb_clz count trailing and leading zeroes,
 * and their `bits` must not be 0. */
#ifndef CB_BASE_BITS_H
#define CB_BASE_BITS_H

#include <stdint.h>

#include "base/compiler.h"

#if CB_GNU_C

static inline int cb_ctz32(uint32_t bits)
{
    return __builtin_ctz(bits);
}

static inline int cb_ctz64(uint64_t bits)
{
    return __builtin_ctzll(bits);
}

static inline int cb_clz32(uint32_t bits)
{
    return __builtin_clz(bits);
}

static inline int cb_clz64(uint64_t bits)
{
    return __builtin_clzll(bits);
}

static inline int cb_popcount32(uint32_t bits)
{
    return __builtin_popcount(bits);
}

static inline int cb_popcount64(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

#else

/* MSVC's __popcnt64 is always the instruction, which a CPU need not have. This adds neighbouring
 * fields of 1, 2 and 4 bits, then all the bytes (Warren, Hacker's Delight, 5-1). */
static inline int cb_popcount64(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU;
    return (int)(bits * 0x0101010101010101U >> 56);
}

static inline int cb_popcount32(uint32_t bits)
{
    return cb_popcount64(bits);
}

#if defined(_MSC_VER) && defined(_WIN64)

#include <intrin.h>

static inline int cb_ctz64(uint64_t bits)
{
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}

static inline int cb_clz64(uint64_t bits)
{
    unsigned long index;
    _BitScanReverse64(&index, bits);
    return 63 - (int)index;
}

#else

static inline int cb_ctz64(uint64_t bits)
{
    return cb_popcount64(~bits & (bits - 1));
}

static inline int cb_clz64(uint64_t bits)
{
    for (int shift = 1; shift < 64; shift *= 2)
        bits |= bits >> shift;
    return cb_popcount64(~bits);
}

#endif

static inline int cb_ctz32(uint32_t bits)
{
    return cb_ctz64(bits);
}

static inline int cb_clz32(uint32_t bits)
{
    return cb_clz64(bits) - 32;
}

#endif

#endif
