#include <float.h>
#include <math.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/paths/log.h"
#include "tool/paths/readers.h"
#include "tool/text/text.h"

static bool read_class(const cJSON *node, cb_path_edit *edit, cb_error *error)
{
    static const char *const names[] = {
        [CB_AIR] = "air", [CB_OPAQUE] = "opaque", [CB_CLEAR] = "clear"};
    const char *name = NULL;
    if (!cb_json_get_string(node, "class", CB_JSON_OPTIONAL, &name, error))
        return false;
    size_t index = 0;
    if (name && !cb_choose("class", name, names, CB_COUNT_OF(names), CB_ERR_INPUT, &index, error))
        return cb_fail_in(error, "line %d", node->valueint);
    edit->has_class = name != NULL;
    edit->block_class = (cb_block_class)index;
    return true;
}

static bool read_chunk_edit(cb_path *path, const cJSON *node, cb_error *error)
{
    cb_path_edit edit = {0};
    if (!cb_chunk_text_from_json(node, &edit.text, error))
        return false;
    const cb_box box = cb_node_box(edit.text.pos);
    for (int axis = 0; axis < 3; axis++) {
        edit.box.min[axis] = (int32_t)box.min[axis];
        edit.box.max[axis] = (int32_t)box.max[axis];
    }
    edit.name = (char *)edit.text.runs;
    cb_path_add_edit(path, &edit);
    return true;
}

static bool read_edit(cb_path *path, const cJSON *node, cb_error *error)
{
    if (cb_json_member(node, "at") || cb_json_member(node, "runs"))
        return read_chunk_edit(path, node, error);
    static const char *const keys[] = {"block", "min", "max", "class", NULL};
    cb_path_edit edit = {0};
    if (!cb_json_check_keys(node, keys, error) || !read_class(node, &edit, error))
        return false;
    /* Without its class, an edit is a box as in a world. */
    cJSON box = *node, members[3];
    box.child = NULL;
    for (size_t i = 0; i < 3; i++) {
        const cJSON *member = cb_json_member(node, keys[i]);
        if (member) {
            members[i] = *member;
            members[i].next = box.child;
            box.child = &members[i];
        }
    }
    const char *name = NULL;
    if (!cb_box_from_json(&box, &edit.box, &name, error))
        return false;
    edit.name = (char *)name;
    cb_path_add_edit(path, &edit);
    return true;
}

static bool get_reals(const cJSON *node, const char *const *keys, size_t count, cb_json_need need,
                      double *values, cb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!cb_json_get_real(node, keys[i], need, -DBL_MAX, DBL_MAX, &values[i], error))
            return false;
    }
    return true;
}

static bool read_pose(const cJSON *node, cb_logged_pose *logged, cb_error *error)
{
    static const char *const position[] = {"x", "y", "z"}, *const angles[] = {"yaw", "pitch",
                                                                              "roll"};
    static const char *const quaternion[] = {"qx", "qy", "qz", "qw"};
    bool has_angles = false;
    for (size_t i = 0; i < 4; i++) {
        logged->has_quaternion |= cb_json_member(node, quaternion[i]) != NULL;
        has_angles |= i < 3 && cb_json_member(node, angles[i]);
    }
    if (logged->has_quaternion && has_angles)
        return cb_json_fail(node, error, "give either angles or a quaternion, not both");
    if (!get_reals(node, position, 3, CB_JSON_REQUIRED, logged->position, error))
        return false;
    if (logged->has_quaternion)
        return get_reals(node, quaternion, 4, CB_JSON_REQUIRED, logged->quaternion, error);
    return get_reals(node, angles, 2, CB_JSON_REQUIRED, logged->angles, error) &&
           get_reals(node, angles + 2, 1, CB_JSON_OPTIONAL, logged->angles + 2, error);
}

static bool read_frame(cb_log *log, const cJSON *node, cb_error *error)
{
    static const char *const keys[] = {
        "x",     "y",  "z",  "yaw", "pitch", "roll",         "t", "fov", "distance",
        "edits", "qx", "qy", "qz",  "qw",    CB_OPTICS_KEYS, NULL};
    cb_logged_pose logged = {0};
    cb_frame frame = {.t = NAN};
    int64_t distance = -1;
    const cJSON *edits = NULL;
    const cb_json_need optional = CB_JSON_OPTIONAL;
    if (!cb_json_check_keys(node, keys, error) || !read_pose(node, &logged, error) ||
        !cb_json_get_real(node, "t", optional, -DBL_MAX, DBL_MAX, &frame.t, error) ||
        !cb_json_get_real(node, "fov", optional, CB_MIN_FOV, CB_MAX_FOV, &frame.fov, error) ||
        !cb_json_get_integer(node, "distance", optional, 0, CB_MAX_LOD_DISTANCE, &distance,
                             error) ||
        !cb_optics_from_json(node, &frame.optics, error) ||
        !cb_json_get_array(node, "edits", optional, &edits, error))
        return false;
    frame.distance =
        distance >= 0 ? (int32_t)distance : cb_range_choice_distance(&frame.optics.range, -1);
    if (!cb_log_add(log, &logged, frame, error))
        return cb_fail_in(error, "line %d", node->valueint);
    for (const cJSON *edit = edits ? edits->child : NULL; edit; edit = edit->next) {
        if (!read_edit(log->path, edit, error))
            return false;
    }
    return true;
}

bool cb_path_read_json(cb_path *path, const cJSON *node, const cb_path_options *options,
                       cb_error *error)
{
    static const char *const keys[] = {"frames", "name", NULL};
    cb_log log = {path, *options, CB_CLOCK_T, .from_first = true};
    const cJSON *frames = node;
    if (cb_json_member(node, "world") || cb_json_member(node, "boxes"))
        return cb_fail(error, CB_ERR_INPUT, "this is a %s, not a path",
                       cb_json_member(node, "world") ? "scene" : "world");
    if (!cJSON_IsArray(node) &&
        (!cb_path_options_from_json(&log.options, node, keys, error) ||
         !cb_json_get_array(node, "frames", CB_JSON_REQUIRED, &frames, error)))
        return false;
    size_t index = 0;
    for (const cJSON *frame = frames->child; frame; frame = frame->next, index++) {
        if (!read_frame(&log, frame, error))
            return cb_fail_in(error, "frame %zu", index);
    }
    return cb_log_finish(&log, true, error);
}
