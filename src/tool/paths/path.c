#include "tool/paths/path.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
/* A state may be on the stack only if the code that uses it is compiled in: a shared xxHash is free
 * to change its size. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/system/memory.h"

#define MAX_DEGREES 1e9
#define MAX_SECONDS 1e15

void cb_path_free(cb_path *path)
{
    for (size_t i = 0; i < path->edit_count; i++) {
        free(path->edits[i].name);
        cb_chunk_release(path->edits[i].chunk);
    }
    free(path->frames);
    free(path->edits);
    *path = (cb_path){0};
}

static bool check_range(const char *name, double value, double min, double max, cb_error *error)
{
    return (value >= min && value <= max) ||
           cb_fail(error, CB_ERR_LIMIT, "%s is %.15g, outside the limits of %.15g to %.15g", name,
                   value, min, max);
}

static bool check_frame(const cb_frame *frame, cb_error *error)
{
    const cb_pose *pose = &frame->pose;
    return check_range("x", pose->x, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, error) &&
           check_range("y", pose->y, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, error) &&
           check_range("z", pose->z, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, error) &&
           check_range("yaw", pose->yaw, -MAX_DEGREES, MAX_DEGREES, error) &&
           check_range("pitch", pose->pitch, -MAX_DEGREES, MAX_DEGREES, error) &&
           check_range("roll", pose->roll, -MAX_DEGREES, MAX_DEGREES, error) &&
           check_range("t", frame->t, -MAX_SECONDS, MAX_SECONDS, error) &&
           (frame->fov == 0 || check_range("fov", frame->fov, CB_MIN_FOV, CB_MAX_FOV, error)) &&
           (frame->distance == -1 ||
            check_range("distance", frame->distance, 0, CB_MAX_LOD_DISTANCE, error));
}

bool cb_path_add_frame(cb_path *path, const cb_frame *frame, cb_error *error)
{
    if (!check_frame(frame, error))
        return false;
    if (path->frame_count == CB_MAX_FRAMES)
        return cb_fail(error, CB_ERR_LIMIT, "the path is past the limit of %d frames",
                       CB_MAX_FRAMES);
    if (!CB_RESERVE(path->frames, path->frame_capacity, path->frame_count + 1))
        return cb_fail_memory(error);
    /* Adding zero turns -0 into 0, so that equal paths have equal hashes. */
    const cb_pose *p = &frame->pose;
    path->frames[path->frame_count++] = (cb_frame){
        .pose = {p->x + 0, p->y + 0, p->z + 0, p->yaw + 0, p->pitch + 0, p->roll + 0},
        .t = frame->t + 0,
        .fov = frame->fov + 0,
        .distance = frame->distance,
        .optics = frame->optics,
        .first_edit = path->edit_count,
    };
    return true;
}

void cb_path_add_edit(cb_path *path, const cb_path_edit *edit)
{
    CB_GROW(path->edits, path->edit_capacity, path->edit_count + 1);
    cb_path_edit *copy = &path->edits[path->edit_count];
    *copy = *edit;
    copy->name = cb_new_copy(edit->name);
    copy->text.runs = edit->text.runs ? copy->name : NULL;
    copy->chunk = cb_chunk_retain(edit->chunk);
    path->edit_count++;
    path->frames[path->frame_count - 1].edit_count++;
}

static bool bind_edit(cb_path_edit *edit, cb_world *world, cb_error *error)
{
    if (edit->text.runs) {
        cb_chunk_release(edit->chunk);
        edit->chunk = cb_chunk_from_text(world, &edit->text, error);
        return edit->chunk != NULL;
    }
    if (edit->has_class)
        return cb_world_name_block(world, edit->name, edit->block_class, &edit->block, error);
    if (cb_world_block_named(world, edit->name, &edit->block, error))
        return true;
    return cb_fail(error, CB_ERR_INPUT, "%s (a block new to the world needs a \"class\")",
                   error ? error->message : "");
}

bool cb_path_bind(cb_path *path, cb_world *world, cb_error *error)
{
    for (size_t i = 0; i < path->frame_count; i++) {
        const cb_frame *frame = &path->frames[i];
        for (size_t j = 0; j < frame->edit_count; j++) {
            if (!bind_edit(&path->edits[frame->first_edit + j], world, error))
                return cb_fail_in(error, "frame %zu, edit %zu", i, j);
        }
    }
    return true;
}

bool cb_path_edit_apply(const cb_path_edit *edit, cb_world *world, cb_pos_list *affected,
                        cb_error *error)
{
    return edit->chunk ? cb_world_replace(world, edit->text.pos, edit->chunk, affected, error)
                       : cb_world_fill(world, &edit->box, edit->block, affected, error);
}

cb_lens cb_frame_lens(const cb_frame *frame, const cb_lens *lens)
{
    cb_lens own = *lens;
    if (frame->fov != 0)
        own.fov = frame->fov;
    if (frame->distance >= 0)
        own.distance = frame->distance;
    return own;
}

static void hash_word(XXH3_state_t *state, uint64_t word)
{
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(word >> (8 * i));
    XXH3_64bits_update(state, bytes, sizeof bytes);
}

static void hash_reals(XXH3_state_t *state, const double *reals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double real = reals[i] + 0; /* which turns -0 into 0 */
        uint64_t bits = 0;
        memcpy(&bits, &real, sizeof bits);
        hash_word(state, bits);
    }
}

static void hash_optics(XXH3_state_t *state, const cb_optics *optics)
{
    const cb_range_choice *range = &optics->range;
    const double reals[] = {optics->aspect, optics->ortho, optics->has_near, optics->near_plane,
                            range->given,   range->shape,  range->blocks};
    hash_reals(state, reals, CB_COUNT_OF(reals));
    hash_reals(state, optics->near_normal, 3);
}

static void hash_edit(XXH3_state_t *state, const cb_path_edit *edit)
{
    for (int axis = 0; axis < 3; axis++) {
        hash_word(state, (uint32_t)edit->box.min[axis]);
        hash_word(state, (uint32_t)edit->box.max[axis]);
    }
    hash_word(state, edit->has_class ? 1 + (uint64_t)edit->block_class : 0);
    XXH3_64bits_update(state, edit->name, strlen(edit->name) + 1);
    if (!edit->text.runs)
        return;
    hash_word(state, edit->text.has_entity + 2U * edit->text.has_models);
    hash_reals(state, edit->text.models.min, 3);
    hash_reals(state, edit->text.models.max, 3);
}

uint64_t cb_path_hash(const cb_path *path)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < path->frame_count; i++) {
        const cb_frame *frame = &path->frames[i];
        const cb_pose *p = &frame->pose;
        const double reals[] = {frame->t, p->x, p->y, p->z, p->yaw, p->pitch, p->roll, frame->fov};
        hash_reals(&state, reals, CB_COUNT_OF(reals));
        if (!cb_optics_are_plain(&frame->optics))
            hash_optics(&state, &frame->optics);
        hash_word(&state, (uint32_t)frame->distance);
        hash_word(&state, frame->edit_count);
        for (size_t j = 0; j < frame->edit_count; j++)
            hash_edit(&state, &path->edits[frame->first_edit + j]);
    }
    return XXH3_64bits_digest(&state);
}
