/* Leaks: rays that may have got under the tops through a small hole. They are followed through the
 * blocks themselves, a batch at a time, and keep pace with the wedges from layer to layer. */
#include <math.h>

#include "base/bits.h"
#include "lib/cull/beam/skyline/skyline.h"

/* In blocks. The kernels' cells and heights are floats under 8,192, each rounded at most six times
 * by 2^-11 or less. */
#define MARGIN 0x1p-8
/* In blocks. A depth is rounded to a float twice, which near the eye moves it by less than this. A
 * steep slope makes that matter. */
#define DEPTH_MARGIN 2e-6
/* With the eyes' spread and the margins, a leak is under this wide, and so meets at most two cells
 * at a plane. */
#define WIDEST 0.95F
/* If the eyes spread wider than this, leaks would be too narrow and too many to be worth it. */
#define MOST_SPREAD 0.5
#define FIRST_CREDIT 4096 /* steps */
/* Leaks that are under way may overdraw the credit by this much, and by as much again for each
 * layer so far. */
#define MOST_DEBT 4096

void cb_leaks_reset(cb_skyline *skyline, bool allowed)
{
    const cb_skyline_face *face = skyline->face;
    const double reach = skyline->layer->reach;
    cb_leaks *leaks = &skyline->leaks;
    leaks->eye = (cb_leak_eye){
        .left = (float)(face->eye_cell[0] - reach - MARGIN),
        .right = (float)(face->eye_cell[1] + reach + MARGIN),
        .height = (float)((face->eye_height[0] + face->eye_height[1]) / 2),
        .rise = (float)((face->eye_height[1] - face->eye_height[0]) / 2 + MARGIN),
        .reach = (float)(reach + DEPTH_MARGIN),
        .flip = face->sign > 0 ? 0 : 15,
        .slab_shift = face->axis == 0 ? 4 : 0,
        .cell_shift = face->axis == 0 ? 0 : 4,
    };
    leaks->batch_count = 0;
    leaks->pending_count = leaks->waiting_count = 0;
    leaks->credit = FIRST_CREDIT;
    leaks->allowed = allowed && skyline->layer->spread <= MOST_SPREAD;
    leaks->overflowed = false;
}

static inline void push(cb_leaks *leaks, cb_leak *list, size_t *count, cb_leak leak)
{
    if (*count < leaks->capacity)
        list[(*count)++] = leak;
    else
        leaks->overflowed = true;
}

/* Adds a leak to the layer, in as many parts as it takes to make them narrow enough. */
static void add_leak(cb_leaks *leaks, cb_leak leak)
{
    const float right = leak.right;
    for (int parts = (int)((right - leak.left) / leaks->widest) + 1; parts > 0; parts--) {
        leak.right = parts > 1 ? leak.left + (right - leak.left) / (float)parts : right;
        push(leaks, leaks->pending, &leaks->pending_count, leak);
        leak.left = leak.right;
    }
}

/* ---- A step ---- */

static inline void read_column(cb_leak_batch *restrict batch, int i, int column,
                               const uint32_t *lower, const uint32_t *upper)
{
    batch->blocks[column][0][i] = lower[batch->columns[column][i]];
    batch->blocks[column][1][i] = upper[batch->columns[column][i]];
}

/* Reads one column from wherever it is: in either of two stacks, or in the layer before. */
static void read_far_column(const cb_skyline *skyline, cb_leak_batch *batch, int i, int column,
                            int32_t cell)
{
    const bool is_before = column >= CB_LEAK_BEHIND_LEFT && batch->slab[i] == 0;
    const cb_stack *stack = (is_before ? skyline->previous : skyline->current)[cell >> 4];
    const uint32_t *const *chunks = stack->body ? stack->body->blocks : cb_stack_no_blocks;
    chunks += cb_skyline_slot(cb_skyline_base(skyline, stack), batch->level[i]);
    read_column(batch, i, column, chunks[0], chunks[batch->has_upper[i]]);
}

/* Gives each leak its columns. One that stays under the upper chunk never looks at what it gets for
 * that, so it is spared the wait for it. */
