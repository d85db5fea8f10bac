/* Passing chunks to every link of a scene, and keeping count of them. */
#include "lib/scene/scene.h"

#include "base/array.h"
#include "base/bits.h"
#include "base/error.h"

struct cb_prepared {
    cb_chunk_pos pos;
    bool drawable;
    bool is_air; /* committing it removes the chunk */
    bool has_overhang;
    cb_box overhang;
    uint64_t handle;
    const cb_sides *sides;
    void *data[CB_MAX_CHAIN];
};

bool cb_scene_check_links(const cb_scene *scene, cb_error *error)
{
    for (size_t i = 0; i < scene->info.link_count; i++) {
        const cb_link_state *link = &scene->states[i];
        const char *cause = link->table.failure ? link->table.failure(link->self) : NULL;
        if (cause)
            return cb_fail(error, CB_ERR_INPUT, "culler %s: %s", link->table.name, cause);
    }
    return true;
}

/* A link that returns false without saying why has run out of memory. */
static bool fail_for_link(const cb_scene *scene, cb_error *error)
{
    return cb_scene_check_links(scene, error) && cb_fail_memory(error);
}

static bool fit_readers(cb_scene *scene)
{
    bool ok = true;
    for (cb_scene_reader *reader = scene->readers; ok && reader; reader = reader->next)
        ok = reader->fit(reader);
    return ok;
}

/* Ends a commit or an invalidation. One that failed part of the way could leave the links at odds,
 * or a view without room, so the chunk is then taken out of them all. */
static bool finish_change(cb_scene *scene, cb_chunk_pos pos, bool ok, cb_error *error)
{
    scene->revision++;
    ok = ok && fit_readers(scene);
    if (!ok)
        cb_scene_remove(scene, pos);
    return ok || fail_for_link(scene, error);
}

/* ---- Levels ---- */

void cb_scene_end(cb_scene *scene)
{
    for (int level = 1; level < CB_LEVELS; level++) {
        if (scene->levels[level])
            cb_scene_end(scene->levels[level]);
        cb_free(scene->heap, scene->levels[level]);
    }
    for (size_t i = 0; i < scene->info.link_count; i++)
        if (scene->states[i].self)
            scene->states[i].table.destroy(scene->states[i].self);
    cb_held_reset(&scene->held);
    cb_overhangs_free(&scene->overhangs);
}

static int32_t distance_for_links(int32_t distance, int level)
{
    return CB_MIN((distance + (1 << level) - 1) >> level, CB_MAX_DISTANCE);
}

/* Its stages and counters keep their places in the chain's. */
static bool start_level_link(cb_scene *own, const cb_scene *scene, cb_error *error)
{
    cb_link_state *link = &own->states[0];
    *link = scene->states[scene->level_link];
    cb_culler_setup setup = scene->level_setup;
    setup.max_distance = own->max_distance;
    setup.level = own->level;
    setup.first = link->self;
    cb_error cause = {CB_ERR_INPUT, "it could not be created"};
    if (!(link->self = link->table.create(&setup, &cause)))
        return cb_fail(error, cause.status, "culler %s: %s", link->table.name, cause.message);
    own->info = scene->info;
    own->info.links[0] = scene->info.links[scene->level_link];
    own->info.link_count = 1;
    own->info.background = own->info.links[0].traits.background = false;
    return true;
}

/* Finds or makes the scene of a level above 0. NULL on failure. */
static cb_scene *scene_of_level(cb_scene *scene, int level, cb_error *error)
{
    if (scene->levels[level])
        return scene->levels[level];
    cb_scene *own = cb_alloc_zeroed(scene->heap, 1, sizeof *own);
    if (!own)
        return cb_fail_null_memory(error);
    own->heap = own->held.regions.heap = scene->heap;
    own->max_distance = own->camera_distance = distance_for_links(scene->camera_distance, level);
    own->trusts_borders = scene->trusts_borders;
    own->now_ns = scene->now_ns;
    own->level = level;
    if (scene->level_link < CB_MAX_CHAIN && !start_level_link(own, scene, error)) {
        cb_free(scene->heap, own);
        return NULL;
    }
    scene->has_levels = true;
    return scene->levels[level] = own;
}

/* ---- Changes ---- */

