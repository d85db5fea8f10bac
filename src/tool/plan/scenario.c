#include "tool/plan/scenario.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/clock.h"
#include "tool/paths/partial_load.h"
#include "tool/plan/bundled.h"
#include "tool/plan/range.h"
#include "tool/plan/run_names.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/text/text.h"
#include "tool/worlds/land/land.h"
#include "tool/worlds/lod.h"
#include "tool/worlds/own/world_json.h"
#include "tool/worlds/world.h"

typedef struct loading {
    cb_scenario *scene;
    const cb_source *source;
    const char *file;  /* the scene's; NULL if there is none */
    const cJSON *root; /* likewise */
    const cb_settings *const *runs;
    size_t run_count;       /* 0 if any run may be played */
    cb_partial_load *world; /* its import is NULL for a world in place */
    cb_error *error;
} loading;

/* Names the scene's file in the error. */
static bool in_file(const loading *job, bool ok)
{
    return ok || cb_fail_in(job->error, "%s", job->file);
}

/* A mistake in a scene's options is bad input, though the same on the command line is bad usage. */
static bool in_file_as_input(const loading *job, bool ok)
{
    if (!ok && job->error->status == CB_ERR_USAGE)
        job->error->status = CB_ERR_INPUT;
    return in_file(job, ok);
}

static const char *beside_scene(const loading *job, const char *name)
{
    return cb_pool_adopt(&job->scene->pool, cb_path_beside(job->file, name));
}

/* ---- The world ---- */

/* {"file": ..., "crop": ...}. Options that the command line gave stay. */
static bool read_world_options(const loading *job, const cJSON *node, cb_import_options *options)
{
    const char *keys[CB_IMPORT_OPTION_COUNT + 2] = {[CB_IMPORT_OPTION_COUNT] = "file"};
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++) {
        const cb_import_option *option = &cb_import_option_list[i];
        keys[i] = cb_option_key(option->name, &job->scene->pool);
        const char *text = NULL;
        bool set = false;
        if (option->value_name
                ? !cb_json_get_string(node, keys[i], CB_JSON_OPTIONAL, &text, job->error)
                : !cb_json_get_bool(node, keys[i], CB_JSON_OPTIONAL, &set, job->error))
            return false;
        if (text && option->is_file)
            text = beside_scene(job, text);
        if (!cb_import_option_get(options, i))
            cb_import_option_set(options, i, set ? "" : text);
    }
    return cb_json_check_keys(node, keys, job->error);
}

static bool load_world_file(const loading *job, const char *file, const cb_import_options *options)
{
    cb_scenario *scene = job->scene;
    scene->world_file = cb_pool_format(&scene->pool, "%s", file);
    return cb_partial_open(job->world, scene->world_file, options, job->error);
}

static bool load_world_in_place(const loading *job, const cJSON *node)
{
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++)
        if (cb_import_option_get(&job->source->import, i) &&
            strcmp(cb_import_option_list[i].name, "load") != 0)
            return cb_fail(job->error, CB_ERR_USAGE, "--%s has no effect on a world in place",
                           cb_import_option_list[i].name);
    job->scene->world = cb_world_from_json(node, job->error);
    return job->scene->world != NULL;
}

static bool load_world(const loading *job)
{
    cb_import_options options = job->source->import;
    if (job->source->world)
        return load_world_file(job, job->source->world, &options);

    const cJSON *node = cb_json_member(job->root, "world");
    if (!node)
        return in_file(job, cb_fail(job->error, CB_ERR_INPUT,
                                    "the scene has no \"world\"; add one, or use --world"));
    const cJSON *file = cJSON_IsObject(node) ? cb_json_member(node, "file") : node;
    if (!file)
        return in_file(job, load_world_in_place(job, node));
    const char *name;
    const bool ok = cb_json_as_string(file, &name, job->error) &&
                    (file == node || read_world_options(job, node, &options)) &&
                    load_world_file(job, beside_scene(job, name), &options);
    return file == node ? in_file(job, ok) : in_file_as_input(job, ok);
}

static void add_reach(const cb_scenario *scene, const cb_settings *settings,
                      const cb_column_set *stored, cb_column_set *wanted)
{
    const cb_lens lens = cb_scenario_lens(scene, settings);
    const size_t count = scene->path.frame_count, end = settings->frames.end;
    /* A coarse node that is in range has blocks from well outside it. */
    if (cb_scenario_lod(scene, settings) > 0)
        cb_column_set_add_all(wanted, stored);
    else
        cb_path_add_reach(wanted, stored, &scene->path, &lens, settings->frames.first,
                          end == 0 ? count : CB_MIN(end, count));
}

