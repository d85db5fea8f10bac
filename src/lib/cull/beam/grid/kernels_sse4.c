#include <smmintrin.h>

#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/grid/lanes_slices.h"

typedef __m128i vector;
#define LOAD(from) _mm_loadu_si128((const void *)(from))
#define STORE(to, a) _mm_storeu_si128((void *)(to), a)
#define AND _mm_and_si128
#define OR _mm_or_si128
#define XOR _mm_xor_si128
#define ADD _mm_add_epi8
#define SUBTRACT _mm_sub_epi8
#define SPLAT _mm_set1_epi8
#define SPLAT_WORD _mm_set1_epi16
#define ZIP_LOW _mm_unpacklo_epi16
#define ZIP_HIGH _mm_unpackhi_epi16
#define SHIFT_WORDS _mm_srli_epi16
#define LOOK_UP _mm_shuffle_epi8
#define ZERO_BITS(a) _mm_movemask_epi8(_mm_cmpeq_epi8(a, _mm_setzero_si128()))

/* The cells that 16 edges fall in, as bytes. */
static __m128i cells_of(int32_t start, int32_t step)
{
    __m128i edges = _mm_setr_epi32(start, start + step, start + 2 * step, start + 3 * step);
    __m128i cells[4];
    for (int i = 0; i < 4; i++, edges = _mm_add_epi32(edges, _mm_set1_epi32(4 * step)))
        cells[i] = _mm_srai_epi32(edges, CB_BEAM_SHIFT);
    return _mm_packus_epi16(_mm_packs_epi32(cells[0], cells[1]),
                            _mm_packs_epi32(cells[2], cells[3]));
}

#include "lib/cull/beam/grid/lanes_planes.h"

/* The compiler already makes 128-bit vectors of the plain shut and merge. */
const cb_beam_kernels cb_beam_kernels_sse4 = {CB_ISA_SSE4, slice,        join,         aim,
                                              project,     cb_beam_shut, cb_beam_merge};
