/* The kernel `measure`, in plain C that compilers turn into vectors as wide as a file allows. */
#include "base/array.h"
#include "base/compiler.h"
#include "lib/cull/beam/skyline/kernels.h"

/* In 256ths of a cell. A group's left edge loses CB_GROUP_MARGIN, under 0.25 to floats and under 1
 * to rounding down. A wedge's edge from there loses under 1.1, and the spread under 1. So a right
 * edge is short by less than this. */
#define RIGHT_MARGIN 4
/* A footprint, less its extra cells, is narrower than this. With its margins it then meets at most
 * two cells, even if rounding moves it the wrong way from one plane to the next. */
#define WIDEST_FOOTPRINT 0.96

static inline void measure_depths(float *restrict depths, float *restrict inverses, double start,
                                  float least)
{
    CB_UNROLL(1)
    for (int plane = 0; plane < 20; plane++)
        depths[plane] = (float)(start + plane);
    CB_UNROLL(1)
    for (int plane = 0; plane < 20; plane++)
        depths[plane] = CB_MAX(depths[plane], least);
    CB_UNROLL(1)
    for (int plane = 0; plane < 20; plane++)
        inverses[plane] = CB_MAX(depths[plane], CB_SKYLINE_NEAREST);
    CB_UNROLL(1)
    for (int plane = 0; plane < 20; plane++)
        inverses[plane] = 1 / inverses[plane];
}

static inline void measure_edges(cb_skyline_layer *layer, int plane, int16_t widening)
{
    static const uint16_t PLACES[CB_SKYLINE_GROUP + 1] = {0x000, 0x100, 0x200, 0x300, 0x400, 0x500,
                                                          0x600, 0x700, 0x800, 0x900, 0xa00, 0xb00,
                                                          0xc00, 0xd00, 0xe00, 0xf00, 0x1000};
    const uint16_t width = (uint16_t)(layer->middle[plane] * (65536.0F / (float)layer->resolution));
    CB_UNROLL(1)
    for (int i = 0; i < CB_SKYLINE_GROUP; i++) {
        const int16_t left = (int16_t)((uint32_t)PLACES[i] * width >> 16);
        const int16_t next = (int16_t)((int16_t)((uint32_t)PLACES[i + 1] * width >> 16) + widening);
        const int16_t right = CB_MAX(left, next);
        layer->cells[plane][0][i] = (uint8_t)(left >> 8);
        layer->cells[plane][1][i] = (uint8_t)(right >> 8);
        layer->parts[plane][0][i] = (int8_t)((left & 255) - 128);
        layer->parts[plane][1][i] = (int8_t)((right & 255) - 128);
    }
}

static inline void measure_factors(cb_skyline_layer *layer)
{
    /* It is a little under every depth, so that the factors for slopes stay under a half. */
    const float unit = layer->unit = 0.999F * layer->depths[0][0];
    for (int end = 0; end < 2; end++) {
        CB_UNROLL(1)
        for (int plane = 0; plane < 20; plane++) {
            const int32_t height = (int32_t)((layer->depths[end][plane] - unit) * (65536 / unit));
            const int32_t slope = (int32_t)(layer->inverses[end][plane] * (32768 * unit));
            layer->to_height[end][plane] = (uint32_t)height << 16 | (uint32_t)height;
            layer->to_slope[end][plane] = (uint32_t)slope << 16 | (uint32_t)slope;
        }
    }
}

static void measure(cb_skyline_layer *layer)
{
    measure_depths(layer->middle, layer->inverses[0], layer->start, 0);
    measure_depths(layer->depths[0], layer->inverses[0], layer->start - layer->reach, 0);
    /* The steepest slope stands for all steeper ones, so it is given the depth to leave the range.
     */
    measure_depths(layer->depths[1], layer->inverses[1], layer->start + layer->reach,
                   CB_SKYLINE_NEAREST);
    layer->first_plane = 0;
    while (layer->first_plane < 16 && layer->depths[0][layer->first_plane] < CB_SKYLINE_NEAREST)
        layer->first_plane++;

    const double widest = (double)layer->middle[16] / layer->resolution + layer->spread;
    layer->has_many_eyes = layer->spread > 0;
    layer->extra_cells = (int)(widest + (1 - WIDEST_FOOTPRINT));
    const int widening = (int)(256 * layer->spread) - 256 * layer->extra_cells + RIGHT_MARGIN;
    for (int plane = 0; plane <= 16; plane += layer->step)
        measure_edges(layer, plane, (int16_t)widening);
    if (layer->depths[0][0] >= CB_WORDS_FROM_DEPTH)
        measure_factors(layer);
}
