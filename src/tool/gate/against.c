/* Three kinds of noise are dealt with apart.
 *
 * Drift: the builds take turns about every millisecond on one processor, so both passes of a pair
 * meet the same machine, and their ratio does not depend on its speed.
 *
 * Layout: a process is a little fast or slow for life, by where its memory happens to lie
 * (Mytkowicz and others, 2009). More passes of the same two processes would measure that bias ever
 * more exactly, so passes come in batches, each with fresh processes, and the interval is taken
 * over batches (Kalibera and Jones, 2013).
 *
 * Interruptions only add time, so a batch keeps each frame's least. On a crowded machine a median
 * of a few passes lets enough of them through to swamp the 95th percentile. What still gets through
 * is cut off by a trimmed mean across batches.
 *
 * The two sides' least times may come from different passes, which loses some of the pairing. The
 * median of each frame's ratio within a pass keeps all of it, and on a crowded machine is several
 * times as precise. It sees only what slows most frames, so it is tested beside the metrics. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/gate/times.h"
#include "tool/gate/worker.h"
#include "tool/replay/percentile.h"
#include "tool/system/machine.h"

enum {
    SIDES = 2,
    MIN_BATCHES = 3,
    MAX_BATCHES = 500,
    USUAL_PASSES = 6, /* in a batch; with fewer, the noise grows faster than the time shrinks */
    MAX_PASSES = 15,
    MAX_SERIES = 1 + CB_SERVE_MAX_COLUMNS, /* of frames' times: ms, then the columns */
};

/* What is tested: the metrics, and two measures that need pairs of passes. */
enum { PAIRED = CB_TIME_METRICS, WHOLE_PASS, MEASURES };

/* Short turns see the most nearly equal machine. But a turn starts with cold caches, a cost that is
 * alike for both builds and so dilutes the change. */
#define TURN_MS 1.0
/* The chance that the last test finds any metric certainly slower when none is. */
#define LAST_TEST_RISK 0.01

typedef struct side {
    cb_worker worker;
    size_t places[MAX_SERIES]; /* of each series in the worker's answers; SIZE_MAX if it has none */
    /* By series, then frame: the least time in this batch, and in all, which names the worst. */
    double *batch_ms, *least_ms;
    double *pass_ms;      /* each frame's time in this pass */
    double least_pass_ms; /* the least total in this batch */
    double log_ms[MEASURES][MAX_BATCHES];
    double mean_ms[MAX_SERIES][MAX_BATCHES];
} side;

typedef struct comparison {
    const cb_gate_setup *setup;
    const cb_pair *pair;
    const cb_build *builds;
    const cb_worker_task *task;
    const char *columns[MAX_SERIES]; /* NULL for the first series; the stages come last */
    size_t series_count, first_stage, frame_count, turn_frames;
    size_t batches, passes, tests;
    bool lacks_prepare; /* the other build does not report it */
    side sides[SIDES];
    double *ratios; /* their logarithms, for each pass of this batch and each frame */
    double *row;    /* scratch, a value for each frame */
    cb_time_change times[MEASURES];
} comparison;

static double seconds_since(uint64_t start_ns)
{
    return (double)(cb_now_ns() - start_ns) / 1e9;
}

static bool both_send(const comparison *c, size_t series)
{
    return c->sides[0].places[series] != SIZE_MAX && c->sides[1].places[series] != SIZE_MAX;
}

/* The two other measures are views of the median and the mean, and take their tolerances. */
static const cb_time_metric *metric_of(size_t measure)
{
    if (measure < CB_TIME_METRICS)
        return &cb_time_metrics[measure];
    return &cb_time_metrics[measure == PAIRED ? CB_METRIC_P50 : CB_METRIC_MEAN];
}

/* SIZE_MAX if the run or either build lacks the metric's column. */
static size_t series_of(const comparison *c, size_t measure)
{
    if (measure == CB_METRIC_PREPARE && c->lacks_prepare)
        return SIZE_MAX;
    const char *name = metric_of(measure)->column;
    for (size_t series = 1; name && series < c->series_count; series++)
        if (strcmp(c->columns[series], name) == 0 && both_send(c, series))
            return series;
    return name ? SIZE_MAX : 0;
}

/* ---- One batch ---- */

