#include "tool/replay/player.h"

#include "tool/plan/cullers.h"
#include "tool/plan/spec_text.h"
#include "tool/replay/caches.h"
#include "tool/replay/callgrind.h"
#include "tool/replay/drawing.h"
#include "tool/replay/entities.h"
#include "tool/replay/feed.h"
#include "tool/replay/jobs.h"
#include "tool/replay/own_clock.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

/* One fills the caches; the branch predictors take a few more. */
#define REHEARSALS 3

struct cb_player {
    const cb_scenario *scene;
    cb_settings settings;
    cb_lens lens;
    cb_player_facts facts;
    size_t next;    /* the frame to play; at or past the end of the frames between passes */
    char name[512]; /* of the culler, for the message if it crashes */
    cb_adapter_host host;
    cb_feed feed;
    cb_entities entities;
    cb_jobs *jobs;
    cb_drawing *drawing; /* NULL without `draw` */

    cb_shadow *shadow; /* the chain's to free; NULL without `sun` */
    cb_sun sun;
    cb_cull_result casters;
};

/* ---- Playing ---- */

static bool aim(const cb_player *player, size_t index, cb_camera *camera, cb_error *error)
{
    const cb_frame *frame = &player->scene->path.frames[index];
    const cb_lens lens = cb_frame_lens(frame, &player->lens);
    cb_optics optics = frame->optics;
    if (player->settings.ortho > 0 || optics.ortho == 0)
        optics.ortho = player->settings.ortho > 0 ? player->settings.ortho : player->scene->ortho;
    if (player->settings.range.given || !optics.range.given)
        optics.range =
            player->settings.range.given ? player->settings.range : player->facts.declared_range;
    return cb_optics_camera(&optics, &frame->pose, &lens, camera, error);
}

static bool start_pass(cb_player *player, cb_error *error)
{
    cb_jobs_finish(player->jobs); /* of a pass that was cut short */
    if (player->drawing)
        cb_drawing_reset(player->drawing);
    cb_camera camera;
    if (!aim(player, 0, &camera, error))
        return cb_fail_in(error, "%s: frame 0", player->scene->name);
    if (!cb_feed_restart(&player->feed, &camera, error))
        return false;
    cb_view_reset(player->facts.chain->view);
    player->next = player->facts.frames.first;
    return true;
}

/* Does all that comes before the next frame's cull, and for the frames from `index` up to it. */
static bool advance(cb_player *player, size_t index, cb_step *step, cb_error *error)
{
    for (; index <= player->next; index++) {
        cb_crash_set_frame((long)index);
        if (!aim(player, index, &step->camera, error) ||
            !cb_feed_update(&player->feed, index, step, error))
            return cb_fail_in(error, "%s: frame %zu", player->scene->name, index);
    }
    step->frame = player->next;
    player->next += cb_frame_step(player->facts.frames);
    return cb_feed_finish(&player->feed, step, error);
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
    cb_view *view = player->facts.chain->view;
    cb_view_set_frame(view, step->frame);
    const cb_chunk_pos *chunks;
    size_t count;
    player->host.garbage = (cb_garbage){0};
    player->host.camera = &step->camera;
    cb_watch_set(player->feed.is_watched);
    const uint64_t start_ns = cb_own_ns();
    const uint64_t waited_ns = cb_own_clock_away().waited_ns;
    const bool ok = cb_view_cull(view, &step->camera, &chunks, &count, error);
    step->cull_ns = cb_own_ns() - start_ns;
    cb_watch_set(false);
    /* This thread's wait for another process is no part of the time. */
    if (player->facts.code != CB_CODE_PROGRAM)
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
        cb_view_reset(player->facts.chain->view);
    }
}

