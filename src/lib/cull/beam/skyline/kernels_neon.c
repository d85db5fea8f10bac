/* The operations of lanes_wedges.h in NEON. kernels_sse4.c says what each means. */
#include <arm_neon.h>
#include <stdint.h>

#define GROUPS 1

typedef uint8x16_t ints;
typedef float32x4_t floats;

#define load_groups(first, second) ((void)(second), vld1q_u8((const uint8_t *)(first)))
#define store_groups(first, second, a) ((void)(second), vst1q_u8((uint8_t *)(first), a))
#define bytes_by_group(first, second) vdupq_n_u8(first)
#define floats_by_group(first, second) vdupq_n_f32(first)
#define load_same(group) vld1q_u8((const uint8_t *)(group))
#define same_bytes vdupq_n_u8
#define same_words(value) vreinterpretq_u8_s16(vdupq_n_s16(value))
#define same_ints(value) vreinterpretq_u8_u32(vdupq_n_u32(value))
#define same_floats vdupq_n_f32
#define and_ints vandq_u8
#define or_ints vorrq_u8
#define and_not vbicq_u8
#define pick vqtbl1q_u8
#define add_bytes vaddq_u8
#define subtract_bytes vsubq_u8
#define excess_of_bytes vqsubq_u8
#define average_bytes vrhaddq_u8
#define min_bytes vminq_u8
#define max_bytes vmaxq_u8
#define equal_bytes vceqq_u8
#define greater_bytes(a, b) vcgtq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b))

static inline uint32_t bits_of(ints mask)
{
    static const uint8_t BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const ints bits = vandq_u8(mask, vld1q_u8(BITS));
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#define least_byte vminvq_u8
#define low_bytes vzip1q_u8
#define high_bytes vzip2q_u8
#define low_words(a, b) \
    vreinterpretq_u8_s16(vzip1q_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))
#define high_words(a, b) \
    vreinterpretq_u8_s16(vzip2q_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))
#define pack_ints(a, b)   \
    vreinterpretq_u8_s16( \
        vqmovn_high_s32(vqmovn_s32(vreinterpretq_s32_u8(a)), vreinterpretq_s32_u8(b)))
#define pack_words(a, b) \
    vqmovun_high_s16(vqmovun_s16(vreinterpretq_s16_u8(a)), vreinterpretq_s16_u8(b))
#define add_words(a, b) \
    vreinterpretq_u8_s16(vqaddq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))
#define subtract_words(a, b) \
    vreinterpretq_u8_s16(vqsubq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))
#define min_words(a, b) \
    vreinterpretq_u8_s16(vminq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))
#define max_words(a, b) \
    vreinterpretq_u8_s16(vmaxq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))
#define greater_words(a, b) \
    vreinterpretq_u8_u16(vcgtq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)))

static inline ints multiply_high(ints a, ints b)
{
    const int16x8_t doubled = vqdmulhq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b));
    return vreinterpretq_u8_s16(vshrq_n_s16(doubled, 1));
}

#define shift_words_left(a, count) \
    vreinterpretq_u8_s16(vshlq_s16(vreinterpretq_s16_u8(a), vdupq_n_s16((int16_t)(count))))
#define shift_words_right(a, count) shift_words_left(a, -(count))
#define as_floats vreinterpretq_f32_u8
#define as_ints vreinterpretq_u8_f32
#define to_floats(a) vcvtq_f32_s32(vreinterpretq_s32_u8(a))
#define truncate_floats(a) vreinterpretq_u8_s32(vcvtq_s32_f32(a))
#define add_floats vaddq_f32
#define subtract_floats vsubq_f32
#define multiply vmulq_f32
#define min_floats vminq_f32
#define max_floats vmaxq_f32
#define greater_floats(a, b) vreinterpretq_u8_u32(vcgtq_f32(a, b))
#define least_float vminvq_f32

#include "lib/cull/beam/skyline/lanes_leaks.h"
#include "lib/cull/beam/skyline/lanes_planes.h"
#include "lib/cull/beam/skyline/lanes_wedges.h"

const cb_skyline_kernels cb_skyline_kernels_neon = {CB_ISA_NEON, measure, read_stack,
                                                    march,       locate,  cut};
