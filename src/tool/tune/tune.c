#include "tool/tune/tune.h"

#include <math.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/plan/run_names.h"
#include "tool/replay/own_clock.h"
#include "tool/results/ranking.h"
#include "tool/system/program.h"
#include "tool/tune/course.h"

/* The search has this much of the time limit. Frames that are far apart time up to a fifth slower,
 * so within this range it ends early to let the check take every other frame. */
#define LEAST_SEARCH_SHARE 0.4
#define MOST_SEARCH_SHARE 0.65
/* A setting whose first frames take this many times the budget is given up. */
#define CEILING 2.0
/* The search aims at this share of the budget, so that the winner fits when it is timed again. */
#define AIM 0.96
#define CHECK_PASSES 3
/* For planning the check: a run's loading and cold sample, and the least that a frame's truth is
 * taken to cost, since the sample's may have come from the cache. */
#define RUN_MS 500
#define LEAST_TRUTH_MS 8
#define MAX_SPACING 64

/* The search's times are rough, and on a busy machine may be out by a quarter either way. So the
 * finalists are its best for each of these shares of the budget. */
static const double finalist_shares[] = {1.4, 1.2, 1.06, AIM, 0.87, 0.75, 0.6};

typedef struct tuner {
    const cb_tuning *tuning;
    cb_settings settings;
    cb_knobs knobs;
    cb_course *course;
    cb_search *search;
    uint64_t start_ns, own_start_ns;
    double cold_factor; /* a cold p95 over a trial's time, for the best setting when last timed */
    cb_names finalists;
    cb_pool pool;
} tuner;

static double elapsed_s(const tuner *self)
{
    return (double)(cb_now_ns() - self->start_ns) / 1e9;
}

static const cb_tried *best_for(const tuner *self, double share)
{
    return cb_search_best(self->search, share * self->tuning->budget_ms / self->cold_factor);
}

/* Whether a check of one frame in `spacing` would end within the time limit, on a machine that is
 * as busy as it has been. */
static bool check_fits(const tuner *self, size_t finalists, size_t spacing)
{
    const double busy = 1e9 * elapsed_s(self) / (double)(cb_own_ns() - self->own_start_ns);
    const double frame_ms = best_for(self, 1)->trial.ms * (CHECK_PASSES + 1) * (double)finalists;
    double ms = 0;
    for (size_t i = 0, unseen; i < self->tuning->source_count; i++) {
        const size_t frames =
            cb_frame_count(cb_course_check_frames(self->course, i, spacing, &unseen));
        const double truth_ms = fmax(cb_course_score_ms(self->course, i), LEAST_TRUTH_MS);
        ms += (double)finalists * RUN_MS + (double)frames * (frame_ms + truth_ms);
    }
    return elapsed_s(self) + busy * ms / 1e3 <= self->tuning->limit_s;
}

/* ---- The search ---- */

static bool find_cold_factor(tuner *self, cb_error *error)
{
    const cb_tried *best = best_for(self, AIM);
    const char *spec = cb_knobs_spec(&self->knobs, &best->values, &self->pool);
    double p95_ms;
    if (!cb_course_time_cold(self->course, spec, &p95_ms, error))
        return false;
    self->cold_factor = p95_ms / best->trial.ms;
    return true;
}

static void show_progress(tuner *self)
{
    const cb_trial *best = &best_for(self, AIM)->trial;
    const char *task = cb_pool_format(&self->pool, "%zu tried, the best %.1f%% at %.3g ms; seconds",
                                      cb_search_count(self->search), best->efficiency_pct,
                                      best->ms * self->cold_factor);
    cb_progress(task, (size_t)elapsed_s(self), (size_t)self->tuning->limit_s);
}

/* The cold factor depends on the setting, so it is measured at the start, part of the way, and at
 * the end. */
static bool search(tuner *self, cb_tuning_account *account, cb_error *error)
{
    const double limit_s = self->tuning->limit_s;
    double cold_due_s = 0, start_ms = INFINITY;
    cb_knob_values values;
    while (!account->out_of_time) {
        const double aim_ms = AIM * self->tuning->budget_ms / self->cold_factor;
        if (!cb_search_next(self->search, aim_ms, &values))
            break;
        const char *spec = cb_knobs_spec(&self->knobs, &values, &self->pool);
        cb_trial trial;
        /* Any setting but the defaults may be refused. */
        if (!cb_course_try(self->course, spec, CEILING * fmax(aim_ms, start_ms), &trial, error) &&
            account->trials == 0)
            return false;
        start_ms = account->trials++ == 0 ? trial.ms : start_ms;
        cb_search_tell(self->search, trial);
        if (elapsed_s(self) >= cold_due_s) {
            cold_due_s = cold_due_s == 0 ? LEAST_SEARCH_SHARE * limit_s / 2 : INFINITY;
            if (!find_cold_factor(self, error))
                return false;
        }
        show_progress(self);
        /* The defaults are a finalist too, and one more stands for the search's last steps. */
        const bool leaves_time = check_fits(self, CB_COUNT_OF(finalist_shares) + 2, 2);
        account->out_of_time =
            elapsed_s(self) >= (leaves_time ? MOST_SEARCH_SHARE : LEAST_SEARCH_SHARE) * limit_s;
    }
    return account->trials == 1 || find_cold_factor(self, error);
}