static void read_blocks(const cb_skyline *skyline, cb_leak_batch *restrict batch, int count)
{
    cb_skyline_line *lines = skyline->lines;
    for (int i = 0; i < count; i++) {
        const int32_t first = batch->first[i], last = batch->last[i];
        cb_skyline_line *line = &lines[first >> 4];
        const int slot = cb_skyline_slot(line->facts[CB_LINE_BASE], batch->level[i]);
        const uint32_t *lower = line->blocks[slot],
                       *upper = line->blocks[slot + batch->has_upper[i]];
        /* Leaks will read most of a chunk that one has entered, and it comes sooner all at once. */
        uint32_t unfetched = (1U + 2U * (uint32_t)batch->has_upper[i]) << slot & ~line->fetched;
        for (; CB_UNLIKELY(unfetched); unfetched &= unfetched - 1) {
            line->fetched |= unfetched;
            for (int column = 0; column < 16 * 16; column += 16)
                CB_PREFETCH(line->blocks[cb_ctz32(unfetched)] + column);
        }
        CB_UNROLL(5)
        for (int column = 0; column < CB_LEAK_COLUMNS; column++)
            read_column(batch, i, column, lower, upper);
        if ((first ^ last) <= 15 && batch->slab[i] > 0)
            continue;
        const int32_t cells[CB_LEAK_COLUMNS] = {first, (first + last) >> 1, last,
                                                batch->near_left[i], batch->near_right[i]};
        for (int column = (first ^ last) > 15 ? CB_LEAK_MIDDLE : CB_LEAK_BEHIND_LEFT;
             column < CB_LEAK_COLUMNS; column++)
            read_far_column(skyline, batch, i, column, cells[column]);
    }
}

static inline void note_chunks(cb_skyline_line *line, const cb_leak_batch *batch, int i, int side)
{
    line->slots |= batch->chunks[side][i]
                   << cb_skyline_slot(line->facts[CB_LINE_BASE], batch->level[i]);
    line->floor = CB_MIN(line->floor, batch->floors[side][i]);
}

static inline void set_leak(cb_leak_batch *batch, int i, cb_leak leak)
{
    batch->left[i] = leak.left;
    batch->right[i] = leak.right;
    batch->low[i] = leak.low;
    batch->high[i] = leak.high;
    batch->slab[i] = leak.slab;
}

/* Takes a batch of leaks through a slab each. */
static void step_leaks(cb_skyline *skyline)
{
    cb_leaks *leaks = &skyline->leaks;
    cb_leak_batch *restrict batch = leaks->batch;
    int count = leaks->batch_count;
    while (count < CB_LEAK_BATCH && leaks->pending_count > 0)
        set_leak(batch, count++, leaks->pending[--leaks->pending_count]);
    skyline->kernels->locate(batch, count, &leaks->eye);
    read_blocks(skyline, batch, count);
    skyline->kernels->cut(batch, count, &leaks->eye);

    cb_skyline_line *lines = skyline->lines;
    int going = 0;
    for (int i = 0; i < count; i++) {
        note_chunks(&lines[batch->first[i] >> 4], batch, i, 0);
        if ((batch->first[i] ^ batch->last[i]) > 15)
            note_chunks(&lines[batch->last[i] >> 4], batch, i, 1);
        if (batch->rest[i] <= batch->old_high[i])
            push(leaks, leaks->pending, &leaks->pending_count,
                 (cb_leak){batch->old_left[i], batch->old_right[i], batch->rest[i],
                           batch->old_high[i], batch->slab[i]});
        const cb_leak leak = {batch->left[i], batch->right[i], batch->low[i], batch->high[i],
                              (batch->slab[i] + 1) & 15};
        const bool goes_on = leak.low <= leak.high;
        set_leak(batch, going, leak);
        going += goes_on & (leak.slab > 0);
        if (goes_on & (leak.slab == 0))
            push(leaks, leaks->waiting, &leaks->waiting_count, leak);
    }
    leaks->batch_count = going;
    leaks->credit -= count;
    leaks->overflowed |= leaks->credit < -(int64_t)MOST_DEBT * (skyline->index + 1);
    skyline->pass->counters[CB_BEAM_LEAK_STEPS] += (uint64_t)count;
}

/* Steps leaks until fewer than `least` are left in the layer. */
static void run_leaks(cb_skyline *skyline, size_t least)
{
    const cb_leaks *leaks = &skyline->leaks;
    while (!leaks->overflowed && (size_t)leaks->batch_count + leaks->pending_count >= least)
        step_leaks(skyline);
}

/* ---- A layer ---- */