/* An edit may name any block of the world, even one that is found only far away. */
static bool lacks_an_edits_block(const cb_path *path, const cb_world *world)
{
    cb_block block;
    for (size_t i = 0; i < path->edit_count; i++)
        if (!path->edits[i].has_class &&
            !cb_blocks_find(&world->blocks, path->edits[i].name, &block))
            return true;
    return false;
}

static bool read_reach(const loading *job)
{
    cb_partial_load *load = job->world;
    cb_column_set wanted = {0};
    for (size_t i = 0; i < job->run_count; i++)
        add_reach(job->scene, job->runs[i], &load->stored, &wanted);
    bool ok = cb_partial_read(load, job->run_count ? &wanted : &load->stored, job->error);
    cb_column_set_free(&wanted);
    if (ok && lacks_an_edits_block(&job->scene->path, cb_import_world(load->import)))
        ok = cb_import_read(load->import, NULL, job->error);
    return ok;
}

/* Clears the columns that the runs' options replace, and notes those that are left. */
static void override_columns(const loading *job)
{
    cb_scenario *scene = job->scene;
    const unsigned replaced = job->run_count ? cb_settings_over_path(job->runs[0]) : 0;
    for (size_t i = 0; i < scene->path.frame_count; i++) {
        cb_frame *frame = &scene->path.frames[i];
        frame->distance = replaced & CB_VIEW_DISTANCE ? -1 : frame->distance;
        frame->fov = replaced & CB_VIEW_FOV ? 0 : frame->fov;
        scene->path_columns |=
            (frame->distance >= 0 ? CB_VIEW_DISTANCE : 0U) | (frame->fov > 0 ? CB_VIEW_FOV : 0U);
    }
}

/* Makes the chunks of a land that a run can reach, and their neighbours. */
static bool lay_reach(const cb_scenario *scene, const cb_settings *settings, cb_error *error)
{
    const cb_lens lens = cb_scenario_lens(scene, settings);
    const size_t count = scene->path.frame_count, end = settings->frames.end;
    cb_range last = {0};
    for (size_t i = 0; i < (end == 0 ? count : CB_MIN(end, count)); i++) {
        const cb_range range = cb_range_of_frame(&scene->path.frames[i], &lens);
        const cb_chunk_pos min = {range.min.x - 1, 0, range.min.z - 1};
        if (memcmp(&range, &last, sizeof range) != 0 &&
            !cb_land_lay(scene->world, min, range.max, error))
            return false;
        last = range;
    }
    return true;
}

/* A distance that an option gave is checked by the player, unless there is land to lay. With
 * levels, the player makes the land's nodes. */
static bool check_and_lay(const loading *job)
{
    const cb_scenario *scene = job->scene;
    for (size_t i = 0; i < CB_MAX(job->run_count, 1); i++) {
        const cb_settings *run = job->run_count ? job->runs[i] : &CB_DEFAULT_SETTINGS;
        const bool lays = scene->world->land && cb_scenario_lod(scene, run) == 0;
        int32_t distance;
        if ((lays || run->lens.distance < 0) &&
            !cb_scenario_distance(scene, run, &distance, job->error))
            return false;
        if (lays && !lay_reach(scene, run, job->error))
            return false;
    }
    return true;
}

/* Once the path is known: reads what is still needed of the world, and gives it to the scene. */
static bool finish_world(const loading *job)
{
    cb_scenario *scene = job->scene;
    cb_partial_load *load = job->world;
    override_columns(job);
    if (!load->import) {
        scene->world_hash = cb_world_hash(scene->world);
        return check_and_lay(job);
    }
    if (load->in_part && !read_reach(job))
        return false;
    scene->is_part = load->in_part;
    if (load->in_part) {
        scene->stored = load->stored;
        load->stored = (cb_column_set){0};
    } else {
        scene->world_hash = cb_world_hash(cb_import_world(load->import));
    }
    scene->world = cb_import_finish(load->import, &scene->report, job->error);
    return scene->world && check_and_lay(job);
}

/* ---- The path ---- */

