#include "tool/replay/timer.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/replay/caches.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/percentile.h"
#include "tool/system/memory.h"

/* What emptying the caches may read for one run's sample: under half a second at 10 GB a second. */
#define COLD_SAMPLE_BYTES ((uint64_t)4 << 30)

static double to_ms(double ns)
{
    return round(ns) / 1e6;
}

static float *slots_of(const cb_timer *timer, size_t pass, size_t frame)
{
    return &timer->ns[(pass * timer->frame_count + frame) * timer->slot_count];
}

float *cb_timer_slots(const cb_timer *timer, size_t at)
{
    return slots_of(timer, timer->pass_count, at);
}

void cb_timer_free(cb_timer *timer)
{
    free(timer->passes);
    free(timer->ns);
    free(timer->paused);
}

/* ---- Passes ---- */

/* Adds this thread's totals so far. Subtracting them first leaves those of the time between. */
static void add_thread_totals(struct cb_time_totals *totals, double sign)
{
    const double own_ns = (double)cb_own_ns();
    const cb_time_away away = cb_own_clock_away();
    totals->ready_ns += sign * (own_ns - (double)away.waited_ns + (double)away.lost_ns);
    totals->lost_ns += sign * (double)away.lost_ns;
}

static void add_garbage(cb_timer *timer, cb_garbage garbage)
{
    struct cb_time_totals *totals = &timer->pass_totals;
    totals->garbage.allocated_bytes += garbage.allocated_bytes;
    totals->garbage.collections += garbage.collections;
    if (garbage.collections == 0)
        return;
    CB_GROW(timer->paused, timer->paused_capacity, totals->paused_count + 1);
    timer->paused[totals->paused_count++] = timer->pass_count * timer->frame_count + timer->played;
}

bool cb_timer_play(cb_timer *timer, cb_caches caches, cb_step *step, cb_error *error)
{
    assert(timer->played < timer->frame_count);
    if (timer->played == 0) {
        CB_GROW(timer->ns, timer->ns_capacity,
                (timer->pass_count + 1) * timer->frame_count * timer->slot_count);
        timer->pass_totals = timer->totals;
        add_thread_totals(&timer->pass_totals, -1);
    }
    if (!cb_player_step_with(timer->player, caches, step, error))
        return false;
    add_garbage(timer, step->garbage);
    *cb_timer_slots(timer, timer->played++) = (float)step->cull_ns;
    timer->pass_totals.timed_ns +=
        (double)CB_MAX(step->cull_ns + step->shadow_ns, step->drawing.frame_ns);
    timer->pass_totals.waited_ns += (double)step->waited_ns;
    return true;
}

bool cb_timer_play_sampling(cb_timer *timer, cb_step *step, cb_error *error)
{
    const uint64_t at = timer->played, count = timer->frame_count;
    const uint64_t wanted = CB_MIN(COLD_SAMPLE_BYTES / cb_caches_bytes(), CB_MAX_COLD_SAMPLES);
    /* Evenly spaced. The first frame also pays for the first use of the culler's memory. */
    const bool cold = at == 0 ? count == 1 : at * wanted / count != (at - 1) * wanted / count;
    if (at == 0)
        timer->cold_count = 0;
    if (!cb_timer_play(timer, cold ? CB_CACHES_COLD : CB_CACHES_AS_FOUND, step, error))
        return false;
    if (cold)
        timer->cold[timer->cold_count++] = (cb_cold_sample){at, to_ms((double)step->cull_ns)};
    return true;
}

void cb_timer_end_pass(cb_timer *timer, double calibration_ms)
{
    const size_t count = timer->frame_count;
    assert(timer->played == count);
    double *ns = cb_new_unset(count * sizeof *ns);
    CB_GROW(timer->passes, timer->pass_capacity, timer->pass_count + 1);
    double total_ns = 0;
    for (size_t frame = 0; frame < count; frame++) {
        ns[frame] = *cb_timer_slots(timer, frame);
        total_ns += ns[frame];
    }
    cb_sort_reals(ns, count);
    timer->passes[timer->pass_count++] = (cb_pass){.total_ms = to_ms(total_ns),
                                                   .ms_p50 = to_ms(cb_percentile(ns, count, 50)),
                                                   .ms_p95 = to_ms(cb_percentile(ns, count, 95)),
                                                   .calibration_ms = calibration_ms};
    free(ns);
    timer->totals = timer->pass_totals;
    add_thread_totals(&timer->totals, 1);
    timer->played = 0;
}

void cb_timer_drop_pass(cb_timer *timer)
{
    timer->played = 0;
    cb_player_rewind(timer->player);
}

