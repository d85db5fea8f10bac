/* Attributes and hints, in each compiler's own form. */
#ifndef CB_BASE_COMPILER_H
#define CB_BASE_COMPILER_H

/* Whether the compiler has GNU C's vector types and built-in functions. clang-cl does. */
#if defined(__GNUC__) || defined(__clang__)
#define CB_GNU_C 1
#else
#define CB_GNU_C 0
#endif

#if CB_GNU_C

#define CB_PRAGMA(text) _Pragma(#text)
/* Before a loop. A count of 1 keeps it whole, which lets GCC turn it into vector code. */
#define CB_UNROLL(count) CB_PRAGMA(GCC unroll count)
#define CB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CB_PREFETCH(address) __builtin_prefetch(address)
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define CB_CLANG_ASAN
#endif
#endif
#if defined(__OPTIMIZE__) && !defined(CB_CLANG_ASAN)
#define CB_ALWAYS_INLINE inline __attribute__((always_inline))
#else
/* Without optimisation every inlined copy keeps its own locals, which overflows a small stack.
 * With Clang's checks in every copy, one kernel takes half a minute to compile. */
#define CB_ALWAYS_INLINE inline
#endif
#define CB_NO_INLINE __attribute__((noinline))
#if defined(__MINGW32__) && !defined(__clang__)
/* Plain `printf` would mean the Windows library's formats, which lack %zu. */
#define CB_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#else
#define CB_PRINTF(string, first) __attribute__((format(printf, string, first)))
#endif

#else

#define CB_UNROLL(count)
#define CB_UNLIKELY(condition) (condition)
#define CB_PRINTF(string, first)
#if defined(_MSC_VER) && defined(_M_X64)
#include <xmmintrin.h>
#define CB_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define CB_PREFETCH(address) ((void)(address))
#endif
#ifdef _MSC_VER
#define CB_ALWAYS_INLINE __forceinline
#define CB_NO_INLINE __declspec(noinline)
#else
#define CB_ALWAYS_INLINE inline
#define CB_NO_INLINE
#endif

#endif

#endif
