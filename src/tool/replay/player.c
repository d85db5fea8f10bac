#include "tool/replay/player.h"

#include <stdlib.h>

#include "base/array.h"
#include "tool/plan/cullers.h"
#include "tool/plan/range.h"
#include "tool/plan/spec_text.h"
#include "tool/replay/caches.h"
#include "tool/replay/callgrind.h"
#include "tool/replay/drawing.h"
#include "tool/replay/entities.h"
#include "tool/replay/jobs.h"
#include "tool/replay/own_clock.h"
#include "tool/system/program.h"
#include "tool/worlds/lod.h"

/* One fills the caches; the branch predictors take a few more. */
#define REHEARSALS 3

struct cb_player {
    const cb_scenario *scene;
    cb_settings settings;
    cb_lens lens;
    /* Over the whole path, since a culler may size or tune itself by it and --frames must not
     * matter. */
    int32_t greatest_distance;
    cb_range_choice declared_range;
    cb_frame_range frames;
    size_t next; /* the frame to play; at or past frames.end between passes */
    cb_chain *chain;
    cb_shadow *shadow; /* the chain's to free; NULL without `sun` */
    cb_sun sun;
    cb_cull_result casters;
    char name[512]; /* of the culler, for the message if it crashes */
    cb_adapter_host host;
    uint64_t prepare_ns;
    size_t peak_bytes, heap_bytes;
    cb_pos_list changes;

    cb_code code;
    bool is_watched; /* it has a plug-in, which could hang this thread */
    cb_clock_mode clock_mode;
    bool has_entities;
    cb_entities entities;
    cb_pos_list skipped; /* the changes since the last step, if there are frames between */

    cb_jobs *jobs;
    cb_stream *stream;   /* of this pass */
    cb_drawing *drawing; /* NULL without `draw` */

    /* Without streaming. */
    cb_pos_list reach;
    cb_world *edited;    /* a copy of the scene's, if the path has edits */
    cb_pos_list touched; /* by this pass's edits */
    size_t touched_when_sorted;
    cb_lod *lod; /* NULL unless the culler gets nodes that are chosen from that world */
};

static bool append(cb_pos_list *list, const cb_pos_list *more, cb_error *error)
{
    for (size_t i = 0; i < more->count; i++)
        if (!cb_pos_list_push(list, more->items[i]))
            return cb_fail_memory(error);
    return true;
}

static bool rebuild(cb_player *player, const cb_pos_list *chunks, cb_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < chunks->count; i++) {
        cb_watch_set(player->is_watched);
        ok = cb_chain_rebuild(player->chain, player->host.world, chunks->items[i], error);
    }
    ok = ok && cb_chain_loaded(player->chain, error);
    cb_watch_set(false);
    return ok;
}

static bool aim(const cb_player *player, size_t index, cb_camera *camera, cb_error *error)
{
    const cb_frame *frame = &player->scene->path.frames[index];
    const cb_lens lens = cb_frame_lens(frame, &player->lens);
    cb_optics optics = frame->optics;
    if (player->settings.ortho > 0 || optics.ortho == 0)
        optics.ortho = player->settings.ortho > 0 ? player->settings.ortho : player->scene->ortho;
    if (player->settings.range.given || !optics.range.given)
        optics.range =
            player->settings.range.given ? player->settings.range : player->declared_range;
    return cb_optics_camera(&optics, &frame->pose, &lens, camera, error);
}

/* ---- A world that is all loaded ---- */

static bool follow_edits(cb_player *player, const cb_pos_list *chunks, cb_error *error)
{
    return player->lod ? cb_lod_edited(player->lod, chunks, error) : rebuild(player, chunks, error);
}

