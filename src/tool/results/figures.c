/* The one place that works out a figure from frame records. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/replay/percentile.h"
#include "tool/results/results.h"
#include "tool/system/memory.h"

/* ---- Frames and summaries ---- */

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : NAN;
}

double cb_frame_cull_pct(const cb_frame_record *frame)
{
    return percent((double)frame->culled, (double)frame->candidates);
}

/* Every truly visible chunk is a candidate, so the hidden ones are the difference. */
static double efficiency_pct(const cb_frame_record *frame)
{
    return percent((double)frame->culled - (double)frame->false_culls,
                   (double)frame->candidates - (double)frame->truly_visible);
}

static double quad_efficiency_pct(const cb_frame_record *frame)
{
    return percent((double)frame->hidden_culled_quads, (double)frame->hidden_quads);
}

#define AT(member) #member, .offset = offsetof(cb_frame_record, member)
#define PERCENT(function) #function, CB_FIELD_PERCENT, .percent = (function)

const cb_frame_field cb_leading_fields[] = {
    {AT(t), .type = CB_FIELD_REAL},
    {AT(ms), .type = CB_FIELD_REAL},
    {AT(candidates)},
    {AT(drawn)},
    {AT(culled)},
    {"cull_pct", CB_FIELD_PERCENT, .percent = cb_frame_cull_pct},
    {AT(visible_hash), .type = CB_FIELD_HASH},
    {AT(truly_visible), .needs = CB_FIELD_TRUTH},
    {AT(false_culls), .needs = CB_FIELD_TRUTH},
    {PERCENT(efficiency_pct), .needs = CB_FIELD_TRUTH},
    {0},
};

const cb_frame_field cb_trailing_fields[] = {
    {AT(candidate_quads)},
    {AT(drawn_quads)},
    {AT(culled_quads)},
    {AT(hidden_quads), .needs = CB_FIELD_HIDDEN_QUADS},
    {AT(hidden_culled_quads), .needs = CB_FIELD_HIDDEN_QUADS},
    {PERCENT(quad_efficiency_pct), .needs = CB_FIELD_HIDDEN_QUADS},
    {0},
};

bool cb_run_has_field(const cb_run *run, const cb_frame_field *field)
{
    return field->needs == CB_FIELD_ALWAYS ||
           (field->needs == CB_FIELD_TRUTH ? run->settings.truth : run->has_hidden_quads);
}

bool cb_is_field(const char *name)
{
    bool found =
        strcmp(name, "scene") == 0 || strcmp(name, "config") == 0 || strcmp(name, "frame") == 0;
    for (const cb_frame_field *field = cb_leading_fields; field->name; field++)
        found |= strcmp(name, field->name) == 0;
    for (const cb_frame_field *field = cb_trailing_fields; field->name; field++)
        found |= strcmp(name, field->name) == 0;
    return found;
}

double cb_field_value(const cb_frame_field *field, const cb_frame_record *frame)
{
    const void *member = (const char *)frame + field->offset;
    if (field->percent)
        return field->percent(frame);
    return field->type == CB_FIELD_REAL ? *(const double *)member
                                        : (double)*(const uint64_t *)member;
}

static double per_frame(const cb_run *run, double total)
{
    return run->frame_count ? total / (double)run->frame_count : NAN;
}

double cb_column_mean(const cb_run *run, const cb_column *column)
{
    double sum = 0;
    for (size_t i = 0; i < run->frame_count; i++)
        sum += column->values[i];
    return per_frame(run, sum);
}

double cb_run_mean(const cb_run *run, const char *name)
{
    const cb_column *column = cb_run_column(run, name);
    return column ? cb_column_mean(run, column) : NAN;
}

double cb_run_seconds(const cb_run *run)
{
    double ms = 0;
    for (size_t i = 0; i < run->pass_count; i++)
        ms += run->passes[i].total_ms;
    return ms / 1e3;
}

static cb_frame_record total_of(const cb_run *run)
{
    cb_frame_record total = {0};
    for (size_t i = 0; i < run->frame_count; i++) {
        const cb_frame_record *frame = &run->frames[i];
        total.ms += frame->ms;
        total.candidates += frame->candidates;
        total.drawn += frame->drawn;
        total.culled += frame->culled;
        total.truly_visible += frame->truly_visible;
        total.false_culls += frame->false_culls;
        total.candidate_quads += frame->candidate_quads;
        total.drawn_quads += frame->drawn_quads;
        total.culled_quads += frame->culled_quads;
        total.hidden_quads += frame->hidden_quads;
        total.hidden_culled_quads += frame->hidden_culled_quads;
    }
    return total;
}

/* The first frame that took this long. */
static size_t frame_taking(const cb_run *run, double ms)
{
    size_t index = 0;
    while (index + 1 < run->frame_count && run->frames[index].ms != ms)
        index++;
    return index;
}

