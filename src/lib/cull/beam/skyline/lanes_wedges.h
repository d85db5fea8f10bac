/* The kernels `read` and `march`, written once for every instruction set. The including file
 * defines GROUPS, the number of 16-byte groups in a vector, the types `ints` and `floats`, and the
 * operations that kernels_sse4.c describes. kernels_scalar.c says the same for one wedge at a time.
 */
#include "base/array.h"
#include "base/bits.h"
#include "base/compiler.h"
#include "lib/cull/beam/skyline/kernels.h"

/* ---- Reading a stack ---- */

/* A vector holds the row of slab p and, if it has a second group, that of slab p + 8. */
#define ROW_PAIRS (16 / GROUPS)

static inline ints load_slabs(const uint8_t rows[16][16], int slab, int flip)
{
    return load_groups(rows[slab ^ flip], rows[((slab + 8) & 15) ^ flip]);
}

/* The same for the slabs before those. The first is in the stack before, which has its own drop. */
static inline ints load_slabs_before(const uint8_t rows[16][16], const uint8_t before[16][16],
                                     int slab, int flip, ints drop, ints first_drop)
{
    if (slab > 0)
        return excess_of_bytes(load_slabs(rows, slab - 1, flip), drop);
    return excess_of_bytes(load_groups(before[15 ^ flip], rows[7 ^ flip]), first_drop);
}

static inline ints load_step(const uint8_t rows[16][16], int slab, int flip, int step)
{
    const ints first = load_slabs(rows, slab, flip);
    return step == 1 ? first : max_bytes(first, load_slabs(rows, slab + 1, flip));
}

static inline void store_slabs(uint8_t *row, ints heights)
{
    store_groups(row, row + (GROUPS - 1) * 8 * sizeof(cb_skyline_row), heights);
}

static CB_ALWAYS_INLINE void read_rows(cb_skyline_window *window, int at,
                                       const cb_skyline_source *source, int flip, int step)
{
    const cb_stack_rows *rows = source->rows;
    const cb_stack_rows *before = source->before;
    const ints drop = same_bytes(source->drop);
    const ints first_drop = bytes_by_group(source->drop_before, source->drop);
    const ints one = same_bytes(1);
    const size_t cell = 16 * (size_t)at;
    CB_UNROLL(16)
    for (int slab = 0; slab < ROW_PAIRS; slab += step) {
        cb_skyline_row *row = &window->rows[slab];
        const ints top = excess_of_bytes(load_slabs(rows->top, slab, flip), drop);
        const ints last = load_slabs_before(rows->top, before->top, slab, flip, drop, first_drop);
        const ints surface = excess_of_bytes(load_step(rows->surface, slab, flip, step), drop);
        store_slabs(row->plane + cell, max_bytes(top, last));
        store_slabs(row->surface[at & 1] + cell, max_bytes(surface, one));
        if (step == 1)
            store_slabs(row->top + cell, top);
    }
    if (!source->with_holes)
        return;
    CB_UNROLL(16)
    for (int slab = 0; slab < ROW_PAIRS; slab += step) {
        cb_skyline_row *row = &window->rows[slab];
        const ints hole = load_step(rows->hole, slab, flip, step);
        const ints least =
            or_ints(min_bytes(hole, one), equal_bytes(hole, same_bytes(CB_LARGE_HOLE)));
        const ints bottom = excess_of_bytes(load_step(rows->bottom, slab, flip, step), drop);
        const ints last =
            load_slabs_before(rows->bottom, before->bottom, slab, flip, drop, first_drop);
        store_slabs(row->hole + cell, max_bytes(excess_of_bytes(hole, drop), least));
        store_slabs(row->bottom + cell, max_bytes(max_bytes(bottom, last), one));
    }
}

static void read_stack(cb_skyline_window *window, int at, const cb_skyline_source *source, int step)
{
    if (step == 1 && source->flip)
        read_rows(window, at, source, 15, 1);
    else if (step == 1)
        read_rows(window, at, source, 0, 1);
    else if (source->flip)
        read_rows(window, at, source, 15, 2);
    else
        read_rows(window, at, source, 0, 2);
}

/* ---- Marching ---- */

