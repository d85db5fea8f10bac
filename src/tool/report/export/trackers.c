/* The JSON of three tools that follow benchmarks over time. None of them takes a null, so a figure
 * that a run lacks is left out. */
#include <math.h>

#include "base/array.h"
#include "tool/replay/percentile.h"
#include "tool/report/export/export.h"
#include "tool/text/json.h"

/* A drawn run is ranked by its whole frame: the cull alone would favour the culler that does least,
 * or that does its work on the GPU. */
static bool is_drawn(const cb_run *run)
{
    return run->renderer && cb_run_column(run, "frame_ms");
}

/* ---- Bencher ---- */

static void put_measure(cb_json_writer *json, const char *slug, double value)
{
    if (!isfinite(value))
        return;
    cb_json_begin_object(json, slug, CB_JSON_ONE_LINE);
    cb_json_put_real(json, "value", value);
    cb_json_end_object(json);
}

/* Bencher's built-in measure, which is in nanoseconds. The bounds take in every pass's figure. */
static void put_latency(cb_json_writer *json, const cb_run *run, double cull_ms)
{
    const double ms = is_drawn(run) ? cb_run_mean(run, "frame_ms") : cull_ms;
    double low_ms = ms;
    double high_ms = ms;
    for (const cb_pass *pass = run->passes; pass < run->passes + run->pass_count; pass++) {
        const double pass_ms =
            is_drawn(run) ? pass->frame_ms / (double)run->frame_count : pass->ms_p50;
        low_ms = fmin(low_ms, pass_ms);
        high_ms = fmax(high_ms, pass_ms);
    }
    cb_json_begin_object(json, "latency", CB_JSON_ONE_LINE);
    cb_json_put_real(json, "value", round(ms * 1e6));
    cb_json_put_real(json, "lower_value", round(low_ms * 1e6));
    cb_json_put_real(json, "upper_value", round(high_ms * 1e6));
    cb_json_end_object(json);
}

void cb_export_bmf(FILE *file, const cb_results *results, cb_pool *pool)
{
    cb_json_writer json = {.file = file};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    for (size_t i = 0; i < results->count; i++) {
        const cb_run *run = &results->runs[i];
        if (run->frame_count == 0)
            continue;
        const cb_summary summary = cb_run_summary(run);
        cb_json_begin_object(&json, cb_export_name(run, pool), CB_JSON_INDENTED);
        put_latency(&json, run, summary.ms_p50);
        put_measure(&json, "latency-p95", round(summary.ms_p95 * 1e6));
        put_measure(&json, "latency-mean", round(summary.ms_mean * 1e6));
        put_measure(&json, "latency-cold", round(summary.ms_cold * 1e6));
        put_measure(&json, "frame-ms", cb_run_mean(run, "frame_ms"));
        put_measure(&json, "wrong-pixels", cb_run_mean(run, "wrong_pixels"));
        put_measure(&json, "cull-pct", summary.cull_pct);
        put_measure(&json, "efficiency-pct", summary.efficiency_pct);
        put_measure(&json, "quad-efficiency-pct", summary.quad_efficiency_pct);
        if (run->settings.truth)
            put_measure(&json, "false-culls", (double)summary.total.false_culls);
        cb_json_end_object(&json);
    }
    cb_json_end_object(&json);
}

/* ---- github-action-benchmark ---- */

static void put_github_entries(cb_json_writer *json, const cb_run *run, cb_pool *pool)
{
    const cb_summary summary = cb_run_summary(run);
    /* A file has one direction, smaller is better, so it has the share drawn, not culled. */
    const struct {
        const char *what, *unit;
        double value;
    } entries[] = {
        {"frame_ms", "ms", cb_run_mean(run, "frame_ms")},
        {"wrong_pixels", "pixels", cb_run_mean(run, "wrong_pixels")},
        {"median", "ms", summary.ms_p50},
        {"p95", "ms", summary.ms_p95},
        {"drawn", "%", 100 * summary.per_frame.drawn / summary.per_frame.candidates},
        {"false culls", "chunks", run->settings.truth ? (double)summary.total.false_culls : NAN},
    };
    const char *name = cb_export_name(run, pool);
    const char *extra =
        cb_pool_format(pool, "frames: %zu, passes: %zu", run->frame_count, run->pass_count);
    for (size_t i = 0; i < CB_COUNT_OF(entries); i++) {
        if (!isfinite(entries[i].value))
            continue;
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        cb_json_put_string(json, "name", cb_pool_format(pool, "%s: %s", name, entries[i].what));
        cb_json_put_string(json, "unit", entries[i].unit);
        cb_json_put_real(json, "value", entries[i].value);
        cb_json_put_string(json, "extra", extra);
        cb_json_end_object(json);
    }
}

void cb_export_github_benchmark(FILE *file, const cb_results *results, cb_pool *pool)
{
    cb_json_writer json = {.file = file};
    cb_json_begin_array(&json, NULL, CB_JSON_INDENTED);
    for (size_t i = 0; i < results->count; i++) {
        if (results->runs[i].frame_count > 0)
            put_github_entries(&json, &results->runs[i], pool);
    }
    cb_json_end_array(&json);
}

/* ---- Google Benchmark ---- */