static bool edit_whole(cb_player *player, size_t index, cb_stream_frame *update, cb_error *error)
{
    const cb_path *path = &player->scene->path;
    const cb_frame *frame = &path->frames[index];
    *update = (cb_stream_frame){0};
    player->changes.count = 0;
    if (frame->edit_count == 0)
        return true;

    const uint64_t start_ns = cb_own_ns();
    for (size_t i = 0; i < frame->edit_count; i++) {
        const cb_path_edit *edit = &path->edits[frame->first_edit + i];
        if (!cb_path_edit_apply(edit, player->edited, &player->changes, error))
            return false;
    }
    cb_pos_list_sort(&player->changes);
    if (!follow_edits(player, &player->changes, error))
        return false;
    update->update_ns = cb_own_ns() - start_ns;
    update->rebuilt = player->changes.count;

    /* Repeats go whenever the list has doubled, so it follows the chunks and not the edits. */
    if (player->touched.count > 2 * player->touched_when_sorted) {
        cb_pos_list_sort(&player->touched);
        player->touched_when_sorted = player->touched.count;
    }
    return append(&player->touched, &player->changes, error);
}

static bool undo_edits(cb_player *player, cb_error *error)
{
    cb_pos_list *touched = &player->touched;
    cb_pos_list_sort(touched);
    for (size_t i = 0; i < touched->count; i++) {
        cb_chunk *original =
            cb_chunk_retain(cb_world_chunk(player->scene->world, touched->items[i]));
        if (!cb_world_put_chunk(player->edited, touched->items[i], original, error))
            return false;
    }
    const bool ok = follow_edits(player, touched, error);
    touched->count = player->touched_when_sorted = 0;
    return ok;
}

static bool prepare_whole(cb_player *player, cb_error *error)
{
    const cb_scenario *scene = player->scene;
    if (scene->path.edit_count > 0 && !(player->edited = cb_world_copy(scene->world)))
        return cb_fail_memory(error);
    player->host.world = player->edited ? player->edited : scene->world;
    if (player->settings.lod > 0) {
        player->lod = cb_lod_create(player->host.world, player->settings.lod, error);
        player->host.world = player->lod ? cb_lod_world(player->lod) : NULL;
        return player->lod != NULL;
    }
    if (scene->world->top_level > 0 ? !cb_world_list(scene->world, &player->reach, error)
                                    : !cb_reach_list(scene->world, &scene->path, &player->lens,
                                                     player->frames, &player->reach, error))
        return false;
    cb_own_clock_set(player->clock_mode);
    const uint64_t start_ns = cb_own_ns();
    const bool ok = rebuild(player, &player->reach, error);
    player->prepare_ns = cb_own_ns() - start_ns;
    cb_own_clock_set(CB_CLOCK_OURS);
    return ok;
}

/* Gives the culler the nodes for a frame that is played. A pass starts with an empty scene. Making
 * the nodes is the engine's work, and is not timed. */
static bool choose_nodes(cb_player *player, cb_step *step, bool starts_pass, cb_error *error)
{
    cb_pos_list *changes = &player->changes;
    step->changes = changes;
    step->lod = player->settings.lod;
    if (!cb_lod_choose(player->lod, &step->camera, changes, error) ||
        (starts_pass && !cb_world_list(player->host.world, changes, error)))
        return false;
    if (starts_pass)
        cb_scene_reset(player->chain->scene);
    const uint64_t start_ns = cb_own_ns();
    const bool ok = rebuild(player, changes, error);
    const uint64_t spent_ns = cb_own_ns() - start_ns;
    step->update = (cb_stream_frame){0};
    if (starts_pass)
        player->prepare_ns = spent_ns;
    else if (changes->count > 0)
        step->update = (cb_stream_frame){.update_ns = spent_ns, .rebuilt = changes->count};
    return ok;
}

/* ---- A world that streams ---- */

static bool restart_stream(cb_player *player, cb_error *error)
{
    const cb_stream_setup setup = {
        .settings = cb_player_streaming(player),
        .world = player->scene->world,
        .chain = player->chain,
        .real_time = player->settings.real_time,
        .sink = player->drawing ? cb_drawing_sink(player->drawing) : NULL,
    };
    cb_stream_destroy(player->stream);
    player->stream = cb_stream_create(&setup, error);
    if (!player->stream)
        return false;
    player->host.world = cb_stream_world(player->stream);
    if (!player->settings.preload)
        return true;
    cb_camera camera;
    return aim(player, 0, &camera, error) && cb_stream_preload(player->stream, &camera, error);
}