static void find_series(const comparison *c, side *s)
{
    s->places[0] = 0;
    for (size_t series = 1; series < c->series_count; series++) {
        /* A build without main_ms does all its work on the main thread. */
        s->places[series] = strcmp(c->columns[series], "main_ms") == 0 ? 0 : SIZE_MAX;
        for (size_t i = 0; i < s->worker.column_count; i++)
            if (strcmp(s->worker.columns[i], c->columns[series]) == 0)
                s->places[series] = 1 + i;
    }
}

static bool await_worker(comparison *c, side *s, cb_error *error)
{
    const cb_run *run = c->pair->after;
    cb_worker_inputs inputs;
    if (!cb_worker_await(&s->worker, &inputs, error))
        return false;
    if (inputs.frame_count != run->frame_count || inputs.world_hash != run->world_hash ||
        inputs.path_hash != run->path_hash)
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "%s: reads or generates a different world or path", s->worker.build->name);
    find_series(c, s);
    return true;
}

static bool start_workers(comparison *c, cb_error *error)
{
    for (size_t turn = 0; turn < SIDES; turn++) {
        const size_t i = (turn + c->batches) % SIDES;
        if (!cb_worker_start(&c->sides[i].worker, &c->builds[i], c->task, error))
            return false;
    }
    return await_worker(c, &c->sides[0], error) && await_worker(c, &c->sides[1], error);
}

/* Two processors of one machine can differ by more than the change that is sought. But a thread
 * inherits the pinning of the one that starts it, so a run that starts threads for each pass is
 * left alone, and any other is pinned only after its first frames. If this fails, the interval
 * widens. */
static void share_a_processor(const comparison *c)
{
    const cb_run *run = c->pair->after;
    const bool has_threads = (run->settings.stream && run->settings.streaming.workers > 0) ||
                             cb_run_column(run, "main_ms") || cb_run_column(run, "render_ms");
    const int32_t cpu = cb_cpu_current();
    for (size_t i = 0; !has_threads && cpu >= 0 && i < SIDES; i++)
        cb_process_pin(c->sides[i].worker.process, cpu);
}

/* Keeps each frame's least time since pass 0. */
static bool play_turn(const comparison *c, side *s, size_t pass, size_t first, size_t count,
                      cb_error *error)
{
    double answers[MAX_SERIES * CB_SERVE_MAX_FRAMES];
    if (!cb_worker_time_frames(&s->worker, count, answers, error))
        return false;
    memcpy(&s->pass_ms[first], answers, count * sizeof *answers);
    for (size_t series = 0; series < c->series_count; series++) {
        if (s->places[series] == SIZE_MAX)
            continue;
        const double *ms = &answers[s->places[series] * count];
        double *least = &s->batch_ms[series * c->frame_count + first];
        for (size_t i = 0; i < count; i++)
            least[i] = pass == 0 ? ms[i] : fmin(ms[i], least[i]);
    }
    return true;
}

/* Plays the first `count` frames on both sides. */
static bool play_pass(comparison *c, size_t pass, size_t count, cb_error *error)
{
    for (size_t i = 0; i < SIDES; i++) {
        if (!cb_worker_begin_pass(&c->sides[i].worker, error))
            return false;
    }
    /* Passes break their turns at different frames, so that every frame is played warm. */
    size_t length = c->turn_frames - (pass % 3) * c->turn_frames / 3;
    for (size_t first = 0; first < count; first += length, length = c->turn_frames) {
        for (size_t turn = 0; turn < SIDES; turn++) {
            /* The second to play a frame may gain from the first, so the lead changes hands. */
            side *s = &c->sides[(turn + c->batches + pass) % SIDES];
            if (!play_turn(c, s, pass, first, CB_MIN(length, count - first), error))
                return false;
        }
    }
    for (side *s = c->sides; s < c->sides + SIDES; s++) {
        double total_ms = 0;
        for (size_t i = 0; i < count; i++)
            total_ms += s->pass_ms[i];
        s->least_pass_ms = pass == 0 ? total_ms : fmin(total_ms, s->least_pass_ms);
    }
    for (size_t i = 0; i < count; i++)
        c->ratios[pass * c->frame_count + i] =
            cb_log_ms(c->sides[1].pass_ms[i]) - cb_log_ms(c->sides[0].pass_ms[i]);
    return true;
}