/* Each combination gets a loop of its own, in which these are constants. */
typedef struct march_kind {
    bool leftward, in_words, has_many_eyes;
    bool with_holes; /* With many eyes, the crossing says so instead. */
    int step;
} march_kind;

/* A vector of wedges on its way through a layer. */
typedef struct wedges {
    const cb_skyline_layer *layer;
    int first; /* in the tile */
    /* Byte p of these is for the step from slab p: the group's left edge at the far plane, as the
     * part of an edge that would just not carry to the next cell, and how many cells it moved. */
    ints limits, moves;
    uint8_t origins[GROUPS][16]; /* the leftmost cell of each group in each step */
    ints left, right; /* the cells of the edges at the last plane, from the group's own */
    floats slopes[4];
    ints words[2];
    floats eye_low, eye_high;
    ints word_eye_low, word_eye_high;
} wedges;

/* The cells of a step's footprints, from the step's origin. */
typedef struct footprints {
    ints near_left, near_right, leading, trailing;
    ints swept[4];
    size_t origins[2];
} footprints;

/* A tile's arrays are in the order of its wedges. `size` is that of an element. */
static inline ints load_wedges(const void *from, size_t size)
{
    return load_groups(from, (const uint8_t *)from + (GROUPS - 1) * CB_SKYLINE_GROUP * size);
}

static inline void store_wedges(void *to, size_t size, ints values)
{
    store_groups(to, (uint8_t *)to + (GROUPS - 1) * CB_SKYLINE_GROUP * size, values);
}

static inline ints choose_ints(ints mask, ints a, ints b)
{
    return or_ints(and_ints(a, mask), and_not(b, mask));
}

static inline ints not_above(ints a, ints b)
{
    return equal_bytes(min_bytes(a, b), a);
}

/* Each group's left edge at 16 planes, as whole cells and as limits. */
static CB_ALWAYS_INLINE void place_groups(const float *depths, floats slope, floats eye,
                                          ints *cells, ints *limits)
{
    ints places[4];
    for (size_t i = 0; i < 4; i++)
        places[i] =
            truncate_floats(add_floats(multiply(slope, as_floats(load_same(depths + 4 * i))), eye));
    const ints low = pack_ints(places[0], places[1]);
    const ints high = pack_ints(places[2], places[3]);
    const ints part = same_words(255);
    *cells = pack_words(shift_words_right(low, 8), shift_words_right(high, 8));
    *limits =
        subtract_bytes(same_bytes(127), pack_words(and_ints(low, part), and_ints(high, part)));
}

static inline ints edge_cells(const cb_skyline_layer *layer, int plane, int side, ints limit)
{
    return subtract_bytes(load_same(layer->cells[plane][side]),
                          greater_bytes(load_same(layer->parts[plane][side]), limit));
}

static CB_ALWAYS_INLINE footprints next_footprints(wedges *self, int slab, march_kind kind)
{
    const ints which = same_bytes((uint8_t)slab);
    const ints limit = pick(self->limits, which);
    const ints moved = pick(self->moves, which);
    footprints at;
    at.near_left = kind.leftward ? add_bytes(self->left, moved) : self->left;
    at.near_right = kind.leftward ? add_bytes(self->right, moved) : self->right;
    self->left = edge_cells(self->layer, slab + kind.step, 0, limit);
    self->right = edge_cells(self->layer, slab + kind.step, 1, limit);
    const ints far_left = kind.leftward ? self->left : add_bytes(self->left, moved);
    const ints far_right = kind.leftward ? self->right : add_bytes(self->right, moved);
    at.leading = kind.leftward ? at.near_left : at.near_right;
    at.trailing = kind.leftward ? far_right : far_left;
    at.swept[0] = kind.leftward ? far_left : at.near_left;
    at.swept[1] = kind.leftward ? at.near_right : far_right;
    at.swept[2] = average_bytes(at.swept[0], at.swept[1]);
    at.swept[3] = min_bytes(add_bytes(at.swept[0], same_bytes(1)), at.swept[1]);
    at.origins[0] = self->origins[0][slab];
    at.origins[1] = self->origins[GROUPS - 1][slab];
    return at;
}