static bool update_stream(cb_player *player, size_t index, cb_step *step, cb_error *error)
{
    const cb_path *path = &player->scene->path;
    const cb_frame *frame = &path->frames[index];
    for (size_t i = 0; i < frame->edit_count; i++) {
        const cb_path_edit *edit = &path->edits[frame->first_edit + i];
        if (!cb_stream_edit(player->stream, edit, error))
            return false;
    }
    /* The threads that run meanwhile are the stream's workers, and no part of the frame's time. */
    if (player->clock_mode == CB_CLOCK_OUTSIDE && player->settings.streaming.workers > 0)
        cb_own_clock_set(CB_CLOCK_OURS);
    const bool ok = cb_stream_update(player->stream, &step->camera, &step->update, error);
    cb_own_clock_set(player->clock_mode);
    player->prepare_ns = cb_stream_prepare_ns(player->stream);
    return ok;
}

/* ---- Either ---- */

/* All that comes before a frame's cull. */
static bool update(cb_player *player, size_t index, cb_step *step, cb_error *error)
{
    cb_crash_set_frame((long)index);
    const bool ok = aim(player, index, &step->camera, error) &&
                    (player->stream ? update_stream(player, index, step, error)
                                    : edit_whole(player, index, &step->update, error));
    return ok || cb_fail_in(error, "%s: frame %zu", player->scene->name, index);
}

/* Does all that comes before the first frame's cull. */
static bool start_pass(cb_player *player, cb_step *step, cb_error *error)
{
    cb_jobs_finish(player->jobs); /* of a pass that was cut short */
    if (player->drawing)
        cb_drawing_reset(player->drawing);
    if (player->settings.stream ? !restart_stream(player, error) : !undo_edits(player, error))
        return false;
    cb_view_reset(player->chain->view);
    for (size_t index = 0; index <= player->frames.first; index++)
        if (!update(player, index, step, error))
            return false;
    player->next = player->frames.first;
    if (player->stream)
        return cb_world_list(player->host.world, &player->changes, error);
    player->changes.count = 0;
    return append(&player->changes, &player->reach, error) &&
           append(&player->changes, &player->touched, error);
}

/* Does all that comes before the cull of a later frame, and for the frames skipped to reach it. */
static bool advance(cb_player *player, cb_step *step, cb_error *error)
{
    const size_t stride = cb_frame_step(player->frames);
    player->skipped.count = 0;
    for (size_t index = player->next - stride + 1; index <= player->next; index++) {
        if (!update(player, index, step, error))
            return false;
        step->changes = player->stream ? cb_stream_changes(player->stream) : &player->changes;
        if (stride > 1 && !append(&player->skipped, step->changes, error))
            return false;
    }
    if (stride > 1) {
        cb_pos_list_sort(&player->skipped);
        step->changes = &player->skipped;
    }
    return true;
}

static bool find_casters(cb_player *player, cb_step *step, cb_error *error)
{
    if (!player->shadow)
        return true;
    const cb_chunk_pos *chunks;
    size_t count;
    const uint64_t start_ns = cb_own_ns();
    const bool ok = cb_shadow_cull(player->shadow, &player->sun, &chunks, &count, error);
    step->shadow_ns = cb_own_ns() - start_ns;
    step->sun = player->sun.toward;
    player->casters = (cb_cull_result){.chunks = (cb_chunk_pos *)chunks, .count = count};
    step->casters = &player->casters;
    return ok;
}

