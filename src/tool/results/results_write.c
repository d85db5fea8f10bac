/* Results as JSON, which results_read.c reads back. */
#include "tool/results/results.h"

#include <string.h>

#include "base/cpu.h"
#include "tool/plan/command.h"
#include "tool/plan/run_names.h"
#include "tool/results/ranking.h"

static void put_count(cb_json_writer *json, const char *key, uint64_t count)
{
    cb_json_put_integer(json, key, (int64_t)count);
}

/* Nothing for NULL. */
static void put_given(cb_json_writer *json, const char *key, const char *text)
{
    if (text)
        cb_json_put_string(json, key, text);
}

static void put_origin(cb_json_writer *json, const cb_origin *origin)
{
    cb_json_begin_object(json, "tool", CB_JSON_INDENTED);
    cb_json_put_string(json, "name", "cullbench");
    for (size_t i = 0; i < CB_ORIGIN_TEXTS; i++) {
        const cb_origin_text *member = &cb_origin_texts[i];
        if (i > 0 && strcmp(member->object, member[-1].object) != 0) {
            cb_json_end_object(json);
            cb_json_begin_object(json, member->object, CB_JSON_INDENTED);
        }
        cb_json_put_string(json, member->key, (const char *)origin + member->offset);
    }
    cb_json_put_integer(json, "cores", origin->cores);
    cb_json_end_object(json);
    const cb_revision *revision = &origin->revision;
    if (!revision->commit[0])
        return;
    cb_json_begin_object(json, "repository", CB_JSON_ONE_LINE);
    cb_json_put_string(json, "commit", revision->commit);
    cb_json_put_integer(json, "time", revision->time);
    cb_json_put_integer(json, "depth", revision->depth);
    cb_json_put_bool(json, "modified", revision->modified);
    cb_json_end_object(json);
}

static void put_plugin_hashes(cb_json_writer *json, const cb_run *run)
{
    cb_json_begin_array(json, "plugin_hashes", CB_JSON_ONE_LINE);
    for (size_t i = 0; i < run->plugin_count; i++)
        cb_json_put_hash(json, NULL, run->plugin_hashes[i]);
    cb_json_end_array(json);
}

static void put_inputs(cb_json_writer *json, const cb_run *run, const cb_source *source,
                       cb_pool *pool)
{
    cb_json_begin_object(json, "inputs", CB_JSON_INDENTED);
    put_given(json, "scene", source->scene);
    put_given(json, "world", source->world);
    put_given(json, "path", source->path);
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++) {
        const char *key = cb_option_key(cb_import_option_list[i].name, pool);
        const char *text = cb_import_option_get(&source->import, i);
        if (cb_import_option_list[i].value_name)
            put_given(json, key, text);
        else if (text)
            cb_json_put_bool(json, key, true);
    }
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++)
        put_given(json, cb_option_key(cb_path_option_list[i].name, pool),
                  source->path_options.values[i]);
    cb_json_put_hash(json, "world_hash", run->world_hash);
    cb_json_put_hash(json, "path_hash", run->path_hash);
    cb_json_end_object(json);
}

static void put_listed_settings(cb_json_writer *json, const cb_settings *settings, cb_pool *pool)
{
    for (const cb_setting *setting = cb_setting_list; setting->name; setting++) {
        const char *text = cb_setting_text(setting, settings, pool);
        const char *key = cb_option_key(setting->name, pool);
        if (setting->value_name)
            put_given(json, key, text);
        else
            cb_json_put_bool(json, key, text != NULL);
    }
}

static void put_view_parts(cb_json_writer *json, const char *key, unsigned parts)
{
    cb_json_begin_array(json, key, CB_JSON_ONE_LINE);
    for (int part = 0; part < CB_VIEW_PARTS; part++)
        if (parts >> part & 1)
            cb_json_put_string(json, NULL, cb_view_part_names[part]);
    cb_json_end_array(json);
}

