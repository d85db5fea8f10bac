/* Results from JSON. results_write.c writes what this reads. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/camera.h"
#include "base/cpu.h"
#include "tool/plan/run_names.h"
#include "tool/plan/spec_text.h"
#include "tool/plan/switches.h"
#include "tool/results/results.h"
#include "tool/system/file.h"

#define MAX_RESULTS_BYTES ((size_t)1 << 31)
#define MAX_COUNT ((int64_t)1 << 40) /* so that a sum over the most frames still fits */
#define MAX_MS 1e12
#define MAX_VALUE 2e19

/* After the first failure each getter does nothing and returns its fallback, so a list of members
 * reads as a list. Getters take a NULL object, for an optional one that is absent. */
typedef struct reader {
    bool ok;
    cb_error *error;
    cb_pool *pool; /* of the run being read */
} reader;

#define OPTIONAL CB_JSON_OPTIONAL
#define REQUIRED CB_JSON_REQUIRED

static int64_t get_integer(reader *self, const cJSON *object, const char *key, cb_json_need need,
                           int64_t min, int64_t max, int64_t fallback)
{
    if (self->ok && object)
        self->ok = cb_json_get_integer(object, key, need, min, max, &fallback, self->error);
    return self->ok ? fallback : min;
}

static double get_real(reader *self, const cJSON *object, const char *key, cb_json_need need,
                       double min, double max, double fallback)
{
    if (self->ok && object)
        self->ok = cb_json_get_real(object, key, need, min, max, &fallback, self->error);
    return fallback;
}

static double get_ms(reader *self, const cJSON *object, const char *key, cb_json_need need)
{
    return get_real(self, object, key, need, 0, MAX_MS, 0);
}

static bool get_bool(reader *self, const cJSON *object, const char *key, bool fallback)
{
    if (self->ok && object)
        self->ok = cb_json_get_bool(object, key, OPTIONAL, &fallback, self->error);
    return fallback;
}

/* The string is the tree's. */
static const char *get_text(reader *self, const cJSON *object, const char *key, cb_json_need need)
{
    const char *text = NULL;
    if (self->ok && object)
        self->ok = cb_json_get_string(object, key, need, &text, self->error);
    return text;
}

static const cJSON *get_object(reader *self, const cJSON *object, const char *key,
                               cb_json_need need)
{
    const cJSON *member = NULL;
    if (self->ok && object)
        self->ok = cb_json_get_object(object, key, need, &member, self->error);
    return self->ok ? member : NULL;
}

/* Returns the first item, if any. `items_are` tests each of them. */
static const cJSON *get_items(reader *self, const cJSON *object, const char *key, cb_json_need need,
                              cJSON_bool (*items_are)(const cJSON *), size_t max, size_t *count)
{
    const cJSON *array = NULL;
    *count = 0;
    if (self->ok && object)
        self->ok = cb_json_get_array(object, key, need, &array, self->error);
    for (const cJSON *item = array ? array->child : NULL; self->ok && item; item = item->next) {
        if (!items_are(item))
            self->ok = cb_json_fail(array, self->error, "item %zu is not %s", *count,
                                    items_are == cJSON_IsObject ? "an object" : "a string");
        else if (++*count > max)
            self->ok = cb_json_fail(array, self->error, "the limit is %zu items", max);
    }
    return self->ok && array ? array->child : NULL;
}

static uint64_t get_hash(reader *self, const cJSON *object, const char *key)
{
    const char *text = get_text(self, object, key, REQUIRED);
    if (text && (strlen(text) != 16 || strspn(text, "0123456789abcdefABCDEF") != 16))
        self->ok = cb_json_fail(cb_json_member(object, key), self->error,
                                "expected 16 hexadecimal digits");
    return text ? strtoull(text, NULL, 16) : 0;
}