static bool cull(cb_player *player, cb_step *step, cb_error *error)
{
    cb_view *view = player->chain->view;
    cb_view_set_frame(view, step->frame);
    const cb_chunk_pos *chunks;
    size_t count;
    player->host.garbage = (cb_garbage){0};
    player->host.camera = &step->camera;
    cb_watch_set(player->is_watched);
    const uint64_t start_ns = cb_own_ns();
    const uint64_t waited_ns = cb_own_clock_away().waited_ns;
    const bool ok = cb_view_cull(view, &step->camera, &chunks, &count, error);
    step->cull_ns = cb_own_ns() - start_ns;
    cb_watch_set(false);
    /* This thread's wait for another process is no part of the time. */
    if (player->code != CB_CODE_PROGRAM)
        step->waited_ns = cb_own_clock_away().waited_ns - waited_ns;
    step->garbage = player->host.garbage;
    step->result = cb_view_result(view);
    step->floors = player->settings.floors ? cb_view_floors(view) : NULL;
    return ok || cb_fail_in(error, "%s: frame %zu", player->scene->name, step->frame);
}

static void rehearse(cb_player *player, cb_step *step)
{
    for (int i = 0; i < REHEARSALS; i++) {
        (void)(cull(player, step, NULL) && find_casters(player, step, NULL));
        cb_view_reset(player->chain->view);
    }
}

static bool play(cb_player *player, cb_caches caches, cb_step *step, cb_error *error)
{
    const bool first = player->next >= player->frames.end;
    *step = (cb_step){.changes = &player->changes};
    if (!(first ? start_pass : advance)(player, step, error) ||
        (player->lod && !choose_nodes(player, step, first, error)))
        return false;
    step->frame = player->next;
    step->world = player->host.world;
    player->next += cb_frame_step(player->frames);

    if (player->has_entities && !cb_entities_follow(&player->entities, step, first))
        return cb_fail_memory(error);
    if (player->drawing && !cb_drawing_update(player->drawing, step, first, error))
        return false;
    const cb_frame *frame = &player->scene->path.frames[step->frame];
    const double seconds = first ? 0 : frame->t - (frame - cb_frame_step(player->frames))->t;
    const bool cold = player->host.cold = caches == CB_CACHES_COLD;
    uint64_t job_ns = 0;
    CALLGRIND_TOGGLE_COLLECT; /* --instructions counts from here to the next */
    if (!cb_jobs_before_frame(player->jobs, seconds, cold, &job_ns, error) ||
        (cold && !cb_caches_empty(error)))
        return false;
    if (caches == CB_CACHES_WARM && first)
        rehearse(player, step);
    if (!cull(player, step, error))
        return false;
    if (player->chain->info->background) {
        const uint64_t take_ns = cb_jobs_take(player->jobs);
        if (player->next >= player->frames.end)
            job_ns += cb_jobs_finish(player->jobs);
        step->main_ns = step->result->main_ns + take_ns;
        step->cull_ns += take_ns + job_ns;
    }
    if (player->has_entities)
        cb_entities_test(&player->entities, player->chain->view, step);
    if (!find_casters(player, step, error))
        return false;
    CALLGRIND_TOGGLE_COLLECT;
    const size_t bytes = cb_scene_memory(player->chain->scene);
    player->peak_bytes = CB_MAX(player->peak_bytes, bytes);

    const cb_error *cause = &player->host.error;
    return !player->host.failed || cb_fail(error, cause->status, "%s", cause->message);
}

/* A crash meanwhile is reported as the culler's. */
bool cb_player_step_with(cb_player *player, cb_caches caches, cb_step *step, cb_error *error)
{
    cb_crash_blame(player->name);
    cb_own_clock_set(player->clock_mode);
    bool ok = play(player, caches, step, error);
    if (ok && player->drawing) {
        cb_crash_blame("the OpenGL driver");
        ok = cb_drawing_draw(player->drawing, step, error);
        cb_crash_blame(player->name);
    }
    cb_own_clock_set(CB_CLOCK_OURS);
    cb_crash_set_frame(-1);
    /* Other threads may still be in the culler's code. */
    const bool has_workers = player->stream && player->settings.streaming.workers > 0;
    if (!has_workers && !player->chain->info->background)
        cb_crash_blame(NULL);
    return ok;
}