static bool generate_path(const loading *job, cb_path_kind kind, const cb_path_options *options)
{
    cb_scenario *scene = job->scene;
    if (job->world->import)
        return cb_partial_generate(job->world, &scene->path, kind, options, job->error);
    return cb_path_generate(&scene->path, scene->world, kind, options, job->error) ||
           cb_fail_in(job->error, "the world");
}

/* {"file": ..., "fps": ...} or {"generate": ..., "seed": ...}. */
static bool read_path_options(const loading *job, const cJSON *node, cb_path_options *options)
{
    static const char *const keys[] = {"file", "generate", NULL};
    if (cb_json_member(node, "file") && cb_json_member(node, "generate"))
        return cb_json_fail(node, job->error, "expected \"file\" or \"generate\", not both");
    return cb_path_options_from_json(options, node, keys, job->error);
}

/* `name` is a kind of path, or else a file. */
static bool make_path(const loading *job, const char *name, cb_path_options *options)
{
    cb_scenario *scene = job->scene;
    cb_path_kind kind;
    if (!cb_path_texts_apply(&job->source->path_options, options, job->error))
        return false;
    scene->path_generated = cb_path_kind_parse(name, &kind);
    if (scene->path_generated)
        return generate_path(job, kind, options) && finish_world(job);
    scene->path_file = cb_pool_format(&scene->pool, "%s", name);
    if (cb_path_load(&scene->path, name, options, job->error))
        return finish_world(job) && (cb_path_bind(&scene->path, scene->world, job->error) ||
                                     cb_fail_in(job->error, "%s", name));
    const char *near = cb_suggest(cb_path_name(name), cb_path_kind_names, CB_PATH_KINDS);
    if (near && job->error->status == CB_ERR_IO && !strchr(cb_path_name(name), '.'))
        cb_error_set(job->error, CB_ERR_IO, "%s; did you mean \"%s\"?", job->error->message, near);
    return false;
}

static bool load_scene_path(const loading *job, const cJSON *node)
{
    cb_scenario *scene = job->scene;
    cb_path_options options = {0};
    const cJSON *generate = cJSON_IsObject(node) ? cb_json_member(node, "generate") : NULL;
    const cJSON *file = cJSON_IsObject(node) ? cb_json_member(node, "file") : node;
    if (!file && !generate)
        return cb_path_texts_apply(&job->source->path_options, &options, job->error) &&
               cb_path_from_json(&scene->path, node, &options, job->error) && finish_world(job) &&
               cb_path_bind(&scene->path, scene->world, job->error);

    const char *name;
    if (!cb_json_as_string(file ? file : generate, &name, job->error) ||
        (file != node && !read_path_options(job, node, &options)))
        return false;
    cb_path_kind kind;
    const bool is_kind = cb_path_kind_parse(name, &kind);
    if (generate && !is_kind)
        return cb_fail_unknown(job->error, CB_ERR_INPUT, "kind of path", name, cb_path_kind_names,
                               CB_PATH_KINDS);
    if (generate || (is_kind && file == node))
        return make_path(job, name, &options);
    const char *beside = beside_scene(job, name);
    return make_path(
        job, is_kind && beside[0] != '/' ? cb_pool_format(&scene->pool, "./%s", beside) : beside,
        &options);
}

static bool load_path(const loading *job)
{
    const cJSON *node = job->root ? cb_json_member(job->root, "path") : NULL;
    if (node && !job->source->path)
        return in_file_as_input(job, load_scene_path(job, node));
    return make_path(job, job->source->path ? job->source->path : "walk", &(cb_path_options){0});
}

/* ---- The rest ---- */

/* "1920x1080" or [1920, 1080]. */
static bool read_screen(const loading *job, const cJSON *node, cb_lens *lens)
{
    const char *text = cJSON_GetStringValue(node);
    double size[2];
    bool ok = text ? cb_args_reals(text, strchr(text, 'X') ? 'X' : 'x', 2, 1, CB_MAX_SCREEN_PX,
                                   size, NULL)
                   : cb_json_as_reals(node, 2, 1, CB_MAX_SCREEN_PX, size, NULL);
    for (int i = 0; ok && i < 2; i++)
        ok = size[i] == floor(size[i]);
    if (!ok)
        return cb_json_fail(node, job->error,
                            "expected \"WxH\" or [W, H], each a whole number from 1 to %d",
                            CB_MAX_SCREEN_PX);
    lens->width_px = (int32_t)size[0];
    lens->height_px = (int32_t)size[1];
    return true;
}