static bool play(cb_player *player, cb_caches caches, cb_step *step, cb_error *error)
{
    const bool first = player->next >= player->facts.frames.end;
    const size_t stride = cb_frame_step(player->facts.frames);
    *step = (cb_step){0};
    if ((first && !start_pass(player, error)) ||
        !advance(player, first ? 0 : player->next - stride + 1, step, error))
        return false;
    player->host.world = step->world;
    player->facts.prepare_ms = (double)player->feed.prepare_ns / 1e6;

    if (player->facts.tests_boxes)
        cb_entities_follow(&player->entities, step, first);
    if (player->drawing && !cb_drawing_update(player->drawing, step, first, error))
        return false;
    const cb_frame *frame = &player->scene->path.frames[step->frame];
    const double seconds = first ? 0 : frame->t - (frame - stride)->t;
    const bool cold = player->host.cold = caches == CB_CACHES_COLD;
    uint64_t job_ns = 0;
    CALLGRIND_TOGGLE_COLLECT; /* --instructions counts from here to the next */
    cb_jobs_before_frame(player->jobs, seconds, cold, &job_ns);
    if (cold)
        cb_caches_empty();
    if (caches == CB_CACHES_WARM && first)
        rehearse(player, step);
    if (!cull(player, step, error))
        return false;
    if (player->facts.chain->info->background) {
        const uint64_t take_ns = cb_jobs_take(player->jobs);
        if (player->next >= player->facts.frames.end)
            job_ns += cb_jobs_finish(player->jobs);
        step->main_ns = step->result->main_ns + take_ns;
        step->cull_ns += take_ns + job_ns;
    }
    if (player->facts.tests_boxes)
        cb_entities_test(&player->entities, player->facts.chain->view, step);
    if (!find_casters(player, step, error))
        return false;
    CALLGRIND_TOGGLE_COLLECT;
    const size_t bytes = cb_scene_memory(player->facts.chain->scene);
    if (!player->facts.chain->hides_memory)
        player->facts.peak_bytes = CB_MAX(player->facts.peak_bytes, bytes);

    const cb_error *cause = &player->host.error;
    return !player->host.failed || cb_fail(error, cause->status, "%s", cause->message);
}

/* A crash meanwhile is reported as the culler's. */
bool cb_player_step_with(cb_player *player, cb_caches caches, cb_step *step, cb_error *error)
{
    cb_crash_blame(player->name);
    cb_own_clock_set(player->feed.clock_mode);
    bool ok = play(player, caches, step, error);
    if (ok && player->drawing) {
        cb_crash_blame("the OpenGL driver");
        ok = cb_drawing_draw(player->drawing, step, error);
        cb_crash_blame(player->name);
    }
    cb_own_clock_set(CB_CLOCK_OURS);
    cb_crash_set_frame(-1);
    /* Other threads may still be in the culler's code. */
    const bool has_workers = player->settings.stream && player->settings.streaming.workers > 0;
    if (!has_workers && !player->facts.chain->info->background)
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
    player->next = player->facts.frames.end;
}

/* ---- Opening ---- */