static void put_settings(cb_json_writer *json, const cb_run *run, const cb_settings *settings,
                         cb_pool *pool)
{
    cb_json_begin_object(json, "settings", CB_JSON_INDENTED);
    cb_json_put_string(json, "culler", settings->culler);
    cb_json_put_string(json, "opts", settings->opts ? settings->opts : "all");
    cb_json_put_string(json, "isa", cb_isa_name(settings->isa));
    cb_json_put_integer(json, "distance", settings->lens.distance);
    cb_json_put_real(json, "fov", settings->lens.fov);
    cb_json_put_integers(json, "screen",
                         (int32_t[]){settings->lens.width_px, settings->lens.height_px}, 2);
    put_view_parts(json, "overrides", run->view_given);
    put_view_parts(json, "path_wins", settings->path_wins);
    put_count(json, "first_frame", settings->frames.first);
    if (settings->frames.end)
        put_count(json, "end_frame", settings->frames.end);
    if (settings->frames.step > 1)
        put_count(json, "frame_step", settings->frames.step);
    cb_json_put_bool(json, "truth", settings->truth);
    put_listed_settings(json, settings, pool);
    cb_json_put_string(json, "mesher", cb_mesher_name(settings->streaming.mesher));
    if (settings->stream) {
        cb_json_begin_object(json, "stream", CB_JSON_ONE_LINE);
        cb_json_put_bool(json, "preload", settings->preload);
        cb_json_put_integer(json, "workers", settings->streaming.workers);
        cb_json_put_integer(json, "arrivals", settings->streaming.arrivals);
        cb_json_put_integer(json, "rebuilds", settings->streaming.rebuilds);
        cb_json_end_object(json);
    }
    put_count(json, "repeat", run->pass_count);
    cb_json_put_integer(json, "warmup", run->warmup);
    cb_json_end_object(json);
}

static void put_passes(cb_json_writer *json, const cb_run *run)
{
    cb_json_put_integer(json, "calibration_version", run->calibration_version);
    cb_json_begin_array(json, "passes", CB_JSON_INDENTED);
    for (size_t i = 0; i < run->pass_count; i++) {
        const cb_pass *pass = &run->passes[i];
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        cb_json_put_real(json, "total_ms", pass->total_ms);
        cb_json_put_real(json, "ms_p50", pass->ms_p50);
        cb_json_put_real(json, "ms_p95", pass->ms_p95);
        cb_json_put_real(json, "steady_ms", pass->steady_ms);
        if (run->renderer)
            cb_json_put_real(json, "frame_ms", pass->frame_ms);
        cb_json_put_real(json, "calibration_ms", pass->calibration_ms);
        cb_json_end_object(json);
    }
    cb_json_end_array(json);
}

static void put_functions(cb_json_writer *json, const char *key, const cb_profile *profile)
{
    cb_json_begin_object(json, key, CB_JSON_INDENTED);
    for (size_t i = 0; i < profile->function_count; i++)
        cb_json_put_real(json, profile->functions[i].name, profile->functions[i].count);
    cb_json_end_object(json);
}

