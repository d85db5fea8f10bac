#include "tool/plan/placement.h"

#include <math.h>

#include "base/array.h"
#include "tool/plan/range.h"

/* Empty for an empty world. */
static cb_range bounds_of(const cb_world *world)
{
    cb_chunk_pos min;
    cb_chunk_pos max;
    if (!cb_world_chunk_bounds(world, &min, &max))
        return (cb_range){0};
    return (cb_range){min, {max.x + 1, max.y + 1, max.z + 1}};
}

static void include_block(cb_range *bounds, const int32_t block[3])
{
    const cb_chunk_pos pos = {cb_chunk_of(block[0]), cb_chunk_of(block[1]), cb_chunk_of(block[2])};
    const cb_range old = bounds->min.x < bounds->max.x ? *bounds : (cb_range){pos, pos};
    *bounds = (cb_range){
        {CB_MIN(old.min.x, pos.x), CB_MIN(old.min.y, pos.y), CB_MIN(old.min.z, pos.z)},
        {CB_MAX(old.max.x, pos.x + 1), CB_MAX(old.max.y, pos.y + 1), CB_MAX(old.max.z, pos.z + 1)}};
}

static bool apply_edit(cb_world *world, cb_range *bounds, const cb_path_edit *edit, cb_error *error)
{
    if (edit->block != 0 || edit->chunk) {
        include_block(bounds, edit->box.min);
        include_block(bounds, edit->box.max);
    }
    return cb_path_edit_apply(edit, world, NULL, error);
}

static void count_frame(const cb_world *world, const cb_range *bounds, const cb_frame *frame,
                        const cb_lens *lens, cb_placement *placement)
{
    const cb_range range = cb_range_of_frame(frame, lens);
    const int32_t excess = CB_MAX(CB_MAX(bounds->min.x - range.min.x, range.max.x - bounds->max.x),
                                  CB_MAX(bounds->min.z - range.min.z, range.max.z - bounds->max.z));
    placement->frames++;
    placement->far_outside += cb_range_overlap(&range, bounds) == 0;
    placement->past_edge += excess > 0;
    placement->most_past_edge = CB_MAX(placement->most_past_edge, excess);
    placement->in_rock +=
        cb_world_class_at(world, (int32_t)floor(frame->pose.x), (int32_t)floor(frame->pose.y),
                          (int32_t)floor(frame->pose.z)) == CB_OPAQUE;
}

bool cb_placement_count(const cb_scenario *scene, const cb_lens *lens, cb_frame_range frames,
                        cb_placement *placement, cb_error *error)
{
    const cb_path *path = &scene->path;
    cb_world *world = path->edit_count > 0 ? cb_world_copy(scene->world) : scene->world;
    *placement = (cb_placement){0};
    cb_range box = bounds_of(scene->world);
    bool ok = true;
    for (size_t index = 0; ok && index < frames.end; index++) {
        const cb_frame *frame = &path->frames[index];
        for (size_t i = 0; ok && i < frame->edit_count; i++)
            ok = apply_edit(world, &box, &path->edits[frame->first_edit + i], error);
        if (index >= frames.first && (index - frames.first) % cb_frame_step(frames) == 0)
            count_frame(world, &box, frame, lens, placement);
    }
    placement->width_x = box.max.x - box.min.x;
    placement->width_z = box.max.z - box.min.z;
    if (world != scene->world)
        cb_world_destroy(world);
    return ok;
}
