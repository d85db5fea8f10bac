/* The operations of lanes_wedges.h in SSE4, with what each means. A group is 16 bytes, 8 words, or
 * 4 ints or floats. */
#include <nmmintrin.h>
#include <stdint.h>

#define GROUPS 1

typedef __m128i ints;
typedef __m128 floats;

/* Each of the next four uses its second argument only if there is a second group. */
#define load_groups(first, second) ((void)(second), _mm_loadu_si128((const void *)(first)))
#define store_groups(first, second, a) ((void)(second), _mm_storeu_si128((void *)(first), a))
#define bytes_by_group(first, second) _mm_set1_epi8((char)(first))
#define floats_by_group(first, second) _mm_set1_ps(first)
#define load_same(group) _mm_loadu_si128((const void *)(group))
#define same_bytes(value) _mm_set1_epi8((char)(value))
#define same_words _mm_set1_epi16
#define same_ints(value) _mm_set1_epi32((int)(value))
#define same_floats _mm_set1_ps
#define and_ints _mm_and_si128
#define or_ints _mm_or_si128

/* a & ~b. */
#define and_not(a, b) _mm_andnot_si128(b, a)

/* Byte n of a's group for each byte n of b, which is under 16. */
#define pick _mm_shuffle_epi8

/* Bytes are unsigned, and these two wrap round. */
#define add_bytes _mm_add_epi8
#define subtract_bytes _mm_sub_epi8

/* a - b, or 0 where that is negative. */
#define excess_of_bytes _mm_subs_epu8

/* It rounds up. */
#define average_bytes _mm_avg_epu8
#define min_bytes _mm_min_epu8
#define max_bytes _mm_max_epu8

/* A comparison sets every bit of a lane where it holds. */
#define equal_bytes _mm_cmpeq_epi8

/* This one takes its bytes as signed. */
#define greater_bytes _mm_cmpgt_epi8

/* A bit for each byte of a comparison. */
#define bits_of(mask) ((uint32_t)_mm_movemask_epi8(mask))
#define least_byte(a) \
    ((uint8_t)_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(a, _mm_srli_epi16(a, 8)))))

/* These four interleave the low or the high halves of each group, starting with a's. */
#define low_bytes _mm_unpacklo_epi8
#define high_bytes _mm_unpackhi_epi8
#define low_words _mm_unpacklo_epi16
#define high_words _mm_unpackhi_epi16

/* In each group, a's lanes and then b's, limited to fit words, or bytes. */
#define pack_ints _mm_packs_epi32
#define pack_words _mm_packus_epi16

/* Words are signed, and these two stop at their limits. */
#define add_words _mm_adds_epi16
#define subtract_words _mm_subs_epi16
#define min_words _mm_min_epi16
#define max_words _mm_max_epi16
#define greater_words _mm_cmpgt_epi16

/* a * b / 65536, rounded down. No word of b is negative. */
#define multiply_high _mm_mulhi_epi16
#define shift_words_left _mm_slli_epi16
#define shift_words_right _mm_srai_epi16

/* These two keep the bits, and the next two keep the values. */
#define as_floats _mm_castsi128_ps
#define as_ints _mm_castps_si128
#define to_floats _mm_cvtepi32_ps
#define truncate_floats _mm_cvttps_epi32
#define add_floats _mm_add_ps
#define subtract_floats _mm_sub_ps
#define multiply _mm_mul_ps
#define min_floats _mm_min_ps
#define max_floats _mm_max_ps
#define greater_floats(a, b) as_ints(_mm_cmpgt_ps(a, b))

static inline float least_float(floats a)
{
    a = _mm_min_ps(a, _mm_movehl_ps(a, a));
    return _mm_cvtss_f32(_mm_min_ss(a, _mm_movehdup_ps(a)));
}

#include "lib/cull/beam/skyline/lanes_leaks.h"
#include "lib/cull/beam/skyline/lanes_planes.h"
#include "lib/cull/beam/skyline/lanes_wedges.h"

const cb_skyline_kernels cb_skyline_kernels_sse4 = {CB_ISA_SSE4, measure, read_stack,
                                                    march,       locate,  cut};
