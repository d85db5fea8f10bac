#include "tool/tune/course.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/replay/percentile.h"
#include "tool/results/measurement.h"
#include "tool/results/ranking.h"
#include "tool/system/memory.h"

#define SAMPLE_FRAMES 32 /* of a scene, at least; and fewer than twice as many */
#define FIRST_FRAMES 4
#define PASSES 2
#define LEAST_MS 1e-6 /* a clock may be too coarse for an empty frame */

typedef struct venue {
    cb_scenario scene;
    cb_frame_range whole;
    cb_settings settings; /* with the sample's frames */
    cb_frame_truth *truth;
    /* The defaults, timed beside each trial so that changes in the machine's speed cancel. */
    cb_measurement *yardstick;
    double yardstick_ms, score_ms; /* at the first trial; 0 until then */
} venue;

struct cb_course {
    size_t count;
    venue venues[];
};

static bool open_venue(venue *self, cb_error *error)
{
    const cb_settings *settings = &self->settings;
    if (!cb_scenario_load_for(&self->scene, &settings, 1, error) ||
        !cb_scenario_frames(&self->scene, settings, &self->whole, error))
        return false;
    /* The spacing is even, which leaves the odd frames for the check. */
    const size_t half = CB_MAX(cb_frame_count(self->whole) / SAMPLE_FRAMES / 2, 1);
    self->settings.frames = self->whole;
    self->settings.frames.step = 2 * half * cb_frame_step(self->whole);
    self->settings.truth = true;
    self->settings.cold = false;
    self->truth = cb_frame_truth_create(&(cb_truth_options){.cache = true}, true);
    return (self->yardstick = cb_measurement_open(&self->scene, settings, error)) &&
           cb_measurement_settle_program(self->yardstick, error);
}

cb_course *cb_course_open(const cb_settings *settings, const cb_source *sources, size_t count,
                          cb_error *error)
{
    cb_course *self = cb_new(1, sizeof *self + count * sizeof *self->venues);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        venue *own = &self->venues[self->count++];
        own->settings = *settings;
        own->settings.source = sources[i];
        ok = open_venue(own, error);
    }
    if (ok)
        return self;
    cb_course_close(self);
    return NULL;
}

void cb_course_close(cb_course *course)
{
    for (size_t i = 0; course && i < course->count; i++) {
        cb_measurement_close(course->venues[i].yardstick);
        cb_frame_truth_destroy(course->venues[i].truth);
        cb_scenario_free(&course->venues[i].scene);
    }
    free(course);
}

const cb_scenario *cb_course_scene(const cb_course *course, size_t index)
{
    return &course->venues[index].scene;
}

/* ---- Trials ---- */

static cb_measurement *open_spec(const venue *self, const char *spec, cb_error *error)
{
    cb_settings settings = self->settings;
    settings.culler = spec;
    cb_measurement *measurement = cb_measurement_open(&self->scene, &settings, error);
    if (!measurement || cb_measurement_settle_program(measurement, error))
        return measurement;
    cb_measurement_close(measurement);
    return NULL;
}

/* Lowers each of least_ms to its frame's time in a new pass. */
static bool time_pass(cb_measurement *measurement, double *least_ms, cb_error *error)
{
    for (size_t i = 0; i < cb_measurement_frame_count(measurement); i++) {
        double ms;
        if (!cb_measurement_advance(measurement, 1, &ms, error))
            return false;
        least_ms[i] = least_ms[i] > 0 ? fmin(least_ms[i], ms) : ms;
    }
    return true;
}

/* The mean of the slowest quarter, which is steadier than the p95 of so few. */
static double tail_ms(double *ms, size_t count)
{
    const size_t slowest = (count + 3) / 4;
    cb_sort_reals(ms, count);
    double sum = 0;
    for (size_t i = count - slowest; i < count; i++)
        sum += ms[i];
    return fmax(sum / (double)slowest, LEAST_MS);
}

