#include "tool/results/measurement.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/plan/run_names.h"
#include "tool/results/calibration.h"
#include "tool/results/columns.h"
#include "tool/results/stats.h"
#include "tool/score/tally.h"
#include "tool/system/random.h"

struct cb_measurement {
    const cb_scenario *scene;
    cb_player *player;
    cb_run run; /* its passes and false culls join its pool when it is finished */
    const cb_column_source *sources;
    size_t pass_capacity, false_cull_capacity, false_caster_capacity;

    bool scored;
    uint64_t *checksums; /* of each frame's answer in the scored pass */

    /* Nanoseconds, by pass, then frame, then the whole cull followed by each column of times. */
    float *samples;
    size_t sample_capacity, sample_width;
    size_t played; /* frames of the pass under way */
};

/* Independent of order, and far cheaper than the tally. */
static uint64_t sum_chunks(const cb_cull_result *result)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < result->count; i++) {
        const cb_chunk_pos pos = result->chunks[i];
        sum += cb_mix64(((uint64_t)(uint32_t)pos.x << 32 | (uint32_t)pos.z) +
                        0x9e3779b97f4a7c15U * ((uint32_t)pos.y + (uint64_t)1));
    }
    return sum;
}

static uint64_t checksum(const cb_step *step)
{
    return sum_chunks(step->result) + (step->sun ? cb_mix64(sum_chunks(step->casters)) : 0);
}

static double to_ms(double ns)
{
    return round(ns) / 1e6;
}

static float *samples_of(const cb_measurement *self, size_t pass, size_t frame)
{
    return &self->samples[(pass * self->run.frame_count + frame) * self->sample_width];
}

/* ---- Opening ---- */

static void name_run(cb_run *run, const cb_scenario *scene, const cb_settings *settings)
{
    run->settings = cb_settings_copy(settings, CB_FILES_KEPT, NULL, &run->pool);
    cb_settings_take_label(&run->settings, &run->pool);
    if (!run->settings.label)
        run->settings.label = cb_settings_describe(&run->settings, &run->pool);
    run->view_given = (settings->lens.distance >= 0 ? CB_VIEW_DISTANCE : 0U) |
                      (settings->lens.fov > 0 ? CB_VIEW_FOV : 0U) |
                      (settings->lens.width_px > 0 ? CB_VIEW_SCREEN : 0U);
    run->settings.lens = cb_scenario_lens(scene, settings);
    run->scene = cb_pool_copy(&run->pool, scene->name);
    run->config = run->settings.label;
    run->path_hash = scene->path_hash;
    run->load_ms = scene->load_ms;
    run->origin = cb_origin_here();
    run->has_hidden_quads = settings->truth;
    run->exact = !settings->stream || settings->streaming.workers == 0;
}

static bool start(cb_measurement *self, const cb_settings *settings, cb_error *error)
{
    cb_run *run = &self->run;
    name_run(run, self->scene, settings);
    if (!cb_pool_check(&run->pool, error) ||
        !cb_scenario_world_hash(self->scene, &run->settings, &run->world_hash, error) ||
        !(self->player = cb_player_open(self->scene, &run->settings, error)))
        return false;

    const cb_culler_info *info = cb_player_chain(self->player)->info;
    const cb_renderer_info renderer = cb_player_renderer(self->player);
    run->renderer = cb_pool_copy(&run->pool, renderer.name);
    run->software_renderer = renderer.software;
    run->gpu_culling = renderer.culls;
    /* The GPU culls by the meshes that it has, and a stream's lag behind the world. */
    run->lossy = info->lossy || (renderer.culls && settings->stream);
    run->exact &= !(settings->real_time && info->background);
    run->isa_used = CB_ISA_SCALAR;
    for (size_t i = 0; i < info->link_count; i++)
        if (info->links[i].traits.isa > CB_ISA_SCALAR && info->links[i].traits.isa <= CB_ISA_NEON)
            run->isa_used = info->links[i].traits.isa;

    const cb_frame_range frames = cb_player_frames(self->player);
    run->frame_count = frames.end - frames.first;
    run->frames = cb_pool_array(&run->pool, run->frame_count, sizeof *run->frames);
    self->checksums = calloc(run->frame_count, sizeof *self->checksums);
    self->sources = cb_columns_create(run, info, self->scene->path.edit_count > 0);
    if (!run->frames || !self->checksums || !self->sources)
        return cb_fail_memory(error);
    self->sample_width = 1;
    for (size_t i = 0; i < run->column_count; i++)
        self->sample_width += cb_column_is_time(&run->columns[i]);
    return true;
}

cb_measurement *cb_measurement_open(const cb_scenario *scene, const cb_settings *settings,
                                    cb_error *error)
{
    cb_measurement *self = calloc(1, sizeof *self);
    if (self)
        self->scene = scene;
    if (self ? start(self, settings, error) : cb_fail_memory(error))
        return self;
    cb_measurement_close(self);
    return NULL;
}

void cb_measurement_close(cb_measurement *self)
{
    if (!self)
        return;
    cb_player_close(self->player);
    free(self->run.passes);
    free(self->run.false_culls);
    free(self->run.false_casters);
    cb_run_free(&self->run);
    free(self->checksums);
    free(self->samples);
    free(self);
}

