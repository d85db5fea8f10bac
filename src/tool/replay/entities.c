#include "tool/replay/entities.h"

#include <stdlib.h>

#include "base/node.h"
#include "tool/replay/own_clock.h"
#include "tool/system/memory.h"

bool cb_world_has_entities(const cb_world *world)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        if (((const cb_chunk *)entry->value)->has_entity)
            return true;
    return false;
}

void cb_entities_follow(cb_entities *entities, const cb_step *step, bool starts_pass)
{
    if (starts_pass)
        cb_map_free(&entities->chunks);
    for (size_t i = 0; i < step->changes->count; i++) {
        const cb_chunk_pos pos = step->changes->items[i];
        const cb_chunk *chunk = cb_world_chunk(step->world, pos);
        if (!chunk || !chunk->has_entity)
            cb_map_remove(&entities->chunks, pos);
        else
            cb_map_set(&entities->chunks, pos, entities);
    }
    CB_GROW(entities->boxes, entities->box_capacity, entities->chunks.count + 1);
    CB_GROW(entities->visible, entities->visible_capacity, entities->chunks.count + 1);
}

void cb_entities_test(cb_entities *entities, const cb_view *view, cb_step *step)
{
    size_t count = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&entities->chunks, entry));) {
        const cb_box box = cb_node_box(entry->pos);
        const double x = (box.min[0] + box.max[0]) / 2, y = (box.min[1] + box.max[1]) / 2,
                     z = (box.min[2] + box.max[2]) / 2;
        if (cb_node_in_range(&step->camera, entry->pos))
            entities->boxes[count++] =
                (cb_box){{x - 0.3, y - 0.9, z - 0.3}, {x + 0.3, y + 0.9, z + 0.3}};
    }
    const uint64_t start_ns = cb_own_ns();
    cb_view_test_boxes(view, entities->boxes, count, entities->visible);
    step->boxes.ns = cb_own_ns() - start_ns;
    step->boxes.tested = count;
    step->boxes.kept = 0;
    for (size_t i = 0; i < count; i++)
        step->boxes.kept += entities->visible[i] != 0;
}

void cb_entities_free(cb_entities *entities)
{
    cb_map_free(&entities->chunks);
    free(entities->boxes);
    free(entities->visible);
}
