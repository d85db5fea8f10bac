/* Making a view, and keeping its buffers as large as its scene needs. */
#include "lib/view/view.h"

#include "base/error.h"

static bool start_link_view(cb_view *view, size_t index, cb_error *error)
{
    const cb_scene *scene = view->scene;
    const cb_culler_table *table = scene->info.links[index].table;
    if (!table->create_view) {
        if (view->reader.next)
            return cb_fail(error, CB_ERR_UNSUPPORTED,
                           "culler %s has no create_view, so it serves one view at a time",
                           table->name);
        view->states[index] = scene->states[index].self;
        return true;
    }
    cb_error cause = {CB_ERR_MEMORY, "out of memory"};
    view->states[index] = table->create_view(scene->states[index].self, &cause);
    return view->states[index] ||
           cb_fail(error, cause.status, "culler %s: %s", table->name, cause.message);
}

static void end_links(cb_view *view)
{
    const cb_scene *scene = view->scene;
    for (size_t i = 0; i < view->link_count; i++) {
        const cb_culler_table *table = scene->info.links[i].table;
        if (table->create_view)
            table->destroy_view(view->states[i]);
        else if (view->has_frame && table->reset)
            table->reset(view->states[i]); /* the next view will get the same state */
    }
    view->link_count = 0;
    cb_free(scene->heap, view->dropped);
    view->dropped = NULL;
}

/* Makes all that depends on the distance, unless it is there already or not needed yet. */
static bool start_links(cb_view *view, cb_error *error)
{
    const cb_scene *scene = view->scene;
    const size_t count = scene->info.link_count;
    if (view->link_count > 0 || cb_scene_is_idle(scene))
        return true;
    if (count > 1) {
        const size_t words = cb_range_volume(scene->max_distance) / 64 + 1;
        view->dropped = cb_alloc(scene->heap, words * sizeof *view->dropped);
        if (!view->dropped)
            return cb_fail_memory(error);
    }
    while (view->link_count < count && start_link_view(view, view->link_count, error))
        view->link_count++;
    if (view->link_count < count)
        end_links(view);
    return view->link_count > 0;
}

static bool grow(cb_view *view)
{
    const cb_scene *scene = view->scene;
    for (size_t i = 0; i < view->link_count; i++) {
        const cb_culler_table *table = scene->info.links[i].table;
        if (table->fit_view && !table->fit_view(view->states[i]))
            return false;
    }
    if ((view->all || cb_scene_is_wide(scene)) && !cb_view_fit_levels(view))
        return false;
    for (cb_scene_reader *shadow = view->shadows; shadow; shadow = shadow->next)
        if (!shadow->fit(shadow))
            return false;
    return cb_chunk_list_fit(&view->list, scene) &&
           cb_overhang_notes_fit(&view->overhang_notes, &scene->overhangs);
}

static void unfit(cb_scene_reader *reader)
{
    cb_view *view = (cb_view *)reader;
    for (cb_scene_reader *shadow = view->shadows; shadow; shadow = shadow->next)
        shadow->unfit(shadow);
    end_links(view);
    view->has_frame = false;
}

static bool fit(cb_scene_reader *reader)
{
    cb_view *view = (cb_view *)reader;
    const bool had_links = view->link_count > 0;
    if (start_links(view, NULL) && grow(view))
        return true;
    if (!had_links)
        unfit(reader); /* links that have never had their buffers cannot cull */
    return false;
}

bool cb_view_check_fit(const cb_view *view, cb_error *error)
{
    const bool has_links = view->link_count > 0 || cb_scene_is_idle(view->scene);
    return (has_links && (view->all || view->scene->camera_distance <= CB_MAX_DISTANCE)) ||
           cb_fail(error, CB_ERR_MEMORY, "memory ran out when the scene's distance was changed");
}

cb_view *cb_view_create(cb_scene *scene, cb_error *error)
{
    cb_view *view = cb_alloc_zeroed(scene->heap, 1, sizeof *view);
    if (!view)
        return cb_fail_null_memory(error);
    view->reader = (cb_scene_reader){scene->readers, fit, unfit};
    scene->readers = &view->reader;
    view->scene = scene;
    view->result.stage_ns = view->stage_ns;
    view->result.counters = view->counts;
    if (start_links(view, error) && (grow(view) || cb_fail_memory(error)))
        return view;
    cb_view_destroy(view);
    return NULL;
}

void cb_view_destroy(cb_view *view)
{
    if (!view)
        return;
    cb_scene *scene = view->scene;
    while (view->shadows)
        cb_shadow_destroy((cb_shadow *)view->shadows);
    if (view->all)
        cb_view_free_levels(view);
    cb_scene_reader_unlink(&scene->readers, &view->reader);
    end_links(view);
    cb_chunk_list_free(&view->list, scene->heap);
    cb_free(scene->heap, view->overhang_notes.clusters);
    cb_free(scene->heap, view->region_chunks);
    cb_free(scene->heap, view->region_handles);
    cb_free(scene->heap, view);
}

void cb_view_reset(cb_view *view)
{
    const cb_culler_info *info = &view->scene->info;
    view->has_frame = false;
    view->next_frame = 0;
    for (int level = 1; view->all && level < CB_LEVELS; level++)
        if (view->all->views[level])
            cb_view_reset(view->all->views[level]);
    for (size_t i = 0; i < view->link_count; i++)
        if (info->links[i].table->reset)
            info->links[i].table->reset(view->states[i]);
}

const uint64_t *cb_view_handles(const cb_view *view)
{
    return view->handles;
}

cb_job *cb_view_take_job(cb_view *view)
{
    const cb_culler_info *info = &view->scene->info;
    cb_job *job = NULL;
    for (size_t i = 0; !job && i < view->link_count; i++)
        if (info->links[i].table->take_job)
            job = info->links[i].table->take_job(view->states[i]);
    return job;
}

void cb_job_run(cb_job *job)
{
    job->run(job);
}
