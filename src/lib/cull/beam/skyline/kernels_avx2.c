/* The skyline's kernels in AVX2. */
#include <immintrin.h>

#include "lib/cull/beam/skyline/lanes_avx.h"

/* The operations above must come first. */
#include "lib/cull/beam/skyline/lanes_leaks.h"
#include "lib/cull/beam/skyline/lanes_planes.h"
#include "lib/cull/beam/skyline/lanes_wedges.h"

const cb_skyline_kernels cb_skyline_kernels_avx2 = {CB_ISA_AVX2, measure, read_stack,
                                                    march,       locate,  cut};
