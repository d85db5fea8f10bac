/* The skyline's kernels in plain C, which the others must match bit for bit. */
#include <string.h>

#include "base/config.h"
#include "base/cpu.h"
#include "lib/cull/beam/skyline/lanes_leaks.h"
#include "lib/cull/beam/skyline/lanes_planes.h"

/* ---- Reading a stack ---- */

static inline uint8_t lowered(uint8_t height, uint8_t drop)
{
    return (uint8_t)(CB_MAX(height, drop) - drop);
}

static inline uint8_t higher(uint8_t a, uint8_t b)
{
    return CB_MAX(a, b);
}

static void read_stack(cb_skyline_window *restrict window, int at,
                       const cb_skyline_source *restrict source, int step)
{
    const cb_stack_rows *rows = source->rows;
    const uint8_t drop = source->drop;
    for (int slab = 0; slab < 16; slab += step) {
        cb_skyline_row *row = &window->rows[slab];
        const cb_stack_rows *before = slab > 0 ? rows : source->before;
        const uint8_t drop_before = slab > 0 ? drop : source->drop_before;
        const int previous = ((slab - 1) & 15) ^ source->flip;
        const int first = slab ^ source->flip;
        const int last = (slab + step - 1) ^ source->flip;
        for (int i = 0, cell = 16 * at; i < 16; i++, cell++) {
            const uint8_t top = lowered(rows->top[first][i], drop);
            const uint8_t surface = higher(rows->surface[first][i], rows->surface[last][i]);
            row->plane[cell] = higher(top, lowered(before->top[previous][i], drop_before));
            row->surface[at & 1][cell] = higher(lowered(surface, drop), 1);
        }
        for (int i = 0; step == 1 && i < 16; i++)
            row->top[16 * at + i] = lowered(rows->top[first][i], drop);
        for (int i = 0, cell = 16 * at; source->with_holes && i < 16; i++, cell++) {
            const uint8_t hole = higher(rows->hole[first][i], rows->hole[last][i]);
            const uint8_t bottom = higher(rows->bottom[first][i], rows->bottom[last][i]);
            row->hole[cell] = hole == CB_LARGE_HOLE ? hole : higher(lowered(hole, drop), hole > 0);
            row->bottom[cell] = higher(higher(lowered(bottom, drop), 1),
                                       lowered(before->bottom[previous][i], drop_before));
        }
    }
}

/* ---- Marching ---- */

/* One wedge on its way through a layer. */
typedef struct wedge {
    const cb_skyline_layer *layer;
    cb_skyline_window *window;
    float slope;
    int32_t word; /* the same, if the window keeps slopes in words */
} wedge;

/* The cell of one edge of wedge i at a plane, given where its group's left edge is, in 256ths. */
static inline int edge_cell(const cb_skyline_layer *layer, const int32_t *places, int plane,
                            int side, int i)
{
    return layer->cells[plane][side][i] +
           ((places[plane] + layer->parts[plane][side][i] + 128) >> 8);
}

/* `last` is at most three cells after `first`, before the extra ones are added. */
static inline uint8_t greatest_of(const uint8_t *row, int first, int last, int extra_cells)
{
    uint8_t greatest = higher(higher(row[first], row[CB_MIN(first + 1, last)]),
                              higher(row[last], row[CB_MAX(last - 1, first)]));
    for (int i = 1; i <= extra_cells; i++)
        greatest = higher(greatest, row[last + i]);
    return greatest;
}

static inline uint8_t lesser_of_two(const uint8_t *row, int a, int b, int extra_cells)
{
    uint8_t least = CB_MIN(row[a], row[b]);
    for (int i = 1; i <= extra_cells; i++)
        least = CB_MIN(least, CB_MIN(row[a + i], row[b + i]));
    return least;
}

static inline int32_t scale_word(int32_t word, uint32_t factor)
{
    return word * (int32_t)(factor >> 16) >> 16;
}

/* The lowest block that the wedge's rays can be in, anywhere from one plane to another. */
static inline uint8_t lowest_block(const wedge *self, int near, int far)
{
    const cb_skyline_layer *layer = self->layer;
    int32_t height;
    if (self->window->in_words) {
        const int32_t more = CB_MIN(scale_word(self->word, layer->to_height[0][near]),
                                    scale_word(self->word, layer->to_height[1][far]));
        height = (self->word + more + cb_word_eye_low(self->window)) >> 6;
    } else {
        const float rise =
            lesser(self->slope * layer->depths[0][near], self->slope * layer->depths[1][far]);
        height = (int32_t)(rise + self->window->eye[0]);
    }
    return (uint8_t)CB_MIN(CB_MAX(height, 0), 255);
}