static void get_integers(reader *self, const cJSON *object, const char *key, size_t count,
                         double min, double max, int32_t *values)
{
    double reals[3] = {0};
    const cJSON *array = NULL;
    if (self->ok && object)
        self->ok = cb_json_get_array(object, key, REQUIRED, &array, self->error) &&
                   cb_json_as_reals(array, count, min, max, reals, self->error);
    for (size_t i = 0; i < count; i++)
        values[i] = self->ok ? (int32_t)reals[i] : 0;
}

/* Another machine may have had a set that this one lacks, which matters only to repeat the run. */
static cb_isa get_isa(reader *self, const cJSON *object, const char *key)
{
    const char *text = get_text(self, object, key, OPTIONAL);
    for (cb_isa isa = CB_ISA_AUTO; text && isa <= CB_ISA_NEON; isa++)
        if (strcmp(text, cb_isa_name(isa)) == 0)
            return isa;
    if (text)
        self->ok = cb_json_fail(cb_json_member(object, key), self->error,
                                "unknown instruction set \"%s\"", text);
    return CB_ISA_AUTO;
}

/* Turns the usage error of an option's own parser into bad input at its place in the file. */
static void check_option(reader *self, const cJSON *object, const char *key, bool parsed)
{
    if (!parsed)
        self->ok =
            cb_json_fail(cb_json_member(object, key), self->error, "%s", self->error->message);
}

/* ---- Settings ---- */

static void read_origin(reader *self, const cJSON *holder, cb_origin *origin)
{
    for (size_t i = 0; i < CB_ORIGIN_TEXTS; i++) {
        const cb_origin_text *member = &cb_origin_texts[i];
        const cJSON *object = get_object(self, holder, member->object, OPTIONAL);
        const char *text = get_text(self, object, member->key, OPTIONAL);
        if (text)
            snprintf((char *)origin + member->offset, member->size, "%s", text);
    }
    const cJSON *machine = get_object(self, holder, "machine", OPTIONAL);
    origin->cores =
        (int32_t)get_integer(self, machine, "cores", OPTIONAL, -1, INT32_MAX, origin->cores);

    /* A run that has an origin of its own does not take the file's commit. */
    const cJSON *repository = get_object(self, holder, "repository", OPTIONAL);
    if (!machine && !repository)
        return;
    const char *commit = get_text(self, repository, "commit", REQUIRED);
    cb_revision *revision = &origin->revision;
    snprintf(revision->commit, sizeof revision->commit, "%s", commit ? commit : "");
    revision->time = get_integer(self, repository, "time", OPTIONAL, 0, MAX_COUNT, 0);
    revision->depth = get_integer(self, repository, "depth", OPTIONAL, 0, MAX_COUNT, 0);
    revision->modified = get_bool(self, repository, "modified", false);
}

static void read_plugin_hashes(reader *self, const cJSON *node, cb_run *run)
{
    size_t count;
    const cJSON *item =
        get_items(self, node, "plugin_hashes", OPTIONAL, cJSON_IsString, CB_MAX_CHAIN, &count);
    for (; item; item = item->next)
        run->plugin_hashes[run->plugin_count++] = strtoull(item->valuestring, NULL, 16);
}

static void read_source(reader *self, const cJSON *inputs, cb_source *source)
{
    source->scene = get_text(self, inputs, "scene", OPTIONAL);
    source->world = get_text(self, inputs, "world", source->scene ? OPTIONAL : REQUIRED);
    source->path = get_text(self, inputs, "path", OPTIONAL);
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++) {
        const char *key = cb_option_key(cb_import_option_list[i].name, self->pool);
        if (cb_import_option_list[i].value_name)
            cb_import_option_set(&source->import, i, get_text(self, inputs, key, OPTIONAL));
        else
            cb_import_option_set(&source->import, i,
                                 get_bool(self, inputs, key, false) ? "" : NULL);
    }
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++) {
        const char *key = cb_option_key(cb_path_option_list[i].name, self->pool);
        source->path_options.values[i] = get_text(self, inputs, key, OPTIONAL);
    }
}