/* The 16 cells from each group's origin. Each is the greatest or the least of its extra cells. */
static CB_ALWAYS_INLINE ints load_cells(const uint8_t *row, const footprints *at, int extra_cells,
                                        bool greatest)
{
    ints cells = load_groups(row + at->origins[0], row + at->origins[1]);
    for (int i = 1; i <= extra_cells; i++) {
        const ints next = load_groups(row + at->origins[0] + i, row + at->origins[1] + i);
        cells = greatest ? max_bytes(cells, next) : min_bytes(cells, next);
    }
    return cells;
}

static CB_ALWAYS_INLINE ints greatest_swept(const uint8_t *row, const footprints *at,
                                            int extra_cells, march_kind kind)
{
    const ints cells = load_cells(row, at, extra_cells, true);
    const ints three = max_bytes(max_bytes(pick(cells, at->swept[0]), pick(cells, at->swept[1])),
                                 pick(cells, at->swept[2]));
    return kind.step == 1 ? three : max_bytes(three, pick(cells, at->swept[3]));
}

static CB_ALWAYS_INLINE ints lesser_of_two(const uint8_t *row, const footprints *at,
                                           int extra_cells, ints a, ints b)
{
    const ints cells = load_cells(row, at, extra_cells, false);
    return min_bytes(pick(cells, a), pick(cells, b));
}

/* The lowest block that each wedge's rays can be in, anywhere from one plane to another. */
static CB_ALWAYS_INLINE ints lowest_blocks(const wedges *self, int from, int to, bool is_one_depth,
                                           march_kind kind)
{
    const cb_skyline_layer *layer = self->layer;
    ints heights[4];
    if (kind.in_words) {
        const ints near = same_ints(layer->to_height[0][from]);
        const ints far = same_ints(layer->to_height[1][to]);
        for (int i = 0; i < 2; i++) {
            ints more = multiply_high(self->words[i], far);
            if (!is_one_depth)
                more = min_words(more, multiply_high(self->words[i], near));
            heights[i] = shift_words_right(
                add_words(add_words(self->words[i], more), self->word_eye_low), 6);
        }
        return pack_words(heights[0], heights[1]);
    }
    const floats near = same_floats(layer->depths[0][from]);
    const floats far = same_floats(layer->depths[1][to]);
    for (int i = 0; i < 4; i++) {
        floats rise = multiply(self->slopes[i], far);
        if (!is_one_depth)
            rise = min_floats(rise, multiply(self->slopes[i], near));
        heights[i] = truncate_floats(add_floats(rise, self->eye_low));
    }
    return pack_words(pack_ints(heights[0], heights[1]), pack_ints(heights[2], heights[3]));
}

static CB_ALWAYS_INLINE void raise_slopes(wedges *self, ints tops, int plane, march_kind kind)
{
    const cb_skyline_layer *layer = self->layer;
    const ints zero = same_bytes(0);
    const ints wide[2] = {low_bytes(tops, zero), high_bytes(tops, zero)};
    if (kind.in_words) {
        for (int i = 0; i < 2; i++) {
            const ints rise = subtract_words(shift_words_left(wide[i], 7), self->word_eye_high);
            ints word = multiply_high(rise, same_ints(layer->to_slope[0][plane]));
            if (kind.has_many_eyes)
                word = min_words(word, multiply_high(rise, same_ints(layer->to_slope[1][plane])));
            self->words[i] = max_words(self->words[i], word);
        }
        return;
    }
    if (plane < layer->first_plane)
        return;
    const ints is_zero = equal_bytes(tops, zero);
    const ints no_top[2] = {low_bytes(is_zero, is_zero), high_bytes(is_zero, is_zero)};
    for (int i = 0; i < 4; i++) {
        const ints top =
            i & 1 ? high_words(wide[i / 2], no_top[i / 2]) : low_words(wide[i / 2], no_top[i / 2]);
        const floats rise = subtract_floats(to_floats(top), self->eye_high);
        floats slope = multiply(rise, same_floats(layer->inverses[0][plane]));
        if (kind.has_many_eyes)
            slope = min_floats(slope, multiply(rise, same_floats(layer->inverses[1][plane])));
        self->slopes[i] = max_floats(self->slopes[i], slope);
    }
}