static void put_summary(cb_json_writer *json, const cb_run *run)
{
    const cb_summary summary = cb_run_summary(run);
    cb_json_begin_object(json, "summary", CB_JSON_INDENTED);
    put_count(json, "frames", summary.frames);
    cb_json_put_real(json, "ms_mean", summary.ms_mean);
    cb_json_put_real(json, "ms_p50", summary.ms_p50);
    cb_json_put_real(json, "ms_p95", summary.ms_p95);
    cb_json_put_real(json, "ms_p99", summary.ms_p99);
    cb_json_put_real(json, "ms_max", summary.ms_max);
    cb_json_put_real(json, "ms_cold", summary.ms_cold);
    cb_json_put_real(json, "ms_cold_p95", summary.ms_cold_p95);
    put_count(json, "cold_frames", run->cold.frames);
    cb_json_put_real(json, "lost_pct", run->disturbance.lost_pct);
    cb_json_put_real(json, "waited_pct", run->disturbance.waited_pct);
    if (run->settling.frames > 0) {
        cb_json_put_bool(json, "settled", !run->settling.gave_up);
        put_count(json, "settling_frames", run->settling.frames);
    }
    cb_json_put_string(json, "doubt", cb_run_doubt(run));
    cb_json_put_real(json, "slow_frames_pct", summary.slow_frames_pct);
    cb_json_put_real(json, "slow_ms_pct", summary.slow_ms_pct);
    if (summary.frames > 0) {
        put_count(json, "worst_frame", run->frames[summary.worst].frame);
        put_count(json, "typical_frame", run->frames[summary.typical].frame);
    }
    put_count(json, "candidates", summary.total.candidates);
    put_count(json, "drawn", summary.total.drawn);
    put_count(json, "culled", summary.total.culled);
    cb_json_put_real(json, "cull_pct", summary.cull_pct);
    if (run->settings.truth) {
        put_count(json, "truly_visible", summary.total.truly_visible);
        put_count(json, "false_culls", summary.total.false_culls);
        cb_json_put_real(json, "efficiency_pct", summary.efficiency_pct);
        cb_json_put_real(json, "quad_efficiency_pct", summary.quad_efficiency_pct);
    }
    put_count(json, "candidate_quads", summary.total.candidate_quads);
    put_count(json, "drawn_quads", summary.total.drawn_quads);
    cb_json_put_real(json, "quad_cull_pct", summary.quad_cull_pct);
    cb_json_begin_object(json, "per_frame", CB_JSON_ONE_LINE);
    cb_json_put_real(json, "candidates", summary.per_frame.candidates);
    cb_json_put_real(json, "culled", summary.per_frame.culled);
    cb_json_put_real(json, "outside", summary.per_frame.outside);
    cb_json_put_real(json, "drawn", summary.per_frame.drawn);
    cb_json_put_real(json, "candidate_quads", summary.per_frame.candidate_quads);
    cb_json_put_real(json, "drawn_quads", summary.per_frame.drawn_quads);
    cb_json_end_object(json);
    if (run->memory_bytes)
        put_count(json, "memory_bytes", run->memory_bytes);
    else
        cb_json_put_string(json, "memory_bytes", NULL);
    if (run->pauses.allocated_bytes > 0 || run->pauses.collections > 0) {
        cb_json_put_real(json, "allocated_bytes", run->pauses.allocated_bytes);
        put_count(json, "collections", run->pauses.collections);
        cb_json_put_real(json, "pause_ms", run->pauses.mean_ms);
        cb_json_put_real(json, "pause_ms_max", run->pauses.max_ms);
    }
    if (run->heap_bytes)
        put_count(json, "heap_bytes", run->heap_bytes);
    const cb_instructions *counts = &run->instructions;
    if (counts->toolchain) {
        cb_json_put_real(json, "instructions", counts->frame.total);
        cb_json_put_real(json, "prepare_instructions", counts->prepare.total);
        cb_json_put_string(json, "toolchain", counts->toolchain);
        put_functions(json, "functions", &counts->frame);
        put_functions(json, "prepare_functions", &counts->prepare);
    }
    cb_json_put_real(json, "load_ms", run->load_ms);
    cb_json_put_real(json, "prepare_ms", run->prepare_ms);
    cb_json_put_real(json, "score_ms", run->score_ms);
    cb_json_begin_object(json, "means", CB_JSON_INDENTED);
    for (size_t i = 0; i < run->column_count; i++)
        cb_json_put_real(json, run->columns[i].name, cb_column_mean(run, &run->columns[i]));
    cb_json_end_object(json);
    put_passes(json, run);
    cb_json_end_object(json);
}

static void put_speedup(cb_json_writer *json, const char *key, const cb_speedup *speedup)
{
    cb_json_begin_object(json, key, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "over", speedup->over);
    cb_json_put_real(json, "ratio", speedup->ratio);
    cb_json_put_string(json, "text", cb_speedup_text(speedup, (char[CB_SPEEDUP_TEXT_SIZE]){0}));
    cb_json_put_bool(json, "within_noise", speedup->within_noise);
    cb_json_put_real(json, "noise_pct", speedup->noise_pct);
    cb_json_end_object(json);
}

