/* Eight 16-bit rows at once. GCC and Clang compile their form for any CPU, with SSE2, NEON or
 * SIMD128 where present. Other compilers get loops. */
#ifndef CB_BASE_LANES_H
#define CB_BASE_LANES_H

#include <stdint.h>

#include "base/compiler.h"

#if CB_GNU_C

typedef uint16_t cb_lanes __attribute__((vector_size(16)));

#define CB_LANE(lanes, i) (lanes)[i]
#define CB_LANEWISE(whole, each) return whole

#else

typedef struct cb_lanes {
    uint16_t values[8];
} cb_lanes;

#define CB_LANE(lanes, i) (lanes).values[i]
#define CB_LANEWISE(whole, each)        \
    for (int i = 0; i < 8; i++)         \
        a.values[i] = (uint16_t)(each); \
    return a

#endif

static inline cb_lanes cb_lanes_and(cb_lanes a, cb_lanes b)
{
    CB_LANEWISE(a & b, a.values[i] & b.values[i]);
}

static inline cb_lanes cb_lanes_or(cb_lanes a, cb_lanes b)
{
    CB_LANEWISE(a | b, a.values[i] | b.values[i]);
}

static inline cb_lanes cb_lanes_xor(cb_lanes a, cb_lanes b)
{
    CB_LANEWISE(a ^ b, a.values[i] ^ b.values[i]);
}

static inline cb_lanes cb_lanes_mask(cb_lanes a, uint16_t mask)
{
    CB_LANEWISE(a & mask, a.values[i] & mask);
}

static inline cb_lanes cb_lanes_left(cb_lanes a, int shift)
{
    CB_LANEWISE(a << shift, a.values[i] << shift);
}

static inline cb_lanes cb_lanes_right(cb_lanes a, int shift)
{
    CB_LANEWISE(a >> shift, a.values[i] >> shift);
}

/* Shifts each lane of `a` left by one, and sets the new bit where `b` is zero. */
static inline cb_lanes cb_lanes_push_zero(cb_lanes a, cb_lanes b)
{
    CB_LANEWISE(a + a - (cb_lanes)(b == 0), a.values[i] << 1 | (b.values[i] == 0));
}

#undef CB_LANEWISE

#endif
