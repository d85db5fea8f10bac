/* Making again the runs that a results file describes. */
#include <string.h>

#include "tool/gate/rules.h"
#include "tool/results/runner.h"

static cb_lens lens_with_only(cb_lens lens, unsigned parts)
{
    if (!(parts & CB_VIEW_DISTANCE))
        lens.distance = -1;
    if (!(parts & CB_VIEW_FOV))
        lens.fov = 0;
    if (!(parts & CB_VIEW_SCREEN))
        lens.width_px = lens.height_px = 0;
    return lens;
}

/* Returns the `order` of the run that this one's speed-up is over. */
static size_t reference_of(const cb_run *run, const cb_run *models, size_t count)
{
    for (size_t i = 0; run->speedup.over && i < count; i++)
        if (strcmp(models[i].config, run->speedup.over) == 0)
            return models[i].order;
    return models[0].order;
}

cb_settings cb_settings_to_repeat(const cb_run *run)
{
    /* A run that names no `load` has the hash of its whole world. */
    cb_settings settings = run->settings;
    if (!settings.source.import.load)
        settings.source.import.load = "all";
    return settings;
}

bool cb_repeat_runs(const cb_repeat *how, const cb_run *models, size_t count, cb_results *results,
                    cb_error *error)
{
    cb_pool pool = {0};
    cb_planned_run *jobs = cb_pool_array(&pool, count, sizeof *jobs);
    for (size_t i = 0; i < count; i++) {
        const cb_run *model = &models[i];
        jobs[i] = (cb_planned_run){.settings = cb_settings_to_repeat(model),
                                   .series = model->series,
                                   .order = model->order,
                                   .sweep = model->sweep,
                                   .reference = reference_of(model, models, count)};
        jobs[i].settings.lens = lens_with_only(model->settings.lens, model->view_given);
        if (!(model->view_given & CB_VIEW_LOD))
            jobs[i].settings.lod = 0;
        if (how->truth != CB_TRUTH_AS_STORED)
            jobs[i].settings.truth = how->truth == CB_TRUTH_ON;
    }
    /* The warm-up is the pass that is scored, so there is always another to agree with it. */
    const cb_runner runner = {
        .repeat = how->passes, .warmup = 1, .sample_cold = how->sample_cold, .settle = true};
    const size_t first = results->count;
    const bool ok = cb_runner_run(&runner, jobs, count, results, error);
    for (size_t i = 0; ok && i < count; i++)
        if (!models[i].settings.source.import.load)
            results->runs[first + i].settings.source.import.load = NULL;
    cb_pool_free(&pool);
    return ok;
}

bool cb_repeat_run(const cb_repeat *how, const cb_run *model, cb_run *run, cb_error *error)
{
    cb_results again = {0};
    const bool ok = cb_repeat_runs(how, model, 1, &again, error);
    if (ok) {
        const cb_run old = *run;
        *run = again.runs[0];
        again.runs[0] = old;
        run->speedup = old.speedup;
        run->speedup.over = cb_pool_copy(&run->pool, old.speedup.over);
    }
    cb_results_free(&again);
    return ok;
}
