/* <stdatomic.h>. MSVC has it only behind an experimental switch, so there this defines the few
 * names that the library uses, all as 64-bit and fully ordered. */
#ifndef CB_BASE_ATOMIC_H
#define CB_BASE_ATOMIC_H

#include "base/compiler.h"

#if CB_GNU_C || !defined(_MSC_VER)

#include <stdatomic.h>

#else

#include <intrin.h>
#include <stdbool.h>
#include <stddef.h>

/* NOLINTBEGIN(readability-identifier-naming) */
typedef volatile long long atomic_size_t, atomic_uint;

#define atomic_init(counter, value) ((void)(*(counter) = (long long)(value)))
#define atomic_fetch_add(counter, n) ((size_t)_InterlockedExchangeAdd64(counter, (long long)(n)))
#define atomic_fetch_sub(counter, n) atomic_fetch_add(counter, -(long long)(n))
#define atomic_fetch_add_explicit(counter, n, order) atomic_fetch_add(counter, n)
#define atomic_fetch_sub_explicit(counter, n, order) atomic_fetch_sub(counter, n)
#define atomic_load(counter) atomic_fetch_add((atomic_size_t *)(counter), 0)

static inline bool atomic_compare_exchange_weak(atomic_size_t *counter, size_t *expected,
                                                size_t value)
{
    const size_t sought = *expected;
    *expected = (size_t)_InterlockedCompareExchange64(counter, (long long)value, (long long)sought);
    return *expected == sought;
}
/* NOLINTEND(readability-identifier-naming) */

#endif

#endif