static CB_ALWAYS_INLINE void load_slopes(wedges *self, const cb_skyline_tile *tile,
                                         const cb_skyline_window *window, march_kind kind)
{
    for (size_t i = 0; i < 4; i++)
        self->slopes[i] = as_floats(load_wedges(tile->slopes + self->first + 4 * i, sizeof(float)));
    self->eye_low = same_floats(window->eye[0]);
    self->eye_high = same_floats(window->eye[1]);
    if (!kind.in_words)
        return;
    ints whole[4];
    for (int i = 0; i < 4; i++) {
        const floats scaled =
            subtract_floats(multiply(self->slopes[i], same_floats(64 * self->layer->unit)),
                            same_floats(CB_TO_WORD_MARGIN));
        whole[i] = truncate_floats(max_floats(min_floats(scaled, same_floats(CB_WORD_LIMIT)),
                                              same_floats(-CB_WORD_LIMIT)));
    }
    self->words[0] = pack_ints(whole[0], whole[1]);
    self->words[1] = pack_ints(whole[2], whole[3]);
    self->word_eye_low = same_words(cb_word_eye_low(window));
    self->word_eye_high = same_words(cb_word_eye_high(window));
}

/* Returns the least. */
static CB_ALWAYS_INLINE float store_slopes(const wedges *self, cb_skyline_tile *tile,
                                           const cb_skyline_window *window, march_kind kind)
{
    floats least = same_floats(CB_SKYLINE_STEEP);
    for (size_t i = 0; i < 4; i++) {
        float *place = tile->slopes + self->first + 4 * i;
        floats slope = self->slopes[i];
        if (kind.in_words) {
            /* A doubted word, which is negative, is widened to nearly INT32_MIN. */
            const ints word = self->words[i / 2];
            const ints believed =
                greater_words(word, same_words(cb_word_doubted(self->layer, window)));
            const ints upper =
                and_ints(shift_words_right(word, 15), or_ints(believed, same_words(INT16_MIN)));
            const floats wide = to_floats(i & 1 ? high_words(word, upper) : low_words(word, upper));
            slope = max_floats(as_floats(load_wedges(place, sizeof(float))),
                               multiply(subtract_floats(wide, same_floats(CB_FROM_WORD_MARGIN)),
                                        same_floats(1 / (64 * self->layer->unit))));
        }
        const floats high =
            as_floats(load_wedges(tile->highs + self->first + 4 * i, sizeof(float)));
        slope = as_floats(choose_ints(greater_floats(slope, high),
                                      as_ints(same_floats(CB_SKYLINE_STEEP)), as_ints(slope)));
        store_wedges(place, sizeof(float), as_ints(slope));
        least = min_floats(least, slope);
    }
    return least_float(least);
}

static CB_ALWAYS_INLINE void note_leaks(const wedges *self, cb_skyline_trace *trace, int slab,
                                        ints holes, ints floors, march_kind kind)
{
    const uint32_t leaking = bits_of(and_not(same_bytes(255), not_above(holes, floors)));
    for (int group = 0; group < GROUPS; group++)
        trace->leaking[slab][self->first / CB_SKYLINE_GROUP + group] =
            (uint16_t)(leaking >> CB_SKYLINE_GROUP * group);
    trace->leaking_slabs |= (uint32_t)(leaking != 0) << slab;
    store_wedges(trace->holes[slab] + self->first, 1, holes);
    for (size_t i = 0; kind.in_words && i < 2; i++)
        store_wedges(trace->words[slab] + self->first + 8 * i, sizeof(int16_t), self->words[i]);
    for (size_t i = 0; !kind.in_words && i < 4; i++)
        store_wedges(trace->slopes[slab] + self->first + 4 * i, sizeof(float),
                     as_ints(self->slopes[i]));
}

/* The heights at which each wedge has met surface, in even stacks and in odd ones. */
typedef struct sightings {
    ints floors[2], peaks[2];
    ints was_open;
    ints leftmost, rightmost; /* the cells that it has swept, from the crossing's first stack */
} sightings;