bool cb_player_step(cb_player *player, cb_step *step, cb_error *error)
{
    return cb_player_step_with(player, CB_CACHES_AS_FOUND, step, error);
}

bool cb_player_count_pixels(cb_player *player, cb_step *step, cb_error *error)
{
    return !player->drawing || cb_drawing_count_pixels(player->drawing, step, error);
}

void cb_player_rewind(cb_player *player)
{
    player->next = player->frames.end;
}

/* Only the library's cullers, with no job on another thread, are known never to wait. */
static cb_clock_mode choose_clock_mode(const cb_player *player)
{
    bool ours = !player->settings.draw && !player->chain->info->background;
    for (cb_link_text link = {0}; cb_next_link(player->settings.culler, &link);)
        ours &= link.table && cb_culler_is_built_in(link.table);
    return ours ? CB_CLOCK_OURS : CB_CLOCK_OUTSIDE;
}

/* The round range of the first link that has one, unless no frame would use it. */
static bool take_declared_range(cb_player *player, cb_error *error)
{
    const cb_path *path = &player->scene->path;
    bool is_needed = false;
    for (size_t i = 0; !player->settings.range.given && i < path->frame_count; i++)
        is_needed |= !path->frames[i].optics.range.given;
    const cb_culler_info *info = player->chain->info;
    for (size_t i = 0; is_needed && i < info->link_count; i++) {
        const cb_culler_traits *own = &info->links[i].traits;
        if (own->range == CB_RANGE_CUBE)
            continue;
        player->declared_range = (cb_range_choice){true, own->range, own->range_blocks};
        return cb_camera_set_range(&(cb_camera){0}, own->range, own->range_blocks, error) ||
               cb_fail_in(error, "%s: the range that it declares", player->name);
    }
    return true;
}

static bool open_culler(cb_player *player, cb_error *error)
{
    player->host.frames = player->frames;
    player->host.path_frames = player->scene->path.frame_count;
    const cb_chain_setup setup = {
        .spec = player->settings.culler,
        .opts = player->settings.opts,
        .isa = player->settings.isa,
        .max_distance = player->greatest_distance,
        .world = player->scene->world,
        .host = &player->host,
    };
    player->chain = cb_chain_open(&setup, error);
    if (!player->chain || !take_declared_range(player, error))
        return false;
    player->clock_mode = choose_clock_mode(player);
    for (cb_link_text link = {0}; cb_next_link(player->settings.culler, &link);) {
        const bool is_plugin = link.loader && !link.loader->gets_host;
        /* Valgrind would count the watching thread's work, which depends on timing. */
        player->is_watched |= is_plugin && !RUNNING_ON_VALGRIND;
        if (link.loader && player->code != CB_CODE_PROGRAM)
            player->code = is_plugin ? CB_CODE_PLUG_IN : CB_CODE_PROGRAM;
    }
    player->jobs = cb_jobs_create(player->chain->view, &player->settings, error);
    return player->jobs != NULL;
}

static bool open_shadow(cb_player *player, cb_error *error)
{
    if (!player->settings.sun.on)
        return true;
    player->sun.size = sizeof player->sun;
    cb_sun_direction(&player->settings.sun, player->sun.toward);
    player->host.sun = player->sun.toward;
    player->shadow = cb_shadow_create(player->chain->view, error);
    return player->shadow != NULL;
}

static bool open_drawing(cb_player *player, cb_error *error)
{
    if (!player->settings.draw)
        return cb_drawing_refuse_gpu_links(player->chain->info, error);
    player->drawing = cb_drawing_open(&player->settings, player->chain->info, error);
    return player->drawing != NULL;
}