static void put_comparison(cb_json_writer *json, const cb_run *run)
{
    static const char *const wins[] = {"never", "always", "above", "below"};
    put_speedup(json, "speedup", &run->speedup);
    if (run->frame_speedup.over)
        put_speedup(json, "frame_speedup", &run->frame_speedup);
    if (run->break_even.shown) {
        cb_json_begin_object(json, "break_even", CB_JSON_ONE_LINE);
        cb_json_put_string(json, "over", run->speedup.over);
        cb_json_put_string(json, "mesher", cb_mesher_name(run->settings.streaming.mesher));
        cb_json_put_string(json, "wins", wins[run->break_even.wins]);
        cb_json_put_real(json, "quad_ns", run->break_even.quad_ns);
        cb_json_end_object(json);
    }
}

static void put_sweep(cb_json_writer *json, const cb_sweep_point *sweep)
{
    cb_json_begin_object(json, "sweep", CB_JSON_ONE_LINE);
    cb_json_put_string(json, "of", sweep->of);
    cb_json_begin_object(json, "values", CB_JSON_ONE_LINE);
    for (size_t i = 0; i < sweep->count; i++)
        cb_json_put_string(json, sweep->keys[i], sweep->values[i]);
    cb_json_end_object(json);
    cb_json_end_object(json);
}

static void put_fields(cb_json_writer *json, const cb_run *run, const cb_frame_record *frame,
                       const cb_frame_field *field)
{
    for (; field->name; field++) {
        if (field->type == CB_FIELD_HASH)
            cb_json_put_hash(json, field->name, frame->visible_hash);
        else if (cb_run_has_field(run, field))
            cb_json_put_real(json, field->name, cb_field_value(field, frame));
    }
}

static void put_frame(cb_json_writer *json, const cb_run *run, size_t index)
{
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    put_count(json, "frame", run->frames[index].frame);
    put_fields(json, run, &run->frames[index], cb_leading_fields);
    for (size_t i = 0; i < run->column_count; i++)
        cb_json_put_real(json, run->columns[i].name, run->columns[i].values[index]);
    put_fields(json, run, &run->frames[index], cb_trailing_fields);
    cb_json_end_object(json);
}

static void put_frames(cb_json_writer *json, const cb_run *run)
{
    for (int kind = 0; kind < CB_COLUMN_KINDS; kind++) {
        cb_json_begin_array(json, cb_column_lists[kind], CB_JSON_ONE_LINE);
        for (size_t i = 0; i < run->column_count; i++)
            if (run->columns[i].kind == (cb_column_kind)kind)
                cb_json_put_string(json, NULL, run->columns[i].name);
        cb_json_end_array(json);
    }
    cb_json_begin_array(json, "frames", CB_JSON_INDENTED);
    for (size_t i = 0; i < run->frame_count; i++)
        put_frame(json, run, i);
    cb_json_end_array(json);
}

static void put_false_culls(cb_json_writer *json, const cb_run *run, bool casters,
                            const char *arguments, cb_pool *pool)
{
    const size_t size = strlen(arguments) + sizeof CB_RENDER_SHADOWS_FORMAT + 100;
    char *command = cb_pool_array(pool, size, 1);
    cb_json_begin_array(json, casters ? "false_caster_cull_list" : "false_cull_list",
                        CB_JSON_INDENTED);
    const size_t count = casters ? run->false_caster_count : run->false_cull_count;
    for (size_t i = 0; i < count; i++) {
        const cb_false_cull *cull = casters ? &run->false_casters[i] : &run->false_culls[i];
        snprintf(command, size, casters ? CB_RENDER_SHADOWS_FORMAT : CB_RENDER_FORMAT, arguments,
                 cull->frame, cull->pixel.x, cull->pixel.y, cull->frame);
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        put_count(json, "frame", cull->frame);
        cb_json_put_node(json, "chunk", cull->chunk);
        cb_json_put_integers(json, "pixel", (int32_t[]){cull->pixel.x, cull->pixel.y}, 2);
        cb_json_put_string(json, "render", command);
        cb_json_end_object(json);
    }
    cb_json_end_array(json);
}