static CB_ALWAYS_INLINE void meet_surface(sightings *seen, const cb_skyline_row *row, size_t corner,
                                          const footprints *at, ints floors, int extra_cells,
                                          march_kind kind)
{
    for (int odd = 0; odd < 2; odd++) {
        const ints surface = greatest_swept(row->surface[odd] + corner, at, extra_cells, kind);
        const ints hidden = not_above(surface, floors);
        seen->floors[odd] = min_bytes(seen->floors[odd], or_ints(floors, hidden));
        seen->peaks[odd] = max_bytes(seen->peaks[odd], and_not(surface, hidden));
    }
}

/* Forgets what is over the top of the frustum. */
static CB_ALWAYS_INLINE void cut_to_frustum(sightings *seen, const wedges *self,
                                            const cb_skyline_tile *tile,
                                            const cb_skyline_window *window)
{
    const floats near = same_floats(self->layer->depths[0][0]);
    const floats far = same_floats(self->layer->depths[1][16]);
    ints tops[4];
    for (size_t i = 0; i < 4; i++) {
        const floats high =
            as_floats(load_wedges(tile->highs + self->first + 4 * i, sizeof(float)));
        const floats rise = max_floats(multiply(high, near), multiply(high, far));
        tops[i] = truncate_floats(add_floats(rise, same_floats(cb_ceiling_eye(window))));
    }
    const ints ceilings = pack_words(pack_ints(tops[0], tops[1]), pack_ints(tops[2], tops[3]));
    for (int odd = 0; odd < 2; odd++) {
        const ints peaks = min_bytes(seen->peaks[odd], max_bytes(ceilings, same_bytes(1)));
        const ints is_over = not_above(peaks, seen->floors[odd]);
        seen->floors[odd] = or_ints(seen->floors[odd], is_over);
        seen->peaks[odd] = and_not(peaks, is_over);
    }
}

/* With one group to a vector, `earlier` takes the first's floors and peaks on to the second. */
static CB_ALWAYS_INLINE void note_stacks(const sightings *seen, const cb_skyline_crossing *crossing,
                                         cb_skyline_window *window, int group,
                                         uint8_t earlier[CB_SKYLINE_TILE_STACKS][2])
{
    const uint32_t seeing =
        bits_of(not_above(same_bytes(1), or_ints(seen->peaks[0], seen->peaks[1])));
    window->seeing += cb_popcount32(seeing);
    window->open += cb_popcount32(seeing & bits_of(seen->was_open));
    const int first = crossing->first_stack;
    ints floors = first & 1 ? seen->floors[1] : seen->floors[0];
    ints peaks = first & 1 ? seen->peaks[1] : seen->peaks[0];
    ints next_floors = first & 1 ? seen->floors[0] : seen->floors[1];
    ints next_peaks = first & 1 ? seen->peaks[0] : seen->peaks[1];
    ints left = same_bytes(0);
    for (int at = first, end = first + crossing->stack_count; at < end; at++) {
        const ints right = add_bytes(left, same_bytes(15));
        const ints missed =
            or_ints(greater_bytes(seen->leftmost, right), greater_bytes(left, seen->rightmost));
        const ints ground = and_not(same_bytes(window->grounds[at]), seen->was_open);
        const uint8_t floor = least_byte(max_bytes(floors, or_ints(ground, missed)));
        const uint8_t peak = (uint8_t)~least_byte(or_ints(and_not(same_bytes(255), peaks), missed));
        uint8_t *both = earlier[at - first];
        if (group + GROUPS < 2) {
            both[0] = floor;
            both[1] = peak;
        } else {
            cb_window_note(window, at, group ? CB_MIN(floor, both[0]) : floor,
                           group ? CB_MAX(peak, both[1]) : peak);
        }
        ints spare = floors;
        floors = next_floors;
        next_floors = spare;
        spare = peaks;
        peaks = next_peaks;
        next_peaks = spare;
        left = add_bytes(left, same_bytes(16));
    }
}