static void read_view(reader *self, const cJSON *node, cb_settings *settings)
{
    int32_t screen[2];
    get_integers(self, node, "screen", 2, 1, CB_MAX_SCREEN_PX, screen);
    settings->lens.width_px = screen[0];
    settings->lens.height_px = screen[1];
    settings->lens.distance =
        (int32_t)get_integer(self, node, "distance", REQUIRED, 0, CB_MAX_LOD_DISTANCE, 0);
    settings->lens.fov = get_real(self, node, "fov", REQUIRED, CB_MIN_FOV, CB_MAX_FOV, 0);
    settings->frames.first =
        (size_t)get_integer(self, node, "first_frame", OPTIONAL, 0, INT32_MAX, 0);
    settings->frames.end = (size_t)get_integer(self, node, "end_frame", OPTIONAL, 1, INT32_MAX, 0);
    settings->frames.step =
        (size_t)get_integer(self, node, "frame_step", OPTIONAL, 1, INT32_MAX, 0);
}

static void read_streaming(reader *self, const cJSON *node, cb_settings *settings)
{
    cb_stream_settings *own = &settings->streaming;
    const char *mesher = get_text(self, node, "mesher", OPTIONAL);
    if (mesher)
        check_option(self, node, "mesher", cb_mesher_parse(mesher, &own->mesher, self->error));
    const cJSON *stream = get_object(self, node, "stream", OPTIONAL);
    settings->stream = stream != NULL;
    settings->preload = get_bool(self, stream, "preload", false);
    own->workers = (int32_t)get_integer(self, stream, "workers", REQUIRED, 0, CB_MAX_STREAM_WORKERS,
                                        own->workers);
    own->arrivals = (int32_t)get_integer(self, stream, "arrivals", REQUIRED, 1,
                                         CB_MAX_STREAM_BUDGET, own->arrivals);
    own->rebuilds = (int32_t)get_integer(self, stream, "rebuilds", REQUIRED, 1,
                                         CB_MAX_STREAM_BUDGET, own->rebuilds);
}

static void read_opts(reader *self, const cJSON *node, cb_settings *settings)
{
    const char *opts = get_text(self, node, "opts", OPTIONAL);
    if (!opts || strcmp(opts, "all") == 0)
        return;
    settings->opts = opts;
    /* Reading a file must not load a plug-in, so the names of its switches go unchecked. */
    for (cb_link_text link = {0}; cb_next_link(settings->culler, &link);)
        if (link.loader)
            return;
    const cb_switches switches = cb_switches_built_in();
    check_option(self, node, "opts", cb_switches_check(&switches, opts, self->error));
}

static void read_listed_settings(reader *self, const cJSON *node, cb_settings *settings)
{
    for (const cb_setting *setting = cb_setting_list; setting->name; setting++) {
        void *member = (char *)settings + setting->offset;
        const char *key = cb_option_key(setting->name, self->pool);
        if (!setting->parse) {
            *(bool *)member = get_bool(self, node, key, false);
            continue;
        }
        const char *text = get_text(self, node, key, OPTIONAL);
        if (text)
            check_option(self, node, key, setting->parse(text, member, self->error));
    }
}

static unsigned read_view_parts(reader *self, const cJSON *node, const char *key)
{
    unsigned given = 0;
    size_t count;
    const cJSON *item = get_items(self, node, key, REQUIRED, cJSON_IsString, INT32_MAX, &count);
    for (; item; item = item->next)
        for (int part = 0; part < CB_VIEW_PARTS; part++)
            given |= (unsigned)(strcmp(item->valuestring, cb_view_part_names[part]) == 0) << part;
    return given;
}