void cb_leaks_enter(cb_skyline *skyline)
{
    cb_leaks *leaks = &skyline->leaks;
    const cb_leak_eye *eye = &leaks->eye;
    const float near = leaks->eye.start = (float)skyline->layer->start;
    const float far = near + 16;
    leaks->widest = (WIDEST - (eye->right - eye->left)) / CB_MAX(far, 1);
    const size_t count = leaks->waiting_count;
    leaks->waiting_count = 0;
    for (size_t i = 0; i < count; i++) {
        const cb_leak leak = leaks->waiting[i];
        const float first = CB_MIN(leak.left * CB_MAX(near, 0), leak.left * far) + eye->left;
        const float last = CB_MAX(leak.right * CB_MAX(near, 0), leak.right * far) + eye->right;
        /* The kernels round these cells in their own way. */
        const cb_beam_span lines = {(int32_t)(first - (float)MARGIN) >> 4,
                                    (int32_t)(last + (float)MARGIN) >> 4};
        for (int32_t k = lines.first; k <= lines.last; k++)
            cb_skyline_meet_line(skyline, k);
        const float lowest = CB_MIN(leak.low * near, leak.low * far) + eye->height - eye->rise -
                             fabsf(leak.low) * eye->reach;
        bool passes_over = true;
        for (int32_t k = lines.first; k <= lines.last; k++)
            passes_over &= (lowest > (float)skyline->lines[k].facts[CB_LINE_TOP]) &
                           !(skyline->lines[k].stack->drawable & CB_SLOTS_OVER);
        if (passes_over)
            leaks->waiting[leaks->waiting_count++] = leak;
        else
            add_leak(leaks, leak);
    }
    /* Passing over costs about as much as a step. */
    leaks->credit -= (int64_t)leaks->waiting_count;
}

/* The slope that a wedge had when it met a hole in this slab, or a lower one. `least_slope` is the
 * one that its tile entered the layer with. */
static float slope_at_hole(const cb_skyline *skyline, int slab, int wedge, float least_slope)
{
    if (!skyline->window->in_words)
        return skyline->trace->slopes[slab][wedge];
    const int16_t word = skyline->trace->words[slab][wedge];
    if (word <= cb_word_doubted(skyline->layer, skyline->window))
        return least_slope;
    return ((float)word - CB_FROM_WORD_MARGIN) * (1 / (64 * skyline->layer->unit));
}

/* No ray with a steeper slope is under this height anywhere in a step. */
static float slope_under(const cb_skyline *skyline, int slab, uint8_t height)
{
    const cb_skyline_layer *layer = skyline->layer;
    const float rise = (float)height - skyline->window->eye[0];
    if (rise < 0)
        return rise * layer->inverses[1][slab + layer->step];
    return slab < layer->first_plane ? CB_SKYLINE_STEEP : rise * layer->inverses[0][slab];
}

void cb_leaks_start(cb_skyline *skyline, const cb_skyline_entry *entry)
{
    const cb_skyline_tile *tile = entry->crossing.tile;
    const cb_skyline_trace *trace = skyline->trace;
    const int32_t resolution = skyline->layer->resolution;
    const int32_t place = CB_SKYLINE_TILE * tile->index - resolution;
    const float width = 1 / (float)resolution;
    const int together = (int)CB_MIN(skyline->leaks.widest * (float)resolution, CB_SKYLINE_TILE);
    for (uint32_t slabs = trace->leaking_slabs; slabs; slabs &= slabs - 1) {
        const int slab = cb_ctz32(slabs);
        const uint8_t *holes = trace->holes[slab];
        uint64_t wedges = trace->leaking[slab][0] | (uint64_t)trace->leaking[slab][1] << 16;
        while (wedges) {
            /* Neighbours that met the same hole make one leak. */
            const int first = cb_ctz64(wedges);
            float low = slope_at_hole(skyline, slab, first, entry->least_slope);
            float most = tile->highs[first];
            int end = first + 1;
            for (; end < first + together && (wedges >> end & 1) && holes[end] == holes[first];
                 end++) {
                const float own = slope_at_hole(skyline, slab, end, entry->least_slope);
                low = CB_MIN(low, own);
                most = CB_MAX(most, tile->highs[end]);
            }
            wedges &= UINT64_MAX << end;
            const float high = slope_under(skyline, slab, holes[first]);
            const cb_leak leak = {(float)(place + first) * width, (float)(place + end) * width, low,
                                  CB_MIN(high, most), slab};
            if (leak.low <= leak.high)
                add_leak(&skyline->leaks, leak);
        }
    }
    run_leaks(skyline, CB_LEAK_BATCH);
}

void cb_leaks_finish(cb_skyline *skyline)
{
    run_leaks(skyline, 1);
}
