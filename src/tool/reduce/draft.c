#include "tool/reduce/draft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/memory.h"

/* Beyond the range, in chunks: neighbours decide which faces show, and a stream loads ahead. */
#define SURROUND 2

static void add_box(cb_draft *draft, cb_draft_box box)
{
    CB_GROW(draft->boxes, draft->box_capacity, draft->box_count + 1);
    draft->boxes[draft->box_count++] = box;
}

/* Whether every block of a box within a chunk is `block`. With `clear`, it also makes them air. */
static bool is_all(cb_block *blocks, const cb_block_box *box, cb_block block, bool clear)
{
    for (int32_t y = box->min[1]; y < box->max[1]; y++) {
        for (int32_t z = box->min[2]; z < box->max[2]; z++) {
            for (int32_t x = box->min[0]; x < box->max[0]; x++) {
                if (blocks[cb_block_index(x, y, z)] != block)
                    return false;
                if (clear)
                    blocks[cb_block_index(x, y, z)] = 0;
            }
        }
    }
    return true;
}

/* Greedy, as in meshing: from the first block that is left, a box grows along x, z and y. `plain`
 * is NULL, or each block's stand-in. An entity goes into the world, whatever the frame. */
static void add_boxes_of(cb_draft *draft, cb_chunk_pos pos, const cb_chunk *chunk,
                         const cb_block *plain, int32_t frame)
{
    const int32_t corner[3] = {16 * pos.x, 16 * pos.y, 16 * pos.z};
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(chunk, blocks);
    for (int i = 0; plain && i < CB_CHUNK_BLOCKS; i++)
        blocks[i] = plain[blocks[i]];
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
        const cb_block block = blocks[i];
        if (block == 0)
            continue;
        const int32_t x = corner[0] + i % 16, y = corner[1] + i / 256, z = corner[2] + i / 16 % 16;
        cb_block_box box = {{x, y, z}, {x + 1, y + 1, z + 1}};
        for (const int *axis = (const int[]){0, 2, 1, -1}; *axis >= 0; axis++) {
            for (cb_block_box layer = box; layer.max[*axis] < corner[*axis] + 16;) {
                layer.min[*axis] = layer.max[*axis]++;
                if (!is_all(blocks, &layer, block, false))
                    break;
                box.max[*axis]++;
            }
        }
        is_all(blocks, &box, block, true);
        add_box(draft, (cb_draft_box){box, block, .frame = frame});
    }
    const cb_block_box first = {{corner[0], corner[1], corner[2]},
                                {corner[0] + 1, corner[1] + 1, corner[2] + 1}};
    if (chunk->has_entity)
        add_box(draft, (cb_draft_box){first, .is_entity = true, .frame = CB_DRAFT_WORLD});
}

/* ---- From a scene ---- */

/* Gives each of the world's blocks its stand-in in the palette. */
static bool make_palette(cb_draft_palette *palette, const cb_block_table *table, cb_block *plain,
                         cb_error *error)
{
    cb_world *empty = palette->empty = cb_need_block(cb_world_create());
    if (!cb_world_add_block(empty, "stone", CB_OPAQUE, &palette->stone, error) ||
        !cb_world_add_block(empty, "glass", CB_CLEAR, &palette->glass, error))
        return false;
    for (size_t i = 0, clear_kinds = 0; i < table->count; i++) {
        const cb_block_class block_class = table->kinds[i].block_class;
        plain[i] = block_class == CB_OPAQUE ? palette->stone : 0;
        if (block_class != CB_CLEAR)
            continue;
        char name[32] = "glass";
        if (++clear_kinds > 1)
            snprintf(name, sizeof name, "glass%zu", clear_kinds);
        if (!cb_world_add_block(empty, name, CB_CLEAR, &plain[i], error))
            return false;
    }
    palette->whole = cb_world_copy(empty);
    palette->solid = cb_need_block(cb_chunk_create_uniform(&empty->blocks, palette->stone, false));
    return true;
}

