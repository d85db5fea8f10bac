/* The skyline's kernels in AVX-512. A tile fills only 256 bits, so the march gains from the extra
 * registers and the logic of three inputs, and only leaks use the whole width. */
#include <immintrin.h>

#include "lib/cull/beam/skyline/lanes_avx.h"

/* The operations above must come first. */
#include "lib/cull/beam/skyline/lanes_leaks.h"
#include "lib/cull/beam/skyline/lanes_planes.h"
#include "lib/cull/beam/skyline/lanes_wedges.h"

const cb_skyline_kernels cb_skyline_kernels_avx512 = {CB_ISA_AVX512, measure, read_stack,
                                                      march,         locate,  cut};