/* Only the library's cullers, with no job on another thread, are known never to wait. */
static cb_clock_mode choose_clock_mode(const cb_player *player)
{
    bool ours = !player->settings.draw && !player->facts.chain->info->background;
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
    const cb_culler_info *info = player->facts.chain->info;
    for (size_t i = 0; is_needed && i < info->link_count; i++) {
        const cb_culler_traits *own = &info->links[i].traits;
        if (own->range == CB_RANGE_CUBE)
            continue;
        player->facts.declared_range = (cb_range_choice){true, own->range, own->range_blocks};
        return cb_camera_set_range(&(cb_camera){0}, own->range, own->range_blocks, error) ||
               cb_fail_in(error, "%s: the range that it declares", player->name);
    }
    return true;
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

static bool open_culler(cb_player *player, cb_error *error)
{
    /* Over the whole path, since a culler may size or tune itself by it, whatever the frames. */
    int32_t distance;
    if (!cb_scenario_distance(player->scene, &player->settings, &distance, error) ||
        !check_levels(player->scene, &player->settings, error))
        return false;
    player->facts.streaming = player->settings.streaming =
        cb_stream_budgets(player->settings.streaming, distance);
    player->host.frames = player->facts.frames;
    player->host.path_frames = player->scene->path.frame_count;
    const cb_chain_setup setup = {
        .spec = player->settings.culler,
        .opts = player->settings.opts,
        .isa = player->settings.isa,
        .max_distance = distance,
        .world = player->scene->world,
        .host = &player->host,
    };
    player->facts.chain = player->feed.chain = cb_chain_open(&setup, error);
    if (!player->facts.chain || !take_declared_range(player, error))
        return false;
    player->feed.clock_mode = choose_clock_mode(player);
    for (cb_link_text link = {0}; cb_next_link(player->settings.culler, &link);) {
        const bool is_plugin = link.loader && !link.loader->gets_host;
        /* Valgrind would count the watching thread's work, which depends on timing. */
        player->feed.is_watched |= is_plugin && !RUNNING_ON_VALGRIND;
        if (link.loader && player->facts.code != CB_CODE_PROGRAM)
            player->facts.code = is_plugin ? CB_CODE_PLUG_IN : CB_CODE_PROGRAM;
    }
    player->jobs = cb_jobs_create(player->facts.chain->view, &player->settings, error);
    return player->jobs != NULL;
}

static bool open_shadow(cb_player *player, cb_error *error)
{
    if (!player->settings.sun.on)
        return true;
    player->sun.size = sizeof player->sun;
    cb_sun_direction(&player->settings.sun, player->sun.toward);
    player->host.sun = player->sun.toward;
    player->shadow = cb_shadow_create(player->facts.chain->view, error);
    return player->shadow != NULL;
}

static bool open_drawing(cb_player *player, cb_error *error)
{
    if (!player->settings.draw)
        return cb_drawing_refuse_gpu_links(player->facts.chain->info, error);
    player->drawing = cb_drawing_open(&player->settings, player->facts.chain->info, error);
    if (!player->drawing)
        return false;
    player->facts.renderer = cb_drawing_describe(player->drawing);
    player->feed.sink = cb_drawing_sink(player->drawing);
    return true;
}

cb_player *cb_player_open(const cb_scenario *scene, const cb_settings *settings, cb_error *error)
{
    if (settings->floors && settings->unit != CB_UNIT_16)
        return cb_fail_null(error, CB_ERR_USAGE,
                            "floors belong to chunks, so --floors needs --unit 16");
    cb_player *player = cb_new(1, sizeof *player);
    player->scene = player->feed.scene = scene;
    player->settings = *settings;
    player->feed.settings = &player->settings;
    player->settings.lod = cb_scenario_lod(scene, settings);
    player->lens = cb_scenario_lens(scene, settings);
    player->facts.tests_boxes = cb_world_has_entities(scene->world);
    snprintf(player->name, sizeof player->name, "culler %s", settings->culler);
    const size_t heap_bytes = cb_heap_bytes();
    cb_crash_blame(player->name);
    if (!cb_scenario_frames(scene, settings, &player->facts.frames, error) ||
        !open_culler(player, error) || !open_shadow(player, error) ||
        !open_drawing(player, error) || !cb_feed_open(&player->feed, player->facts.frames, error)) {
        cb_player_close(player);
        return NULL;
    }
    cb_crash_blame(NULL);
    if (player->facts.chain->hides_memory && !settings->draw)
        player->facts.heap_bytes = CB_MAX(cb_heap_bytes(), heap_bytes) - heap_bytes;
    player->facts.prepare_ms = (double)player->feed.prepare_ns / 1e6;
    cb_player_rewind(player);
    return player;
}

void cb_player_close(cb_player *player)
{
    if (!player)
        return;
    cb_crash_blame(player->name);
    cb_feed_close(&player->feed);
    cb_jobs_destroy(player->jobs);
    cb_chain_close(player->facts.chain);
    cb_crash_blame(NULL);
    cb_drawing_close(player->drawing);
    cb_entities_free(&player->entities);
    free(player);
}

const cb_player_facts *cb_player_describe(const cb_player *player)
{
    return &player->facts;
}
