/* For scripts/bench/memory.py: what a scene with one view holds. Usage: SPEC DISTANCE [WORLD]
 * Prints the bytes of the empty scene, and those that a view takes once there is a chunk; then,
 * given a world, its chunks, its drawable chunks, and the bytes that they added. */
#include <stdio.h>
#include <stdlib.h>

#include "base/world/snapshot.h"
#include "lib/world/culler.h"
#include "tool/worlds/import.h"

static size_t count_drawable(const cb_world *world)
{
    size_t count = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const cb_neighbourhood around = cb_world_neighbourhood(world, entry->pos);
        cb_snapshot snapshot;
        cb_snapshot_take(&snapshot, &around);
        count += cb_snapshot_drawable(&snapshot);
    }
    return count;
}

static bool measure(cb_culler *culler, const char *file, cb_error *error)
{
    const size_t empty = cb_scene_memory(culler->scene);
    if (!cb_scene_invalidate(culler->scene, (cb_chunk_pos){0}, false, error))
        return false;
    const size_t started = cb_scene_memory(culler->scene);
    cb_view *second = cb_view_create(culler->scene, error);
    if (!second)
        return false;
    printf("%zu %zu\n", empty, cb_scene_memory(culler->scene) - started);
    cb_view_destroy(second);
    if (!file)
        return true;
    cb_world *world = cb_world_load(file, NULL, NULL, error);
    const bool ok = world && cb_culler_load_world(culler, world, error);
    if (ok)
        printf("%zu %zu %zu\n", world->chunks.count, count_drawable(world),
               cb_scene_memory(culler->scene) - started);
    cb_world_destroy(world);
    return ok;
}

int main(int argc, char **argv)
{
    cb_error error = {CB_ERR_USAGE, "usage: bench-memory SPEC DISTANCE [WORLD]"};
    cb_culler *culler =
        argc > 2 ? cb_culler_create(argv[1], (int32_t)strtol(argv[2], NULL, 10), &error) : NULL;
    const bool ok = culler && measure(culler, argv[3], &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    cb_culler_destroy(culler);
    return !ok;
}
