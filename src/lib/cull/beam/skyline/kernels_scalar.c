#include <assert.h>

#include "base/config.h"
#include "base/cpu.h"
#include "lib/cull/beam/skyline/kernels.h"

static void widen_row(int16_t *restrict heights, const uint8_t *restrict bytes, int16_t base)
{
    for (int i = 0; i < 16; i++)
        heights[i] = (int16_t)(bytes[i] ? bytes[i] + base : 0);
}

#include "lib/cull/beam/skyline/lanes_runs.h"

static uint32_t whole_height(float height)
{
    return (uint32_t)CB_MIN(CB_MAX(height, 0), UINT16_MAX);
}

static float lesser_product(float value, float a, float b)
{
    return CB_MIN(value * a, value * b);
}

/* No ray with at least this slope is lower, over its eye, at the plane. */
static float rise_at(const cb_skyline_layer *layer, int plane, float slope)
{
    return lesser_product(slope, layer->least_depth[plane], layer->most_depth[plane]);
}

/* A ray that is over the cell's top between two planes has at least this slope. */
static float slope_over(const cb_skyline_layer *layer, int near, int far, uint32_t cell)
{
    const float rise = (float)((int32_t)(cell >> 17) - CB_SKYLINE_LEVEL) - layer->eye_top[near];
    return lesser_product(rise, layer->least_inverse[near], layer->most_inverse[far]);
}

/* A ray with this slope or more is not under the cell's bottom at the plane. */
static float slope_of_bottom(const cb_skyline_layer *layer, int plane, uint32_t cell)
{
    const int32_t bottom = CB_SKYLINE_CEILING - (int32_t)((cell & 0xffff) >> 3);
    const float rise = (float)(bottom - CB_SKYLINE_LEVEL) - layer->eye_bottom[plane];
    return CB_MAX(rise * layer->least_inverse[plane], rise * layer->most_inverse[plane]);
}

/* Four bytes that count up from `first`, and stop at `last`. */
static uint32_t list_cells(int32_t first, int32_t last, int from)
{
    uint32_t list = 0;
    for (int i = 0; i < 4; i++)
        list |= (uint32_t)(uint8_t)CB_MIN(first + from + i, last) << 8 * i;
    return list;
}

/* Returns the lowest height in the wedge's trace. */
static uint32_t march_wedge(cb_skyline_tile *tile, int wedge, const cb_skyline_layer *layer,
                            cb_skyline_trace *trace)
{
    const int32_t place = tile->index * CB_SKYLINE_TILE + wedge - layer->resolution;
    const float left = (float)place * layer->wedge_slope;
    const float right = (float)(place + 1) * layer->wedge_slope;
    const float *left_depth = place < 0 ? layer->most_depth : layer->least_depth;
    const float *right_depth = place < 0 ? layer->least_depth : layer->most_depth;
    float slope = tile->slopes[wedge];
    float crest = tile->crests[wedge];
    bool sealed = tile->sealed >> wedge & 1;
    float rise = rise_at(layer, layer->first_slab, slope);
    uint32_t lowest = UINT16_MAX;
    for (int slab = layer->first_slab; slab < 16; slab += layer->step) {
        const int next = slab + layer->step;
        const int32_t first = (int32_t)(left * left_depth[slab] + layer->eye_left);
        const int32_t last = (int32_t)(right * right_depth[slab] + layer->eye_right);
        const int32_t far_first = (int32_t)(left * left_depth[next] + layer->eye_left);
        const int32_t far_last = (int32_t)(right * right_depth[next] + layer->eye_right);
        const int32_t from = CB_MIN(first, far_first), to = CB_MAX(last, far_last);
        assert(last - first < layer->picks && to - from < (layer->picks + layer->step > 4 ? 8 : 4));
        trace->cells[0][slab][wedge] = list_cells(from, to, 0);
        if (layer->picks + layer->step > 4)
            trace->cells[1][slab][wedge] = list_cells(from, to, 4);

        /* The lowest top and the highest bottom under the wedge, and the flags that all have. */
        const uint32_t *row = layer->cells + (size_t)slab * layer->stride;
        uint32_t high = UINT16_MAX, low = UINT16_MAX, flags = UINT32_MAX;
        for (int32_t i = first; i <= last; i++) {
            high = CB_MIN(high, row[i] >> 16);
            low = CB_MIN(low, row[i] & 0xffff);
            flags &= row[i];
        }
        const float over = slope_over(layer, slab, slab, high << 16);
        const bool above =
            (sealed && (flags & CB_SEALED_AHEAD)) || slope >= slope_of_bottom(layer, slab, low);
        if (above)
            slope = CB_MAX(slope, over);
        sealed = above && (flags & (place < 0 ? CB_SEALED_LEFT : CB_SEALED_RIGHT));

        /* The rays that the plane stops see the slab too, but go no lower in it. */
        const float far_rise = rise_at(layer, next, slope);
        const uint32_t height = whole_height(CB_MIN(rise, far_rise) + layer->eye_height);
        const uint32_t crest_height =
            whole_height(crest * layer->most_depth[slab] + layer->eye_height);
        trace->heights[slab][wedge] = height | crest_height << 16;
        lowest = CB_MIN(lowest, height);
        rise = far_rise;
        crest = CB_MAX(crest, over);

        /* Once its rear edge has passed the cell that its front edge was in, every ray has been in
         * that cell. This is what stops a wedge at a thin wall that runs along the sweep. */
        const uint32_t front = row[place < 0 ? first : last];
        if (layer->step == 1 && (place < 0 ? far_last <= first : far_first >= last) &&
            (front & CB_TOP_IS_AHEAD)) {
            const float across = slope_over(layer, slab, next, front);
            if (sealed)
                slope = CB_MAX(slope, across);
            crest = CB_MAX(crest, across);
        }
    }
    tile->slopes[wedge] = slope;
    tile->crests[wedge] = crest;
    tile->sealed = (tile->sealed & ~(1U << wedge)) | (uint32_t)sealed << wedge;
    return lowest;
}

