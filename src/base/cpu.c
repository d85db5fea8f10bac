#include "base/cpu.h"

#include <string.h>

#include "base/array.h"
#include "base/config.h"
#include "base/error.h"

static const char *const NAMES[] = {"auto", "scalar", "sse4", "avx2", "avx512", "neon", "simd128"};

const char *cb_isa_name(cb_isa isa)
{
    return (size_t)isa < CB_COUNT_OF(NAMES) ? NAMES[isa] : "unknown";
}

#if CB_HAVE_AVX2 && defined(_MSC_VER)

#include <intrin.h>

static bool has_all(uint64_t bits, uint64_t wanted)
{
    return (bits & wanted) == wanted;
}

/* The CPU must have the instructions, and the system must save the registers that they use. */
static cb_isa widest_x86_set(void)
{
    enum { EAX, EBX, ECX };
    enum { SSE42 = 1 << 20, POPCNT = 1 << 23, OSXSAVE = 1 << 27, AVX = 1 << 28 };
    enum { BMI1 = 1 << 3, AVX2 = 1 << 5, BMI2 = 1 << 8, YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    const uint32_t avx512_f_dq_bw_vl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
    int leaves[4];
    int basic[4];
    int extended[4] = {0};
    __cpuid(leaves, 0);
    __cpuid(basic, 1);
    if (leaves[EAX] >= 7)
        __cpuidex(extended, 7, 0);
    const uint64_t saved = has_all((uint32_t)basic[ECX], OSXSAVE | AVX) ? _xgetbv(0) : 0;
    if (!has_all((uint32_t)basic[ECX], SSE42 | POPCNT))
        return CB_ISA_SCALAR;
    if (!has_all(saved, YMM_STATE) || !has_all((uint32_t)extended[EBX], BMI1 | AVX2 | BMI2))
        return CB_ISA_SSE4;
    if (!has_all(saved, ZMM_STATE) || !has_all((uint32_t)extended[EBX], avx512_f_dq_bw_vl))
        return CB_ISA_AVX2;
    return CB_ISA_AVX512;
}

#elif CB_HAVE_AVX2

static cb_isa widest_x86_set(void)
{
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        return CB_ISA_SCALAR;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return CB_ISA_SSE4;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return CB_ISA_AVX2;
    return CB_ISA_AVX512;
}

#endif

bool cb_isa_available(cb_isa isa)
{
    switch (isa) {
#if CB_HAVE_AVX2
    case CB_ISA_SSE4:
    case CB_ISA_AVX2:
    case CB_ISA_AVX512:
        return isa <= widest_x86_set();
#endif
    default:
        return isa == CB_ISA_AUTO || isa == CB_ISA_SCALAR || (CB_HAVE_NEON && isa == CB_ISA_NEON) ||
               (CB_HAVE_SIMD128 && isa == CB_ISA_SIMD128);
    }
}

cb_isa cb_isa_default(void)
{
    static const cb_isa ORDER[] = {CB_ISA_AVX2, CB_ISA_SSE4, CB_ISA_NEON, CB_ISA_SIMD128};
    for (size_t i = 0; i < CB_COUNT_OF(ORDER); i++)
        if (cb_isa_available(ORDER[i]))
            return ORDER[i];
    return CB_ISA_SCALAR;
}

bool cb_isa_parse(const char *name, cb_isa *isa, cb_error *error)
{
    for (size_t i = 0; i < CB_COUNT_OF(NAMES); i++) {
        if (strcmp(name, NAMES[i]) != 0)
            continue;
        *isa = (cb_isa)i;
        return cb_isa_available(*isa) ||
               cb_fail(error, CB_ERR_USAGE,
                       "this build or CPU lacks the instruction set %s; try %s", name,
                       cb_isa_name(cb_isa_default()));
    }
    return cb_fail(
        error, CB_ERR_USAGE,
        "unknown instruction set '%s'; expected auto, scalar, sse4, avx2, avx512, neon or simd128",
        name);
}
