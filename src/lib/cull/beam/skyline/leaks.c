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

static inline void read_column(uint32_t blocks[2][CB_LEAK_BATCH], int i,
                               const uint32_t *const *chunks, int32_t column)
{
    blocks[0][i] = chunks[0][column];
    blocks[1][i] = chunks[1][column];
}

static const uint32_t *const *chunks_before(const cb_skyline *skyline, int32_t line, int32_t level)
{
    const cb_stack *stack = cb_stack_in(&skyline->previous, line);
    if (!stack->body)
        return cb_stack_no_blocks;
    const cb_skyline_line before = {.base = cb_skyline_base(skyline, stack)};
    return stack->body->blocks + cb_skyline_slot(&before, level);
}

/* Gives each leak its columns, and notes the slots that they are in. */
static void read_blocks(const cb_skyline *skyline, cb_leak_batch *batch, int count,
                        uint8_t slots[2][CB_LEAK_BATCH])
{
    const int flip = skyline->face->sign > 0 ? 0 : 15;
    const int32_t per_slab = skyline->face->axis == 0 ? 16 : 1;
    const int32_t per_cell = skyline->face->axis == 0 ? 1 : 16;
    for (int i = 0; i < count; i++) {
        const int32_t first = batch->first[i];
        const int32_t last = batch->last[i];
        const cb_skyline_line *lines[2] = {&skyline->lines[first >> 4], &skyline->lines[last >> 4]};
        const uint32_t *const *chunks[2];
        for (int side = 0; side < 2; side++) {
            const int slot = cb_skyline_slot(lines[side], batch->level[i]);
            slots[side][i] = (uint8_t)slot;
            chunks[side] = lines[side]->blocks + slot;
        }
        const int32_t middle = (first + last) >> 1;
        const int32_t slab = (batch->slab[i] ^ flip) * per_slab;
        read_column(batch->swept[0], i, chunks[0], slab + (first & 15) * per_cell);
        read_column(batch->swept[1], i, chunks[(middle ^ first) > 15],
                    slab + (middle & 15) * per_cell);
        read_column(batch->swept[2], i, chunks[1], slab + (last & 15) * per_cell);

        if (batch->slab[i] == 0) {
            chunks[0] = chunks_before(skyline, first >> 4, batch->level[i]);
            chunks[1] = chunks_before(skyline, last >> 4, batch->level[i]);
        }
        const int32_t before = (((batch->slab[i] - 1) & 15) ^ flip) * per_slab;
        const int32_t left = batch->near_left[i];
        const int32_t right = batch->near_right[i];
        read_column(batch->behind[0], i, chunks[(left ^ first) > 15],
                    before + (left & 15) * per_cell);
        read_column(batch->behind[1], i, chunks[(right ^ first) > 15],
                    before + (right & 15) * per_cell);
    }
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
    cb_leak_batch *batch = leaks->batch;
    int count = leaks->batch_count;
    while (count < CB_LEAK_BATCH && leaks->pending_count > 0)
        set_leak(batch, count++, leaks->pending[--leaks->pending_count]);
    uint8_t slots[2][CB_LEAK_BATCH];
    skyline->kernels->locate(batch, count, &leaks->eye);
    read_blocks(skyline, batch, count, slots);
    skyline->kernels->cut(batch, count, &leaks->eye);

    int going = 0;
    for (int i = 0; i < count; i++) {
        for (int side = 0; side < 2; side++) {
            cb_skyline_line *line = &skyline->lines[(side ? batch->last : batch->first)[i] >> 4];
            line->slots |= batch->chunks[side][i] << slots[side][i];
            line->floor = CB_MIN(line->floor, batch->floors[side][i]);
        }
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
        cb_skyline_meet_lines(skyline, lines);
        const float lowest = CB_MIN(leak.low * near, leak.low * far) + eye->height - eye->rise -
                             fabsf(leak.low) * eye->reach;
        bool passes_over = true;
        for (int32_t k = lines.first; k <= lines.last; k++)
            passes_over &= (lowest > (float)skyline->lines[k].top) &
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
            int end = first + 1;
            for (; end < first + together && (wedges >> end & 1) && holes[end] == holes[first];
                 end++) {
                const float own = slope_at_hole(skyline, slab, end, entry->least_slope);
                low = CB_MIN(low, own);
            }
            wedges &= UINT64_MAX << end;
            const float high = slope_under(skyline, slab, holes[first]);
            const cb_leak leak = {(float)(place + first) * width, (float)(place + end) * width, low,
                                  CB_MIN(CB_MIN(high, tile->most_slope), CB_SKYLINE_STEEP), slab};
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