static bool read_view(const loading *job, const char **name, cb_range_choice *range)
{
    static const char *const keys[] = {"name",   "description", "world", "path", "distance", "fov",
                                       "screen", "ortho",       "range", "lod",  NULL};
    const cJSON *root = job->root;
    cb_error *error = job->error;
    if (cJSON_IsObject(root) && (cb_json_member(root, "boxes") || cb_json_member(root, "chunks")))
        return cb_fail(error, CB_ERR_INPUT, "this is a world, not a scene; use --world");
    if (cJSON_IsObject(root) && cb_json_member(root, "frames"))
        return cb_fail(error, CB_ERR_INPUT,
                       "a scene has no \"frames\"; if this is a path, use --path");
    if (!cb_json_check_keys(root, keys, error) || !cb_range_choice_from_json(root, range, error))
        return false;
    cb_lens *lens = &job->scene->lens;
    int64_t distance = cb_range_choice_distance(range, lens->distance);
    int64_t lod = 0;
    const cJSON *screen = cb_json_member(root, "screen");
    const bool ok =
        cb_json_get_string(root, "name", CB_JSON_OPTIONAL, name, error) &&
        cb_json_get_integer(root, "distance", CB_JSON_OPTIONAL, 0, CB_MAX_LOD_DISTANCE, &distance,
                            error) &&
        cb_json_get_real(root, "fov", CB_JSON_OPTIONAL, CB_MIN_FOV, CB_MAX_FOV, &lens->fov,
                         error) &&
        cb_json_get_real(root, "ortho", CB_JSON_OPTIONAL, CB_MIN_ORTHO_SIZE, CB_MAX_ORTHO_SIZE,
                         &job->scene->ortho, error) &&
        cb_json_get_integer(root, "lod", CB_JSON_OPTIONAL, 1, CB_MAX_LOD, &lod, error) &&
        (!screen || read_screen(job, screen, lens));
    job->scene->lod = (int32_t)lod;
    lens->distance = (int32_t)distance;
    return ok;
}

/* A folder's name, or a file's without its extension. */
static const char *stem(const char *file, cb_pool *pool)
{
    const char *name = cb_last_name(file, pool);
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name || cb_path_is_folder(file))
        return name;
    return cb_pool_format(pool, "%.*s", (int)(dot - name), name);
}

/* The scene's own name, and those of the inputs that the command line put in. */
static const char *full_name(const loading *job, const char *own)
{
    const cb_source *source = job->source;
    cb_pool *pool = &job->scene->pool;
    const char *name = own && *own ? own : stem(job->file ? job->file : source->world, pool);
    if (job->file && source->world)
        name = cb_pool_format(pool, "%s+%s", name, stem(source->world, pool));
    if (job->file && !source->path)
        return cb_pool_format(pool, "%s", name);
    const char *path = source->path ? stem(source->path, pool) : "walk";
    /* A path such as "hills.cave" names its world already. */
    const size_t length = strlen(name);
    return strncmp(path, name, length) == 0 && path[length] == '.'
               ? path
               : cb_pool_format(pool, "%s+%s", name, path);
}

static bool load(const loading *job)
{
    cb_scenario *scene = job->scene;
    const char *name = NULL;
    cb_range_choice range = {0};
    scene->lens = CB_DEFAULT_LENS;
    const bool ok = (!job->root || in_file(job, read_view(job, &name, &range))) &&
                    load_world(job) && load_path(job);
    cb_partial_close(job->world);
    if (!ok)
        return false;
    for (size_t i = 0; i < scene->path.frame_count; i++)
        if (!scene->path.frames[i].optics.range.given)
            scene->path.frames[i].optics.range = range;
    scene->name = full_name(job, name);
    scene->path_hash = cb_path_hash(&scene->path);
    return true;
}

static bool parse(loading *job, const void *bytes, size_t size)
{
    if (!cb_path_has_suffix(job->file, ".json") && !cb_json_sniff(bytes, size))
        return in_file(job, cb_fail(job->error, CB_ERR_INPUT,
                                    "a scene is a JSON object, and this is not; for a world or a "
                                    "path, use --world or --path"));
    cJSON *root = cb_json_parse(bytes, size, job->error);
    job->root = root;
    const bool ok = in_file(job, root != NULL) && load(job);
    cJSON_Delete(root);
    return ok;
}