/* ---- Over the passes ---- */

void cb_timer_medians(const cb_timer *timer, size_t slot, double *ms)
{
    double *ns = cb_new_unset(timer->pass_count * sizeof *ns);
    for (size_t frame = 0; frame < timer->frame_count; frame++) {
        for (size_t pass = 0; pass < timer->pass_count; pass++)
            ns[pass] = slots_of(timer, pass, frame)[slot];
        ms[frame] = to_ms(cb_median(ns, timer->pass_count));
    }
    free(ns);
}

double cb_timer_steady_ms(const cb_timer *timer, size_t pass, size_t slot, const double *median_ms)
{
    double total_ms = 0;
    for (size_t frame = 0; frame < timer->frame_count; frame++)
        total_ms += fmin(to_ms(slots_of(timer, pass, frame)[slot]), 2 * median_ms[frame]);
    return to_ms(1e6 * total_ms);
}

typedef struct cold_excess {
    double warm_ms, excess_ms;
} cold_excess;

static int compare_warm_times(const void *a, const void *b)
{
    const double x = ((const cold_excess *)a)->warm_ms, y = ((const cold_excess *)b)->warm_ms;
    return (x > y) - (x < y);
}

/* Cold caches cost a frame what they cost the sampled frames that are nearest to it in warm time.
 * One ratio for all would not do: a culler that reuses work has light frames, which cold caches
 * slow many times over, and heavy ones, which they slow far less. */
static void add_cold_excess(const cb_timer *timer, double *ms)
{
    cold_excess samples[CB_MAX_COLD_SAMPLES];
    const size_t count = timer->cold_count;
    for (size_t i = 0; i < count; i++) {
        const double warm_ms = ms[timer->cold[i].at];
        samples[i] = (cold_excess){warm_ms, timer->cold[i].ms - warm_ms};
    }
    qsort(samples, count, sizeof *samples, compare_warm_times);
    cb_sort_reals(ms, timer->frame_count);
    for (size_t frame = 0, i = 0; frame < timer->frame_count; frame++) {
        while (i + 1 < count && samples[i + 1].warm_ms + samples[i].warm_ms < 2 * ms[frame])
            i++;
        /* Each was timed once, so the median of three neighbours stands in for that of passes. */
        const size_t size = CB_MIN(count, 3), first = CB_MIN(i - (i > 0), count - size);
        double excess_ms[3];
        for (size_t k = 0; k < size; k++)
            excess_ms[k] = samples[first + k].excess_ms;
        /* A sample may be from a spell when the machine was quicker, but cold is never faster. */
        ms[frame] += fmax(cb_median(excess_ms, size), 0);
    }
}

cb_cold_times cb_timer_cold(const cb_timer *timer, double *median_ms, bool already_cold)
{
    const size_t count = timer->frame_count;
    cb_cold_times cold = {.frames = already_cold ? count : timer->cold_count};
    if (!already_cold && cold.frames > 0)
        add_cold_excess(timer, median_ms);
    for (size_t frame = 0; frame < count; frame++)
        cold.ms += median_ms[frame];
    cold.ms /= (double)count;
    cb_sort_reals(median_ms, count);
    cold.p95_ms = cb_percentile(median_ms, count, 95);
    return cold;
}

cb_pauses cb_timer_pauses(const cb_timer *timer, const double *median_ms)
{
    const double samples = (double)(timer->pass_count * timer->frame_count);
    const cb_garbage *garbage = &timer->totals.garbage;
    cb_pauses pauses = {.allocated_bytes = round((double)garbage->allocated_bytes / samples),
                        .collections = garbage->collections};
    double total_ms = 0;
    for (size_t i = 0; i < timer->totals.paused_count; i++) {
        const size_t at = timer->paused[i];
        const double ms = to_ms(timer->ns[at * timer->slot_count]);
        const double pause_ms = fmax(ms - median_ms[at % timer->frame_count], 0);
        total_ms += pause_ms;
        pauses.max_ms = fmax(pauses.max_ms, to_ms(1e6 * pause_ms));
    }
    pauses.mean_ms = to_ms(1e6 * total_ms / samples);
    return pauses;
}

/* To a tenth of a point. */
static double share_pct(double part, double whole)
{
    return whole > 0 ? round(1000 * fmin(part / whole, 1)) / 10 : 0;
}

cb_disturbance cb_timer_disturbance(const cb_timer *timer)
{
    return (cb_disturbance){share_pct(timer->totals.lost_ns, timer->totals.ready_ns),
                            share_pct(timer->totals.waited_ns, timer->totals.timed_ns)};
}
