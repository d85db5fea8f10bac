#include "tool/gate/times.h"

#include <math.h>
#include <string.h>

#include "tool/replay/percentile.h"

const cb_time_metric cb_time_metrics[CB_TIME_METRICS] = {
    [CB_METRIC_P50] = {"ms_p50", .percentile = 50},
    [CB_METRIC_P95] = {"ms_p95", .percentile = 95},
    /* A culler that reuses work spends most of its time in a few frames, above both percentiles. */
    [CB_METRIC_MEAN] = {"ms_mean", .percentile = CB_MEAN},
    [CB_METRIC_MAX] = {"ms_max", NULL, 100, .against = {.percent = 50, .amount = 0.02},
                       .stored = {.percent = 200, .amount = 0.1}},
    [CB_METRIC_PREPARE] = {"prepare_ms", NULL, CB_MEAN, .against = {.percent = 25, .amount = 0.2},
                           .stored = {.percent = 150, .amount = 1}},
    {"main_ms", "main_ms", .percentile = CB_MEAN},
    {"boxes_ms", "boxes_ms", .percentile = CB_MEAN},
    {"shadow_ms", "shadow_ms", .percentile = CB_MEAN},
    {"frame_ms", "frame_ms", .percentile = CB_MEAN},
    {"update_ms", "update_ms", CB_MEAN, .against = {.percent = 25, .amount = 0.002},
     .stored = {.percent = 100, .amount = 0.005}},
};

bool cb_time_metric_is_coarse(const cb_time_metric *metric)
{
    return metric->against.percent > 0;
}

double cb_time_metric_of(const cb_time_metric *metric, double *ms, size_t count)
{
    if (metric->percentile != CB_MEAN) {
        cb_sort_reals(ms, count);
        return cb_percentile(ms, count, metric->percentile);
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += ms[i];
    return sum / (double)count;
}

double cb_log_ms(double ms)
{
    return log(fmax(ms, 1e-6));
}

double cb_time_matters(const cb_pair *pair, cb_timing timing, const cb_time_metric *metric,
                       double before_ms)
{
    /* A frame of a few microseconds can double with the state of the caches alone, so there is a
     * least amount too. It shrinks with a smaller --min-change, which it would otherwise overrule.
     */
    cb_tolerance usual = timing == CB_TIMING_AGAINST
                             ? (cb_tolerance){.percent = 4, .amount = 0.0002}
                             : (cb_tolerance){.percent = 25, .amount = 0.002};
    const double percent = pair->rules->min_change_pct;
    if (!isnan(percent)) {
        if (timing == CB_TIMING_AGAINST)
            usual.amount *= fmin(1, percent / usual.percent);
        usual.percent = percent;
    }
    const bool coarse = cb_time_metric_is_coarse(metric);
    if (coarse) {
        usual = timing == CB_TIMING_AGAINST ? metric->against : metric->stored;
        usual.percent = fmax(usual.percent, percent);
    }
    const cb_tolerance tolerance =
        cb_tolerance_for(pair->rules->tolerances, pair->before->scene, metric->name,
                         coarse ? NULL : CB_EVERY_TIME, usual);
    return cb_log_ms(before_ms + cb_tolerance_at(tolerance, before_ms)) - cb_log_ms(before_ms);
}

void cb_slowed_stage_offer(cb_slowed_stage *stage, const char *name, double before_ms,
                           double after_ms)
{
    stage->growth_ms += after_ms - before_ms;
    if (stage->name && after_ms - before_ms <= stage->after_ms - stage->before_ms)
        return;
    stage->name = name;
    stage->before_ms = before_ms;
    stage->after_ms = after_ms;
}

static double percent_of(double log_ratio)
{
    return 100 * expm1(log_ratio);
}

cb_finding *cb_time_finding(const cb_pair *pair, const char *metric, const cb_time_change *time,
                            const char *how, const cb_slowed_stage *stage)
{
    const bool placed =
        time->verdict == CB_VERDICT_WORSE && stage && stage->name && stage->frame_growth_ms > 0;
    const bool in_stage = placed && stage->growth_ms >= stage->frame_growth_ms / 2;
    char where[160] = "";
    if (in_stage)
        snprintf(where, sizeof where, "; the stage that slowed most is %s: %.4f, now %.4f",
                 stage->name, stage->before_ms, stage->after_ms);
    else if (placed)
        snprintf(where, sizeof where, "; most of the new time lies outside the culler's stages");

    const bool software = pair->after->software_renderer && strcmp(metric, "frame_ms") == 0;
    const cb_interval change = time->change;
    char interval[80] = "";
    if (!isnan(change.low))
        snprintf(interval, sizeof interval, "interval %+.1f%% to %+.1f%%, ", percent_of(change.low),
                 percent_of(change.high));
    cb_finding *finding = cb_finding_add(
        pair->check, CB_GATE_TIME, metric, time->verdict,
        "%s: %.4f, now %.4f: %+.1f%% (%stolerance %.1f%%; %s%s)%s", metric, time->before_ms,
        time->after_ms, percent_of(change.centre), interval, percent_of(time->matters), how,
        software ? "; software renderer" : "", where);
    cb_finding_set_values(finding, time->before_ms, time->after_ms);
    finding->low_pct = percent_of(change.low);
    finding->high_pct = percent_of(change.high);
    if (in_stage)
        finding->stage = cb_pool_copy(&pair->check->pool, stage->name);
    if (time->verdict == CB_VERDICT_BETTER)
        finding->mention = CB_MENTION_IN_LOG;
    return finding;
}