static void record_batch(comparison *c, side *s)
{
    const size_t frames = c->frame_count;
    for (size_t i = 0; i < c->series_count * frames; i++) {
        s->mean_ms[i / frames][c->batches] += s->batch_ms[i] / (double)frames;
        if (c->batches == 0 || s->batch_ms[i] < s->least_ms[i])
            s->least_ms[i] = s->batch_ms[i];
    }
    for (size_t metric = 0; metric < CB_TIME_METRICS; metric++) {
        const size_t series = series_of(c, metric);
        if (series == SIZE_MAX || metric == CB_METRIC_PREPARE)
            continue;
        memcpy(c->row, &s->batch_ms[series * frames], frames * sizeof *c->row);
        s->log_ms[metric][c->batches] =
            cb_log_ms(cb_time_metric_of(&cb_time_metrics[metric], c->row, frames));
    }
    s->log_ms[WHOLE_PASS][c->batches] = cb_log_ms(s->least_pass_ms / (double)frames);
}

/* As the other build's median, and that times the median ratio. */
static void record_pairs(comparison *c, size_t passes)
{
    const double level = c->sides[0].log_ms[CB_METRIC_P50][c->batches];
    c->sides[0].log_ms[PAIRED][c->batches] = level;
    c->sides[1].log_ms[PAIRED][c->batches] = level + cb_median(c->ratios, passes * c->frame_count);
}

/* Fewer than nine batches leave few degrees of freedom, and so a wide interval. When time is short,
 * passes give way to batches. */
static bool wants_pass(const comparison *c, size_t passes, double loading_s, double playing_s)
{
    if (passes == 0 || passes == MAX_PASSES)
        return passes == 0;
    const double batch_s = loading_s + playing_s * (double)(passes + 1) / (double)passes;
    const double batches = c->pair->rules->time_limit_s / batch_s;
    if (batches > 10)
        return passes < USUAL_PASSES || playing_s < loading_s;
    /* One pass sets no interruption aside, and passes that cost little beside loading are free. */
    return (passes == 1 && batches > 4) || playing_s < loading_s / 4;
}

static bool take_reports(comparison *c, cb_error *error)
{
    cb_worker_report reports[SIDES];
    for (size_t i = 0; i < SIDES; i++) {
        if (!cb_worker_ask_report(&c->sides[i].worker, &reports[i], error))
            return false;
        c->lacks_prepare |= isnan(reports[i].prepare_ms);
        c->sides[i].log_ms[CB_METRIC_PREPARE][c->batches] = cb_log_ms(reports[i].prepare_ms);
    }
    return cb_sides_differ(c->setup, &c->builds[0], reports, error);
}

static bool play_batch(comparison *c, cb_error *error)
{
    const uint64_t start_ns = cb_now_ns();
    bool ok =
        start_workers(c, error) && play_pass(c, 0, CB_MIN(c->frame_count, c->turn_frames), error);
    if (ok)
        share_a_processor(c);
    const double loading_s = seconds_since(start_ns);
    size_t passes = 0;
    while (ok && wants_pass(c, passes, loading_s, seconds_since(start_ns) - loading_s))
        ok = play_pass(c, passes++, c->frame_count, error);
    ok = ok && take_reports(c, error);
    for (size_t i = 0; i < SIDES; i++) {
        cb_worker_stop(&c->sides[i].worker);
        if (ok)
            record_batch(c, &c->sides[i]);
    }
    if (ok)
        record_pairs(c, passes);
    c->batches++;
    c->passes += passes;
    return ok;
}

/* ---- The sequential test ---- */

/* Fills in all of *time but the interval and the verdict. */
static cb_estimate estimate_change(const comparison *c, size_t measure, cb_time_change *time)
{
    double before[MAX_BATCHES];
    double changes[MAX_BATCHES];
    for (size_t i = 0; i < c->batches; i++) {
        before[i] = c->sides[0].log_ms[measure][i];
        changes[i] = c->sides[1].log_ms[measure][i] - before[i];
    }
    const cb_estimate estimate = cb_trimmed_mean(changes, c->batches);
    time->before_ms = exp(cb_trimmed_mean(before, c->batches).centre);
    time->after_ms = time->before_ms * exp(estimate.centre);
    time->matters =
        cb_time_matters(c->pair, CB_TIMING_AGAINST, metric_of(measure), time->before_ms);
    return estimate;
}

