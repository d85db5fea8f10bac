/* Opening a scene from a spec, and closing it. */
#include <string.h>

#include "base/sized.h"
#include "lib/cull/spec.h"

/* Adds a link's names to the culler's, noting where each went. Returns how many it has. */
static size_t merge_names(const char *const *own, uint16_t *slots, const char **all, size_t *total)
{
    size_t count = 0;
    for (; own && own[count]; count++) {
        size_t slot = 0;
        while (slot < *total && strcmp(all[slot], own[count]) != 0)
            slot++;
        if (slot == *total)
            all[(*total)++] = own[count];
        slots[count] = (uint16_t)slot;
    }
    return count;
}

static bool start_link(cb_scene *scene, size_t index, cb_error *error)
{
    cb_culler_info *info = &scene->info;
    cb_culler_link *link = &info->links[index];
    cb_link_state *state = &scene->states[index];
    const cb_culler_setup setup = {
        .values = link->values,
        .isa = link->requested_isa,
        .max_distance = scene->max_distance,
        .host = state->host,
    };
    cb_error cause = {CB_ERR_INPUT, "it could not be created"};
    state->self = link->table.create(&setup, &cause);
    if (!state->self)
        return cb_fail(error, cause.status, "culler %s: %s", link->table.name, cause.message);

    link->traits = (cb_culler_traits){.isa = CB_ISA_SCALAR};
    if (link->table.describe)
        link->table.describe(state->self, &link->traits);
    info->lossy |= link->traits.lossy;
    info->background |= link->traits.background;
    state->stage_count =
        merge_names(link->table.stages, state->stage_slots, info->stages, &info->stage_count);
    state->counter_count = merge_names(link->table.counters, state->counter_slots, info->counters,
                                       &info->counter_count);
    return true;
}

static bool start(cb_scene *scene, const char *spec, const cb_culler_env *env, cb_error *error)
{
    if (env->max_distance < 0 || env->max_distance > CB_MAX_DISTANCE)
        return cb_fail(error, CB_ERR_LIMIT, "the distance is %d chunks; expected 0 to %d",
                       (int)env->max_distance, CB_MAX_DISTANCE);
    scene->max_distance = env->max_distance;
    scene->info.stages = scene->stages;
    scene->info.counters = scene->counters;
    if (!cb_spec_read(scene, spec, env, error))
        return false;
    for (size_t i = 0; i < scene->info.link_count; i++)
        if (!start_link(scene, i, error))
            return false;
    return true;
}

cb_scene *cb_scene_open(const char *spec, const cb_culler_env *env, const cb_scene_setup *setup,
                        cb_error *error)
{
    /* The scene holds the heap that it came from, so that starts and ends as a local copy. */
    cb_heap heap = {.allocate = setup->allocate, .release = setup->release, .user = setup->user};
    cb_scene *scene = cb_alloc_zeroed(&heap, 1, sizeof *scene);
    if (!scene) {
        (void)cb_fail_memory(error);
        return NULL;
    }
    memcpy(&scene->own_heap, &heap, sizeof heap);
    scene->heap = scene->held.heap = scene->overhang_at.heap = &scene->own_heap;
    if (start(scene, spec, env, error))
        return scene;
    cb_scene_destroy(scene);
    return NULL;
}

cb_scene *cb_scene_create(const cb_scene_setup *setup, cb_error *error)
{
    cb_scene_setup own;
    if (!CB_READ_SIZED(cb_scene_setup, user, &own, setup, error))
        return NULL;
    if (!own.allocate != !own.release) {
        cb_error_set(error, CB_ERR_USAGE, "give both allocate and release, or neither");
        return NULL;
    }
    const cb_culler_env env = {.max_distance = own.max_distance};
    return cb_scene_open(own.spec ? own.spec : "beam", &env, &own, error);
}

void cb_scene_destroy(cb_scene *scene)
{
    if (!scene)
        return;
    while (scene->readers)
        cb_view_destroy((cb_view *)scene->readers);
    for (size_t i = 0; i < scene->info.link_count; i++) {
        if (scene->states[i].self)
            scene->info.links[i].table.destroy(scene->states[i].self);
        if (scene->states[i].library)
            cb_hosted_get("a plug-in", NULL)->close_library(scene->states[i].library);
        cb_free(scene->heap, scene->info.links[i].values);
    }
    cb_scene_forget_chunks(scene);
    cb_free(scene->heap, scene->spec);
    cb_free(scene->heap, scene->defaults);
    cb_heap heap;
    memcpy(&heap, scene->heap, sizeof heap);
    cb_free(&heap, scene);
}