/* Raises the slope to clear a top at a plane, as seen from every eye. */
static inline void raise_slope(wedge *self, uint8_t top, int plane)
{
    const cb_skyline_layer *layer = self->layer;
    if (self->window->in_words) {
        const int32_t rise = 128 * top - cb_word_eye_high(self->window);
        const int32_t word = CB_MIN(scale_word(rise, layer->to_slope[0][plane]),
                                    scale_word(rise, layer->to_slope[1][plane]));
        self->word = CB_MAX(self->word, word);
    } else if (plane >= layer->first_plane) {
        const float rise = (float)(top > 0 ? top : CB_NO_TOP) - self->window->eye[1];
        self->slope = greater(self->slope, lesser(rise * layer->inverses[0][plane],
                                                  rise * layer->inverses[1][plane]));
    }
}

static int32_t word_of_slope(const wedge *self)
{
    const float scaled = self->slope * (64 * self->layer->unit) - CB_TO_WORD_MARGIN;
    return (int32_t)greater(lesser(scaled, CB_WORD_LIMIT), -CB_WORD_LIMIT);
}

static float slope_of_word(const wedge *self)
{
    /* A doubted word gives a slope that is far under any range. */
    const bool believed = self->word > cb_word_doubted(self->layer, self->window);
    const int32_t wide = believed ? self->word : INT32_MIN + (self->word & 0xffff);
    return ((float)wide - CB_FROM_WORD_MARGIN) * (1 / (64 * self->layer->unit));
}

static void note_leak(const wedge *self, cb_skyline_trace *trace, int slab, int index, uint8_t hole)
{
    trace->leaking_slabs |= 1U << slab;
    trace->leaking[slab][index / CB_SKYLINE_GROUP] |= (uint16_t)(1U << index % CB_SKYLINE_GROUP);
    trace->holes[slab][index] = hole;
    trace->words[slab][index] = (int16_t)self->word;
    trace->slopes[slab][index] = self->slope;
}

/* The heights at which a wedge has met surface, in the even or the odd stacks that it swept. */
typedef struct sighting {
    uint8_t floor, peak;
} sighting;

/* Forgets what is over the top of the frustum. */
static sighting cut_to_frustum(sighting seen, const wedge *self, float high)
{
    const float rise = greater(high * self->layer->depths[0][0], high * self->layer->depths[1][16]);
    const int32_t ceiling = (int32_t)(rise + cb_ceiling_eye(self->window));
    const uint8_t peak = (uint8_t)CB_MIN(seen.peak, CB_MAX(ceiling, 1));
    return peak > seen.floor ? (sighting){seen.floor, peak} : (sighting){255, 0};
}

/* Adds what a wedge saw to what its tile saw in each of the crossing's stacks, from first to last.
 */
static void note_stacks(sighting stacks[CB_SKYLINE_TILE_STACKS], const wedge *self,
                        const cb_skyline_crossing *crossing, const sighting seen[2], int first,
                        int last, bool was_open)
{
    cb_skyline_window *window = self->window;
    window->seeing += seen[0].peak || seen[1].peak;
    window->open += was_open && (seen[0].peak || seen[1].peak);
    for (int i = first; i <= last; i++) {
        const int at = crossing->first_stack + i;
        const uint8_t floor = higher(seen[at & 1].floor, was_open ? 0 : window->grounds[at]);
        stacks[i].floor = CB_MIN(stacks[i].floor, floor);
        stacks[i].peak = CB_MAX(stacks[i].peak, seen[at & 1].peak);
    }
}