size_t cb_measurement_frame_count(const cb_measurement *self)
{
    return self->run.frame_count;
}

const cb_run *cb_measurement_run(const cb_measurement *self)
{
    return &self->run;
}

/* ---- Passes ---- */

static bool play_frame(cb_measurement *self, bool timed, cb_step *step, cb_error *error)
{
    const cb_run *run = &self->run;
    if (self->played == run->frame_count)
        return cb_fail(error, CB_ERR_USAGE, "the pass has no frames left");
    if (self->played == 0 &&
        !CB_RESERVE(self->samples, self->sample_capacity,
                    (run->pass_count + 1) * run->frame_count * self->sample_width))
        return cb_fail_memory(error);
    if (!(timed ? cb_player_step_timed : cb_player_step)(self->player, step, error))
        return false;
    float *sample = samples_of(self, run->pass_count, self->played++);
    *sample++ = (float)step->cull_ns;
    for (size_t i = 0; i < run->column_count; i++)
        if (cb_column_is_time(&run->columns[i]))
            *sample++ = (float)cb_column_read(&self->sources[i], step, NULL);
    return true;
}

bool cb_measurement_advance(cb_measurement *self, size_t count, double *ms, cb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        cb_step step;
        if (!play_frame(self, true, &step, error))
            return false;
        if (self->scored && checksum(&step) != self->checksums[self->played - 1])
            self->run.exact = false;
        if (ms)
            ms[i] = (double)step.cull_ns / 1e6;
    }
    return true;
}

double cb_measurement_column_ms(const cb_measurement *self, size_t at, size_t column)
{
    assert(at < self->played && cb_column_is_time(&self->run.columns[column]));
    size_t slot = 1;
    for (size_t i = 0; i < column; i++)
        slot += cb_column_is_time(&self->run.columns[i]);
    return samples_of(self, self->run.pass_count, at)[slot] / 1e6;
}

bool cb_measurement_end_pass(cb_measurement *self, double calibration_ms, cb_error *error)
{
    cb_run *run = &self->run;
    const size_t count = run->frame_count;
    if (self->played != count)
        return cb_fail(error, CB_ERR_USAGE, "the pass has frames left");
    double *ns = malloc(count * sizeof *ns);
    if (!ns || !CB_RESERVE(run->passes, self->pass_capacity, run->pass_count + 1)) {
        free(ns);
        return cb_fail_memory(error);
    }
    double total_ns = 0;
    for (size_t frame = 0; frame < count; frame++) {
        ns[frame] = *samples_of(self, run->pass_count, frame);
        total_ns += ns[frame];
    }
    cb_sort_reals(ns, count);
    run->passes[run->pass_count++] = (cb_pass){to_ms(total_ns),
                                               to_ms(cb_percentile(ns, count, 50)),
                                               to_ms(cb_percentile(ns, count, 95)),
                                               calibration_ms,
                                               0,
                                               0};
    free(ns);
    if (!isnan(calibration_ms))
        run->calibration_version = CB_CALIBRATION_VERSION;
    self->played = 0;
    return true;
}

void cb_measurement_drop_pass(cb_measurement *self)
{
    self->run.warmup += self->played == self->run.frame_count;
    self->played = 0;
    cb_player_rewind(self->player);
}

/* ---- Scores ---- */

static bool score_truth(cb_measurement *self, cb_frame_truth *truth, const cb_step *step,
                        cb_tally *tally, cb_error *error)
{
    cb_run *run = &self->run;
    cb_truth_result seen;
    if (!cb_frame_truth_get(truth, step, !run->settings.stream, &seen, error) ||
        !cb_tally_take_truth(tally, step, &seen.chunks, error))
        return false;
    cb_frame_record *record = &run->frames[self->played - 1];
    record->truly_visible = tally->visible_units;
    record->false_culls = tally->false_cull_count;
    record->hidden_quads = tally->hidden_quads;
    record->hidden_culled_quads = tally->hidden_culled_quads;
    for (size_t i = 0; i < tally->false_cull_count; i++) {
        if (!CB_RESERVE(run->false_culls, self->false_cull_capacity, run->false_cull_count + 1))
            return cb_fail_memory(error);
        const size_t index = tally->false_culls[i];
        run->false_culls[run->false_cull_count++] =
            (cb_false_cull){step->frame, seen.chunks.items[index], seen.pixels[index]};
    }
    return true;
}

static bool score_casters(cb_measurement *self, cb_frame_truth *truth, const cb_step *step,
                          cb_tally *tally, cb_error *error)
{
    cb_run *run = &self->run;
    cb_truth_result needed;
    if (!cb_frame_truth_get_casters(truth, step, !run->settings.stream, &needed, error) ||
        !cb_tally_take_needed(tally, step, &needed.chunks, error))
        return false;
    for (size_t i = 0; i < tally->shadow.lost; i++) {
        if (!CB_RESERVE(run->false_casters, self->false_caster_capacity,
                        run->false_caster_count + 1))
            return cb_fail_memory(error);
        const size_t index = tally->false_casters[i];
        run->false_casters[run->false_caster_count++] =
            (cb_false_cull){step->frame, needed.chunks.items[index], needed.pixels[index]};
    }
    return true;
}

