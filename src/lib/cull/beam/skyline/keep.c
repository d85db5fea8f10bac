/* Which chunks of a layer have surface above the skyline. */
#include "base/array.h"
#include "base/compiler.h"
#include "lib/cull/beam/skyline/skyline.h"

/* Chunks go through each step in batches, with no branch that depends on the data, so that the
 * waits for several overlap. */
#define BATCH 64

/* A chunk that rises above the lowest rays of the crossings in `range`. */
typedef struct candidate {
    const cb_stack_member *member;
    int32_t column;
    int32_t top; /* its surface's height */
    cb_beam_span range;
} candidate;

typedef struct layer_test {
    const cb_skyline *skyline;
    const cb_skyline_face *face;
    const cb_skyline_layer *layer;
    cb_beam_pass *pass;
    cb_chunk_pos eye;
    int32_t index;
    int flip;
    size_t count;
    candidate candidates[BATCH];
} layer_test;

static cb_chunk_pos place_of(const layer_test *test, const candidate *chunk)
{
    cb_chunk_pos pos = cb_skyline_chunk_at(test->face, test->eye, chunk->column, test->index);
    pos.y = chunk->member->y;
    return pos;
}

/* Only near a diagonal can another face meet the chunk, so only there is a mark needed. */
static inline void keep(const layer_test *test, const candidate *chunk)
{
    cb_beam_pass *pass = test->pass;
    const cb_chunk_pos pos = place_of(test, chunk);
    if (cb_apart(chunk->column, test->face->middle) + 2 < (uint32_t)test->index ||
        cb_beam_mark(cb_beam_marks_at(&pass->marks, pos)->kept, cb_region_slot(pos)))
        pass->kept[pass->kept_count++] = pos;
}

static void doubt(cb_beam_pass *pass, cb_chunk_pos pos)
{
    if (cb_beam_mark(cb_beam_marks_at(&pass->marks, pos)->doubtful, cb_region_slot(pos)))
        pass->doubtful[pass->doubtful_count++] = pos;
}

static void compare_with_traces(const layer_test *test, const candidate *chunk)
{
    const cb_skyline *skyline = test->skyline;
    cb_beam_pass *pass = test->pass;
    const cb_beam_outline outline = chunk->member->outline;
    const cb_skyline_target target = {chunk->member->chunk->tops, test->face->axis == 0 ? 4 : 0,
                                      test->flip, 16 * chunk->column,
                                      chunk->top - outline.top + cb_beam_tops_base(outline)};
    unsigned found = 0;
    for (int32_t k = chunk->range.first; k <= chunk->range.last; k++) {
        if (skyline->crossings[k].lowest >= chunk->top)
            continue;
        pass->counters[CB_BEAM_SURFACES]++;
        found |= pass->scene->skyline_kernels->compare(&skyline->traces[k], test->layer, &target);
        if (found & CB_ABOVE_CRESTS) {
            keep(test, chunk);
            return;
        }
    }
    if (found)
        doubt(pass, place_of(test, chunk));
}

/* A short cut that settles most visible chunks without reading them: whether the highest block is
 * above both heights in the wedge through its middle. Being wrong only keeps a chunk. */
static inline bool peak_shows(const layer_test *test, const candidate *chunk)
{
    const cb_skyline *skyline = test->skyline;
    const cb_skyline_layer *layer = test->layer;
    const uint8_t *peak = chunk->member->outline.peak;
    const int slab = peak[test->face->axis != 0] ^ test->flip;
    const float cell = (float)(16 * chunk->column + peak[test->face->axis == 0]) + 0.5F;
    const float slope = (cell - layer->eye_left) * layer->most_inverse[slab];
    const int32_t exact = (int32_t)((slope + 1) * (float)layer->resolution);
    const uint32_t wedge = CB_MIN((uint32_t)exact, 2 * (uint32_t)layer->resolution - 1);
    const size_t at =
        CB_MIN(skyline->trace_of_tile[wedge / CB_SKYLINE_TILE], skyline->crossing_count - 1);
    const uint32_t heights =
        skyline->traces[at].heights[slab & -layer->step][wedge % CB_SKYLINE_TILE];
    return (skyline->crossings[at].index == exact >> 4) & (slab >= layer->first_slab) &
           ((int32_t)CB_MAX(heights >> 16, heights & 0xffff) < chunk->top);
}

