/* Passing chunks to every link of a scene, and keeping count of them. */
#include "lib/scene/scene.h"

#include <assert.h>

#include "base/bits.h"
#include "base/error.h"

struct cb_prepared {
    cb_chunk_pos pos;
    bool drawable;
    bool is_air; /* committing it removes the chunk */
    bool has_overhang;
    cb_box overhang;
    void *data[CB_MAX_CHAIN];
};

static uint64_t bit_in_layer(cb_chunk_pos pos)
{
    return (uint64_t)1 << ((pos.z & 7) << 3 | (pos.x & 7));
}

static bool hold(cb_scene *scene, cb_chunk_pos pos, bool drawable)
{
    cb_held_region *region = cb_map_get(&scene->held, cb_region_of(pos));
    if (!region) {
        region = cb_alloc_zeroed(scene->heap, 1, sizeof *region);
        if (!region || !cb_map_put(&scene->held, cb_region_of(pos), region)) {
            cb_free(scene->heap, region);
            return false;
        }
    }
    const uint64_t bit = bit_in_layer(pos);
    scene->chunk_count += !(region->held[pos.y & 7] & bit);
    region->held[pos.y & 7] |= bit;
    region->drawable[pos.y & 7] = (region->drawable[pos.y & 7] & ~bit) | (drawable ? bit : 0);
    return true;
}

static void let_go(cb_scene *scene, cb_chunk_pos pos)
{
    cb_held_region *region = cb_map_get(&scene->held, cb_region_of(pos));
    if (!region || !(region->held[pos.y & 7] & bit_in_layer(pos)))
        return;
    assert(scene->chunk_count > 0);
    scene->chunk_count--;
    region->held[pos.y & 7] &= ~bit_in_layer(pos);
    region->drawable[pos.y & 7] &= ~bit_in_layer(pos);
    uint64_t any = 0;
    for (int y = 0; y < 8; y++)
        any |= region->held[y];
    if (!any)
        cb_free(scene->heap, cb_map_remove(&scene->held, cb_region_of(pos)));
}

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

/* Ends a commit or an invalidation. One that failed part of the way could leave the links at odds,
 * or a view without room, so the chunk is then taken out of them all. */
static bool finish_change(cb_scene *scene, cb_chunk_pos pos, bool ok, cb_error *error)
{
    scene->revision++;
    for (cb_scene_reader *reader = scene->readers; ok && reader; reader = reader->next)
        ok = reader->fit(reader);
    if (!ok)
        cb_scene_remove(scene, pos);
    return ok || fail_for_link(scene, error);
}

cb_prepared *cb_scene_prepare(const cb_scene *scene, const cb_snapshot *snapshot,
                              const cb_box *overhang, cb_error *error)
{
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
        };
    for (size_t i = 0; ok && !prepared->is_air && i < scene->info.link_count; i++) {
        void *data = NULL;
        ok = scene->states[i].table.prepare(scene->states[i].self, snapshot, &data);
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
    for (size_t i = 0; prepared && i < scene->info.link_count; i++)
        if (prepared->data[i])
            scene->states[i].table.discard(scene->states[i].self, prepared->data[i]);
    cb_free(scene->heap, prepared);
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
    cb_overhangs_remove(&scene->overhangs, pos);
    bool ok =
        hold(scene, pos, prepared->drawable) &&
        (!prepared->has_overhang || cb_overhangs_add(&scene->overhangs, pos, &prepared->overhang));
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
    bool ok = hold(scene, pos, true);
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
    remove_from_links(scene, pos);
    cb_overhangs_remove(&scene->overhangs, pos);
    let_go(scene, pos);
}

void cb_scene_forget_chunks(cb_scene *scene)
{
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&scene->held, &cursor));)
        cb_free(scene->heap, entry->value);
    cb_map_free(&scene->held);
    cb_overhangs_free(&scene->overhangs);
    scene->chunk_count = 0;
}

void cb_scene_reset(cb_scene *scene)
{
    scene->revision++;
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&scene->held, &cursor));) {
        const uint64_t *layers = ((const cb_held_region *)entry->value)->held;
        const cb_chunk_pos at = {entry->pos.x * 8, entry->pos.y * 8, entry->pos.z * 8};
        for (int y = 0; y < 8; y++) {
            for (uint64_t bits = layers[y]; bits; bits &= bits - 1) {
                const int bit = cb_ctz64(bits);
                remove_from_links(scene, (cb_chunk_pos){at.x + bit % 8, at.y + y, at.z + bit / 8});
            }
        }
    }
    cb_scene_forget_chunks(scene);
}

bool cb_scene_loaded(cb_scene *scene, cb_error *error)
{
    for (size_t i = 0; i < scene->info.link_count; i++) {
        const cb_link_state *link = &scene->states[i];
        if (link->table.loaded && !link->table.loaded(link->self))
            return fail_for_link(scene, error);
    }
    return true;
}

uint64_t cb_scene_revision(const cb_scene *scene)
{
    return scene->revision;
}

size_t cb_scene_memory(const cb_scene *scene)
{
    size_t bytes = atomic_load(&scene->heap->held_bytes);
    for (size_t i = 0; i < scene->info.link_count; i++)
        if (scene->states[i].table.memory)
            bytes += scene->states[i].table.memory(scene->states[i].self);
    return bytes;
}

const cb_culler_info *cb_scene_describe(const cb_scene *scene)
{
    return &scene->info;
}