static void put_google_context(cb_json_writer *json, const cb_results *results)
{
    cb_json_begin_object(json, "context", CB_JSON_INDENTED);
    cb_json_put_string(json, "executable", "cullbench");
    if (results->count > 0) {
        cb_json_put_integer(json, "num_cpus", results->runs[0].origin.cores);
        cb_json_put_string(json, "cpu", results->runs[0].origin.cpu);
    }
    cb_json_begin_array(json, "caches", CB_JSON_ONE_LINE);
    cb_json_end_array(json);
    cb_json_put_integer(json, "json_schema_version", 1);
    cb_json_end_object(json);
}

typedef struct google_family {
    const cb_run *run;
    cb_summary summary;
    size_t index, repetitions;
    const char *name;
} google_family;

static void begin_google_row(cb_json_writer *json, const google_family *family, const char *name,
                             const char *run_type)
{
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "name", name);
    cb_json_put_integer(json, "family_index", (int64_t)family->index);
    cb_json_put_integer(json, "per_family_instance_index", 0);
    cb_json_put_string(json, "run_name", family->name);
    cb_json_put_string(json, "run_type", run_type);
    cb_json_put_integer(json, "repetitions", (int64_t)family->repetitions);
    cb_json_put_integer(json, "threads", 1);
}

/* compare.py prints times without decimals, so they are in nanoseconds. The counters are the same
 * in every pass, so `counter_factor` is 0 for a measure of spread. */
static void end_google_row(cb_json_writer *json, const google_family *family, size_t iterations,
                           double time, double counter_factor)
{
    cb_json_put_integer(json, "iterations", (int64_t)iterations);
    cb_json_put_real(json, "real_time", time);
    cb_json_put_real(json, "cpu_time", time); /* readers require it; there is only one time */
    cb_json_put_string(json, "time_unit", "ns");
    if (is_drawn(family->run)) {
        cb_json_put_real(json, "frame_ms", counter_factor * cb_run_mean(family->run, "frame_ms"));
        cb_json_put_real(json, "cull_ms", counter_factor * family->summary.ms_mean);
        cb_json_put_real(json, "wrong_pixels",
                         counter_factor * cb_run_mean(family->run, "wrong_pixels"));
    }
    if (isfinite(family->summary.cull_pct))
        cb_json_put_real(json, "cull_pct", counter_factor * family->summary.cull_pct);
    if (family->run->settings.truth)
        cb_json_put_real(json, "false_culls",
                         counter_factor * (double)family->summary.total.false_culls);
    cb_json_end_object(json);
}

/* The four that Google Benchmark adds to two repetitions or more. Sorts the times. */
static void put_google_aggregates(cb_json_writer *json, const google_family *family, double *ns,
                                  cb_pool *pool)
{
    const size_t count = family->repetitions;
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += ns[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (ns[i] - mean) * (ns[i] - mean);
    const double deviation = sqrt(squares / (double)(count - 1));
    const struct {
        const char *name, *unit;
        double value, counter_factor;
    } rows[] = {
        {"mean", "time", mean, 1},
        {"median", "time", cb_median(ns, count), 1},
        {"stddev", "time", deviation, 0},
        {"cv", "percentage", mean > 0 ? deviation / mean : 0, 0},
    };
    for (size_t i = 0; i < CB_COUNT_OF(rows); i++) {
        begin_google_row(json, family, cb_pool_format(pool, "%s_%s", family->name, rows[i].name),
                         "aggregate");
        cb_json_put_string(json, "aggregate_name", rows[i].name);
        cb_json_put_string(json, "aggregate_unit", rows[i].unit);
        end_google_row(json, family, count, rows[i].value, rows[i].counter_factor);
    }
}

/* A pass is a repetition and a frame an iteration, which lets compare.py run its U test. */
static void put_google_family(cb_json_writer *json, const cb_run *run, size_t index, cb_pool *pool)
{
    const google_family family = {run, cb_run_summary(run), index, CB_MAX(run->pass_count, 1),
                                  cb_export_name(run, pool)};
    double *ns = cb_pool_array(pool, family.repetitions, sizeof *ns);
    for (size_t pass = 0; pass < family.repetitions; pass++) {
        ns[pass] = 1e6 * (is_drawn(run) ? cb_run_mean(run, "frame_ms") : family.summary.ms_mean);
        if (run->pass_count)
            ns[pass] = 1e6 *
                       (is_drawn(run) ? run->passes[pass].frame_ms : run->passes[pass].total_ms) /
                       (double)run->frame_count;
        begin_google_row(json, &family, family.name, "iteration");
        cb_json_put_integer(json, "repetition_index", (int64_t)pass);
        end_google_row(json, &family, run->frame_count, ns[pass], 1);
    }
    if (family.repetitions > 1)
        put_google_aggregates(json, &family, ns, pool);
}

void cb_export_google_benchmark(FILE *file, const cb_results *results, cb_pool *pool)
{
    cb_json_writer json = {.file = file};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    put_google_context(&json, results);
    cb_json_begin_array(&json, "benchmarks", CB_JSON_INDENTED);
    for (size_t i = 0; i < results->count; i++) {
        const cb_run *run = &results->runs[i];
        if (run->frame_count > 0)
            put_google_family(&json, run, i, pool);
    }
    cb_json_end_array(&json);
    cb_json_end_object(&json);
}