/* Places the wedges on the layer's planes, and notes the cells at which they enter and leave it. */
static CB_ALWAYS_INLINE void place_wedges(wedges *self, const cb_skyline_crossing *crossing,
                                          sightings *seen, march_kind kind)
{
    const cb_skyline_layer *layer = self->layer;
    const int32_t place = CB_SKYLINE_TILE * crossing->tile->index + self->first - layer->resolution;
    const float width = 256 / (float)layer->resolution;
    const floats slope =
        floats_by_group((float)place * width, (float)(place + CB_SKYLINE_GROUP) * width);
    const floats eye = same_floats(256 * crossing->eye_cell - CB_GROUP_MARGIN);
    ints near;
    ints near_limits;
    ints far;
    place_groups(layer->middle, slope, eye, &near, &near_limits);
    place_groups(layer->middle + kind.step, slope, eye, &far, &self->limits);
    store_groups(self->origins[0], self->origins[GROUPS - 1], kind.leftward ? far : near);
    self->moves = kind.leftward ? subtract_bytes(near, far) : subtract_bytes(far, near);

    const ints start = same_bytes((uint8_t)layer->first_slab);
    const ints end = same_bytes((uint8_t)(16 - kind.step));
    self->left = edge_cells(layer, layer->first_slab, 0, pick(near_limits, start));
    self->right = edge_cells(layer, layer->first_slab, 1, pick(near_limits, start));
    const ints enters = add_bytes(pick(near, start), kind.leftward ? self->right : self->left);
    const ints leaves =
        add_bytes(pick(far, end), edge_cells(layer, 16, !kind.leftward, pick(self->limits, end)));
    seen->leftmost = kind.leftward ? leaves : enters;
    seen->rightmost =
        add_bytes(kind.leftward ? enters : leaves, same_bytes((uint8_t)layer->extra_cells));
}

/* The commonest case: one eye, two slabs a step, and no holes. */
static CB_ALWAYS_INLINE void cross_plain_ground(wedges *self, sightings *seen,
                                                const cb_skyline_window *window, size_t corner,
                                                march_kind kind)
{
    ints near = lowest_blocks(self, 0, 0, true, kind);
    for (int slab = 0; slab < 16; slab += 2) {
        const cb_skyline_row *row = &window->rows[slab];
        const footprints at = next_footprints(self, slab, kind);
        raise_slopes(self, lesser_of_two(row->plane + corner, &at, 0, at.near_left, at.near_right),
                     slab, kind);
        const ints far = lowest_blocks(self, slab + 2, slab + 2, true, kind);
        meet_surface(seen, row, corner, &at, min_bytes(near, far), 0, kind);
        near = far;
    }
}

/* Takes one vector of a tile's wedges through the layer, and returns their least slope. */
static CB_ALWAYS_INLINE float march_wedges(const cb_skyline_crossing *crossing, int first,
                                           uint8_t earlier[CB_SKYLINE_TILE_STACKS][2],
                                           const cb_skyline_layer *layer, cb_skyline_window *window,
                                           cb_skyline_trace *trace, march_kind kind)
{
    cb_skyline_tile *tile = crossing->tile;
    const ints zero = same_bytes(0);
    wedges self;
    self.layer = layer;
    self.first = first;
    sightings seen = {.floors = {same_bytes(255), same_bytes(255)}, .peaks = {zero, zero}};
    place_wedges(&self, crossing, &seen, kind);
    load_slopes(&self, tile, window, kind);

    const int extra = kind.has_many_eyes ? layer->extra_cells : 0;
    const bool with_holes = kind.has_many_eyes ? crossing->with_holes : kind.with_holes;
    const bool with_leaks = crossing->with_leaks;
    const size_t corner = 16 * (size_t)crossing->first_stack;
    const ints eye_level = same_bytes((uint8_t)CB_MIN(CB_MAX(window->eye[1], 0), 255));
    const ints least_large = same_bytes(with_leaks ? CB_LARGE_HOLE : 1);
    ints open = load_wedges(tile->open + first, 1);
    seen.was_open = open;
    ints carried = zero;
    const bool is_plain = kind.step == 2 && !kind.with_holes;
    if (is_plain)
        cross_plain_ground(&self, &seen, window, corner, kind);
    for (int slab = kind.step == 1 ? layer->first_slab : 0; !is_plain && slab < 16;
         slab += kind.step) {
        const cb_skyline_row *row = &window->rows[slab];
        const footprints at = next_footprints(&self, slab, kind);
        const ints floors = lowest_blocks(&self, slab, slab + kind.step, false, kind);
        meet_surface(&seen, row, corner, &at, floors, extra, kind);
        ints tops = lesser_of_two(row->plane + corner, &at, extra, at.near_left, at.near_right);
        ints passed = zero;
        if (kind.step == 1)
            passed = lesser_of_two(row->top + corner, &at, extra, at.leading, at.trailing);
        if (with_holes) {
            const ints holes = greatest_swept(row->hole + corner, &at, extra, kind);
            const ints bottoms = greatest_swept(row->bottom + corner, &at, extra, kind);
            const ints unsafe = or_ints(open, not_above(least_large, holes));
            const ints small = and_not(holes, unsafe);
            open = and_not(unsafe, not_above(bottoms, floors));
            seen.was_open = or_ints(seen.was_open, open);
            tops = max_bytes(and_not(tops, open), small);
            passed = and_not(passed, open);
            if (with_leaks)
                note_leaks(&self, trace, slab, small, floors, kind);
        }
        if (kind.step == 1) {
            tops = max_bytes(max_bytes(tops, carried), min_bytes(passed, eye_level));
            carried = and_not(passed, not_above(passed, eye_level));
        }
        raise_slopes(&self, tops, slab, kind);
    }

    store_wedges(tile->open + first, 1, open);
    tile->open_bits |= bits_of(open) << first;
    cut_to_frustum(&seen, &self, tile, window);
    note_stacks(&seen, crossing, window, first / CB_SKYLINE_GROUP, earlier);
    return store_slopes(&self, tile, window, kind);
}