static void put_run(cb_json_writer *json, const cb_run *run, const cb_origin *usual,
                    const char *file)
{
    cb_pool pool = {0};
    const char *folder = cb_folder_of(file, &pool);
    const cb_settings relative =
        cb_settings_copy(&run->settings, CB_FILES_TO_FOLDER, folder, &pool);
    cb_json_begin_object(json, NULL, CB_JSON_INDENTED);
    cb_json_put_string(json, "scene", run->scene);
    cb_json_put_string(json, "config", run->config);
    put_count(json, "order", run->order);
    cb_json_put_string(json, "series", run->series);
    cb_json_put_bool(json, "lossy", run->lossy);
    cb_json_put_bool(json, "exact", run->exact);
    cb_json_put_string(json, "isa", cb_isa_name(run->isa_used));
    if (run->declared_range)
        cb_json_put_string(json, "declared_range", run->declared_range);
    if (run->renderer) {
        cb_json_put_string(json, "renderer", run->renderer);
        cb_json_put_bool(json, "software_renderer", run->software_renderer);
        cb_json_put_bool(json, "gpu_culling", run->gpu_culling);
    }
    if (!cb_origin_equal(&run->origin, usual))
        put_origin(json, &run->origin);
    if (run->plugin_count > 0)
        put_plugin_hashes(json, run);
    /* A run of an earlier release does not say whether its path had columns. Most had none. */
    cb_settings typed = run->settings;
    typed.path_wins &= ~run->view_given;
    const char *arguments = cb_settings_arguments(&typed, folder, &pool);
    cb_json_put_string(json, "arguments", arguments);
    put_inputs(json, run, &relative.source, &pool);
    put_settings(json, run, &relative, &pool);
    if (run->sweep.count)
        put_sweep(json, &run->sweep);
    put_summary(json, run);
    if (run->speedup.over)
        put_comparison(json, run);
    put_frames(json, run);
    const char *to_render = cb_render_arguments(&typed, folder, &pool);
    if (run->settings.truth)
        put_false_culls(json, run, false, to_render, &pool);
    if (run->settings.truth && run->settings.sun.on)
        put_false_culls(json, run, true, to_render, &pool);
    cb_json_end_object(json);
    cb_pool_free(&pool);
}

static void put_ranking(cb_json_writer *json, const cb_results *results, const char *file)
{
    cb_pool pool = {0};
    const cb_ranking ranking = cb_ranking_of(results, &pool);
    cb_ranking_write(&ranking, json, cb_folder_of(file, &pool), &pool);
    cb_pool_free(&pool);
}

void cb_results_write_json(const cb_results *results, FILE *stream, const char *file,
                           cb_json_extra *extra, const void *context)
{
    const cb_origin origin = results->count ? results->runs[0].origin : cb_origin_here();
    cb_json_writer json = {.file = stream};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_put_integer(&json, "schema", CB_RESULTS_SCHEMA);
    put_origin(&json, &origin);
    if (results->shard.count) {
        cb_json_begin_object(&json, "shard", CB_JSON_ONE_LINE);
        cb_json_put_integer(&json, "index", results->shard.index);
        cb_json_put_integer(&json, "count", results->shard.count);
        cb_json_end_object(&json);
    }
    if (extra)
        extra(&json, context);
    put_ranking(&json, results, file);
    cb_json_begin_array(&json, "runs", CB_JSON_INDENTED);
    for (size_t i = 0; i < results->count; i++)
        put_run(&json, &results->runs[i], &origin, file);
    cb_json_end_array(&json);
    cb_json_end_object(&json);
}

static void put_chunks(cb_json_writer *json, const char *key, const cb_pos_list *chunks)
{
    cb_json_begin_array(json, key, CB_JSON_ONE_LINE);
    for (size_t i = 0; i < chunks->count; i++)
        cb_json_put_node(json, NULL, chunks->items[i]);
    cb_json_end_array(json);
}

void cb_visible_write(FILE *stream, const cb_run *run, size_t frame, const cb_pos_list *drawn,
                      const cb_pos_list *casters)
{
    cb_json_writer json = {.file = stream};
    cb_json_begin_object(&json, NULL, CB_JSON_ONE_LINE);
    if (run) {
        cb_json_put_string(&json, "scene", run->scene);
        cb_json_put_string(&json, "config", run->config);
    }
    put_count(&json, "frame", frame);
    put_chunks(&json, "chunks", drawn);
    if (casters)
        put_chunks(&json, "casters", casters);
    cb_json_end_object(&json);
}