static void read_sweep(reader *self, const cJSON *node, cb_run *run)
{
    const cJSON *sweep = get_object(self, node, "sweep", OPTIONAL);
    cb_sweep_point point = {.of = get_text(self, sweep, "of", REQUIRED)};
    const cJSON *values = get_object(self, sweep, "values", REQUIRED);
    for (const cJSON *item = values ? values->child : NULL; self->ok && item; item = item->next) {
        if (point.count == CB_MAX_SWEEPS) {
            self->ok = cb_json_fail(values, self->error, "the limit is %d keys", CB_MAX_SWEEPS);
            return;
        }
        point.keys[point.count] = item->string;
        point.values[point.count++] = get_text(self, values, item->string, REQUIRED);
    }
    run->sweep = cb_sweep_point_copy(&point, self->pool);
}

static void read_settings(reader *self, const cJSON *node, const char *file, cb_run *run)
{
    cb_settings settings = CB_DEFAULT_SETTINGS;
    const cJSON *inputs = get_object(self, node, "inputs", REQUIRED);
    read_source(self, inputs, &settings.source);
    run->world_hash = get_hash(self, inputs, "world_hash");
    run->path_hash = get_hash(self, inputs, "path_hash");

    const cJSON *own = get_object(self, node, "settings", REQUIRED);
    settings.label = run->config;
    settings.culler = get_text(self, own, "culler", REQUIRED);
    read_opts(self, own, &settings);
    settings.isa = get_isa(self, own, "isa");
    settings.truth = get_bool(self, own, "truth", false);
    read_view(self, own, &settings);
    run->view_given = read_view_parts(self, own, "overrides");
    settings.path_wins = read_view_parts(self, own, "path_wins");
    read_listed_settings(self, own, &settings);
    read_streaming(self, own, &settings);
    run->warmup = (int32_t)get_integer(self, own, "warmup", OPTIONAL, 0, INT32_MAX, 0);
    if (self->ok)
        run->settings = cb_settings_copy(&settings, CB_FILES_FROM_FOLDER,
                                         cb_folder_of(file, self->pool), self->pool);
}

/* ---- Measurements ---- */

static void read_fields(reader *self, const cJSON *node, const cb_run *run, cb_frame_record *frame,
                        const cb_frame_field *field)
{
    for (; field->name; field++) {
        void *member = (char *)frame + field->offset;
        if (field->percent || !cb_run_has_field(run, field))
            continue;
        if (field->type == CB_FIELD_HASH)
            frame->visible_hash = get_hash(self, node, field->name);
        else if (field->type == CB_FIELD_COUNT)
            *(uint64_t *)member =
                (uint64_t)get_integer(self, node, field->name, REQUIRED, 0, MAX_COUNT, 0);
        else if (member == &frame->t)
            frame->t = get_real(self, node, field->name, OPTIONAL, -HUGE_VAL, HUGE_VAL, 0);
        else
            *(double *)member = get_ms(self, node, field->name, REQUIRED);
    }
}

static void read_column(reader *self, const cJSON *name, cb_column_kind kind, const cJSON *frame,
                        cb_run *run)
{
    if (cb_is_field(name->valuestring) || cb_run_column(run, name->valuestring))
        self->ok =
            cb_json_fail(name, self->error, "two columns are named \"%s\"", name->valuestring);
    double *values = cb_pool_array(self->pool, run->frame_count, sizeof *values);
    for (size_t i = 0; self->ok && frame; frame = frame->next)
        values[i++] = get_real(self, frame, name->valuestring, REQUIRED, 0, MAX_VALUE, 0);
    run->columns[run->column_count++] =
        (cb_column){cb_pool_format(self->pool, "%s", name->valuestring), kind, values};
}