/* ---- The check ---- */

static bool plan_check(tuner *self, cb_plan *plan, cb_tuning_account *account, cb_error *error)
{
    cb_names_add(&self->finalists, self->settings.culler, &self->pool);
    for (size_t i = 0; i < CB_COUNT_OF(finalist_shares); i++) {
        const cb_knob_values *best = &best_for(self, finalist_shares[i])->values;
        cb_names_add(&self->finalists, cb_knobs_spec(&self->knobs, best, &self->pool), &self->pool);
    }
    const cb_request request = {.settings = self->settings,
                                .sources = self->tuning->sources,
                                .source_count = self->tuning->source_count,
                                .cullers = self->finalists.items,
                                .culler_count = self->finalists.count};
    if (!cb_plan_make(plan, &request, error))
        return false;
    size_t spacing = 1;
    while (spacing < MAX_SPACING && !check_fits(self, self->finalists.count, spacing))
        spacing *= 2;
    for (size_t scene = 0; scene < request.source_count; scene++) {
        size_t unseen;
        const cb_frame_range frames = cb_course_check_frames(self->course, scene, spacing, &unseen);
        account->checked_frames += cb_frame_count(frames);
        account->unseen_frames += unseen;
        for (size_t i = 0; i < self->finalists.count; i++)
            plan->jobs[scene * self->finalists.count + i].settings.frames = frames;
    }
    return true;
}

/* The winner of a near thing may have been lucky. Finalists that only just fit are left out if one
 * that has room to spare is ranked next. */
static void keep_reliable(tuner *self, cb_results *all, cb_results *kept)
{
    kept->budget_ms = all->budget_ms = self->tuning->budget_ms;
    const cb_ranking ranking = cb_ranking_of(all, &self->pool);
    size_t doubtful = 0;
    while (doubtful < ranking.count && ranking.standings[doubtful].fits &&
           ranking.standings[doubtful].p95_ms > (1 + AIM) / 2 * all->budget_ms)
        doubtful++;
    if (doubtful == ranking.count || !ranking.standings[doubtful].fits ||
        ranking.standings[doubtful].safety != ranking.standings[0].safety)
        doubtful = 0;
    cb_names dropped = {0};
    for (size_t i = 0; i < doubtful; i++)
        cb_names_add(&dropped, ranking.standings[i].run->config, &self->pool);
    for (cb_run *run = all->runs; run < all->runs + all->count; run++)
        if (!cb_names_have(&dropped, run->config))
            cb_results_add(kept, run);
}

static bool begin(tuner *self, cb_error *error)
{
    const cb_tuning *tuning = self->tuning;
    self->settings = cb_settings_as_spec(&tuning->settings, &self->pool);
    cb_settings_take_label(&self->settings, &self->pool);
    self->settings.label = NULL;
    self->settings.truth = true;
    if (!cb_knobs_of(self->settings.culler, &self->knobs, &self->pool, error) ||
        !(self->course =
              cb_course_open(&self->settings, tuning->sources, tuning->source_count, error)))
        return false;
    for (size_t i = 0; tuning->on_scene && i < tuning->source_count; i++)
        if (!tuning->on_scene(tuning->context, cb_course_scene(self->course, i), error))
            return false;
    self->search = cb_search_create(&self->knobs);
    return true;
}

bool cb_tune(const cb_tuning *tuning, cb_results *results, cb_tuning_account *account,
             cb_error *error)
{
    tuner self = {
        .tuning = tuning, .start_ns = cb_now_ns(), .own_start_ns = cb_own_ns(), .cold_factor = 1};
    const cb_runner runner = {
        .repeat = CHECK_PASSES, .warmup = 1, .settle = true, .sample_cold = true};
    cb_plan plan = {0};
    cb_results all = {0};
    *account = (cb_tuning_account){0};
    bool ok = begin(&self, error) && search(&self, account, error) &&
              plan_check(&self, &plan, account, error);
    account->keys = self.knobs.count;
    cb_search_destroy(self.search);
    cb_course_close(self.course);
    ok = ok && cb_runner_run(&runner, plan.jobs, plan.count, &all, error);
    if (ok)
        keep_reliable(&self, &all, results);
    cb_results_free(&all);
    cb_plan_free(&plan);
    cb_pool_free(&self.pool);
    return ok;
}
