#include "tool/replay/feed.h"

#include "tool/plan/range.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

static void append(cb_pos_list *list, const cb_pos_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        cb_pos_list_add(list, more->items[i]);
}

static bool rebuild(cb_feed *feed, const cb_pos_list *chunks, cb_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < chunks->count; i++) {
        cb_watch_set(feed->is_watched);
        ok = cb_chain_rebuild(feed->chain, feed->world, chunks->items[i], error);
    }
    ok = ok && cb_chain_loaded(feed->chain, error);
    cb_watch_set(false);
    return ok;
}

/* ---- A world that is all loaded ---- */

static bool follow_edits(cb_feed *feed, const cb_pos_list *chunks, cb_error *error)
{
    return feed->lod ? cb_lod_edited(feed->lod, chunks, error) : rebuild(feed, chunks, error);
}

static bool edit_whole(cb_feed *feed, const cb_frame *frame, cb_step *step, cb_error *error)
{
    step->update = (cb_stream_frame){0};
    feed->edits.count = 0;
    if (frame->edit_count == 0)
        return true;

    const cb_path_edit *edits = &feed->scene->path.edits[frame->first_edit];
    const uint64_t start_ns = cb_own_ns();
    for (size_t i = 0; i < frame->edit_count; i++)
        if (!cb_path_edit_apply(&edits[i], feed->edited, &feed->edits, error))
            return false;
    cb_pos_list_sort(&feed->edits);
    if (!follow_edits(feed, &feed->edits, error))
        return false;
    step->update.update_ns = cb_own_ns() - start_ns;
    step->update.rebuilt = feed->edits.count;

    /* Repeats go whenever the list has doubled, so it follows the chunks and not the edits. */
    if (feed->touched.count > 2 * feed->touched_when_sorted) {
        cb_pos_list_sort(&feed->touched);
        feed->touched_when_sorted = feed->touched.count;
    }
    append(&feed->touched, &feed->edits);
    return true;
}

static bool undo_edits(cb_feed *feed, cb_error *error)
{
    cb_pos_list *touched = &feed->touched;
    cb_pos_list_sort(touched);
    for (size_t i = 0; i < touched->count; i++) {
        cb_chunk *original = cb_chunk_retain(cb_world_chunk(feed->scene->world, touched->items[i]));
        if (!cb_world_put_chunk(feed->edited, touched->items[i], original, error))
            return false;
    }
    const bool ok = follow_edits(feed, touched, error);
    touched->count = feed->touched_when_sorted = 0;
    return ok;
}

/* Gives the culler the nodes for a frame that is played. A pass starts with an empty scene. Making
 * the nodes is the engine's work, and is not timed. */
static bool choose_nodes(cb_feed *feed, cb_step *step, cb_error *error)
{
    step->lod = feed->settings->lod;
    if (!cb_lod_choose(feed->lod, &step->camera, &feed->changes, error))
        return false;
    if (feed->starts_pass) {
        cb_need(cb_world_list(feed->world, &feed->changes, NULL));
        cb_scene_reset(feed->chain->scene);
    }
    const uint64_t start_ns = cb_own_ns();
    const bool ok = rebuild(feed, &feed->changes, error);
    const uint64_t spent_ns = cb_own_ns() - start_ns;
    step->update = (cb_stream_frame){0};
    if (feed->starts_pass)
        feed->prepare_ns = spent_ns;
    else if (feed->changes.count > 0)
        step->update = (cb_stream_frame){.update_ns = spent_ns, .rebuilt = feed->changes.count};
    return ok;
}

/* ---- A world that streams ---- */

static bool restart_stream(cb_feed *feed, const cb_camera *camera, cb_error *error)
{
    const cb_stream_setup setup = {feed->settings->streaming, feed->scene->world, feed->chain,
                                   .real_time = feed->settings->real_time, .sink = feed->sink};
    cb_stream_destroy(feed->stream);
    if (!(feed->stream = cb_stream_create(&setup, error)))
        return false;
    feed->world = cb_stream_world(feed->stream);
    return !feed->settings->preload || cb_stream_preload(feed->stream, camera, error);
}