/* The chunks within reach of any of the frames, as a box. */
static cb_block_box reach_of(const cb_draft *draft)
{
    cb_block_box reach = {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
    for (const cb_frame *frame = draft->frames; frame < draft->frames + draft->frame_count;
         frame++) {
        const double eye[3] = {frame->pose.x, frame->pose.y, frame->pose.z};
        for (int axis = 0; axis < 3; axis++) {
            const int32_t home = cb_chunk_of((int32_t)floor(eye[axis]));
            reach.min[axis] = CB_MIN(reach.min[axis], home - frame->distance - SURROUND);
            reach.max[axis] = CB_MAX(reach.max[axis], home + frame->distance + SURROUND + 1);
        }
    }
    return reach;
}

static bool take_chunk(cb_draft *draft, cb_draft_palette *palette, cb_chunk_pos pos,
                       const cb_chunk *chunk, const cb_block *plain, cb_error *error)
{
    cb_chunk *copy;
    if (chunk->opaque_count == CB_CHUNK_BLOCKS && !chunk->has_entity) {
        copy = cb_chunk_retain(palette->solid);
    } else {
        cb_block blocks[CB_CHUNK_BLOCKS];
        cb_chunk_unpack(chunk, blocks);
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = plain[blocks[i]];
        copy = cb_chunk_create(&palette->empty->blocks, blocks, chunk->has_entity);
    }
    if (!cb_world_put_chunk(palette->whole, pos, cb_need_block(copy), error))
        return false;
    CB_GROW(draft->chunks, draft->chunk_capacity, draft->chunk_count + 1);
    draft->chunks[draft->chunk_count] = (cb_draft_chunk){pos, cb_world_chunk(palette->whole, pos)};
    draft->chunk_count += draft->chunks[draft->chunk_count].chunk != NULL;
    return true;
}

static bool take_chunks(cb_draft *draft, cb_draft_palette *palette, const cb_world *world,
                        const cb_block *plain, cb_error *error)
{
    const cb_block_box reach = reach_of(draft);
    cb_pos_list all = {0};
    bool ok = cb_world_list(world, &all, error);
    for (size_t i = 0; ok && i < all.count; i++) {
        const cb_chunk_pos pos = all.items[i];
        if (pos.x >= reach.min[0] && pos.x < reach.max[0] && pos.y >= reach.min[1] &&
            pos.y < reach.max[1] && pos.z >= reach.min[2] && pos.z < reach.max[2])
            ok = take_chunk(draft, palette, pos, cb_world_chunk(world, pos), plain, error);
    }
    cb_pos_list_free(&all);
    return ok;
}

static void take_frames(cb_draft *draft, const cb_path *path, const cb_lens *lens, size_t last,
                        const cb_block *plain)
{
    CB_GROW(draft->frames, draft->frame_capacity, last + 1);
    for (size_t index = 0; index <= last; index++) {
        cb_frame frame = path->frames[index];
        const cb_lens own = cb_frame_lens(&frame, lens);
        frame.fov = own.fov;
        frame.distance = own.distance;
        draft->frames[draft->frame_count++] = frame;
        for (size_t i = 0; i < frame.edit_count; i++) {
            const cb_path_edit *edit = &path->edits[frame.first_edit + i];
            /* A whole chunk becomes a box of air, and then boxes of its blocks. */
            add_box(draft, (cb_draft_box){edit->box, plain[edit->block], .frame = (int)index});
            if (edit->chunk)
                add_boxes_of(draft, edit->text.pos, edit->chunk, plain, (int)index);
        }
    }
}

bool cb_draft_from_scene(cb_draft *draft, cb_draft_palette *palette, const cb_scenario *scene,
                         const cb_lens *lens, size_t last, cb_error *error)
{
    cb_block *plain = cb_new(scene->world->blocks.count, sizeof *plain);
    bool ok = make_palette(palette, &scene->world->blocks, plain, error);
    if (ok)
        take_frames(draft, &scene->path, lens, last, plain);
    ok = ok && take_chunks(draft, palette, scene->world, plain, error);
    free(plain);
    return ok;
}

void cb_draft_palette_free(cb_draft_palette *palette)
{
    cb_chunk_release(palette->solid);
    cb_world_destroy(palette->whole);
    cb_world_destroy(palette->empty);
    *palette = (cb_draft_palette){0};
}

/* ---- Changing ---- */

void cb_draft_copy(cb_draft *copy, const cb_draft *draft)
{
    CB_GROW(copy->frames, copy->frame_capacity, draft->frame_count + 1);
    CB_GROW(copy->chunks, copy->chunk_capacity, draft->chunk_count + 1);
    CB_GROW(copy->boxes, copy->box_capacity, draft->box_count + 1);
    for (copy->frame_count = 0; copy->frame_count < draft->frame_count; copy->frame_count++)
        copy->frames[copy->frame_count] = draft->frames[copy->frame_count];
    for (copy->chunk_count = 0; copy->chunk_count < draft->chunk_count; copy->chunk_count++)
        copy->chunks[copy->chunk_count] = draft->chunks[copy->chunk_count];
    for (copy->box_count = 0; copy->box_count < draft->box_count; copy->box_count++)
        copy->boxes[copy->box_count] = draft->boxes[copy->box_count];
}

void cb_draft_free(cb_draft *draft)
{
    free(draft->frames);
    free(draft->chunks);
    free(draft->boxes);
    *draft = (cb_draft){0};
}

void cb_draft_drop_frames(cb_draft *draft, size_t first, size_t end)
{
    memmove(draft->frames + first, draft->frames + end,
            (draft->frame_count - end) * sizeof *draft->frames);
    draft->frame_count -= end - first;
    for (size_t i = 0; i < draft->box_count; i++) {
        int32_t *frame = &draft->boxes[i].frame;
        if (*frame > (int32_t)first)
            *frame = CB_MAX(*frame - (int32_t)(end - first), (int32_t)first);
    }
}

void cb_draft_chunks_to_boxes(cb_draft *draft)
{
    cb_draft boxed = {0};
    for (size_t i = 0; i < draft->chunk_count; i++)
        add_boxes_of(&boxed, draft->chunks[i].pos, draft->chunks[i].chunk, NULL, CB_DRAFT_WORLD);
    for (size_t i = 0; i < draft->box_count; i++)
        add_box(&boxed, draft->boxes[i]);
    free(draft->boxes);
    draft->boxes = boxed.boxes;
    draft->box_count = boxed.box_count;
    draft->box_capacity = boxed.box_capacity;
    draft->chunk_count = 0;
}

/* ---- To a scene ---- */

static bool build_path(const cb_draft *draft, const cb_draft_palette *palette, cb_path *path,
                       cb_error *error)
{
    size_t next = 0;
    for (size_t index = 0; index < draft->frame_count; index++) {
        if (!cb_path_add_frame(path, &draft->frames[index], error))
            return false;
        for (; next < draft->box_count && draft->boxes[next].frame <= (int32_t)index; next++) {
            const cb_draft_box *box = &draft->boxes[next];
            const cb_path_edit edit = {
                .box = box->box,
                .name = palette->empty->blocks.kinds[box->block].name,
                .block = box->block,
            };
            if (box->frame != CB_DRAFT_WORLD)
                cb_path_add_edit(path, &edit);
        }
    }
    return true;
}

static bool apply_box(cb_world *world, const cb_draft_box *box, cb_error *error)
{
    const int32_t *at = box->box.min;
    const cb_chunk_pos pos = {cb_chunk_of(at[0]), cb_chunk_of(at[1]), cb_chunk_of(at[2])};
    return box->is_entity ? cb_world_add_entity(world, pos, error)
                          : cb_world_fill(world, &box->box, box->block, NULL, error);
}

bool cb_draft_build(const cb_draft *draft, const cb_draft_palette *palette, cb_scenario *scene,
                    cb_error *error)
{
    scene->path = (cb_path){0};
    scene->world = cb_world_copy(palette->empty);
    bool ok = true;
    for (size_t i = 0; ok && i < draft->chunk_count; i++)
        ok = cb_world_put_chunk(scene->world, draft->chunks[i].pos,
                                cb_chunk_retain(draft->chunks[i].chunk), error);
    for (size_t i = 0; ok && i < draft->box_count; i++)
        ok = draft->boxes[i].frame != CB_DRAFT_WORLD ||
             apply_box(scene->world, &draft->boxes[i], error);
    return ok && build_path(draft, palette, &scene->path, error);
}

static void put_world(cb_json_writer *json, const cb_draft *draft, const cb_block_table *table)
{
    const cb_draft_box *const end = draft->boxes + draft->box_count;
    cb_json_begin_object(json, "world", CB_JSON_INDENTED);
    cb_json_begin_object(json, "blocks", CB_JSON_ONE_LINE);
    for (size_t block = 1; block < table->count; block++) {
        const cb_draft_box *user = draft->boxes;
        while (user < end && user->block != block)
            user++;
        if (user < end)
            cb_json_put_string(json, table->kinds[block].name,
                               cb_class_name(table->kinds[block].block_class));
    }
    cb_json_end_object(json);

    bool has_entity = false;
    cb_json_begin_array(json, "boxes", CB_JSON_INDENTED);
    for (const cb_draft_box *box = draft->boxes; box < end; box++) {
        has_entity |= box->is_entity;
        if (box->is_entity || box->frame != CB_DRAFT_WORLD)
            continue;
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        cb_json_put_string(json, "block", table->kinds[box->block].name);
        cb_json_put_integers(json, "min", box->box.min, 3);
        cb_json_put_integers(json, "max", box->box.max, 3);
        cb_json_end_object(json);
    }
    cb_json_end_array(json);

    if (has_entity) {
        cb_json_begin_array(json, "entities", CB_JSON_ONE_LINE);
        for (const cb_draft_box *box = draft->boxes; box < end; box++)
            if (box->is_entity)
                cb_json_put_integers(json, NULL, box->box.min, 3);
        cb_json_end_array(json);
    }
    cb_json_end_object(json);
}

bool cb_draft_write(const cb_draft *draft, const cb_draft_palette *palette,
                    const cb_scenario *scene, const char *comment, FILE *file, cb_error *error)
{
    cb_path path = {0};
    const bool ok = build_path(draft, palette, &path, error);
    if (ok) {
        cb_json_writer json = {.file = file};
        cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
        cb_json_put_string(&json, "comment", comment);
        cb_json_put_integers(&json, "screen",
                             (int32_t[]){scene->lens.width_px, scene->lens.height_px}, 2);
        if (scene->ortho > 0)
            cb_json_put_real(&json, "ortho", scene->ortho);
        put_world(&json, draft, &palette->empty->blocks);
        cb_path_put(&json, "path", &path);
        cb_json_end_object(&json);
    }
    cb_path_free(&path);
    return ok;
}