/* Scores and times the sample. *ms is its tail, as the machine was at the first trial. */
static bool measure(venue *self, cb_measurement *measurement, bool cold, cb_summary *summary,
                    double *ms, cb_error *error)
{
    double own_ms[4 * SAMPLE_FRAMES] = {0}, yardstick_ms[4 * SAMPLE_FRAMES] = {0};
    const cb_scoring scoring = {.truth = self->truth, .sample_cold = cold};
    if (!cb_measurement_score(measurement, &scoring, error))
        return false;
    for (int pass = 0; pass < PASSES; pass++) {
        if (!time_pass(self->yardstick, yardstick_ms, error) ||
            !time_pass(measurement, own_ms, error))
            return false;
        cb_measurement_end_pass(measurement, NAN);
        cb_measurement_drop_pass(self->yardstick);
    }
    cb_run run;
    cb_measurement_finish(measurement, &run);
    const double now_ms = tail_ms(yardstick_ms, run.frame_count);
    if (self->yardstick_ms == 0) {
        self->yardstick_ms = now_ms;
        self->score_ms = run.score_ms / (double)run.frame_count;
    }
    *ms = tail_ms(own_ms, run.frame_count) * self->yardstick_ms / now_ms;
    *summary = cb_run_summary(&run);
    summary->total.false_culls += run.false_caster_count;
    cb_run_free(&run);
    return true;
}

static bool is_worth_trying(const venue *self, cb_measurement *measurement, double ceiling_ms,
                            cb_error *error)
{
    if (cb_measurement_run(measurement)->lossy && !cb_measurement_run(self->yardstick)->lossy)
        return cb_fail(error, CB_ERR_USAGE, "it is lossy");
    double ms = INFINITY;
    const size_t count = CB_MIN(FIRST_FRAMES, cb_measurement_frame_count(measurement));
    for (size_t i = 0; i < count && ms > ceiling_ms; i++)
        if (!cb_measurement_advance(measurement, 1, &ms, error))
            return false;
    return ms <= ceiling_ms || cb_fail(error, CB_ERR_LIMIT, "it is far too slow");
}

bool cb_course_try(cb_course *course, const char *spec, double ceiling_ms, cb_trial *trial,
                   cb_error *error)
{
    *trial = (cb_trial){0};
    size_t scored = 0;
    for (venue *own = course->venues; own < course->venues + course->count; own++) {
        cb_measurement *measurement = open_spec(own, spec, error);
        cb_summary summary;
        double ms;
        const bool ok = measurement && is_worth_trying(own, measurement, ceiling_ms, error) &&
                        measure(own, measurement, false, &summary, &ms, error);
        cb_measurement_close(measurement);
        if (!ok)
            return false;
        trial->ms = fmax(trial->ms, ms);
        trial->false_culls += summary.total.false_culls;
        if (summary.total.hidden_quads > 0) {
            trial->efficiency_pct += cb_tightness_pct(&summary, true);
            scored++;
        }
    }
    trial->efficiency_pct /= (double)CB_MAX(scored, 1);
    trial->usable = true;
    return true;
}

bool cb_course_time_cold(cb_course *course, const char *spec, double *p95_ms, cb_error *error)
{
    *p95_ms = LEAST_MS;
    for (venue *own = course->venues; own < course->venues + course->count; own++) {
        cb_measurement *measurement = open_spec(own, spec, error);
        cb_summary summary;
        double ms;
        const bool ok = measurement && measure(own, measurement, true, &summary, &ms, error);
        cb_measurement_close(measurement);
        if (!ok)
            return false;
        *p95_ms = fmax(*p95_ms, summary.ms_cold_p95);
    }
    return true;
}

/* ---- The check ---- */

cb_frame_range cb_course_check_frames(const cb_course *course, size_t index, size_t spacing,
                                      size_t *unseen)
{
    const venue *own = &course->venues[index];
    cb_frame_range frames = own->whole;
    const size_t count = cb_frame_count(frames);
    *unseen = count - cb_frame_count(own->settings.frames);
    if (spacing == 1 || count == 1)
        return frames;
    frames.first += cb_frame_step(own->whole);
    frames.step = CB_MIN(spacing * cb_frame_step(own->whole), own->settings.frames.step);
    *unseen = cb_frame_count(frames);
    return frames;
}

double cb_course_score_ms(const cb_course *course, size_t index)
{
    return course->venues[index].score_ms;
}
