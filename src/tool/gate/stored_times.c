/* The gate on time, against the times in the baseline or a plain budget. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/gate/metrics.h"
#include "tool/gate/time_change.h"

enum { MIN_FREEDOM = 4 };

/* What a run's passes say of the machine and of the noise. */
typedef struct spread {
    double calibration_ms;               /* or 1 if the times are not scaled */
    cb_estimate levels[CB_TIME_METRICS]; /* of the logarithms of the passes' scaled times */
    size_t passes;                       /* at least 1 */
} spread;

static int32_t calibration_version(const cb_run *run)
{
    for (size_t i = 0; i < run->pass_count; i++) {
        if (!(run->passes[i].calibration_ms > 0))
            return 0;
    }
    return run->pass_count > 0 ? run->calibration_version : 0;
}

/* What the calibration would take on the machine as it was for the run's median. A machine often
 * flips between two speeds, and the median calibration may then come from the other one, so this
 * goes by each pass's ratio to its own. It never goes beyond the speeds that the passes saw. */
static double calibration_at_median(const cb_run *run, cb_estimate log_ratio)
{
    double least_ms = INFINITY;
    double most_ms = 0;
    for (size_t i = 0; i < run->pass_count; i++) {
        least_ms = fmin(least_ms, run->passes[i].ms_p50);
        most_ms = fmax(most_ms, run->passes[i].ms_p50);
    }
    const double median_ms = fmin(fmax(cb_run_summary(run).ms_p50, least_ms), most_ms);
    return exp(cb_log_ms(median_ms) - log_ratio.centre);
}

static bool is_drawn(const cb_time_metric *metric)
{
    return strcmp(metric->name, "frame_ms") == 0;
}

/* Only its spread over the passes is used. A pass keeps nothing of columns other than frame_ms, so
 * the spread of the total stands in for theirs. */
static double pass_level(const cb_pass *pass, const cb_time_metric *metric)
{
    if (is_drawn(metric))
        return pass->frame_ms;
    if (metric->percentile != CB_MEAN)
        return metric->percentile == 50 ? pass->ms_p50 : pass->ms_p95;
    return pass->steady_ms > 0 ? pass->steady_ms : pass->total_ms;
}

/* The calibration says nothing of a GPU's speed. */
static bool on_cpu(const cb_run *run, const cb_time_metric *metric)
{
    return !is_drawn(metric) || run->software_renderer;
}

static bool measure_spread(const cb_run *run, bool scaled, spread *result)
{
    const size_t count = run->pass_count;
    *result = (spread){.calibration_ms = 1, .passes = CB_MAX(count, 1)};
    double *values = calloc(result->passes, sizeof *values);
    if (!values)
        return false;
    for (size_t metric = 0; metric < CB_TIME_METRICS; metric++) {
        for (size_t i = 0; i < count; i++) {
            const cb_pass *pass = &run->passes[i];
            values[i] =
                cb_log_ms(pass_level(pass, &cb_time_metrics[metric])) -
                (scaled && on_cpu(run, &cb_time_metrics[metric]) ? cb_log_ms(pass->calibration_ms)
                                                                 : 0);
        }
        result->levels[metric] = cb_trimmed_mean(values, result->passes);
    }
    if (scaled)
        result->calibration_ms = calibration_at_median(run, result->levels[0]);
    free(values);
    return true;
}

/* As when a file is compared with a copy of itself, which no noise comes into. */
static bool same_measurement(const cb_run *a, const cb_run *b)
{
    bool same = a->pass_count == b->pass_count;
    for (size_t i = 0; same && i < a->pass_count; i++)
        same = a->passes[i].total_ms == b->passes[i].total_ms;
    for (size_t i = 0; same && i < a->frame_count; i++)
        same = a->frames[i].ms == b->frames[i].ms;
    return same;
}

/* The frames' times that a metric is taken from, to free. NULL when out of memory. */
static double *frame_times(const cb_run *run, const cb_column *column, double scale)
{
    double *ms = calloc(run->frame_count, sizeof *ms);
    for (size_t i = 0; ms && i < run->frame_count; i++)
        ms[i] = scale * (column ? column->values[i] : run->frames[i].ms);
    return ms;
}

