/* The operations of lanes_wedges.h in vectors of 256 bits. kernels_sse4.c says what each means. */
#include <stdint.h>

#define GROUPS 2

typedef __m256i ints;
typedef __m256 floats;

#define load_groups(first, second)                                                          \
    _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)(first))), \
                            _mm_loadu_si128((const void *)(second)), 1)

static inline void store_groups(void *first, void *second, ints a)
{
    _mm_storeu_si128(first, _mm256_castsi256_si128(a));
    _mm_storeu_si128(second, _mm256_extracti128_si256(a, 1));
}

#define bytes_by_group(first, second) \
    _mm256_setr_m128i(_mm_set1_epi8((char)(first)), _mm_set1_epi8((char)(second)))
#define floats_by_group(first, second) _mm256_setr_m128(_mm_set1_ps(first), _mm_set1_ps(second))
#define load_same(group) _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(group)))
#define same_bytes(value) _mm256_set1_epi8((char)(value))
#define same_words _mm256_set1_epi16
#define same_ints(value) _mm256_set1_epi32((int)(value))
#define same_floats _mm256_set1_ps
#define and_ints _mm256_and_si256
#define or_ints _mm256_or_si256
#define and_not(a, b) _mm256_andnot_si256(b, a)
#define pick _mm256_shuffle_epi8
#define add_bytes _mm256_add_epi8
#define subtract_bytes _mm256_sub_epi8
#define excess_of_bytes _mm256_subs_epu8
#define average_bytes _mm256_avg_epu8
#define min_bytes _mm256_min_epu8
#define max_bytes _mm256_max_epu8
#define equal_bytes _mm256_cmpeq_epi8
#define greater_bytes _mm256_cmpgt_epi8
#define bits_of(mask) ((uint32_t)_mm256_movemask_epi8(mask))

static inline uint8_t least_byte(ints a)
{
    const __m128i half = _mm_min_epu8(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
    return (uint8_t)_mm_cvtsi128_si32(
        _mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8))));
}

#define low_bytes _mm256_unpacklo_epi8
#define high_bytes _mm256_unpackhi_epi8
#define low_words _mm256_unpacklo_epi16
#define high_words _mm256_unpackhi_epi16
#define pack_ints _mm256_packs_epi32
#define pack_words _mm256_packus_epi16
#define add_words _mm256_adds_epi16
#define subtract_words _mm256_subs_epi16
#define min_words _mm256_min_epi16
#define max_words _mm256_max_epi16
#define greater_words _mm256_cmpgt_epi16
#define multiply_high _mm256_mulhi_epi16
#define shift_words_left _mm256_slli_epi16
#define shift_words_right _mm256_srai_epi16
#define as_floats _mm256_castsi256_ps
#define as_ints _mm256_castps_si256
#define to_floats _mm256_cvtepi32_ps
#define truncate_floats _mm256_cvttps_epi32
#define add_floats _mm256_add_ps
#define subtract_floats _mm256_sub_ps
#define multiply _mm256_mul_ps
#define min_floats _mm256_min_ps
#define max_floats _mm256_max_ps
#define greater_floats(a, b) as_ints(_mm256_cmp_ps(a, b, _CMP_GT_OQ))

static inline float least_float(floats a)
{
    __m128 half = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    half = _mm_min_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_min_ss(half, _mm_movehdup_ps(half)));
}
