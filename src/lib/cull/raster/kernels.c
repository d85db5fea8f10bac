#include "lib/cull/raster/kernels.h"

#include "base/compiler.h"
#include "base/config.h"
#include "base/cpu.h"

/* The vector kernels are written with GNU C's vector types, so MSVC gets the plain ones. */
const cb_raster_kernels *cb_raster_kernels_for(cb_isa isa)
{
    switch (isa == CB_ISA_AUTO ? cb_isa_default() : isa) {
#if CB_HAVE_SSE4 && CB_GNU_C
    case CB_ISA_SSE4:
        return &cb_raster_kernels_sse4;
#endif
#if CB_HAVE_AVX2 && CB_GNU_C
    case CB_ISA_AVX2:
        return &cb_raster_kernels_avx2;
#endif
#if CB_HAVE_AVX512 && CB_GNU_C
    case CB_ISA_AVX512:
        return &cb_raster_kernels_avx512;
#endif
#if CB_HAVE_NEON && CB_GNU_C
    case CB_ISA_NEON:
        return &cb_raster_kernels_neon;
#endif
    default:
        return &cb_raster_kernels_scalar;
    }
}
