#include "lib/cull/beam/scene.h"

#include "base/array.h"

/* Marks a chunk with no faces and no opaque blocks, since NULL means solid rock. */
static const char NOTHING;

static void free_chunk(cb_heap *heap, void *data)
{
    cb_free_exact(heap, data, sizeof(cb_beam_chunk));
}

void cb_beam_scene_init(cb_beam_scene *scene, const cb_culler_setup *setup)
{
    *scene = (cb_beam_scene){.store = cb_store_for(setup), .max_distance = setup->max_distance};
    scene->store.free_data = free_chunk;
    scene->stacks.patches.heap = cb_store_heap(&scene->store);
}

void cb_beam_scene_free(cb_beam_scene *scene)
{
    cb_stacks_free(&scene->stacks);
    cb_store_free(&scene->store);
}

bool cb_beam_prepare(const void *self, const cb_snapshot *snapshot, void **data)
{
    /* With no visible face, a chunk is either all opaque or not at all. */
    if (!snapshot->has_faces && !snapshot->has_entity) {
        *data = snapshot->opaque_count ? NULL : (void *)&NOTHING;
        return true;
    }
    *data = cb_alloc_exact(cb_store_heap(self), sizeof(cb_beam_chunk), 64);
    if (*data)
        cb_beam_chunk_fill(*data, snapshot);
    return *data != NULL;
}

void cb_beam_discard(const void *self, void *data)
{
    if (data != &NOTHING)
        cb_store_discard(self, data);
}

static cb_chunk_pos lesser(cb_chunk_pos a, cb_chunk_pos b)
{
    return (cb_chunk_pos){CB_MIN(a.x, b.x), CB_MIN(a.y, b.y), CB_MIN(a.z, b.z)};
}

static cb_chunk_pos greater(cb_chunk_pos a, cb_chunk_pos b)
{
    return (cb_chunk_pos){CB_MAX(a.x, b.x), CB_MAX(a.y, b.y), CB_MAX(a.z, b.z)};
}

/* Draws the bounds in to the regions that are left, so that they follow a streamed world. That
 * walks the whole map, so a large one waits until enough regions have gone to pay for it. */
static void shrink_bounds(cb_beam_scene *scene)
{
    if (++scene->regions_gone * 64 < scene->store.regions.capacity)
        return;
    scene->regions_gone = 0;
    cb_chunk_pos min = scene->max;
    cb_chunk_pos max = scene->min;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&scene->store.regions, entry));) {
        min = lesser(min, cb_region_pos(entry->value, 0));
        max = greater(max, cb_region_pos(entry->value, CB_REGION_CHUNKS - 1));
    }
    scene->min = greater(scene->min, min);
    scene->max = lesser(scene->max, max);
}

void cb_beam_remove(void *self, cb_chunk_pos pos)
{
    cb_beam_scene *scene = self;
    const size_t regions = scene->store.regions.count;
    const size_t chunks = scene->store.count;
    cb_store_remove(&scene->store, pos);
    if (scene->store.count == chunks)
        return;
    /* With the chunk gone, this only frees memory. */
    (void)cb_stacks_update(&scene->stacks, &scene->store, pos);
    if (scene->store.regions.count < regions)
        shrink_bounds(scene);
}

/* Follows a change to the store, which has `succeeded` or not. */
static bool follow(cb_beam_scene *scene, cb_chunk_pos pos, bool succeeded)
{
    if (!succeeded || !cb_stacks_update(&scene->stacks, &scene->store, pos)) {
        cb_beam_remove(scene, pos);
        return false;
    }
    scene->min = scene->store.count > 1 ? lesser(scene->min, pos) : pos;
    scene->max = scene->store.count > 1 ? greater(scene->max, pos) : pos;
    return true;
}

bool cb_beam_commit(void *self, cb_chunk_pos pos, void *data, bool drawable)
{
    if (data != &NOTHING)
        return follow(self, pos, cb_store_commit(self, pos, data, drawable));
    cb_beam_remove(self, pos);
    return true;
}

bool cb_beam_invalidate(void *self, cb_chunk_pos pos, bool still_hides)
{
    return follow(self, pos, cb_store_invalidate(self, pos, still_hides));
}

void cb_beam_set_distance(void *self, int32_t max_distance)
{
    cb_beam_scene *scene = self;
    scene->max_distance = scene->store.max_distance = max_distance;
}

unsigned cb_beam_opaque_row(const void *data, int row)
{
    const cb_beam_chunk *chunk = data;
    return chunk ? chunk->opaque[row] : 0xffff;
}

bool cb_beam_may_hold_rock(const cb_beam_scene *scene, cb_chunk_pos origin, const int32_t min[3],
                           const int32_t max[3])
{
    return cb_store_may_hold_rock(&scene->store, origin, min, max, cb_beam_opaque_row);
}