static void test_metric(comparison *c, size_t metric, size_t metric_count, bool last)
{
    cb_time_change *time = &c->times[metric];
    const cb_estimate estimate = estimate_change(c, metric, time);
    time->change = cb_interval_of(estimate, cb_risk_of_test(CB_TIME_RISK, c->tests));
    time->verdict = cb_interval_verdict(time->change, time->matters);
    /* A coarse metric is too noisy to prove itself unchanged, and is not asked to. */
    if (time->verdict == CB_VERDICT_NOISY && cb_time_metric_is_coarse(metric_of(metric)) &&
        estimate.centre <= time->matters)
        time->verdict = CB_VERDICT_SAME;
    /* A change of just the size that matters would never be clear, however well it was known. */
    const bool precise = time->change.high - time->change.low < time->matters / 2;
    if (time->verdict != CB_VERDICT_NOISY || !(last || precise))
        return;
    /* This test comes once, so it has a risk of its own, of which half lies on each side. */
    time->change = cb_interval_of(estimate, 2 * LAST_TEST_RISK / (double)metric_count);
    time->verdict = cb_interval_last_verdict(time->change, time->matters);
}

/* A cost that falls on other frames in each pass is in no frame's least time, but is in every
 * pass's total. So are the interruptions, so the totals can only fail a run, at a small risk, and
 * hold the answer up only when they point to a large change. Returns whether they do. */
static bool test_whole_passes(comparison *c)
{
    cb_time_change *time = &c->times[WHOLE_PASS];
    const cb_estimate estimate = estimate_change(c, WHOLE_PASS, time);
    time->change = cb_interval_of(estimate, cb_risk_of_test(CB_TIME_RISK / 10, c->tests));
    time->verdict = time->change.low > time->matters ? CB_VERDICT_WORSE : CB_VERDICT_SKIPPED;
    return estimate.centre > fmax(time->matters, log(1.15));
}

/* Returns whether the answer is clear. */
static bool test_metrics(comparison *c, bool last)
{
    c->tests++;
    size_t metric_count = 0;
    for (size_t metric = 0; metric <= PAIRED; metric++)
        metric_count += series_of(c, metric) != SIZE_MAX;
    bool worse = false;
    bool noisy = false;
    for (size_t metric = 0; metric <= PAIRED; metric++) {
        if (series_of(c, metric) == SIZE_MAX)
            continue;
        /* A verdict stands once reached: its interval was good for every test. */
        const cb_verdict so_far = c->times[metric].verdict;
        if (so_far == CB_VERDICT_SKIPPED || so_far == CB_VERDICT_NOISY)
            test_metric(c, metric, metric_count, last);
        worse |= c->times[metric].verdict == CB_VERDICT_WORSE;
        noisy |= c->times[metric].verdict == CB_VERDICT_NOISY;
    }
    if (worse)
        return true;
    noisy |= test_whole_passes(c);
    return c->times[WHOLE_PASS].verdict == CB_VERDICT_WORSE || !noisy;
}

static bool play_until_clear(comparison *c, cb_error *error)
{
    const uint64_t start_ns = cb_now_ns();
    while (play_batch(c, error)) {
        const double next_end_s =
            seconds_since(start_ns) * (double)(c->batches + 1) / (double)c->batches;
        const bool last = c->batches == MAX_BATCHES ||
                          (c->batches >= MIN_BATCHES && next_end_s > c->pair->rules->time_limit_s);
        /* Each test spends risk, so they come where the trimmed mean keeps the most: 4, 9, 14... */
        if ((last || c->batches % 5 == 4) && (test_metrics(c, last) || last))
            return true;
    }
    return false;
}

/* ---- The findings ---- */

/* Overwrites the other build's means. */
static void mean_times(comparison *c, size_t series, double *before_ms, double *after_ms)
{
    double growths[MAX_BATCHES];
    for (size_t i = 0; i < c->batches; i++)
        growths[i] = c->sides[1].mean_ms[series][i] - c->sides[0].mean_ms[series][i];
    *before_ms = cb_trimmed_mean(c->sides[0].mean_ms[series], c->batches).centre;
    *after_ms = *before_ms + cb_trimmed_mean(growths, c->batches).centre;
}