static bool score_frame(cb_measurement *self, const cb_scoring *scoring, cb_tally *tally,
                        cb_error *error)
{
    cb_run *run = &self->run;
    const size_t at = self->played;
    cb_step step;
    /* No rehearsal here: it could change the counts of a plug-in that has state but no reset. */
    if (!play_frame(self, scoring->timed && run->settings.cold, &step, error))
        return false;
    const uint64_t start_ns = cb_now_ns();
    if (!cb_player_count_pixels(self->player, &step, error) || !cb_tally_take(tally, &step, error))
        return false;
    self->checksums[at] = checksum(&step);
    run->frames[at] = (cb_frame_record){
        .frame = step.frame,
        .t = self->scene->path.frames[step.frame].t,
        .candidates = tally->candidate_units,
        .drawn = tally->drawn_units,
        .culled = tally->culled,
        .visible_hash = tally->visible_hash,
        .candidate_quads = tally->candidate_quads,
        .drawn_quads = tally->drawn_quads,
        .culled_quads = tally->culled_quads,
    };
    if (run->settings.truth &&
        (!score_truth(self, scoring->truth, &step, tally, error) ||
         (step.sun && !score_casters(self, scoring->truth, &step, tally, error))))
        return false;
    for (size_t i = 0; i < run->column_count; i++)
        run->columns[i].values[at] = (double)cb_column_read(&self->sources[i], &step, tally);
    run->score_ms += (double)(cb_now_ns() - start_ns) / 1e6;
    return !scoring->on_frame || scoring->on_frame(scoring->context, run, step.frame, &tally->drawn,
                                                   step.sun ? &tally->casters : NULL, error);
}

bool cb_measurement_score(cb_measurement *self, const cb_scoring *scoring, cb_error *error)
{
    cb_run *run = &self->run;
    cb_scoring own = *scoring;
    if (run->settings.truth && !own.truth &&
        !(own.truth = cb_frame_truth_create(&(cb_truth_options){.cache = true}, false, error)))
        return false;
    cb_measurement_drop_pass(self);
    run->false_cull_count = run->false_caster_count = 0;
    cb_tally tally = {.mesher = run->settings.streaming.mesher, .unit = run->settings.unit};
    bool ok = true;
    while (ok && self->played < run->frame_count)
        ok = score_frame(self, &own, &tally, error);
    cb_tally_free(&tally);
    if (own.truth != scoring->truth)
        cb_frame_truth_destroy(own.truth);
    if (!scoring->timed)
        cb_measurement_drop_pass(self);
    self->scored = ok;
    return ok;
}

/* ---- Finishing ---- */

static double median_ms(const cb_measurement *self, size_t frame, size_t slot, double *scratch)
{
    for (size_t pass = 0; pass < self->run.pass_count; pass++)
        scratch[pass] = samples_of(self, pass, frame)[slot];
    return to_ms(cb_median(scratch, self->run.pass_count));
}

bool cb_measurement_finish(cb_measurement *self, cb_run *run, cb_error *error)
{
    cb_run *own = &self->run;
    if (!self->scored || own->pass_count == 0)
        return cb_fail(error, CB_ERR_USAGE, "a run needs its scores and a timed pass");
    double *scratch = malloc(own->pass_count * sizeof *scratch);
    if (!scratch)
        return cb_fail_memory(error);
    const cb_column *whole_frame = cb_run_column(own, "frame_ms");
    for (size_t frame = 0; frame < own->frame_count; frame++) {
        size_t slot = 0;
        own->frames[frame].ms = median_ms(self, frame, slot++, scratch);
        for (size_t pass = 0; pass < own->pass_count; pass++)
            own->passes[pass].steady_ms +=
                fmin(to_ms(*samples_of(self, pass, frame)), 2 * own->frames[frame].ms);
        for (cb_column *column = own->columns; column < own->columns + own->column_count;
             column++) {
            if (!cb_column_is_time(column))
                continue;
            column->values[frame] = median_ms(self, frame, slot, scratch);
            for (size_t pass = 0; column == whole_frame && pass < own->pass_count; pass++)
                own->passes[pass].frame_ms +=
                    fmin(to_ms(samples_of(self, pass, frame)[slot]), 2 * column->values[frame]);
            slot++;
        }
    }
    free(scratch);
    own->prepare_ms = cb_player_prepare_ms(self->player);
    own->memory_bytes = cb_player_peak_bytes(self->player);
    own->score_ms = to_ms(own->score_ms * 1e6);

    *run = *own;
    *own = (cb_run){0};
    run->passes = cb_pool_adopt(&run->pool, run->passes);
    if (run->false_culls)
        run->false_culls = cb_pool_adopt(&run->pool, run->false_culls);
    if (run->false_casters)
        run->false_casters = cb_pool_adopt(&run->pool, run->false_casters);
    if (cb_pool_check(&run->pool, error))
        return true;
    cb_run_free(run);
    return false;
}