static bool update_stream(cb_feed *feed, const cb_frame *frame, cb_step *step, cb_error *error)
{
    for (size_t i = 0; i < frame->edit_count; i++)
        if (!cb_stream_edit(feed->stream, &feed->scene->path.edits[frame->first_edit + i], error))
            return false;
    /* The threads that run meanwhile are the stream's workers, and no part of the frame's time. */
    if (feed->clock_mode == CB_CLOCK_OUTSIDE && feed->settings->streaming.workers > 0)
        cb_own_clock_set(CB_CLOCK_OURS);
    const bool ok = cb_stream_update(feed->stream, &step->camera, &step->update, error);
    cb_own_clock_set(feed->clock_mode);
    feed->prepare_ns = cb_stream_prepare_ns(feed->stream);
    return ok;
}

/* ---- Either ---- */

bool cb_feed_open(cb_feed *feed, cb_frame_range frames, cb_error *error)
{
    const cb_scenario *scene = feed->scene;
    if (feed->settings->stream)
        return true;
    feed->edited = scene->path.edit_count > 0 ? cb_world_copy(scene->world) : NULL;
    feed->world = feed->edited ? feed->edited : scene->world;
    if (feed->settings->lod > 0) {
        feed->lod = cb_lod_create(feed->world, feed->settings->lod, error);
        feed->world = feed->lod ? cb_lod_world(feed->lod) : NULL;
        return feed->lod != NULL;
    }
    const cb_lens lens = cb_scenario_lens(scene, feed->settings);
    if (scene->world->top_level > 0)
        cb_need(cb_world_list(scene->world, &feed->reach, NULL));
    else
        cb_reach_list(scene->world, &scene->path, &lens, frames, &feed->reach);
    cb_own_clock_set(feed->clock_mode);
    const uint64_t start_ns = cb_own_ns();
    const bool ok = rebuild(feed, &feed->reach, error);
    feed->prepare_ns = cb_own_ns() - start_ns;
    cb_own_clock_set(CB_CLOCK_OURS);
    return ok;
}

void cb_feed_close(cb_feed *feed)
{
    cb_stream_destroy(feed->stream);
    cb_lod_destroy(feed->lod);
    cb_world_destroy(feed->edited);
    cb_pos_list_free(&feed->changes);
    cb_pos_list_free(&feed->reach);
    cb_pos_list_free(&feed->edits);
    cb_pos_list_free(&feed->touched);
}

bool cb_feed_restart(cb_feed *feed, const cb_camera *camera, cb_error *error)
{
    feed->starts_pass = true;
    return feed->settings->stream ? restart_stream(feed, camera, error) : undo_edits(feed, error);
}

bool cb_feed_update(cb_feed *feed, size_t index, cb_step *step, cb_error *error)
{
    const cb_frame *frame = &feed->scene->path.frames[index];
    if (!(feed->stream ? update_stream : edit_whole)(feed, frame, step, error))
        return false;
    if (feed->was_played || feed->starts_pass)
        feed->changes.count = 0;
    feed->was_played = false;
    append(&feed->changes, feed->stream ? cb_stream_changes(feed->stream) : &feed->edits);
    return true;
}

bool cb_feed_finish(cb_feed *feed, cb_step *step, cb_error *error)
{
    if (feed->lod) {
        if (!choose_nodes(feed, step, error))
            return false;
    } else if (feed->starts_pass && feed->stream) {
        cb_need(cb_world_list(feed->world, &feed->changes, NULL));
    } else if (feed->starts_pass) {
        feed->changes.count = 0;
        append(&feed->changes, &feed->reach);
        append(&feed->changes, &feed->touched);
    } else if (cb_frame_step(feed->settings->frames) > 1) {
        cb_pos_list_sort(&feed->changes);
    }
    step->world = feed->world;
    step->changes = &feed->changes;
    feed->starts_pass = false;
    feed->was_played = true;
    return true;
}
