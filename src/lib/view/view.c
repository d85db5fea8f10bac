/* Making a view, and keeping its buffers as large as its scene needs. */
#include "lib/view/view.h"

#include "base/error.h"

static bool fit(cb_scene_reader *reader)
{
    cb_view *view = (cb_view *)reader;
    const cb_scene *scene = view->scene;
    for (size_t i = 0; i < scene->info.link_count; i++) {
        const cb_culler_table *table = scene->info.links[i].table;
        if (table->fit_view && !table->fit_view(view->states[i]))
            return false;
    }
    for (cb_scene_reader *shadow = view->shadows; shadow; shadow = shadow->next)
        if (!shadow->fit(shadow))
            return false;
    return cb_chunk_list_fit(&view->list, scene) &&
           cb_overhang_notes_fit(&view->overhang_notes, &scene->overhangs);
}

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

static bool start(cb_view *view, cb_error *error)
{
    const cb_scene *scene = view->scene;
    for (size_t i = 0; i < scene->info.link_count; i++)
        if (!start_link_view(view, i, error))
            return false;
    if (scene->info.link_count > 1) {
        const size_t words = cb_range_volume(scene->max_distance) / 64 + 1;
        view->dropped = cb_alloc(scene->heap, words * sizeof *view->dropped);
        if (!view->dropped)
            return cb_fail_memory(error);
    }
    return fit(&view->reader) || cb_fail_memory(error);
}

cb_view *cb_view_create(cb_scene *scene, cb_error *error)
{
    cb_view *view = cb_alloc_zeroed(scene->heap, 1, sizeof *view);
    if (!view) {
        (void)cb_fail_memory(error);
        return NULL;
    }
    view->reader = (cb_scene_reader){scene->readers, fit};
    scene->readers = &view->reader;
    view->scene = scene;
    view->result.stage_ns = view->stage_ns;
    view->result.counters = view->counts;
    if (start(view, error))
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
    cb_scene_reader_unlink(&scene->readers, &view->reader);

    for (size_t i = 0; i < scene->info.link_count; i++) {
        const cb_culler_table *table = scene->info.links[i].table;
        if (view->states[i] && table->create_view)
            table->destroy_view(view->states[i]);
        else if (view->states[i] && view->has_frame && table->reset)
            table->reset(view->states[i]); /* the next view will get the same state */
    }
    cb_chunk_list_free(&view->list, scene->heap);
    cb_free(scene->heap, view->dropped);
    cb_free(scene->heap, view->overhang_notes.clusters);
    cb_free(scene->heap, view->region_chunks);
    cb_free(scene->heap, view);
}

void cb_view_reset(cb_view *view)
{
    const cb_culler_info *info = &view->scene->info;
    view->has_frame = false;
    view->next_frame = 0;
    for (size_t i = 0; i < info->link_count; i++)
        if (info->links[i].table->reset)
            info->links[i].table->reset(view->states[i]);
}

cb_job *cb_view_take_job(cb_view *view)
{
    const cb_culler_info *info = &view->scene->info;
    cb_job *job = NULL;
    for (size_t i = 0; !job && i < info->link_count; i++)
        if (info->links[i].table->take_job)
            job = info->links[i].table->take_job(view->states[i]);
    return job;
}

void cb_job_run(cb_job *job)
{
    job->run(job);
}
