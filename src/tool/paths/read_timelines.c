/* ReplayMod's timelines.json: timelines by name, each a time path and then a camera path. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/paths/convention.h"
#include "tool/paths/keyframes.h"
#include "tool/paths/readers.h"
#include "tool/system/memory.h"
#include "tool/text/text.h"

#define MAX_NAMED 16

bool cb_path_detect_timelines(const cJSON *root)
{
    if (!cJSON_IsObject(root) || cb_json_member(root, "frames"))
        return false;
    for (const cJSON *timeline = root->child; timeline; timeline = timeline->next) {
        if (!timeline->string[0] || cb_json_member(timeline->child, "keyframes"))
            return true;
    }
    return false;
}

/* NULL if the timeline has no camera keyframes. */
static const cJSON *camera_of(const cJSON *timeline)
{
    const cJSON *camera = cJSON_IsArray(timeline) ? cJSON_GetArrayItem(timeline, 1) : NULL;
    const cJSON *keyframes = cb_json_member(camera, "keyframes");
    return keyframes && keyframes->child ? camera : NULL;
}

static bool find_camera(const cJSON *root, const char *name, const cJSON **camera, cb_error *error)
{
    *camera = camera_of(cb_json_member(root, name));
    if (*camera)
        return true;
    const char *names[MAX_NAMED];
    size_t count = 0;
    for (const cJSON *timeline = root->child; timeline; timeline = timeline->next) {
        if (timeline->string && count < MAX_NAMED && camera_of(timeline))
            names[count++] = timeline->string;
    }
    if (count == 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "no timeline has camera keyframes; add position keyframes in ReplayMod");
    if (name[0])
        return cb_fail_unknown(error, CB_ERR_INPUT, "timeline", name, names, count);
    return cb_fail(error, CB_ERR_INPUT,
                   "the current timeline has no camera keyframes; choose a saved one, as in "
                   "--timeline \"%.100s\"",
                   names[0]);
}

/* Programs that edit these files leave numbers as strings, and ReplayMod accepts them. */
static bool read_number(const cJSON *node, double *value, cb_error *error)
{
    if (cJSON_IsString(node) && cb_parse_real(node->valuestring, value))
        return true;
    return cb_json_as_real(node, -1e300, 1e300, value, error);
}

static bool read_member(const cJSON *object, const char *key, double *value, cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    return node ? read_number(node, value, error)
                : cb_json_fail(object, error, "\"%s\" is missing", key);
}

static bool read_triple(const cJSON *properties, const char *key, double values[3], cb_error *error)
{
    const cJSON *array = NULL;
    if (!cb_json_get_array(properties, key, CB_JSON_REQUIRED, &array, error))
        return false;
    if (cJSON_GetArraySize(array) != 3)
        return cb_json_fail(array, error, "expected 3 numbers");
    for (int i = 0; i < 3; i++) {
        if (!read_number(cJSON_GetArrayItem(array, i), &values[i], error))
            return false;
    }
    return true;
}

static bool read_keyframe(cb_path *path, const cJSON *node, const cb_path_options *options,
                          cb_error *error)
{
    const cJSON *properties = NULL;
    cb_logged_pose logged = {0};
    cb_frame frame = {.distance = -1};
    if (!cb_json_get_object(node, "properties", CB_JSON_REQUIRED, &properties, error))
        return false;
    if (cb_json_member(properties, "spectate"))
        return cb_json_fail(cb_json_member(properties, "spectate"), error,
                            "the camera follows an entity, whose movement is not in the timeline; "
                            "use position keyframes in its place");
    if (!read_member(node, "time", &frame.t, error) ||
        !read_triple(properties, "camera:position", logged.position, error) ||
        !read_triple(properties, "camera:rotation", logged.angles, error))
        return false;
    frame.t /= 1000;
    return cb_convention_apply(options, &logged, &frame.pose, error) &&
           cb_path_add_frame(path, &frame, error);
}

static bool read_interpolator(const cJSON *node, cb_curve *curve, cb_error *error)
{
    static const char *const names[] = {
        [CB_CURVE_LINEAR] = "linear",
        [CB_CURVE_SPLINE] = "cubic-spline",
        [CB_CURVE_CATMULL_ROM] = "catmull-rom-spline",
    };
    /* The type is a name, or an object with the name and its settings. */
    const cJSON *settings = cb_json_member(node, "type");
    const char *name = NULL;
    size_t kind = 0;
    if (!cJSON_IsObject(settings))
        settings = node;
    if (!cb_json_get_string(settings, "type", CB_JSON_REQUIRED, &name, error))
        return false;
    if (!cb_choose("interpolator", name, names, CB_COUNT_OF(names), CB_ERR_INPUT, &kind, error))
        return cb_fail_in(error, "line %d", node->valueint);
    curve->kind = (cb_curve_kind)kind;
    curve->alpha = 0.5;
    return !cb_json_member(settings, "alpha") ||
           read_member(settings, "alpha", &curve->alpha, error);
}

/* `table` has room for every interpolator, and `curves` for every segment. */
static bool read_curves(const cJSON *segments, const cJSON *interpolators, cb_curve *table,
                        cb_curve *curves, cb_error *error)
{
    int count = 0;
    for (const cJSON *node = interpolators->child; node; node = node->next, count++) {
        table[count] = (cb_curve){.id = count, .reduces_angles = true};
        if (!read_interpolator(node, &table[count], error))
            return false;
    }
    for (const cJSON *node = segments->child; node; node = node->next) {
        double index = 0;
        if (!read_number(node, &index, error))
            return cb_fail_in(error, "a segment has no interpolator");
        if (index < 0 || index >= count || index != (int)index)
            return cb_json_fail(node, error, "a segment uses interpolator %g, but there are %d",
                                index, count);
        *curves++ = table[(int)index];
    }
    return true;
}

static bool sample_camera(cb_path *path, const cJSON *camera, double fps, cb_error *error)
{
    const cJSON *segments = NULL, *interpolators = NULL;
    if (!cb_json_get_array(camera, "segments", CB_JSON_REQUIRED, &segments, error) ||
        !cb_json_get_array(camera, "interpolators", CB_JSON_REQUIRED, &interpolators, error))
        return false;
    const size_t count = (size_t)cJSON_GetArraySize(segments);
    if (count + 1 != path->frame_count)
        return cb_json_fail(segments, error, "%zu keyframes need %zu segments, not %zu",
                            path->frame_count, path->frame_count - 1, count);
    cb_curve *table = cb_new((size_t)cJSON_GetArraySize(interpolators) + 1, sizeof *table);
    cb_curve *curves = cb_new(count + 1, sizeof *curves);
    const bool ok = read_curves(segments, interpolators, table, curves, error) &&
                    cb_keyframes_sample(path, curves, count + 1, fps, error);
    free(table);
    free(curves);
    return ok;
}

bool cb_path_read_timelines(cb_path *path, const cJSON *root, const cb_path_options *options,
                            cb_error *error)
{
    cb_path_options own = *options;
    const cJSON *camera = NULL;
    if (!cb_path_use_minecraft(&own, error) || !find_camera(root, own.timeline, &camera, error))
        return false;
    const cJSON *keyframe = cb_json_member(camera, "keyframes")->child;
    for (size_t index = 0; keyframe; keyframe = keyframe->next, index++) {
        if (!read_keyframe(path, keyframe, &own, error))
            return cb_fail_in(error, "keyframe %zu", index);
    }
    return sample_camera(path, camera, own.fps ? own.fps : CB_DEFAULT_FPS, error);
}
