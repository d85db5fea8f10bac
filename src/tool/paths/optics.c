#include "tool/paths/optics.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/vector.h"
#include "tool/text/text.h"

#define MAX_RANGE_BLOCKS (CB_CHUNK_SIZE * CB_MAX_LOD_DISTANCE)

/* ---- Ranges ---- */

static const char *const SHAPES[] = {
    [CB_RANGE_CUBE] = "cube", [CB_RANGE_CYLINDER] = "cylinder", [CB_RANGE_SPHERE] = "sphere"};

bool cb_range_choice_parse(const char *text, cb_range_choice *range, cb_error *error)
{
    const char *colon = strchr(text, ':');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, ":"), text);
    size_t shape;
    if (!cb_choose("range", name, SHAPES, CB_COUNT_OF(SHAPES), CB_ERR_USAGE, &shape, error))
        return false;
    *range = (cb_range_choice){.given = true, .shape = (cb_range_shape)shape};
    if (colon && shape == CB_RANGE_CUBE)
        return cb_fail(error, CB_ERR_USAGE, "a cube takes no BLOCKS; its size is the distance");
    return !colon ||
           (cb_parse_real(colon + 1, &range->blocks) && range->blocks > 0 &&
            range->blocks <= MAX_RANGE_BLOCKS) ||
           cb_fail(error, CB_ERR_USAGE,
                   "expected a radius in blocks, above 0 and up to %d, not \"%.60s\"",
                   MAX_RANGE_BLOCKS, colon + 1);
}

const char *cb_range_choice_format(const cb_range_choice *range, cb_pool *pool)
{
    char blocks[CB_REAL_TEXT_SIZE];
    if (range->given && range->blocks > 0)
        return cb_pool_format(pool, "%s:%s", SHAPES[range->shape],
                              cb_format_real(range->blocks, blocks));
    return range->given ? SHAPES[range->shape] : NULL;
}

int32_t cb_range_choice_distance(const cb_range_choice *range, int32_t fallback)
{
    return range->blocks > 0 ? (int32_t)ceil(range->blocks / CB_CHUNK_SIZE) : fallback;
}

bool cb_range_choice_from_json(const cJSON *object, cb_range_choice *range, cb_error *error)
{
    const char *text = NULL;
    cb_error cause;
    return cb_json_get_string(object, "range", CB_JSON_OPTIONAL, &text, error) &&
           (!text || cb_range_choice_parse(text, range, &cause) ||
            cb_json_fail(cb_json_member(object, "range"), error, "%s", cause.message));
}

/* ---- Optics ---- */

static bool is_oblique(const cb_optics *optics)
{
    const double *normal = optics->near_normal;
    return normal[0] != 0 || normal[1] != 0 || normal[2] != 0;
}

bool cb_optics_are_plain(const cb_optics *optics)
{
    return optics->aspect == 0 && optics->ortho == 0 && !optics->has_near && !optics->range.given;
}

bool cb_optics_from_json(const cJSON *frame, cb_optics *optics, cb_error *error)
{
    const cJSON *normal = cb_json_member(frame, "near_normal");
    const cb_json_need optional = CB_JSON_OPTIONAL;
    *optics = (cb_optics){.has_near = cb_json_member(frame, "near") != NULL};
    return cb_json_get_real(frame, "aspect", optional, 1.0 / CB_MAX_SCREEN_PX, CB_MAX_SCREEN_PX,
                            &optics->aspect, error) &&
           cb_json_get_real(frame, "ortho", optional, CB_MIN_ORTHO_SIZE, CB_MAX_ORTHO_SIZE,
                            &optics->ortho, error) &&
           cb_json_get_real(frame, "near", normal ? CB_JSON_REQUIRED : optional, -CB_MAX_COORDINATE,
                            CB_MAX_COORDINATE, &optics->near_plane, error) &&
           (!normal ||
            (cb_json_as_reals(normal, 3, -1e9, 1e9, optics->near_normal, error) &&
             (is_oblique(optics) || cb_json_fail(normal, error, "expected a direction")))) &&
           cb_range_choice_from_json(frame, &optics->range, error);
}

void cb_optics_put(cb_json_writer *json, const cb_optics *optics)
{
    if (optics->aspect > 0)
        cb_json_put_real(json, "aspect", optics->aspect);
    if (optics->ortho > 0)
        cb_json_put_real(json, "ortho", optics->ortho);
    if (optics->has_near)
        cb_json_put_real(json, "near", optics->near_plane);
    if (is_oblique(optics))
        cb_json_put_reals(json, "near_normal", optics->near_normal, 3);
    cb_pool pool = {0};
    if (optics->range.given)
        cb_json_put_string(json, "range", cb_range_choice_format(&optics->range, &pool));
    cb_pool_free(&pool);
}

static bool place_near_plane(const cb_optics *optics, cb_camera *camera, cb_error *error)
{
    const double distance = optics->near_plane;
    const bool is_perspective = !cb_camera_is_orthographic(camera);
    if (is_perspective && distance < CB_MIN_NEAR_PLANE)
        return cb_fail(error, CB_ERR_INPUT, "near is %g; a perspective needs at least %g", distance,
                       CB_MIN_NEAR_PLANE);
    camera->near_plane = distance;
    if (!is_oblique(optics) && !(is_perspective && distance > CB_MAX_PLAIN_NEAR))
        return true;
    double normal[3], point[3];
    memcpy(normal, is_oblique(optics) ? optics->near_normal : camera->forward, sizeof normal);
    cb_normalise(normal);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = camera->eye[axis] + distance * normal[axis];
    const bool ok = cb_camera_set_near_plane(camera, normal, point, error);
    camera->near_plane = distance; /* far from the origin, the point was rounded */
    return ok;
}

bool cb_optics_camera(const cb_optics *optics, const cb_pose *pose, const cb_lens *lens,
                      cb_camera *camera, cb_error *error)
{
    if (!(optics->ortho > 0 ? cb_camera_orthographic(camera, pose, lens, optics->ortho, error)
                            : cb_camera_from_pose(camera, pose, lens, error)))
        return false;
    if (optics->aspect > 0)
        camera->tan_half_x = camera->tan_half_y * optics->aspect;
    const cb_range_choice *range = &optics->range;
    return (!optics->has_near || place_near_plane(optics, camera, error)) &&
           cb_camera_set_range(camera, range->shape,
                               fmin(range->blocks, (double)CB_CHUNK_SIZE * lens->distance), error);
}
