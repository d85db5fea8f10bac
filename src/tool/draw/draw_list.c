#include "tool/draw/draw_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/node.h"
#include "tool/system/memory.h"

#define LEVEL_STEPS (6 * CB_MAX_DISTANCE + 1)

/* As the nodes of one level see it. */
typedef struct viewer {
    cb_camera camera;
    int level;
    const double *direction; /* toward it, if its rays are parallel; otherwise NULL */
} viewer;

/* The chunks of a unit that are in range, both ends included. */
typedef struct unit_span {
    cb_chunk_pos min, max;
} unit_span;

static unit_span span_of(cb_unit unit, const cb_camera *camera, cb_chunk_pos pos)
{
    const int32_t d = camera->distance;
    const cb_chunk_pos c = camera->chunk;
    if (unit == CB_UNIT_COLUMN)
        return (unit_span){{pos.x, c.y - d, pos.z}, {pos.x, c.y + d, pos.z}};
    const int32_t odd = unit == CB_UNIT_32;
    return (unit_span){
        {CB_MAX(pos.x & ~odd, c.x - d), CB_MAX(pos.y & ~odd, c.y - d),
         CB_MAX(pos.z & ~odd, c.z - d)},
        {CB_MIN(pos.x | odd, c.x + d), CB_MIN(pos.y | odd, c.y + d), CB_MIN(pos.z | odd, c.z + d)},
    };
}

static uint8_t facing_sides(const viewer *from, const cb_mesh_slot *slot)
{
    const int32_t chunk[3] = {slot->pos.x, cb_node_place(slot->pos).y, slot->pos.z};
    unsigned sides = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double eye = from->camera.eye[axis] - 16.0 * chunk[axis];
        const bool negative =
            from->direction ? from->direction[axis] < 0 : eye < cb_box_bound(slot->box, axis + 3);
        const bool positive =
            from->direction ? from->direction[axis] > 0 : eye > cb_box_bound(slot->box, axis);
        sides |= (unsigned)(negative | positive << 1) << 2 * axis;
    }
    return (uint8_t)sides;
}

/* Along any ray from the viewer this count only rises, so sorting by it is front to back. Finer
 * levels come first, which is nearer if they lie in rings. */
static uint16_t steps_from(const viewer *from, cb_chunk_pos pos)
{
    const cb_chunk_pos c = from->camera.chunk;
    const int32_t offset[3] = {pos.x - c.x, pos.y - c.y, pos.z - c.z};
    int32_t steps = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (from->direction)
            steps +=
                from->camera.distance + (from->direction[axis] > 0 ? -offset[axis] : offset[axis]);
        else
            steps += abs(offset[axis]);
    }
    return (uint16_t)(from->level * LEVEL_STEPS + CB_MIN(steps, LEVEL_STEPS - 1));
}

/* An engine draws a unit's quads of one side all at once, so its meshes share their sides. */
static void add_unit(cb_draw_list *list, cb_meshes *meshes, const viewer *from, unit_span span,
                     uint8_t floor)
{
    const size_t first = list->count;
    uint8_t sides = 0;
    cb_chunk_pos pos;
    for (pos.x = span.min.x; pos.x <= span.max.x; pos.x++) {
        for (pos.z = span.min.z; pos.z <= span.max.z; pos.z++) {
            for (pos.y = span.min.y; pos.y <= span.max.y; pos.y++) {
                cb_chunk_mesh *mesh = cb_map_get(&meshes->chunks, cb_node_at(from->level, pos));
                if (!mesh)
                    continue;
                if (mesh->listed == meshes->lists_made)
                    return;
                mesh->listed = meshes->lists_made;
                CB_GROW(list->unsorted, list->unsorted_capacity, list->count + 1);
                list->unsorted[list->count++] =
                    (cb_draw_entry){.mesh = mesh, .steps = steps_from(from, pos), .floor = floor};
                sides |= facing_sides(from, &mesh->slot);
            }
        }
    }
    for (size_t i = first; i < list->count; i++) {
        list->unsorted[i].leader = list->unsorted[first].mesh->index;
        list->unsorted[i].sides = sides;
    }
}

void cb_draw_list_fill(cb_draw_list *list, cb_meshes *meshes, cb_unit unit, const cb_camera *camera,
                       const double *sun, const cb_chunk_pos *chunks, const uint8_t *floors,
                       size_t count)
{
    const double back[3] = {-camera->forward[0], -camera->forward[1], -camera->forward[2]};
    viewer levels[CB_LEVELS];
    for (int level = 0; level < CB_LEVELS; level++)
        levels[level] = (viewer){cb_camera_at_level(camera, level), level,
                                 !sun && cb_camera_is_orthographic(camera) ? back : sun};
    meshes->lists_made++;
    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        const viewer *from = &levels[cb_node_level(chunks[i])];
        const cb_chunk_pos place = cb_node_place(chunks[i]);
        if (cb_in_range(&from->camera, place))
            add_unit(list, meshes, from, span_of(unit, &from->camera, place),
                     floors ? floors[i] : 0);
    }
    CB_GROW(list->entries, list->capacity, list->count + 1);

    uint32_t starts[CB_LEVELS * LEVEL_STEPS + 1];
    const int end = (meshes->top_level + 1) * LEVEL_STEPS;
    memset(starts, 0, ((size_t)end + 1) * sizeof *starts);
    for (size_t i = 0; i < list->count; i++)
        starts[list->unsorted[i].steps + 1]++;
    for (int steps = 0; steps < end; steps++)
        starts[steps + 1] += starts[steps];
    for (size_t i = 0; i < list->count; i++)
        list->entries[starts[list->unsorted[i].steps]++] = list->unsorted[i];
}

/* gpu_cull.c does the same in a shader, without floors. */
static cb_draw_command *encode(const cb_draw_entry *entry, int first_group, cb_draw_command *out)
{
    const uint32_t *starts = entry->mesh->slot.starts + first_group;
    uint32_t end = UINT32_MAX;
    for (int side = 0; side < CB_SIDES; side++) {
        const uint32_t quads = entry->mesh->reaching[first_group + side][entry->floor];
        const uint32_t start = side % 2 ? starts[side] : starts[side + 1] - quads;
        if (quads == 0 || !(entry->sides >> side & 1))
            continue;
        if (start != end)
            *out++ = (cb_draw_command){0, 1, 0, 4 * start, entry->mesh->index};
        out[-1].index_count += 6 * quads;
        end = start + quads;
    }
    return out;
}

void cb_draw_list_encode(cb_draw_list *list)
{
    CB_GROW(list->commands, list->command_capacity, 2 * CB_COMMANDS_PER_MESH * list->count + 1);
    cb_draw_command *out = list->commands;
    for (size_t i = 0; i < list->count; i++)
        out = encode(&list->entries[i], 0, out);
    list->opaque_count = (size_t)(out - list->commands);
    for (size_t i = 0; i < list->count; i++)
        out = encode(&list->entries[i], CB_SIDES, out);
    list->clear_count = (size_t)(out - list->commands) - list->opaque_count;
}

void cb_draw_list_free(cb_draw_list *list)
{
    free(list->entries);
    free(list->unsorted);
    free(list->commands);
    *list = (cb_draw_list){0};
}