bool cb_scenario_parse(cb_scenario *scene, const cb_source *source, const void *bytes, size_t size,
                       cb_error *error)
{
    *scene = (cb_scenario){0};
    cb_partial_load world = {0};
    loading job = {scene, source, source->scene, .world = &world, .error = error};
    if (parse(&job, bytes, size))
        return true;
    cb_scenario_free(scene);
    return false;
}

bool cb_scenario_load_for(cb_scenario *scene, const cb_settings *const *runs, size_t run_count,
                          cb_error *error)
{
    assert(run_count > 0);
    const cb_source *source = &runs[0]->source;
    const uint64_t start_ns = cb_now_ns();
    *scene = (cb_scenario){0};
    cb_partial_load world = {0};
    loading job = {scene,           source,        .runs = runs, .run_count = run_count,
                   .world = &world, .error = error};
    bool ok;
    if (source->scene) {
        cb_bytes bytes = {0};
        job.file = cb_scenario_find(source->scene, &scene->pool, error);
        ok = job.file && cb_file_read(job.file, CB_MAX_PATH_BYTES, &bytes, error) &&
             parse(&job, bytes.data, bytes.size);
        cb_bytes_free(&bytes);
    } else {
        ok =
            source->world ? load(&job) : cb_fail(error, CB_ERR_INPUT, "no scene or world is named");
    }
    scene->load_ms = (double)(cb_now_ns() - start_ns) / 1e6;
    if (!ok)
        cb_scenario_free(scene);
    return ok;
}

void cb_scenario_free(cb_scenario *scene)
{
    cb_column_set_free(&scene->stored);
    cb_world_destroy(scene->world);
    cb_path_free(&scene->path);
    cb_import_report_free(&scene->report);
    cb_pool_free(&scene->pool);
    *scene = (cb_scenario){0};
}

/* Each run has the hash of its own reach, whichever others were loaded with it. */
void cb_scenario_world_hash(const cb_scenario *scene, cb_settings *settings, uint64_t *hash)
{
    const char **load = &settings->source.import.load;
    *hash = scene->world_hash;
    if (scene->stored.count == 0) {
        if (*load && cb_text_same(*load, "reach"))
            *load = NULL; /* it is not a save, so it was loaded whole */
        return;
    }
    cb_column_set reach = {0};
    add_reach(scene, settings, &scene->stored, &reach);
    *hash = cb_world_part_hash(scene->world, &reach);
    cb_column_set_free(&reach);
    *load = "reach";
}

cb_lens cb_scenario_lens(const cb_scenario *scene, const cb_settings *settings)
{
    const cb_lens *own = &settings->lens;
    return (cb_lens){
        .fov = own->fov > 0 ? own->fov : scene->lens.fov,
        .width_px = own->width_px > 0 ? own->width_px : scene->lens.width_px,
        .height_px = own->height_px > 0 ? own->height_px : scene->lens.height_px,
        .distance = own->distance >= 0
                        ? own->distance
                        : cb_range_choice_distance(&settings->range, scene->lens.distance),
    };
}

int32_t cb_scenario_lod(const cb_scenario *scene, const cb_settings *settings)
{
    return settings->lod > 0 ? settings->lod : scene->lod;
}

bool cb_scenario_has_nodes(const cb_scenario *scene)
{
    bool has_nodes = scene->world->top_level > 0;
    for (size_t i = 0; i < scene->path.edit_count; i++)
        has_nodes |= cb_node_level(scene->path.edits[i].text.pos) > 0;
    return has_nodes;
}

bool cb_scenario_distance(const cb_scenario *scene, const cb_settings *settings, int32_t *distance,
                          cb_error *error)
{
    const cb_lens lens = cb_scenario_lens(scene, settings);
    *distance = 0;
    for (size_t i = 0; i < scene->path.frame_count; i++)
        *distance = CB_MAX(*distance, cb_frame_lens(&scene->path.frames[i], &lens).distance);
    return cb_scenario_has_nodes(scene) ||
           cb_lod_check_distance(cb_scenario_lod(scene, settings), *distance, error);
}

bool cb_scenario_frames(const cb_scenario *scene, const cb_settings *settings,
                        cb_frame_range *frames, cb_error *error)
{
    const size_t count = scene->path.frame_count;
    *frames = settings->frames;
    frames->end = frames->end == 0 ? count : CB_MIN(frames->end, count);
    if (frames->first >= frames->end)
        return cb_fail(error, CB_ERR_USAGE,
                       "%s: there is no frame %zu; the path has frames 0 to %zu", scene->name,
                       frames->first, count - 1);
    return true;
}