static bool check_levels(const cb_scenario *scene, const cb_settings *settings, cb_error *error)
{
    const bool has_nodes = cb_scenario_has_nodes(scene);
    const char *misfit = NULL;
    if (settings->stream && (has_nodes || settings->lod > 0))
        misfit =
            "--stream is for chunks alone; with levels of detail, nodes come and go without it";
    else if (has_nodes && settings->lod > 0)
        misfit = "--lod makes nodes from blocks, and the scene has nodes of its own";
    else if (settings->lod > 0 && scene->world->land && scene->path.edit_count > 0)
        misfit = "with --lod, land is not made into blocks, so the path cannot edit it";
    return !misfit || cb_fail(error, CB_ERR_USAGE, "%s: %s", scene->name, misfit);
}

cb_player *cb_player_open(const cb_scenario *scene, const cb_settings *settings, cb_error *error)
{
    if (settings->floors && settings->unit != CB_UNIT_16) {
        cb_error_set(error, CB_ERR_USAGE, "floors belong to chunks, so --floors needs --unit 16");
        return NULL;
    }
    cb_player *player = calloc(1, sizeof *player);
    if (!player) {
        cb_error_set(error, CB_ERR_MEMORY, "out of memory");
        return NULL;
    }
    player->scene = scene;
    player->settings = *settings;
    player->settings.lod = cb_scenario_lod(scene, settings);
    player->lens = cb_scenario_lens(scene, settings);
    player->has_entities = cb_world_has_entities(scene->world);
    snprintf(player->name, sizeof player->name, "culler %s", settings->culler);
    const size_t heap_bytes = cb_heap_bytes();
    cb_crash_blame(player->name);
    if (!cb_scenario_frames(scene, settings, &player->frames, error) ||
        !cb_scenario_distance(scene, settings, &player->greatest_distance, error) ||
        !check_levels(scene, &player->settings, error) || !open_culler(player, error) ||
        !open_shadow(player, error) || !open_drawing(player, error) ||
        (!settings->stream && !prepare_whole(player, error))) {
        cb_player_close(player);
        return NULL;
    }
    cb_crash_blame(NULL);
    if (player->chain->hides_memory && !settings->draw)
        player->heap_bytes = CB_MAX(cb_heap_bytes(), heap_bytes) - heap_bytes;
    cb_player_rewind(player);
    return player;
}

void cb_player_close(cb_player *player)
{
    if (!player)
        return;
    cb_crash_blame(player->name);
    cb_stream_destroy(player->stream);
    cb_jobs_destroy(player->jobs);
    cb_chain_close(player->chain);
    cb_crash_blame(NULL);
    cb_drawing_close(player->drawing);
    cb_lod_destroy(player->lod);
    cb_world_destroy(player->edited);
    cb_entities_free(&player->entities);
    cb_pos_list_free(&player->skipped);
    cb_pos_list_free(&player->changes);
    cb_pos_list_free(&player->reach);
    cb_pos_list_free(&player->touched);
    free(player);
}

cb_frame_range cb_player_frames(const cb_player *player)
{
    return player->frames;
}

const cb_chain *cb_player_chain(const cb_player *player)
{
    return player->chain;
}

cb_range_choice cb_player_declared_range(const cb_player *player)
{
    return player->declared_range;
}

cb_code cb_player_code(const cb_player *player)
{
    return player->code;
}

bool cb_player_tests_boxes(const cb_player *player)
{
    return player->has_entities;
}

cb_stream_settings cb_player_streaming(const cb_player *player)
{
    return cb_stream_budgets(player->settings.streaming, player->greatest_distance);
}

cb_renderer_info cb_player_renderer(const cb_player *player)
{
    return player->drawing ? cb_drawing_describe(player->drawing) : (cb_renderer_info){0};
}

double cb_player_prepare_ms(const cb_player *player)
{
    return (double)player->prepare_ns / 1e6;
}

size_t cb_player_peak_bytes(const cb_player *player)
{
    return player->chain->hides_memory ? 0 : player->peak_bytes;
}

size_t cb_player_heap_bytes(const cb_player *player)
{
    return player->heap_bytes;
}