static void march_wedge(wedge *self, const cb_skyline_crossing *crossing, int index,
                        const int32_t places[17], sighting stacks[CB_SKYLINE_TILE_STACKS],
                        cb_skyline_trace *trace)
{
    const cb_skyline_layer *layer = self->layer;
    const bool leftward = CB_SKYLINE_TILE * crossing->tile->index < layer->resolution;
    const int i = index % CB_SKYLINE_GROUP;
    const int extra = layer->extra_cells;
    const size_t corner = 16 * (size_t)crossing->first_stack;
    const uint8_t eye_level = (uint8_t)CB_MIN(CB_MAX(self->window->eye[1], 0), 255);
    bool is_open = crossing->tile->open[index];
    bool was_open = is_open;
    uint8_t carried = 0;
    sighting seen[2] = {{255, 0}, {255, 0}};
    for (int slab = layer->first_slab; slab < 16; slab += layer->step) {
        const cb_skyline_row *row = &self->window->rows[slab];
        const int far = slab + layer->step;
        const int left[2] = {edge_cell(layer, places, slab, 0, i),
                             edge_cell(layer, places, far, 0, i)};
        const int right[2] = {edge_cell(layer, places, slab, 1, i),
                              edge_cell(layer, places, far, 1, i)};
        const int first = left[leftward];
        const int last = right[!leftward];

        uint8_t floor = lowest_block(self, slab, far);

        /* Every ray is in one of two cells at the near plane. Somewhere in the slab it is also in
         * the cell where the leading edge starts, or in that where the trailing edge ends. */
        uint8_t top = lesser_of_two(row->plane + corner, left[0], right[0], extra);
        uint8_t passed = 0;
        if (layer->step == 1)
            passed = leftward ? lesser_of_two(row->top + corner, left[0], right[1], extra)
                              : lesser_of_two(row->top + corner, right[0], left[1], extra);

        /* Rays that may enter a small hole become a leak, and the slope rises over them. A large
         * hole opens the wedge, until its lowest rays are above the bottoms of the runs. */
        if (crossing->with_holes) {
            const uint8_t hole = greatest_of(row->hole + corner, first, last, extra);
            const bool is_unsafe = is_open || hole >= (crossing->with_leaks ? CB_LARGE_HOLE : 1);
            is_open = is_unsafe && greatest_of(row->bottom + corner, first, last, extra) > floor;
            was_open |= is_open;
            if (is_open)
                top = passed = 0;
            if (!is_unsafe && hole > floor)
                note_leak(self, trace, slab, index, hole);
            top = higher(top, is_unsafe ? 0 : hole);
        }

        /* A ray that was over a top under the eye was over it at the near plane too. For a top
         * above the eye, that is so at the far plane, so it is carried to the next step. */
        const uint8_t at_near_plane = lowest_block(self, slab, slab);
        raise_slope(self, higher(higher(top, carried), CB_MIN(passed, eye_level)), slab);
        carried = passed > eye_level ? passed : 0;

        /* Keep whatever surface rose above the lowest rays. If only the near plane stopped any,
         * those went no lower than they were there. */
        if (layer->step == 2 && !crossing->with_holes && !layer->has_many_eyes)
            floor = CB_MIN(at_near_plane, lowest_block(self, far, far));
        for (int odd = 0; odd < 2; odd++) {
            const uint8_t surface = greatest_of(row->surface[odd] + corner, first, last, extra);
            if (surface > floor)
                seen[odd] =
                    (sighting){CB_MIN(seen[odd].floor, floor), higher(seen[odd].peak, surface)};
        }
    }
    crossing->tile->open[index] = is_open ? 255 : 0;
    crossing->tile->open_bits |= (uint32_t)is_open << index;
    for (int odd = 0; odd < 2; odd++)
        seen[odd] = cut_to_frustum(seen[odd], self, crossing->tile->highs[index]);
    const int leftmost = edge_cell(layer, places, leftward ? 16 : layer->first_slab, 0, i);
    const int rightmost = edge_cell(layer, places, leftward ? layer->first_slab : 16, 1, i) + extra;
    note_stacks(stacks, self, crossing, seen, leftmost >> 4, rightmost >> 4, was_open);
}

static void march(const cb_skyline_crossing *crossing, const cb_skyline_layer *layer,
                  cb_skyline_window *window, cb_skyline_trace *trace)
{
    cb_skyline_tile *tile = crossing->tile;
    memset(trace->leaking, 0, sizeof trace->leaking);
    trace->leaking_slabs = 0;
    tile->open_bits = 0;
    tile->least_slope = CB_SKYLINE_STEEP;
    sighting stacks[CB_SKYLINE_TILE_STACKS] = {CB_FOUR({255, 0})};
    for (int first = 0; first < CB_SKYLINE_TILE; first += CB_SKYLINE_GROUP) {
        const int32_t place = CB_SKYLINE_TILE * tile->index + first - layer->resolution;
        const float across = (float)place * (256 / (float)layer->resolution);
        int32_t places[17];
        for (int plane = 0; plane <= 16; plane++)
            places[plane] = (int32_t)(across * layer->middle[plane] +
                                      (256 * crossing->eye_cell - CB_GROUP_MARGIN));
        for (int index = first; index < first + CB_SKYLINE_GROUP; index++) {
            wedge self = {layer, window, tile->slopes[index], 0};
            if (window->in_words)
                self.word = word_of_slope(&self);
            march_wedge(&self, crossing, index, places, stacks, trace);
            if (window->in_words)
                self.slope = greater(self.slope, slope_of_word(&self));
            if (self.slope > tile->highs[index])
                self.slope = CB_SKYLINE_STEEP;
            tile->slopes[index] = self.slope;
            tile->least_slope = lesser(tile->least_slope, self.slope);
        }
    }
    for (int i = 0; i < crossing->stack_count; i++)
        cb_window_note(window, crossing->first_stack + i, stacks[i].floor, stacks[i].peak);
}

const cb_skyline_kernels cb_skyline_kernels_scalar = {CB_ISA_SCALAR, measure, read_stack,
                                                      march,         locate,  cut};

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