static void read_frames(reader *self, const cJSON *node, cb_run *run)
{
    const cJSON *first =
        get_items(self, node, "frames", REQUIRED, cJSON_IsObject, CB_MAX_FRAMES, &run->frame_count);
    run->frames = cb_pool_array(self->pool, run->frame_count, sizeof *run->frames);
    run->has_hidden_quads = run->settings.truth && first && cb_json_member(first, "hidden_quads");
    size_t at = 0;
    for (const cJSON *item = first; self->ok && item; item = item->next, at++) {
        run->frames[at].frame =
            (size_t)get_integer(self, item, "frame", REQUIRED, 0, CB_MAX_FRAMES, 0);
        read_fields(self, item, run, &run->frames[at], cb_leading_fields);
        read_fields(self, item, run, &run->frames[at], cb_trailing_fields);
        if (self->ok && at > 0 && run->frames[at].frame <= run->frames[at - 1].frame)
            self->ok = cb_json_fail(item, self->error, "frame %zu comes after frame %zu",
                                    run->frames[at].frame, run->frames[at - 1].frame);
    }

    const cJSON *names[CB_COLUMN_KINDS];
    size_t total = 0;
    for (int kind = 0; kind < CB_COLUMN_KINDS; kind++) {
        size_t count;
        names[kind] = get_items(self, node, cb_column_lists[kind], OPTIONAL, cJSON_IsString,
                                CB_MAX_COLUMNS / CB_COLUMN_KINDS, &count);
        total += count;
    }
    run->columns = cb_pool_array(self->pool, total, sizeof *run->columns);
    for (int kind = 0; kind < CB_COLUMN_KINDS; kind++)
        for (const cJSON *name = names[kind]; self->ok && name; name = name->next)
            read_column(self, name, (cb_column_kind)kind, first, run);
}

static cb_profile read_profile(reader *self, const cJSON *summary, const char *total_key,
                               const char *functions_key)
{
    cb_profile profile = {.total = get_real(self, summary, total_key, REQUIRED, 0, MAX_VALUE, 0)};
    const cJSON *functions = get_object(self, summary, functions_key, REQUIRED);
    profile.functions =
        cb_pool_array(self->pool, (size_t)cJSON_GetArraySize(functions), sizeof *profile.functions);
    for (const cJSON *item = functions ? functions->child : NULL; self->ok && item;
         item = item->next) {
        cb_function_count *function = &profile.functions[profile.function_count++];
        function->name = cb_pool_copy(self->pool, item->string);
        self->ok = cb_json_as_real(item, 0, MAX_VALUE, &function->count, self->error);
    }
    return profile;
}

/* Only what was measured is read. The rest of a summary is worked out from the frames. */
static void read_summary(reader *self, const cJSON *node, cb_run *run)
{
    const cJSON *summary = get_object(self, node, "summary", REQUIRED);
    run->cold.frames =
        (size_t)get_integer(self, summary, "cold_frames", OPTIONAL, 0, CB_MAX_FRAMES, 0);
    run->cold.ms = get_ms(self, summary, "ms_cold", run->cold.frames ? REQUIRED : OPTIONAL);
    run->cold.p95_ms = get_ms(self, summary, "ms_cold_p95", run->cold.frames ? REQUIRED : OPTIONAL);
    run->disturbance.lost_pct = get_real(self, summary, "lost_pct", OPTIONAL, 0, 100, NAN);
    run->disturbance.waited_pct = get_real(self, summary, "waited_pct", OPTIONAL, 0, 100, NAN);
    run->settling.gave_up = !get_bool(self, summary, "settled", true);
    run->settling.frames =
        (size_t)get_integer(self, summary, "settling_frames", OPTIONAL, 0, INT32_MAX, 0);
    run->pauses.allocated_bytes = get_real(self, summary, "allocated_bytes", OPTIONAL, 0, 1e20, 0);
    run->pauses.collections =
        (uint64_t)get_real(self, summary, "collections", OPTIONAL, 0, 1e18, 0);
    run->pauses.mean_ms = get_ms(self, summary, "pause_ms", OPTIONAL);
    run->pauses.max_ms = get_ms(self, summary, "pause_ms_max", OPTIONAL);
    run->load_ms = get_ms(self, summary, "load_ms", OPTIONAL);
    run->prepare_ms = get_ms(self, summary, "prepare_ms", OPTIONAL);
    run->score_ms = get_ms(self, summary, "score_ms", OPTIONAL);
    if (summary && cb_json_member(summary, "instructions")) {
        cb_instructions *counts = &run->instructions;
        counts->toolchain =
            cb_pool_copy(self->pool, get_text(self, summary, "toolchain", REQUIRED));
        counts->frame = read_profile(self, summary, "instructions", "functions");
        counts->prepare = read_profile(self, summary, "prepare_instructions", "prepare_functions");
    }
    run->heap_bytes =
        (uint64_t)get_real(self, summary, "heap_bytes", OPTIONAL, 0, (double)MAX_COUNT, 0);
    run->memory_bytes =
        (uint64_t)get_real(self, summary, "memory_bytes", OPTIONAL, 0, (double)MAX_COUNT, 0);
    run->calibration_version =
        (int32_t)get_integer(self, summary, "calibration_version", OPTIONAL, 0, INT32_MAX, 0);
    const cJSON *item =
        get_items(self, summary, "passes", OPTIONAL, cJSON_IsObject, INT32_MAX, &run->pass_count);
    run->passes = cb_pool_array(self->pool, run->pass_count, sizeof *run->passes);
    for (cb_pass *pass = run->passes; self->ok && item; item = item->next, pass++) {
        pass->total_ms = get_ms(self, item, "total_ms", REQUIRED);
        pass->ms_p50 = get_ms(self, item, "ms_p50", REQUIRED);
        pass->ms_p95 = get_ms(self, item, "ms_p95", REQUIRED);
        pass->calibration_ms = get_real(self, item, "calibration_ms", OPTIONAL, 0, MAX_MS, NAN);
        pass->steady_ms = get_ms(self, item, "steady_ms", REQUIRED);
        pass->frame_ms = get_ms(self, item, "frame_ms", OPTIONAL);
    }
}

