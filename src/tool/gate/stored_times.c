/* The gate on time, against the times in the baseline or a plain budget. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "tool/gate/times.h"

enum {
    MIN_FREEDOM = 4,
    STEADY_PASSES = 3, /* with fewer, a frame's median sets no interruption aside */
};

static int32_t calibration_version(const cb_run *run)
{
    for (size_t i = 0; i < run->pass_count; i++) {
        if (!(run->passes[i].calibration_ms > 0))
            return 0;
    }
    return run->pass_count > 0 ? run->calibration_version : 0;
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

/* Of the logarithms of the passes' times, each divided by its own calibration if `scaled`. */
static cb_estimate level_of(const cb_run *run, const cb_time_metric *metric, bool scaled,
                            cb_pool *pool)
{
    double *values = cb_pool_array(pool, run->pass_count + 1, sizeof *values);
    for (size_t i = 0; i < run->pass_count; i++)
        values[i] = cb_log_ms(pass_level(&run->passes[i], metric)) -
                    (scaled ? cb_log_ms(run->passes[i].calibration_ms) : 0);
    return cb_trimmed_mean(values, CB_MAX(run->pass_count, 1));
}

/* What the calibration would take on the machine as it was for the run's median. A machine often
 * flips between two speeds, and the median calibration may then come from the other one, so this
 * goes by each pass's ratio to its own. It never goes beyond the speeds that the passes saw. */
static double calibration_at_median(const cb_run *run, cb_pool *pool)
{
    double least_ms = INFINITY;
    double most_ms = 0;
    for (size_t i = 0; i < run->pass_count; i++) {
        least_ms = fmin(least_ms, run->passes[i].ms_p50);
        most_ms = fmax(most_ms, run->passes[i].ms_p50);
    }
    const double median_ms = fmin(fmax(cb_run_summary(run).ms_p50, least_ms), most_ms);
    return exp(cb_log_ms(median_ms) -
               level_of(run, &cb_time_metrics[CB_METRIC_P50], true, pool).centre);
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

static double frame_ms(const cb_run *run, const cb_column *column, size_t index)
{
    return column ? column->values[index] : run->frames[index].ms;
}

static double value_of(const cb_run *run, const cb_column *column, const cb_time_metric *metric,
                       cb_pool *pool)
{
    if (metric == &cb_time_metrics[CB_METRIC_PREPARE])
        return run->prepare_ms;
    double *ms = cb_pool_array(pool, run->frame_count, sizeof *ms);
    for (size_t i = 0; i < run->frame_count; i++)
        ms[i] = frame_ms(run, column, i);
    return cb_time_metric_of(metric, ms, run->frame_count);
}

static cb_slowed_stage find_slowed_stage(const cb_pair *pair, double scale)
{
    cb_slowed_stage stage = {.frame_growth_ms = cb_run_summary(pair->after).ms_mean -
                                                scale * cb_run_summary(pair->before).ms_mean};
    for (size_t i = 0; i < pair->after->column_count; i++) {
        const cb_column *after = &pair->after->columns[i];
        const cb_column *before = cb_run_column(pair->before, after->name);
        if (after->kind == CB_COLUMN_STAGE)
            cb_slowed_stage_offer(&stage, after->name,
                                  before ? scale * cb_column_mean(pair->before, before) : 0,
                                  cb_column_mean(pair->after, after));
    }
    return stage;
}

/* The passes give the error, but the estimate is that of the figures which users see. */
static void judge_by_passes(const cb_pair *pair, const cb_time_metric *metric, bool scaled,
                            double risk, cb_time_change *time)
{
    const cb_run *before = pair->before, *after = pair->after;
    cb_pool *pool = &pair->check->pool;
    /* One interrupt is a large part of a short pass. */
    const double mean_ms = is_drawn(metric) ? time->before_ms : cb_run_summary(before).ms_mean;
    const double assumed_noise = mean_ms * (double)before->frame_count < 5 ? 0.2 : 0.1;
    cb_estimate estimate =
        cb_difference(level_of(before, metric, scaled, pool), level_of(after, metric, scaled, pool),
                      MIN_FREEDOM, assumed_noise);
    estimate.centre = time->change.centre;
    if (same_measurement(before, after))
        estimate.standard_error = 0;
    time->change = cb_interval_of(estimate, risk);
    /* The interval leaves out how far the calibration misjudges the machine, so all of it must lie
     * past the tolerance. */
    time->verdict = cb_interval_verdict(time->change, time->matters);
    if (time->verdict == CB_VERDICT_NOISY && time->change.high <= time->matters)
        time->verdict = cb_interval_last_verdict(time->change, time->matters);
}

static bool both_have(const cb_pair *pair, const cb_time_metric *metric)
{
    const cb_run *before = pair->before, *after = pair->after;
    if (metric == &cb_time_metrics[CB_METRIC_MAX])
        return after->pass_count >= STEADY_PASSES;
    /* What a stream's prepare_ms covers has changed between releases. */
    if (metric == &cb_time_metrics[CB_METRIC_PREPARE])
        return before->prepare_ms > 0 &&
               (!before->settings.stream ||
                strcmp(before->origin.version, after->origin.version) == 0);
    /* Without main_ms, all of ms is the main thread's. */
    return !metric->column ||
           (cb_run_column(before, metric->column) &&
            (cb_run_column(after, metric->column) || strcmp(metric->name, "main_ms") == 0));
}

static void compare_metric(const cb_pair *pair, const cb_time_metric *metric, double risk)
{
    const cb_run *before = pair->before, *after = pair->after;
    cb_pool *pool = &pair->check->pool;
    if (!both_have(pair, metric))
        return;
    const cb_column *was = metric->column ? cb_run_column(before, metric->column) : NULL;
    const cb_column *is = metric->column ? cb_run_column(after, metric->column) : NULL;
    const bool scaled = calibration_version(before) != 0 && on_cpu(after, metric);
    const double scale =
        scaled ? calibration_at_median(after, pool) / calibration_at_median(before, pool) : 1;
    cb_time_change time = {.before_ms = scale * value_of(before, was, metric, pool),
                           .after_ms = value_of(after, is, metric, pool)};
    const double change = cb_log_ms(time.after_ms) - cb_log_ms(time.before_ms);
    time.change = (cb_interval){NAN, change, NAN};
    time.matters = cb_time_matters(pair, CB_TIMING_STORED, metric, time.before_ms);
    if (cb_time_metric_is_coarse(metric))
        time.verdict = cb_interval_verdict((cb_interval){change, change, change}, time.matters);
    else
        judge_by_passes(pair, metric, scaled, risk, &time);

    const char *how = cb_pool_format(pool, "%zu and %zu passes, baseline scaled by %.3g",
                                     before->pass_count, after->pass_count, scale);
    const cb_slowed_stage stage = find_slowed_stage(pair, scale);
    const bool has_frames = metric != &cb_time_metrics[CB_METRIC_PREPARE];
    cb_finding *finding = cb_time_finding(pair, metric->name, &time, scaled ? how : "not scaled",
                                          has_frames && !metric->column ? &stage : NULL);
    for (size_t i = 0; has_frames && time.verdict == CB_VERDICT_WORSE && i < after->frame_count;
         i++)
        cb_finding_offer_frame(finding, after->frames[i].frame, scale * frame_ms(before, was, i),
                               frame_ms(after, is, i), false);
}

typedef struct difference {
    const char *what, *before, *after;
} difference;

/* What makes two runs' times incomparable, or all zeroes. The calibration scales times from one
 * processor to another, and allows for nothing else. */
static difference find_difference(const cb_pair *pair)
{
    cb_pool *pool = &pair->check->pool;
    const cb_run *runs[2] = {pair->before, pair->after};
    /* On like processors, other kernels are the culler's own doing, and so are to be timed. */
    const bool isa_matters = strcmp(runs[0]->origin.isa, runs[1]->origin.isa) != 0;
    enum { CALIBRATION, SYSTEM, RENDERER, ISA, PROCESSOR, FACTS };
    static const char *const names[FACTS] = {"calibration", "system", "renderer", "instruction set",
                                             "processor"};
    const char *facts[2][FACTS];
    for (size_t i = 0; i < 2; i++) {
        const cb_run *run = runs[i];
        const int32_t version = calibration_version(run);
        facts[i][CALIBRATION] =
            version ? cb_pool_format(pool, "calibrated by version %d", version) : "not calibrated";
        facts[i][SYSTEM] = cb_pool_format(pool, "%s on %s", run->origin.os, run->origin.arch);
        facts[i][RENDERER] = run->renderer ? run->renderer : "none";
        facts[i][ISA] = isa_matters ? cb_isa_name(run->isa_used) : "";
        facts[i][PROCESSOR] = version ? "" : run->origin.cpu;
    }
    for (size_t i = 0; i < FACTS; i++)
        if (strcmp(facts[0][i], facts[1][i]) != 0)
            return (difference){names[i], facts[0][i], facts[1][i]};
    return (difference){0};
}

void cb_check_stored_times(const cb_pair *pair, size_t attempt)
{
    const difference other = find_difference(pair);
    if (other.what) {
        cb_finding_add(
            pair->check, CB_GATE_TIME, other.what, CB_VERDICT_INCOMPARABLE,
            "the baseline's times are from another %s (%s, now %s), so they cannot be "
            "compared; renew it with --update, use --against, or leave time out of --gates",
            other.what, other.before, other.after);
        return;
    }
    for (size_t i = 0; i < CB_TIME_METRICS; i++)
        compare_metric(pair, &cb_time_metrics[i], cb_risk_of_test(CB_TIME_RISK, attempt));
    if (strcmp(pair->before->origin.cpu, pair->after->origin.cpu) != 0)
        cb_finding_add(pair->check, CB_GATE_TIME, "machine", CB_VERDICT_SKIPPED,
                       "the baseline is from another kind of processor (%s), so the scaling is "
                       "rough; --against does not need it",
                       pair->before->origin.cpu);
}

void cb_check_stored_prepare(const cb_pair *pair)
{
    if (find_difference(pair).what)
        cb_finding_add(pair->check, CB_GATE_TIME, "prepare_ms", CB_VERDICT_SKIPPED,
                       "prepare_ms: the other build does not report it, and the baseline's is from "
                       "another kind of machine");
    else
        compare_metric(pair, &cb_time_metrics[CB_METRIC_PREPARE], CB_TIME_RISK);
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
    cb_finding_set_values(finding, rules->max_ms, summary.ms_p95);
    for (size_t i = 0; over && i < run->frame_count; i++)
        cb_finding_offer_frame(finding, run->frames[i].frame, rules->max_ms, run->frames[i].ms,
                               false);
}