static int32_t march(cb_skyline_tile *tile, const cb_skyline_layer *layer, cb_skyline_trace *trace)
{
    uint32_t lowest = UINT16_MAX;
    tile->least_slope = CB_SKYLINE_STEEP;
    for (int wedge = 0; wedge < CB_SKYLINE_TILE; wedge++) {
        const uint32_t own = march_wedge(tile, wedge, layer, trace);
        lowest = CB_MIN(lowest, own);
        tile->least_slope = CB_MIN(tile->least_slope, tile->slopes[wedge]);
    }
    return (int32_t)lowest;
}

static unsigned compare(const cb_skyline_trace *trace, const cb_skyline_layer *layer,
                        const cb_skyline_target *target)
{
    unsigned found = 0;
    for (int slab = layer->first_slab; slab < 16; slab += layer->step) {
        const uint8_t *row = target->tops[slab ^ target->flip];
        const uint8_t *other = target->tops[(slab + layer->step - 1) ^ target->flip];
        for (int wedge = 0; wedge < CB_SKYLINE_TILE; wedge++) {
            const uint32_t heights = trace->heights[slab][wedge];
            if ((int32_t)CB_MIN(heights & 0xffff, heights >> 16) >= target->base + 15)
                continue;
            int32_t top = 0;
            for (int i = 0; i < (layer->picks + layer->step > 4 ? 8 : 4); i++) {
                const uint32_t listed = trace->cells[i / 4][slab][wedge] >> i % 4 * 8;
                const uint8_t cell = (uint8_t)(listed - (uint32_t)target->corner);
                if (cell < 16)
                    top = CB_MAX(top, CB_MAX(row[cell] >> target->shift & 15,
                                             other[cell] >> target->shift & 15));
            }
            if (top > 0 && target->base + top > (int32_t)(heights & 0xffff))
                found |= CB_ABOVE_SLOPES;
            if (top > 0 && target->base + top > (int32_t)(heights >> 16))
                found |= CB_ABOVE_CRESTS;
        }
    }
    return found & CB_ABOVE_SLOPES ? found : 0;
}

const cb_skyline_kernels cb_skyline_kernels_scalar = {CB_ISA_SCALAR, widen, join, march, compare};

const cb_skyline_kernels *cb_skyline_kernels_for(cb_isa isa)
{
    if (isa == CB_ISA_AUTO)
        isa = cb_isa_available(CB_ISA_AVX512) ? CB_ISA_AVX512 : cb_isa_default();
    switch (isa) {
#if CB_HAVE_AVX512
    case CB_ISA_AVX512:
        return &cb_skyline_kernels_avx512;
#endif
#if CB_HAVE_AVX2
    case CB_ISA_AVX2:
        return &cb_skyline_kernels_avx2;
    case CB_ISA_SSE4:
        return &cb_skyline_kernels_sse4;
#endif
#if CB_HAVE_NEON
    case CB_ISA_NEON:
        return &cb_skyline_kernels_neon;
#endif
#if CB_HAVE_SIMD128
    case CB_ISA_SIMD128:
        return &cb_skyline_kernels_simd128;
#endif
    default:
        return &cb_skyline_kernels_scalar;
    }
}