cb_prepared *cb_scene_prepare(const cb_scene *scene, const cb_snapshot *snapshot,
                              const cb_box *overhang, uint64_t handle, cb_error *error)
{
    const bool is_chunk = cb_node_level(snapshot->pos) == 0;
    if (overhang && !is_chunk)
        return cb_fail_null(error, CB_ERR_USAGE,
                            "node %s has an overhang, which only a chunk may have",
                            cb_name_node(snapshot->pos).text);
    cb_prepared *prepared = cb_alloc(scene->heap, sizeof *prepared);
    bool ok = prepared != NULL;
    if (ok)
        *prepared = (cb_prepared){
            .pos = snapshot->pos,
            .drawable = snapshot->has_faces || snapshot->has_entity,
            .is_air = snapshot->opaque_count + snapshot->clear_count == 0 &&
                      !snapshot->has_entity && !overhang,
            .has_overhang = overhang != NULL,
            .overhang = overhang ? *overhang : (cb_box){{0}, {0}},
            .handle = handle,
        };
    if (ok && !prepared->is_air)
        ok = (prepared->sides = cb_sides_create(scene->heap, snapshot)) != NULL;
    for (size_t i = 0; ok && !prepared->is_air && i < scene->info.link_count; i++) {
        void *data = NULL;
        ok = (!is_chunk && i != scene->level_link) ||
             scene->states[i].table.prepare(scene->states[i].self, snapshot, &data);
        prepared->data[i] = ok ? data : NULL;
    }
    if (ok)
        return prepared;
    (void)fail_for_link(scene, error);
    cb_scene_discard(scene, prepared);
    return NULL;
}

void cb_scene_discard(const cb_scene *scene, cb_prepared *prepared)
{
    if (!prepared)
        return;
    cb_sides_destroy(scene->heap, prepared->sides);
    for (size_t i = 0; i < scene->info.link_count; i++)
        if (prepared->data[i])
            scene->states[i].table.discard(scene->states[i].self, prepared->data[i]);
    cb_free(scene->heap, prepared);
}

static bool commit_node(cb_scene *scene, cb_prepared *prepared, cb_error *error)
{
    const cb_chunk_pos node = prepared->pos;
    cb_scene *own = scene_of_level(scene, cb_node_level(node), error);
    if (!own) {
        cb_scene_discard(scene, prepared);
        return false;
    }
    prepared->pos = cb_node_place(node);
    if (own->info.link_count > 0 && scene->level_link > 0) {
        prepared->data[0] = prepared->data[scene->level_link];
        prepared->data[scene->level_link] = NULL;
    }
    scene->revision++;
    return cb_scene_commit(own, prepared, error) && finish_change(scene, node, true, error);
}

bool cb_scene_commit(cb_scene *scene, cb_prepared *prepared, cb_error *error)
{
    if (!prepared)
        return cb_fail(error, CB_ERR_USAGE, "there is no prepared chunk to commit");
    const cb_chunk_pos pos = prepared->pos;
    if (prepared->is_air) {
        cb_scene_discard(scene, prepared);
        cb_scene_remove(scene, pos);
        return true;
    }
    if (cb_node_level(pos) > 0)
        return commit_node(scene, prepared, error);
    cb_overhangs_remove(&scene->overhangs, pos);
    bool ok =
        cb_held_commit(&scene->held, pos, prepared->drawable, prepared->handle, prepared->sides) &&
        (!prepared->has_overhang || cb_overhangs_add(&scene->overhangs, pos, &prepared->overhang));
    prepared->sides = NULL;
    for (size_t i = 0; ok && i < scene->info.link_count; i++) {
        ok = scene->states[i].table.commit(scene->states[i].self, pos, prepared->data[i],
                                           prepared->drawable);
        prepared->data[i] = NULL;
    }
    cb_scene_discard(scene, prepared);
    return finish_change(scene, pos, ok, error);
}

bool cb_scene_invalidate(cb_scene *scene, cb_chunk_pos pos, bool still_hides, cb_error *error)
{
    if (!cb_pos_check(pos, error))
        return false;
    if (cb_node_level(pos) > 0) {
        cb_scene *own = scene_of_level(scene, cb_node_level(pos), error);
        scene->revision++;
        return own && cb_scene_invalidate(own, cb_node_place(pos), still_hides, error) &&
               finish_change(scene, pos, true, error);
    }
    bool ok = cb_held_invalidate(&scene->held, pos, still_hides);
    for (size_t i = 0; ok && i < scene->info.link_count; i++)
        ok = scene->states[i].table.invalidate(scene->states[i].self, pos, still_hides);
    return finish_change(scene, pos, ok, error);
}

static void remove_from_links(cb_scene *scene, cb_chunk_pos pos)
{
    for (size_t i = 0; i < scene->info.link_count; i++)
        scene->states[i].table.remove(scene->states[i].self, pos);
}