static void settle_batch(layer_test *test)
{
    uint8_t shown[BATCH], others[BATCH];
    size_t shown_count = 0;
    for (size_t i = 0; i < test->count; i++) {
        shown[shown_count] = others[i - shown_count] = (uint8_t)i;
        shown_count += peak_shows(test, &test->candidates[i]);
    }
    const size_t other_count = test->count - shown_count;
    for (size_t i = 0; i < other_count; i++)
        for (size_t row = 0; row < 16; row += 4)
            CB_PREFETCH(test->candidates[others[i]].member->chunk->tops[row]);
    for (size_t i = 0; i < shown_count; i++)
        keep(test, &test->candidates[shown[i]]);
    for (size_t i = 0; i < other_count; i++)
        compare_with_traces(test, &test->candidates[others[i]]);
    test->pass->counters[CB_BEAM_CHUNKS_MET] += test->count;
    test->count = 0;
}

/* The frustum's planes at a stack, in sixteenths, so that they can be moved up it by blocks. */
typedef struct stack_planes {
    int64_t values[CB_FRUSTUM_PLANES];
} stack_planes;

static stack_planes planes_at(const cb_frustum *frustum, int32_t x, int32_t z)
{
    stack_planes at;
    for (int i = 0; i < CB_FRUSTUM_PLANES; i++) {
        const cb_frustum_plane *plane = &frustum->planes[i];
        at.values[i] = 16 * (plane->step[0] * x + plane->step[2] * z + plane->bias);
    }
    return at;
}

/* The candidates' own test, on a box cut down to the height of the surface. */
static bool is_in_frustum(const cb_frustum *frustum, const stack_planes *at, int32_t y,
                          cb_beam_outline outline)
{
    const int64_t rising = 16 * y + outline.top - 16, falling = 16 * y + outline.bottom;
    int64_t signs = 0;
    for (int i = 0; i < CB_FRUSTUM_PLANES; i++) {
        const int64_t step = frustum->planes[i].step[1];
        signs |= at->values[i] + step * (step > 0 ? rising : falling);
    }
    return signs >= 0;
}

static void test_stack(layer_test *test, const cb_stack *stack, int32_t column, cb_beam_span range)
{
    cb_beam_pass *pass = test->pass;
    int32_t lowest = CB_SKYLINE_CEILING;
    for (int32_t k = range.first; k <= range.last; k++)
        lowest = CB_MIN(lowest, test->skyline->crossings[k].lowest);
    cb_chunk_pos pos = cb_skyline_chunk_at(test->face, test->eye, column, test->index);
    const stack_planes planes = planes_at(&pass->frustum, pos.x - test->eye.x, pos.z - test->eye.z);
    for (uint32_t i = 0; i < stack->count; i++) {
        const cb_stack_member *member = cb_stack_member_at(stack, i);
        pos.y = member->y;
        const int32_t y = pos.y - test->eye.y;
        const int32_t top = cb_skyline_height(test->eye, 16 * pos.y + member->outline.top);
        if (top <= lowest || y < pass->extent[1].first)
            return;
        test->candidates[test->count] = (candidate){member, column, top, range};
        test->count += y <= pass->extent[1].last && !cb_already_dropped(pass->request, pos) &&
                       is_in_frustum(&pass->frustum, &planes, y, member->outline);
        if (test->count == BATCH)
            settle_batch(test);
    }
}

void cb_skyline_keep(const cb_skyline *skyline, const cb_skyline_face *face, cb_beam_pass *pass,
                     const cb_skyline_layer *layer, int32_t index)
{
    layer_test test;
    test.skyline = skyline;
    test.face = face;
    test.layer = layer;
    test.pass = pass;
    test.eye = pass->rays->camera.chunk;
    test.index = index;
    test.flip = face->sign > 0 ? 0 : 15;
    test.count = 0;

    /* Both ends of the crossings' columns rise, so those over a column are a range. */
    const cb_skyline_crossing *crossings = skyline->crossings;
    const int32_t count = (int32_t)skyline->crossing_count;
    const cb_beam_span aside = pass->extent[face->across];
    cb_beam_span range = {0, 0};
    for (int32_t column = 0; range.first < count; column++) {
        column = CB_MAX(column, crossings[range.first].columns.first);
        while (range.last + 1 < count && crossings[range.last + 1].columns.first <= column)
            range.last++;
        if (skyline->stacks[column]->count && column >= face->middle + aside.first &&
            column <= face->middle + aside.last)
            test_stack(&test, skyline->stacks[column], column, range);
        while (range.first < count && crossings[range.first].columns.last <= column)
            range.first++;
    }
    settle_batch(&test);
}