static cb_slowed_stage find_slowed_stage(comparison *c)
{
    double frame_ms[SIDES];
    mean_times(c, 0, &frame_ms[0], &frame_ms[1]);
    cb_slowed_stage stage = {.frame_growth_ms = frame_ms[1] - frame_ms[0]};
    /* A stage that the other build lacks has times of zero there. */
    for (size_t series = c->first_stage; series < c->series_count; series++) {
        double before_ms;
        double after_ms;
        mean_times(c, series, &before_ms, &after_ms);
        cb_slowed_stage_offer(&stage, c->columns[series], before_ms, after_ms);
    }
    return stage;
}

static void report(comparison *c)
{
    char how[160];
    const int length =
        snprintf(how, sizeof how, "%zu passes of each build in %zu batches", c->passes, c->batches);
    const cb_slowed_stage stage = find_slowed_stage(c);
    for (size_t metric = 0; metric <= PAIRED; metric++) {
        const size_t series = series_of(c, metric);
        if (series == SIZE_MAX)
            continue;
        const char *name = metric == PAIRED ? "ms_paired" : cb_time_metrics[metric].name;
        const bool has_frames = metric != CB_METRIC_PREPARE;
        cb_finding *finding = cb_time_finding(c->pair, name, &c->times[metric], how,
                                              has_frames && !series ? &stage : NULL);
        if (finding->verdict != CB_VERDICT_WORSE || !has_frames)
            continue;
        for (size_t i = 0, at = series * c->frame_count; i < c->frame_count; i++, at++)
            cb_finding_offer_frame(finding, c->pair->after->frames[i].frame,
                                   c->sides[0].least_ms[at], c->sides[1].least_ms[at], false);
    }
    if (c->lacks_prepare)
        cb_check_stored_prepare(c->pair);
    if (c->times[WHOLE_PASS].verdict == CB_VERDICT_WORSE) {
        snprintf(how + length, sizeof how - (size_t)length,
                 "; the new time falls on other frames in each pass");
        cb_time_finding(c->pair, "pass_ms_mean", &c->times[WHOLE_PASS], how, NULL);
    }
}

static void set_up(comparison *c, cb_pool *pool)
{
    const cb_run *run = c->pair->after;
    c->series_count = 1;
    for (size_t i = 0; i < CB_TIME_METRICS; i++) {
        const char *name = cb_time_metrics[i].column;
        if (name && (cb_run_column(run, name) || cb_run_column(c->pair->before, name)))
            c->columns[c->series_count++] = name;
    }
    c->first_stage = c->series_count;
    for (size_t i = 0; i < run->column_count && c->series_count < MAX_SERIES; i++)
        if (run->columns[i].kind == CB_COLUMN_STAGE)
            c->columns[c->series_count++] = run->columns[i].name;

    /* One interrupted frame can make a mean many times too large. A turn of fewer than three frames
     * would leave some frames cold in every pass, so it may take twice as long to reach that. */
    const cb_summary summary = cb_run_summary(run);
    const double frames_in_turn = TURN_MS / fmin(summary.ms_mean, summary.ms_p95);
    c->turn_frames = (size_t)fmax(
        1, fmin(fmax(frames_in_turn, fmin(3, 2 * frames_in_turn)), CB_SERVE_MAX_FRAMES));

    c->frame_count = run->frame_count;
    c->ratios = cb_pool_array(pool, MAX_PASSES * c->frame_count, sizeof(double));
    c->row = cb_pool_array(pool, c->frame_count, sizeof(double));
    for (side *s = c->sides; s < c->sides + SIDES; s++) {
        s->pass_ms = cb_pool_array(pool, c->frame_count, sizeof(double));
        s->batch_ms = cb_pool_array(pool, c->series_count * c->frame_count, sizeof(double));
        s->least_ms = cb_pool_array(pool, c->series_count * c->frame_count, sizeof(double));
    }
}

bool cb_check_times_against(const cb_gate_setup *setup, const cb_pair *pair,
                            const cb_build builds[2], const cb_worker_task *task, cb_error *error)
{
    cb_pool pool = {0};
    comparison *c = cb_pool_array(&pool, 1, sizeof *c);
    c->setup = setup;
    c->pair = pair;
    c->builds = builds;
    c->task = task;
    set_up(c, &pool);
    bool ok = play_until_clear(c, error);
    if (ok) {
        report(c);
    } else if (error->status == CB_ERR_UNSUPPORTED) {
        cb_finding_add(pair->check, CB_GATE_TIME, "against", CB_VERDICT_INCOMPARABLE, "%s",
                       error->message);
        ok = true;
    }
    cb_pool_free(&pool);
    return ok;
}