void cb_scene_remove(cb_scene *scene, cb_chunk_pos pos)
{
    scene->revision++;
    const int level = cb_node_level(pos);
    if (level > 0) {
        if (level < CB_LEVELS && scene->levels[level])
            cb_scene_remove(scene->levels[level], cb_node_place(pos));
        return;
    }
    remove_from_links(scene, pos);
    cb_overhangs_remove(&scene->overhangs, pos);
    cb_held_remove(&scene->held, pos);
}

void cb_scene_reset(cb_scene *scene)
{
    scene->revision++;
    for (int level = 1; level < CB_LEVELS; level++)
        if (scene->levels[level])
            cb_scene_reset(scene->levels[level]);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&scene->held.regions, entry));) {
        const uint64_t *held = ((const cb_held_region *)entry->value)->held;
        const cb_chunk_pos corner = {entry->pos.x * 8, entry->pos.y * 8, entry->pos.z * 8};
        for (int y = 0; y < 8; y++)
            for (uint64_t bits = held[y]; bits; bits &= bits - 1)
                remove_from_links(scene, cb_slot_pos(corner, 64 * y + cb_ctz64(bits)));
    }
    cb_held_reset(&scene->held);
    cb_overhangs_free(&scene->overhangs);
}

bool cb_distance_check(int32_t distance, cb_error *error)
{
    return (distance >= 0 && distance <= CB_MAX_LOD_DISTANCE) ||
           cb_fail(error, CB_ERR_LIMIT, "the distance is %d chunks; expected 0 to %d",
                   (int)distance, CB_MAX_LOD_DISTANCE);
}

/* The first link whose views cannot be made anew, or NULL. */
static const cb_culler_table *first_fixed_link(const cb_scene *scene)
{
    for (size_t i = 0; i < scene->info.link_count; i++)
        if (!scene->states[i].table.set_distance || !scene->states[i].table.create_view)
            return &scene->states[i].table;
    return NULL;
}

bool cb_scene_is_idle(const cb_scene *scene)
{
    return scene->held.count == 0 && !first_fixed_link(scene);
}

static void change_distance(cb_scene *scene, int32_t distance)
{
    scene->revision++;
    scene->max_distance = scene->camera_distance = distance;
    for (cb_scene_reader *reader = scene->readers; reader; reader = reader->next)
        reader->unfit(reader);
    for (size_t i = 0; i < scene->info.link_count; i++)
        scene->states[i].table.set_distance(scene->states[i].self, distance);
}

bool cb_scene_set_distance(cb_scene *scene, int32_t max_distance, cb_error *error)
{
    const cb_culler_table *fixed = first_fixed_link(scene);
    if (!cb_distance_check(max_distance, error))
        return false;
    if (fixed)
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "culler %s has no set_distance, so another distance needs a new scene",
                       fixed->name);
    const bool is_new = max_distance != scene->camera_distance;
    for (int level = 0; is_new && level < CB_LEVELS; level++)
        if (scene->levels[level])
            change_distance(scene->levels[level], distance_for_links(max_distance, level));
    scene->camera_distance = max_distance;
    for (int level = CB_LEVELS; level-- > 0;)
        if (scene->levels[level] && !fit_readers(scene->levels[level]))
            return fail_for_link(scene, error);
    return true;
}

bool cb_scene_loaded(cb_scene *scene, cb_error *error)
{
    for (size_t i = 0; i < scene->info.link_count; i++) {
        const cb_link_state *link = &scene->states[i];
        if (link->table.loaded && !link->table.loaded(link->self))
            return fail_for_link(scene, error);
    }
    for (int level = 1; level < CB_LEVELS; level++)
        if (scene->levels[level] && !cb_scene_loaded(scene->levels[level], error))
            return false;
    return true;
}

uint64_t cb_scene_revision(const cb_scene *scene)
{
    return scene->revision;
}

size_t cb_scene_memory(const cb_scene *scene)
{
    size_t bytes = atomic_load(&scene->heap->held_bytes);
    for (int level = 0; level < CB_LEVELS; level++) {
        const cb_scene *own = scene->levels[level];
        for (size_t i = 0; own && i < own->info.link_count; i++)
            if (own->states[i].table.memory)
                bytes += own->states[i].table.memory(own->states[i].self);
    }
    return bytes;
}

const cb_culler_info *cb_scene_describe(const cb_scene *scene)
{
    return &scene->info;
}
