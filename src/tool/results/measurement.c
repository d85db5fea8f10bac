#include "tool/results/measurement.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "tool/plan/run_names.h"
#include "tool/replay/calibration.h"
#include "tool/results/columns.h"
#include "tool/score/tally.h"
#include "tool/system/memory.h"
#include "tool/system/random.h"

struct cb_measurement {
    const cb_scenario *scene;
    cb_timer timer; /* whose player is the measurement's. Each column of times has a slot. */
    const cb_player_facts *facts; /* the player's */
    cb_run run;                   /* its false culls join its pool when it is finished */
    const cb_column_source *sources;
    size_t false_cull_capacity, false_caster_capacity;

    bool scored;
    uint64_t *checksums; /* of each frame's answer in the scored pass */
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

/* ---- Opening ---- */

static void name_run(cb_run *run, const cb_scenario *scene, const cb_settings *settings)
{
    run->settings = cb_settings_copy(settings, CB_FILES_KEPT, NULL, &run->pool);
    cb_settings_take_label(&run->settings, &run->pool);
    if (!run->settings.label)
        run->settings.label = cb_settings_describe(&run->settings, &run->pool);
    run->view_given = (settings->lens.distance >= 0 ? CB_VIEW_DISTANCE : 0U) |
                      (settings->lens.fov > 0 ? CB_VIEW_FOV : 0U) |
                      (settings->lens.width_px > 0 ? CB_VIEW_SCREEN : 0U) |
                      (settings->lod > 0 ? CB_VIEW_LOD : 0U);
    run->settings.lens = cb_scenario_lens(scene, settings);
    run->settings.lod = cb_scenario_lod(scene, settings);
    run->settings.path_wins = scene->path_columns;
    run->scene = cb_pool_copy(&run->pool, scene->name);
    run->config = run->settings.label;
    run->path_hash = scene->path_hash;
    run->load_ms = scene->load_ms;
    run->origin = cb_origin_here();
    run->plugin_count = cb_plugin_hashes(settings->culler, run->plugin_hashes, &run->pool);
    run->has_hidden_quads = settings->truth;
}

static bool start(cb_measurement *self, const cb_settings *settings, cb_error *error)
{
    cb_run *run = &self->run;
    name_run(run, self->scene, settings);
    cb_scenario_world_hash(self->scene, &run->settings, &run->world_hash);
    if (!(self->timer.player = cb_player_open(self->scene, &run->settings, error)))
        return false;

    const cb_player_facts *facts = self->facts = cb_player_describe(self->timer.player);
    const cb_culler_info *info = facts->chain->info;
    run->renderer = cb_pool_copy(&run->pool, facts->renderer.name);
    run->software_renderer = facts->renderer.software;
    run->gpu_culling = facts->renderer.culls;
    run->declared_range = cb_range_choice_format(&facts->declared_range, &run->pool);
    /* The GPU culls by the meshes that it has, and a stream's lag behind the world. */
    run->lossy = info->lossy || (run->gpu_culling && settings->stream);
    const bool has_workers = settings->stream && settings->streaming.workers > 0;
    run->exact = !(settings->real_time && (info->background || has_workers));
    run->prepare_ms = self->facts->prepare_ms;
    if (settings->stream)
        run->settings.streaming = facts->streaming;
    run->isa_used = CB_ISA_SCALAR;
    for (size_t i = 0; i < info->link_count; i++)
        if (info->links[i].traits.isa > CB_ISA_SCALAR && info->links[i].traits.isa <= CB_ISA_NEON)
            run->isa_used = info->links[i].traits.isa;

    run->frame_count = self->timer.frame_count = cb_frame_count(facts->frames);
    run->frames = cb_pool_array(&run->pool, run->frame_count, sizeof *run->frames);
    self->checksums = cb_new(run->frame_count, sizeof *self->checksums);
    self->sources =
        cb_columns_create(run, facts, self->scene->path.edit_count > 0 || run->settings.lod > 0);
    self->timer.slot_count = 1;
    for (size_t i = 0; i < run->column_count; i++)
        self->timer.slot_count += cb_column_is_time(&run->columns[i]);
    return true;
}

cb_measurement *cb_measurement_open(const cb_scenario *scene, const cb_settings *settings,
                                    cb_error *error)
{
    cb_measurement *self = cb_new(1, sizeof *self);
    self->scene = scene;
    if (start(self, settings, error))
        return self;
    cb_measurement_close(self);
    return NULL;
}

void cb_measurement_close(cb_measurement *self)
{
    if (!self)
        return;
    cb_player_close(self->timer.player);
    free(self->run.false_culls);
    free(self->run.false_casters);
    cb_run_free(&self->run);
    free(self->checksums);
    cb_timer_free(&self->timer);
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

static void keep_column_times(cb_measurement *self, const cb_step *step)
{
    float *slot = cb_timer_slots(&self->timer, self->timer.played - 1);
    for (size_t i = 0; i < self->run.column_count; i++)
        if (cb_column_is_time(&self->run.columns[i]))
            *++slot = (float)cb_column_read(&self->sources[i], step, NULL);
}

bool cb_measurement_advance(cb_measurement *self, size_t count, double *ms, cb_error *error)
{
    const cb_caches caches = self->run.settings.cold ? CB_CACHES_COLD : CB_CACHES_WARM;
    for (size_t i = 0; i < count; i++) {
        cb_step step;
        if (!cb_timer_play(&self->timer, caches, &step, error))
            return false;
        keep_column_times(self, &step);
        if (self->scored && checksum(&step) != self->checksums[self->timer.played - 1])
            self->run.exact = false;
        if (ms)
            ms[i] = (double)step.cull_ns / 1e6;
    }
    self->run.prepare_ms = self->facts->prepare_ms;
    return true;
}

double cb_measurement_column_ms(const cb_measurement *self, size_t at, size_t column)
{
    assert(at < self->timer.played && cb_column_is_time(&self->run.columns[column]));
    size_t slot = 1;
    for (size_t i = 0; i < column; i++)
        slot += cb_column_is_time(&self->run.columns[i]);
    return cb_timer_slots(&self->timer, at)[slot] / 1e6;
}

void cb_measurement_end_pass(cb_measurement *self, double calibration_ms)
{
    if (!isnan(calibration_ms))
        self->run.calibration_version = CB_CALIBRATION_VERSION;
    cb_timer_end_pass(&self->timer, calibration_ms);
}

void cb_measurement_drop_pass(cb_measurement *self)
{
    self->run.warmup += self->timer.played == self->run.frame_count;
    cb_timer_drop_pass(&self->timer);
}

bool cb_measurement_settle_program(cb_measurement *self, cb_error *error)
{
    return self->facts->code != CB_CODE_PROGRAM ||
           cb_settle(self->timer.player, &self->run.settling, error);
}

/* A pass for the cold sample alone, which is not counted among the warm-up's. */
static bool sample_cold(cb_measurement *self, cb_error *error)
{
    for (cb_step step; self->timer.played < self->run.frame_count;)
        if (!cb_timer_play_sampling(&self->timer, &step, error))
            return false;
    cb_timer_drop_pass(&self->timer);
    return true;
}

/* ---- Scores ---- */

static void add_false_cull(cb_measurement *self, const cb_step *step, const cb_truth_result *seen,
                           size_t index)
{
    cb_run *run = &self->run;
    CB_GROW(run->false_culls, self->false_cull_capacity, run->false_cull_count + 1);
    run->false_culls[run->false_cull_count++] =
        (cb_false_cull){step->frame, seen->chunks.items[index], seen->pixels[index]};
}

static bool score_truth(cb_measurement *self, cb_frame_truth *truth, const cb_step *step,
                        cb_tally *tally, cb_error *error)
{
    cb_run *run = &self->run;
    cb_truth_result seen;
    if (!cb_frame_truth_get(truth, step, !run->settings.stream, &seen, error))
        return false;
    cb_tally_take_truth(tally, &seen.chunks);
    cb_frame_record *record = &run->frames[self->timer.played - 1];
    record->truly_visible = tally->visible_units;
    record->false_culls = tally->false_cull_count;
    record->hidden_quads = tally->hidden_quads;
    record->hidden_culled_quads = tally->hidden_culled_quads;
    for (size_t i = 0; i < tally->false_cull_count; i++)
        add_false_cull(self, step, &seen, tally->false_culls[i]);
    if (!step->floors)
        return true;
    if (!cb_frame_truth_get_under_floors(truth, step, &seen, error))
        return false;
    record->false_culls += seen.chunks.count;
    for (size_t i = 0; i < seen.chunks.count; i++)
        add_false_cull(self, step, &seen, i);
    return true;
}

static bool score_casters(cb_measurement *self, cb_frame_truth *truth, const cb_step *step,
                          cb_tally *tally, cb_error *error)
{
    cb_run *run = &self->run;
    cb_truth_result needed;
    if (!cb_frame_truth_get_casters(truth, step, !run->settings.stream, &needed, error))
        return false;
    cb_tally_take_needed(tally, &needed.chunks);
    for (size_t i = 0; i < tally->shadow.lost; i++) {
        CB_GROW(run->false_casters, self->false_caster_capacity, run->false_caster_count + 1);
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
    const size_t at = self->timer.played;
    cb_step step;
    /* No rehearsal here: it could change the counts of a plug-in that has state but no reset. */
    const cb_caches caches =
        scoring->timed && run->settings.cold ? CB_CACHES_COLD : CB_CACHES_AS_FOUND;
    if (scoring->sample_cold ? !cb_timer_play_sampling(&self->timer, &step, error)
                             : !cb_timer_play(&self->timer, caches, &step, error))
        return false;
    keep_column_times(self, &step);
    const uint64_t start_ns = cb_now_ns();
    if (!cb_player_count_pixels(self->timer.player, &step, error))
        return false;
    cb_tally_take(tally, &step);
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
    if (scoring->on_frame)
        scoring->on_frame(scoring->context, run, step.frame, &tally->drawn,
                          step.sun ? &tally->casters : NULL);
    return true;
}

bool cb_measurement_score(cb_measurement *self, const cb_scoring *scoring, cb_error *error)
{
    cb_run *run = &self->run;
    cb_scoring own = *scoring;
    if (run->settings.truth && !own.truth)
        own.truth = cb_frame_truth_create(&(cb_truth_options){.cache = true}, false);
    cb_measurement_drop_pass(self);
    run->false_cull_count = run->false_caster_count = 0;
    /* The cold sample must be of the settled culler, so it is taken again if the warm-up changed
     * the times. A program's times are sure to change, and its sample waits until then. */
    const bool samples = scoring->sample_cold && !scoring->timed && !run->settings.cold;
    const bool settles = scoring->settle && !scoring->timed;
    own.sample_cold = samples && !(settles && self->facts->code == CB_CODE_PROGRAM);
    cb_tally tally = {.mesher = run->settings.streaming.mesher,
                      .unit = run->settings.unit,
                      .floors = run->settings.floors};
    bool ok = true;
    while (ok && self->timer.played < run->frame_count)
        ok = score_frame(self, &own, &tally, error);
    cb_tally_free(&tally);
    if (own.truth != scoring->truth)
        cb_frame_truth_destroy(own.truth);
    if (!scoring->timed)
        cb_measurement_drop_pass(self);
    ok = ok && (!settles || cb_settle(self->timer.player, &run->settling, error));
    if (ok && samples && (!own.sample_cold || run->settling.moved))
        ok = sample_cold(self, error);
    self->scored = ok;
    return ok;
}

/* ---- Finishing ---- */

static void take_times(cb_run *run, const cb_timer *timer)
{
    run->pass_count = timer->pass_count;
    run->passes = cb_pool_array(&run->pool, run->pass_count, sizeof *run->passes);
    double *ms = cb_new_unset(run->frame_count * sizeof *ms);
    cb_timer_medians(timer, 0, ms);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        run->frames[frame].ms = ms[frame];
    for (size_t pass = 0; pass < run->pass_count; pass++) {
        run->passes[pass] = timer->passes[pass];
        run->passes[pass].steady_ms = cb_timer_steady_ms(timer, pass, 0, ms);
    }
    run->pauses = cb_timer_pauses(timer, ms);
    run->cold = cb_timer_cold(timer, ms, run->settings.cold);
    free(ms);
    run->disturbance = cb_timer_disturbance(timer);

    const cb_column *whole_frame = cb_run_column(run, "frame_ms");
    for (size_t i = 0, slot = 0; i < run->column_count; i++) {
        const cb_column *column = &run->columns[i];
        if (cb_column_is_time(column))
            cb_timer_medians(timer, ++slot, column->values);
        for (size_t pass = 0; column == whole_frame && pass < run->pass_count; pass++)
            run->passes[pass].frame_ms = cb_timer_steady_ms(timer, pass, slot, column->values);
    }
}

void cb_measurement_finish(cb_measurement *self, cb_run *run)
{
    cb_run *own = &self->run;
    assert(self->scored && self->timer.pass_count > 0);
    take_times(own, &self->timer);
    own->prepare_ms = self->facts->prepare_ms;
    own->memory_bytes = self->facts->peak_bytes;
    own->heap_bytes = self->facts->heap_bytes;
    own->score_ms = round(own->score_ms * 1e6) / 1e6;

    *run = *own;
    *own = (cb_run){0};
    cb_pool_adopt(&run->pool, run->false_culls);
    cb_pool_adopt(&run->pool, run->false_casters);
}