static void summarise_times(const cb_run *run, cb_summary *summary)
{
    double *ms = cb_new(run->frame_count + 1, sizeof *ms);
    const size_t count = run->frame_count;
    for (size_t i = 0; i < count; i++)
        ms[i] = run->frames[i].ms;
    cb_sort_reals(ms, count);
    summary->ms_mean = per_frame(run, summary->total.ms);
    summary->ms_p50 = cb_percentile(ms, count, 50);
    summary->ms_p95 = cb_percentile(ms, count, 95);
    summary->ms_p99 = cb_percentile(ms, count, 99);
    summary->ms_max = cb_percentile(ms, count, 100);
    if (count > 0) {
        summary->worst = frame_taking(run, ms[count - 1]);
        summary->typical = frame_taking(run, ms[(count - 1) / 2]);
    }
    size_t slow = 0;
    double slow_ms = 0;
    while (slow < count && ms[count - 1 - slow] > summary->ms_mean)
        slow_ms += ms[count - ++slow];
    summary->slow_frames_pct = percent((double)slow, (double)count);
    summary->slow_ms_pct = percent(slow_ms, summary->total.ms);
    free(ms);
}

cb_summary cb_run_summary(const cb_run *run)
{
    cb_summary summary = {.frames = run->frame_count, .total = total_of(run)};
    summarise_times(run, &summary);
    const cb_frame_record *total = &summary.total;
    summary.per_frame.candidates = per_frame(run, (double)total->candidates);
    summary.ms_cold = run->cold.frames ? run->cold.ms : NAN;
    summary.ms_cold_p95 = run->cold.frames ? run->cold.p95_ms : NAN;
    summary.per_frame.culled = per_frame(run, (double)total->culled);
    summary.per_frame.outside =
        per_frame(run, (double)(total->drawn + total->culled) - (double)total->candidates);
    summary.per_frame.truly_visible =
        run->settings.truth ? per_frame(run, (double)total->truly_visible) : NAN;
    summary.per_frame.drawn = per_frame(run, (double)total->drawn);
    summary.per_frame.candidate_quads = per_frame(run, (double)total->candidate_quads);
    summary.per_frame.drawn_quads = per_frame(run, (double)total->drawn_quads);
    summary.cull_pct = cb_frame_cull_pct(total);
    summary.efficiency_pct = run->settings.truth ? efficiency_pct(total) : NAN;
    summary.quad_cull_pct = percent((double)total->culled_quads, (double)total->candidate_quads);
    summary.quad_efficiency_pct = quad_efficiency_pct(total);
    return summary;
}

cb_shown_counts cb_counts_to_show(const cb_summary *summary)
{
    const int decimals = summary->per_frame.candidates < 100 && summary->frames > 1;
    const double scale = decimals ? 10 : 1;
    const double candidates = round(scale * summary->per_frame.candidates);
    const double drawn = round(scale * summary->per_frame.drawn);
    const double kept = round(scale * (summary->per_frame.drawn - summary->per_frame.outside));
    return (cb_shown_counts){.candidates = candidates / scale,
                             .culled = (candidates - kept) / scale,
                             .outside = (drawn - kept) / scale,
                             .drawn = drawn / scale,
                             .truly_visible = summary->per_frame.truly_visible,
                             .decimals = decimals};
}

/* ---- Noise and speed-ups ---- */

/* Two copies of one culler differ by about this factor in every pass, through where their memory
 * happens to lie, so no spread between passes shows it. */
#define LAYOUT_NOISE 1.02
/* Assumed for a single pass, which has no spread. */
#define UNKNOWN_NOISE 2.0
#define MAX_LOG_NOISE 20 /* keeps the figure finite */
/* A time that may be out by more than this is not to be trusted. */
#define TRUSTED_PCT 15

static double ratio_of(double reference_ms, double own_ms)
{
    /* A clock may be too coarse for a frame with next to nothing in it. */
    const double least_ms = 1e-6;
    return fmax(reference_ms, least_ms) / fmax(own_ms, least_ms);
}

/* The median pass's time over the quickest's. Noise slows a pass and seldom speeds one up, and a
 * frame's median ignores the slower half, so only the quicker half says how far to trust it. */
static double pass_spread(const cb_run *run, bool whole_frame)
{
    double *ms = cb_new(run->pass_count + 1, sizeof *ms);
    for (size_t i = 0; i < run->pass_count; i++)
        ms[i] = whole_frame ? run->passes[i].frame_ms : run->passes[i].steady_ms;
    const double median_ms = cb_median(ms, run->pass_count);
    const double spread = ratio_of(median_ms, ms[0]);
    free(ms);
    return spread;
}