static void compare_metric(const cb_pair *pair, size_t index, const spread spreads[2], double risk,
                           const char *how)
{
    const cb_time_metric *metric = &cb_time_metrics[index];
    const cb_column *columns[2] = {NULL, NULL};
    if (metric->column && !((columns[0] = cb_run_column(pair->before, metric->column)) &&
                            (columns[1] = cb_run_column(pair->after, metric->column))))
        return;
    const char *was = pair->before->renderer, *is = pair->after->renderer;
    if (is_drawn(metric) && was && is && strcmp(was, is) != 0) {
        cb_finding_add(pair->check, CB_GATE_TIME, metric->name, CB_VERDICT_NOISY,
                       "frame_ms: the baseline was drawn by %s, and this run by %s; use --against, "
                       "or renew the baseline with --update",
                       was, is);
        return;
    }
    const size_t frames = pair->before->frame_count;
    const bool scaled = on_cpu(pair->after, metric);
    const double scale = scaled ? spreads[1].calibration_ms / spreads[0].calibration_ms : 1;
    double *before_ms = frame_times(pair->before, columns[0], scale);
    double *after_ms = frame_times(pair->after, columns[1], 1);
    if (!before_ms || !after_ms) {
        pair->check->out_of_memory = true;
        goto done;
    }
    cb_finding worst = {0};
    for (size_t i = 0; i < frames; i++)
        cb_finding_offer_frame(&worst, pair->after->frames[i].frame, before_ms[i], after_ms[i],
                               false);
    cb_time_change time = {.before_ms = cb_time_metric_of(metric, before_ms, frames),
                           .after_ms = cb_time_metric_of(metric, after_ms, frames)};

    /* One interrupt is a large part of a short pass. */
    const double mean_ms = cb_run_summary(pair->before).ms_mean;
    const bool brief = (is_drawn(metric) ? time.before_ms : mean_ms) * (double)frames < 5;
    cb_estimate estimate = cb_difference(spreads[0].levels[index], spreads[1].levels[index],
                                         MIN_FREEDOM, brief ? 0.2 : 0.1);
    /* The passes give the error, but the estimate is that of the figures which users see. */
    estimate.centre = cb_log_ms(time.after_ms) - cb_log_ms(time.before_ms);
    if (same_measurement(pair->before, pair->after))
        estimate.standard_error = 0;
    time.change = cb_interval_of(estimate, risk);
    time.matters = cb_time_matters(pair, CB_TIMING_STORED, metric->name, time.before_ms);
    /* The interval leaves out how far the calibration misjudges the machine, so all of it must lie
     * past the tolerance. */
    time.verdict = cb_interval_verdict(time.change, time.matters);
    if (time.verdict == CB_VERDICT_NOISY && time.change.high <= time.matters)
        time.verdict = cb_interval_last_verdict(time.change, time.matters);

    const cb_slowed_stage stage =
        cb_slowed_stage_by_shares(pair, mean_ms * scale, cb_run_summary(pair->after).ms_mean);
    cb_finding *finding = cb_time_finding(pair, metric->name, &time, scaled ? how : "not scaled",
                                          metric->column ? NULL : &stage);
    if (finding && time.verdict == CB_VERDICT_WORSE)
        cb_finding_take_frames(finding, &worst);
done:
    free(before_ms);
    free(after_ms);
}

static void note_other_machine(const cb_pair *pair)
{
    const cb_run *before = pair->before;
    const cb_run *after = pair->after;
    if (strcmp(before->origin.cpu, after->origin.cpu) != 0)
        cb_finding_add(pair->check, CB_GATE_TIME, "machine", CB_VERDICT_SKIPPED,
                       "the baseline is from another kind of processor (%s), so the scaling is "
                       "rough; --against does not need it",
                       before->origin.cpu);
}

bool cb_check_stored_times(const cb_pair *pair, size_t attempt, cb_error *error)
{
    const int32_t version = calibration_version(pair->before);
    if (version != calibration_version(pair->after)) {
        const bool *gates = pair->rules->gates;
        const bool only_gate = !gates[CB_GATE_CORRECTNESS] && !gates[CB_GATE_CULLING];
        cb_finding_add(pair->check, CB_GATE_TIME, "calibration",
                       only_gate ? CB_VERDICT_INCOMPARABLE : CB_VERDICT_NOISY,
                       "the runs were not calibrated alike, so their times cannot be compared; "
                       "use --against, or renew the baseline with --update");
        return true;
    }
    spread spreads[2];
    if (!measure_spread(pair->before, version != 0, &spreads[0]) ||
        !measure_spread(pair->after, version != 0, &spreads[1]))
        return cb_fail_memory(error);
    char how[128];
    snprintf(how, sizeof how, "%zu and %zu passes, baseline scaled by %.3g", spreads[0].passes,
             spreads[1].passes, spreads[1].calibration_ms / spreads[0].calibration_ms);
    for (size_t metric = 0; metric < CB_TIME_METRICS; metric++)
        compare_metric(pair, metric, spreads, cb_risk_of_test(CB_TIME_RISK, attempt), how);
    note_other_machine(pair);
    return true;
}

/* ---- A plain budget ---- */

void cb_check_budget(const cb_rules *rules, const cb_run *run, cb_run_check *check)
{
    const cb_summary summary = cb_run_summary(run);
    const bool over = summary.ms_p95 > rules->max_ms;
    cb_finding *finding =
        cb_finding_add(check, CB_GATE_TIME, "max_ms", over ? CB_VERDICT_WORSE : CB_VERDICT_SAME,
                       "ms_p95: %.4f, %s the budget of %g (ms_p50: %.4f)", summary.ms_p95,
                       over ? "over" : "within", rules->max_ms, summary.ms_p50);
    if (!finding)
        return;
    cb_finding_set_values(finding, rules->max_ms, summary.ms_p95);
    finding->mention = over ? CB_MENTION_ALWAYS : CB_MENTION_IN_LOG;
    for (size_t i = 0; over && i < run->frame_count; i++)
        cb_finding_offer_frame(finding, run->frames[i].frame, rules->max_ms, run->frames[i].ms,
                               false);
}
