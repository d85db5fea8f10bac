/* The operations of lanes_wedges.h in WebAssembly's SIMD. kernels_sse4.c says what each means. */
#include <stdint.h>
#include <wasm_simd128.h>

#define GROUPS 1

typedef v128_t ints;
typedef v128_t floats;

#define load_groups(first, second) ((void)(second), wasm_v128_load(first))
#define store_groups(first, second, a) ((void)(second), wasm_v128_store(first, a))
#define bytes_by_group(first, second) wasm_u8x16_splat(first)
#define floats_by_group(first, second) wasm_f32x4_splat(first)
#define load_same wasm_v128_load
#define same_bytes wasm_u8x16_splat
#define same_words wasm_i16x8_splat
#define same_ints wasm_u32x4_splat
#define same_floats wasm_f32x4_splat
#define and_ints wasm_v128_and
#define or_ints wasm_v128_or
#define and_not wasm_v128_andnot
#define pick wasm_i8x16_swizzle
#define add_bytes wasm_i8x16_add
#define subtract_bytes wasm_i8x16_sub
#define excess_of_bytes wasm_u8x16_sub_sat
#define average_bytes wasm_u8x16_avgr
#define min_bytes wasm_u8x16_min
#define max_bytes wasm_u8x16_max
#define equal_bytes wasm_i8x16_eq
#define greater_bytes wasm_i8x16_gt
#define bits_of wasm_i8x16_bitmask

static inline uint8_t least_byte(ints a)
{
    a = wasm_u8x16_min(a, wasm_i64x2_shuffle(a, a, 1, 0));
    a = wasm_u8x16_min(a, wasm_u64x2_shr(a, 32));
    a = wasm_u8x16_min(a, wasm_u64x2_shr(a, 16));
    return wasm_u8x16_extract_lane(wasm_u8x16_min(a, wasm_u64x2_shr(a, 8)), 0);
}

#define low_bytes(a, b) \
    wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
#define high_bytes(a, b) \
    wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
#define low_words(a, b) wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#define high_words(a, b) wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
#define pack_ints wasm_i16x8_narrow_i32x4
#define pack_words wasm_u8x16_narrow_i16x8
#define add_words wasm_i16x8_add_sat
#define subtract_words wasm_i16x8_sub_sat
#define min_words wasm_i16x8_min
#define max_words wasm_i16x8_max
#define greater_words wasm_i16x8_gt

static inline ints multiply_high(ints a, ints b)
{
    const ints low = wasm_i32x4_extmul_low_i16x8(a, b);
    const ints high = wasm_i32x4_extmul_high_i16x8(a, b);
    return wasm_i16x8_shuffle(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
}

#define shift_words_left(a, count) wasm_i16x8_shl(a, (uint32_t)(count))
#define shift_words_right(a, count) wasm_i16x8_shr(a, (uint32_t)(count))
#define as_floats(a) a
#define as_ints(a) a
#define to_floats wasm_f32x4_convert_i32x4
#define truncate_floats wasm_i32x4_trunc_sat_f32x4
#define add_floats wasm_f32x4_add
#define subtract_floats wasm_f32x4_sub
#define multiply wasm_f32x4_mul
#define min_floats wasm_f32x4_pmin
#define max_floats wasm_f32x4_pmax
#define greater_floats wasm_f32x4_gt

static inline float least_float(floats a)
{
    a = wasm_f32x4_pmin(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
    return wasm_f32x4_extract_lane(wasm_f32x4_pmin(a, wasm_i32x4_shuffle(a, a, 1, 0, 3, 2)), 0);
}

#include "lib/cull/beam/skyline/lanes_leaks.h"
#include "lib/cull/beam/skyline/lanes_planes.h"
#include "lib/cull/beam/skyline/lanes_wedges.h"

const cb_skyline_kernels cb_skyline_kernels_simd128 = {CB_ISA_SIMD128, measure, read_stack,
                                                       march,          locate,  cut};