const char *cb_run_doubt(const cb_run *run)
{
    if (run->settling.gave_up)
        return "they were still changing when the warm-up gave up; --warmup N sets a longer one";
    if (run->disturbance.waited_pct > TRUSTED_PCT && run->disturbance.lost_pct > TRUSTED_PCT)
        return "it waited for other work on a busy machine, which may have held that up";
    if (pass_spread(run, run->renderer != NULL) > 1 + TRUSTED_PCT / 100.0)
        return "its median pass took over 15% longer than its quickest";
    return NULL;
}

/* The factor by which noise could move the ratio. The weight is chosen so that, for normal noise,
 * two runs of one culler pass it at most about 1 time in 15, whatever the number of passes. */
static double noise_factor(const cb_run *run, const cb_run *reference, bool whole_frame)
{
    if (run->pass_count < 2)
        return UNKNOWN_NOISE;
    const double weight = 6 / fmin((double)run->pass_count, 30);
    const double spread = log(pass_spread(run, whole_frame) * pass_spread(reference, whole_frame));
    return LAYOUT_NOISE * exp(fmin(weight * spread, MAX_LOG_NOISE));
}

static double mean_ms(const cb_run *run, bool whole_frame)
{
    return whole_frame ? cb_run_mean(run, "frame_ms") : per_frame(run, total_of(run).ms);
}

static cb_speedup find_speedup(cb_run *run, const cb_run *reference, bool whole_frame)
{
    assert(run->pass_count > 0 && reference->pass_count == run->pass_count);
    const double noise = run == reference ? 1 : noise_factor(run, reference, whole_frame);
    const double ratio = ratio_of(mean_ms(reference, whole_frame), mean_ms(run, whole_frame));
    return (cb_speedup){.over = cb_pool_copy(&run->pool, reference->config),
                        .ratio = ratio,
                        .noise_pct = 100 * (noise - 1),
                        .within_noise = ratio < noise && 1 / ratio < noise};
}

static cb_break_even find_break_even(const cb_run *run, const cb_run *reference)
{
    const double extra_ms = run->cold.ms - reference->cold.ms;
    const double quads_saved = per_frame(reference, (double)total_of(reference).drawn_quads) -
                               per_frame(run, (double)total_of(run).drawn_quads);
    if (extra_ms * quads_saved > 0)
        return (cb_break_even){true, extra_ms > 0 ? CB_WINS_ABOVE : CB_WINS_BELOW,
                               1e6 * extra_ms / quads_saved};
    return (cb_break_even){true, extra_ms < 0 || quads_saved > 0 ? CB_WINS_ALWAYS : CB_WINS_NEVER,
                           NAN};
}

void cb_run_compare(cb_run *run, const cb_run *reference)
{
    run->break_even.shown &= run != reference && run->cold.frames && reference->cold.frames;
    if (run->break_even.shown)
        run->break_even = find_break_even(run, reference);
    run->speedup = find_speedup(run, reference, false);
    if (run->renderer && cb_run_column(run, "frame_ms") && reference->renderer &&
        cb_run_column(reference, "frame_ms"))
        run->frame_speedup = find_speedup(run, reference, true);
}

const char *cb_speedup_text(const cb_speedup *speedup, char text[CB_SPEEDUP_TEXT_SIZE])
{
    const bool slower = speedup->ratio < 0.995;
    const double factor = slower ? 1 / speedup->ratio : speedup->ratio;
    const int decimals = factor < 9.995 ? 2 : factor < 99.95 && !slower ? 1 : 0;
    snprintf(text, CB_SPEEDUP_TEXT_SIZE, "%s%.*fx%s", speedup->within_noise ? "~" : "", decimals,
             factor, slower ? " slower" : "");
    return text;
}

/* ---- Drawing ---- */

/* The cost of a quad at which `tighter` draws level with `looser`, or infinity if it never does. */
static double crossing_ns(const cb_summary *looser, const cb_summary *tighter)
{
    const double saved = looser->per_frame.drawn_quads - tighter->per_frame.drawn_quads;
    return saved > 0 ? 1e6 * (tighter->ms_cold - looser->ms_cold) / saved : INFINITY;
}

size_t cb_cheapest_run(const cb_summary *summaries, size_t count, double *quad_ns)
{
    /* From the quickest to cull, each step goes to a run with fewer quads, so the walk ends. */
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = summaries[i].ms_cold < summaries[best].ms_cold ? i : best;
    for (;;) {
        size_t next = best;
        double soonest_ns = INFINITY;
        for (size_t i = 0; i < count; i++) {
            const double ns = crossing_ns(&summaries[best], &summaries[i]);
            next = ns < soonest_ns ? i : next;
            soonest_ns = fmin(soonest_ns, ns);
        }
        if (next == best || soonest_ns > *quad_ns) {
            *quad_ns = soonest_ns;
            return best;
        }
        best = next;
    }
}

const char *cb_renderer_text(const cb_run *run, cb_pool *pool)
{
    if (!run->renderer || !run->software_renderer)
        return run->renderer;
    return cb_pool_format(pool, "%s, a software renderer", run->renderer);
}