/* Only the reference is taken from the file. The figures are worked out again from the times. */
static void read_reference(reader *self, const cJSON *node, cb_run *run)
{
    const cJSON *speedup = get_object(self, node, "speedup", OPTIONAL);
    run->speedup.over = cb_pool_copy(self->pool, get_text(self, speedup, "over", REQUIRED));
    run->break_even.shown = get_object(self, node, "break_even", OPTIONAL) != NULL;
}

static cb_false_cull *read_false_culls(reader *self, const cJSON *node, const char *key,
                                       size_t *count)
{
    const cJSON *item = get_items(self, node, key, OPTIONAL, cJSON_IsObject, INT32_MAX, count);
    cb_false_cull *list = cb_pool_array(self->pool, *count, sizeof *list);
    for (cb_false_cull *out = list; self->ok && item; item = item->next, out++) {
        const cJSON *at = NULL;
        cb_chunk_pos chunk = {0};
        int32_t pixel[2];
        self->ok = cb_json_get_array(item, "chunk", REQUIRED, &at, self->error) &&
                   cb_json_as_node(at, &chunk, self->error);
        get_integers(self, item, "pixel", 2, 0, CB_MAX_SCREEN_PX, pixel);
        *out =
            (cb_false_cull){(size_t)get_integer(self, item, "frame", REQUIRED, 0, CB_MAX_FRAMES, 0),
                            chunk,
                            {pixel[0], pixel[1]}};
    }
    return list;
}

static void read_run(reader *self, const cJSON *node, const char *file, cb_run *run)
{
    self->pool = &run->pool;
    run->scene = cb_pool_copy(self->pool, get_text(self, node, "scene", REQUIRED));
    run->config = cb_pool_copy(self->pool, get_text(self, node, "config", REQUIRED));
    run->series = cb_pool_copy(self->pool, get_text(self, node, "series", OPTIONAL));
    run->order = (size_t)get_integer(self, node, "order", OPTIONAL, 0, INT32_MAX, 0);
    run->lossy = get_bool(self, node, "lossy", false);
    run->exact = get_bool(self, node, "exact", true);
    run->isa_used = get_isa(self, node, "isa");
    run->renderer = cb_pool_copy(self->pool, get_text(self, node, "renderer", OPTIONAL));
    run->declared_range =
        cb_pool_copy(self->pool, get_text(self, node, "declared_range", OPTIONAL));
    run->software_renderer = get_bool(self, node, "software_renderer", false);
    run->gpu_culling = get_bool(self, node, "gpu_culling", false);
    read_origin(self, node, &run->origin);
    read_plugin_hashes(self, node, run);
    read_settings(self, node, file, run);
    read_frames(self, node, run);
    read_summary(self, node, run);
    read_reference(self, node, run);
    read_sweep(self, node, run);
    run->false_culls = read_false_culls(self, node, "false_cull_list", &run->false_cull_count);
    run->false_casters =
        read_false_culls(self, node, "false_caster_cull_list", &run->false_caster_count);
    self->pool = NULL;
}

