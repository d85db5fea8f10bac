#include "tool/results/runner.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tool/plan/bundled.h"
#include "tool/replay/calibration.h"
#include "tool/system/program.h"

#define FRAMES_PER_REPORT 8

/* The jobs of one scene. */
typedef struct group {
    const cb_runner *runner;
    const cb_planned_run *jobs;
    size_t count;
    cb_scenario scene;
    cb_measurement **measurements;
    cb_frame_truth *truth;
    size_t frames_done, frames_in_all;
    double calibration_ms; /* the latest, or NaN if other work has followed it */
} group;

static void report_progress(group *self, size_t frames)
{
    self->frames_done += frames;
    cb_progress(self->scene.name, self->frames_done, self->frames_in_all);
}

static void on_scored_frame(void *context, const cb_run *run, size_t frame,
                            const cb_pos_list *drawn, const cb_pos_list *casters)
{
    group *self = context;
    report_progress(self, 1);
    if (self->runner->on_frame)
        self->runner->on_frame(self->runner->context, run, frame, drawn, casters);
}

static bool play(group *self, cb_measurement *measurement, cb_error *error)
{
    for (size_t left = cb_measurement_frame_count(measurement); left > 0;) {
        const size_t count = CB_MIN(left, FRAMES_PER_REPORT);
        if (!cb_measurement_advance(measurement, count, NULL, error))
            return false;
        report_progress(self, count);
        left -= count;
    }
    return true;
}

static bool run_pass(group *self, cb_measurement *measurement, bool scored, bool timed,
                     cb_error *error)
{
    if (timed && isnan(self->calibration_ms))
        self->calibration_ms = cb_calibration_ms();
    const cb_scoring scoring = {.truth = self->truth,
                                .timed = timed,
                                .sample_cold = self->runner->sample_cold,
                                .settle = self->runner->settle,
                                .on_frame = on_scored_frame,
                                .context = self};
    if (scored ? !cb_measurement_score(measurement, &scoring, error)
               : !play(self, measurement, error))
        return false;
    if (!timed) {
        cb_measurement_drop_pass(measurement);
        return true;
    }
    const double before_ms = self->calibration_ms;
    self->calibration_ms = cb_calibration_ms();
    cb_measurement_end_pass(measurement, (before_ms + self->calibration_ms) / 2);
    return true;
}

/* Every round takes the measurements in the same order, so each always follows the same neighbour
 * and none ever inherits its own warm caches. */
static bool run_rounds(group *self, cb_error *error)
{
    const int32_t rounds = self->runner->warmup + self->runner->repeat;
    for (size_t i = 0; i < self->count; i++)
        self->frames_in_all += (size_t)rounds * cb_measurement_frame_count(self->measurements[i]);
    for (int32_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < self->count; i++)
            if (!run_pass(self, self->measurements[i], round == 0, round >= self->runner->warmup,
                          error))
                return false;
    return true;
}

static bool check_name(const group *self, size_t index, const cb_results *results, cb_error *error)
{
    const cb_run *run = cb_measurement_run(self->measurements[index]);
    bool taken = cb_results_find(results, run->scene, run->config) != NULL;
    for (size_t i = 0; i < index; i++)
        taken |= strcmp(cb_measurement_run(self->measurements[i])->config, run->config) == 0;
    if (taken)
        return cb_fail(
            error, CB_ERR_USAGE,
            "two runs would both be scene \"%s\", config \"%s\"; give each scene its own "
            "\"name\"",
            run->scene, run->config);
    return true;
}

static bool open_measurements(group *self, const cb_results *results, cb_error *error)
{
    const cb_runner *runner = self->runner;
    size_t with_truth = 0;
    for (size_t i = 0; i < self->count; i++) {
        cb_progress("preparing", i, self->count);
        self->measurements[i] = cb_measurement_open(&self->scene, &self->jobs[i].settings, error);
        if (!self->measurements[i] || !check_name(self, i, results, error))
            return false;
        with_truth += self->jobs[i].settings.truth;
    }
    const cb_truth_options options = {.cache = !runner->no_cache};
    if (with_truth > 0)
        self->truth = cb_frame_truth_create(&options, with_truth > 1);
    return !runner->on_scene ||
           runner->on_scene(runner->context, &self->scene, self->jobs, self->count, error);
}

static size_t reference_of(const group *self, size_t index)
{
    for (size_t i = 0; i <= index; i++)
        if (self->jobs[i].order == self->jobs[index].reference)
            return i;
    return 0;
}

static void collect(group *self, cb_results *results)
{
    const size_t first = results->count;
    for (size_t i = 0; i < self->count; i++) {
        const cb_planned_run *job = &self->jobs[i];
        cb_run run;
        cb_measurement_finish(self->measurements[i], &run);
        run.series = cb_pool_copy(&run.pool, job->series);
        run.order = job->order;
        run.origin.revision = cb_revision_here();
        run.break_even.shown = self->runner->break_even;
        run.sweep = cb_sweep_point_copy(&job->sweep, &run.pool);
        cb_results_add(results, &run);
        cb_run *runs = results->runs + first;
        if (self->count > 1)
            cb_run_compare(&runs[i], &runs[reference_of(self, i)]);
    }
}

static bool run_group(const cb_runner *runner, const cb_planned_run *jobs, size_t count,
                      cb_results *results, cb_error *error)
{
    group self = {.runner = runner, .jobs = jobs, .count = count, .calibration_ms = NAN};
    cb_pool pool = {0};
    self.measurements = (cb_measurement **)cb_pool_array(&pool, count, sizeof *self.measurements);
    const cb_settings **runs = (const cb_settings **)cb_pool_array(&pool, count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i] = &jobs[i].settings;
    const bool ok = cb_scenario_load_for(&self.scene, runs, count, error) &&
                    open_measurements(&self, results, error) && run_rounds(&self, error);
    if (ok)
        collect(&self, results);
    for (size_t i = 0; i < count; i++)
        cb_measurement_close(self.measurements[i]);
    cb_pool_free(&pool);
    cb_frame_truth_destroy(self.truth);
    cb_scenario_free(&self.scene);
    return ok;
}

/* A slip in the last scene's name should not wait for the others to be run. */
static bool find_scenes(const cb_planned_run *jobs, size_t count, cb_error *error)
{
    cb_pool pool = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *scene = jobs[i].settings.source.scene;
        if (scene && (i == 0 || scene != jobs[i - 1].settings.source.scene))
            ok = cb_scenario_find(scene, &pool, error) != NULL;
    }
    cb_pool_free(&pool);
    return ok;
}

bool cb_runner_run(const cb_runner *runner, const cb_planned_run *jobs, size_t count,
                   cb_results *results, cb_error *error)
{
    bool ok = find_scenes(jobs, count, error);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        end = first + 1;
        while (end < count &&
               cb_source_equal(&jobs[end].settings.source, &jobs[first].settings.source) &&
               cb_settings_over_path(&jobs[end].settings) ==
                   cb_settings_over_path(&jobs[first].settings))
            end++;
        ok = run_group(runner, jobs + first, end - first, results, error);
    }
    return ok;
}