static CB_ALWAYS_INLINE void march_tile(const cb_skyline_crossing *crossing,
                                        const cb_skyline_layer *layer, cb_skyline_window *window,
                                        cb_skyline_trace *trace, march_kind kind)
{
    float least = CB_SKYLINE_STEEP;
    uint8_t earlier[CB_SKYLINE_TILE_STACKS][2] = {{0}};
    CB_UNROLL(1)
    for (int first = 0; first < CB_SKYLINE_TILE; first += GROUPS * CB_SKYLINE_GROUP) {
        const float own = march_wedges(crossing, first, earlier, layer, window, trace, kind);
        least = CB_MIN(least, own);
    }
    crossing->tile->least_slope = least;
}

/* Each kind has a function of its own, since compilers take minutes over one that holds them all.
 * Its name ends in four digits: leftward; in words; the step; and 1 for holes or 2 for many eyes.
 */
#define DEFINE_MARCH(leftward, in_words, step, extras)                                   \
    static void march##leftward##in_words##step##extras(                                 \
        const cb_skyline_crossing *crossing, const cb_skyline_layer *layer,              \
        cb_skyline_window *window, cb_skyline_trace *trace)                              \
    {                                                                                    \
        march_tile(crossing, layer, window, trace,                                       \
                   (march_kind){leftward, in_words, (extras) == 2, (extras) > 0, step}); \
    }
#define NAME_MARCH(leftward, in_words, step, extras) march##leftward##in_words##step##extras,
#define FOUR_KINDS(each, step, extras)                                         \
    each(0, 0, step, extras) each(1, 0, step, extras) each(0, 1, step, extras) \
        each(1, 1, step, extras)
#define EIGHT_KINDS(each, extras) FOUR_KINDS(each, 1, extras) FOUR_KINDS(each, 2, extras)
#define ALL_KINDS(each) EIGHT_KINDS(each, 0) EIGHT_KINDS(each, 1) EIGHT_KINDS(each, 2)

ALL_KINDS(DEFINE_MARCH)

static void march(const cb_skyline_crossing *crossing, const cb_skyline_layer *layer,
                  cb_skyline_window *window, cb_skyline_trace *trace)
{
    static void (*const marches[])(const cb_skyline_crossing *, const cb_skyline_layer *,
                                   cb_skyline_window *,
                                   cb_skyline_trace *) = {ALL_KINDS(NAME_MARCH)};
    trace->leaking_slabs = 0;
    crossing->tile->open_bits = 0;
    const bool leftward = CB_SKYLINE_TILE * crossing->tile->index < layer->resolution;
    const int extras = layer->has_many_eyes ? 2 : crossing->with_holes;
    marches[leftward + 2 * window->in_words + 4 * (layer->step - 1) + 8 * extras](crossing, layer,
                                                                                  window, trace);
}