/* A run loses its speed-up if someone has taken its reference out of the file. */
static void compare_runs(cb_results *results)
{
    for (size_t i = 0; i < results->count; i++) {
        cb_run *run = &results->runs[i];
        const char *over = run->speedup.over;
        const cb_run *reference = over ? cb_results_find(results, run->scene, over) : NULL;
        run->speedup = (cb_speedup){0};
        if (reference && run->pass_count > 0 && reference->pass_count == run->pass_count)
            cb_run_compare(run, reference);
    }
}

static bool read_results(cb_results *results, const cJSON *root, const char *file, cb_error *error)
{
    if (!cJSON_IsObject(root) || !cb_json_member(root, "schema"))
        return cb_fail(error, CB_ERR_INPUT,
                       "it has no \"schema\", so it is not the --json of run, compare or merge");
    reader self = {.ok = true, .error = error};
    const int64_t schema = get_integer(&self, root, "schema", REQUIRED, 0, INT32_MAX, 0);
    if (self.ok && schema != CB_RESULTS_SCHEMA)
        return cb_fail(error, CB_ERR_INPUT, "its schema is %d; this version reads schema %d",
                       (int)schema, CB_RESULTS_SCHEMA);
    cb_origin origin = {0};
    read_origin(&self, root, &origin);
    results->budget_ms = get_ms(&self, root, "budget_ms", OPTIONAL);
    const cJSON *shard = get_object(&self, root, "shard", OPTIONAL);
    results->shard.count = (int32_t)get_integer(&self, shard, "count", REQUIRED, 1, CB_MAX_RUNS, 0);
    results->shard.index =
        (int32_t)get_integer(&self, shard, "index", REQUIRED, 1, results->shard.count, 0);

    size_t count;
    const cJSON *item =
        get_items(&self, root, "runs", REQUIRED, cJSON_IsObject, CB_MAX_RUNS, &count);
    for (; self.ok && item; item = item->next) {
        cb_run run = {.origin = origin};
        read_run(&self, item, file, &run);
        if (self.ok && cb_results_find(results, run.scene, run.config))
            self.ok = cb_json_fail(item, error, "two runs are both scene \"%s\", config \"%s\"",
                                   run.scene, run.config);
        if (self.ok)
            cb_results_add(results, &run);
        cb_run_free(&run);
    }
    compare_runs(results);
    return self.ok;
}

bool cb_results_parse(cb_results *results, const char *file, const void *bytes, size_t size,
                      cb_error *error)
{
    *results = (cb_results){0};
    cJSON *root = cb_json_parse(bytes, size, error);
    cb_results_migrate(root);
    const bool ok = root && read_results(results, root, file, error);
    cJSON_Delete(root);
    if (!ok)
        cb_results_free(results);
    return ok || cb_fail_in(error, "%s", file);
}

bool cb_results_read(cb_results *results, const char *file, cb_error *error)
{
    *results = (cb_results){0};
    cb_bytes bytes;
    if (!cb_file_read(file, MAX_RESULTS_BYTES, &bytes, error))
        return false;
    const bool ok = cb_results_parse(results, file, bytes.data, bytes.size, error);
    cb_bytes_free(&bytes);
    return ok;
}
