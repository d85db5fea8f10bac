/* A camera from an engine's matrices. Every element is either honoured or refused with its cause.
 * Element m[4 * column + row] is named by its index in messages. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/trig.h"
#include "base/vector.h"
#include "lib/view/camera.h"

/* What is left in an element that should be 0 or 1 after a float matrix was inverted or multiplied.
 */
#define FLOAT_NOISE 1e-6

/* A plain camera's near plane is no further off than this, in blocks. */
#define MAX_PLAIN_NEAR 16

static bool check_finite(const char *name, const double m[16], cb_error *error)
{
    for (int i = 0; i < 16; i++)
        if (!isfinite(m[i]))
            return cb_fail(error, CB_ERR_INPUT, "element %d of the %s matrix is %g", i, name, m[i]);
    return true;
}

static bool check_last_row(const double view[16], cb_error *error)
{
    const bool has_no_move = view[12] == 0 && view[13] == 0 && view[14] == 0;
    for (int i = 3; i < 16; i += 4) {
        /* The first three multiply world coordinates, which may be large. */
        if (fabs(view[i] - (i == 15)) <= (i == 15 ? FLOAT_NOISE : 1e-12))
            continue;
        if (has_no_move && i < 15)
            return cb_fail(
                error, CB_ERR_INPUT,
                "the view matrix is transposed: its move is in elements 3, 7 and 11, and "
                "belongs in 12, 13 and 14");
        return cb_fail(error, CB_ERR_INPUT, "element %d of the view matrix is %g; expected %d", i,
                       view[i], i == 15);
    }
    return true;
}

/* `ahead` is the sign of view-space z in front of the eye. */
static bool read_view(cb_camera *camera, const double view[16], double ahead, cb_error *error)
{
    double rows[3][3];
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = view[i % 3 * 4 + i / 3];
    for (int i = 0; i < 9; i++)
        if (!(fabs(cb_dot(rows[i / 3], rows[i % 3]) - (i / 3 == i % 3)) < 1e-4))
            return cb_fail(error, CB_ERR_INPUT,
                           "the view matrix is not a rotation and a move: it scales or shears");

    /* Matrices that were once floats are not quite orthonormal. Far from the origin that matters,
     * so the eye comes from the true inverse and the axes are squared up. */
    double cofactors[3][3];
    for (int i = 0; i < 3; i++)
        cb_cross(cofactors[i], rows[(i + 1) % 3], rows[(i + 2) % 3]);
    for (int axis = 0; axis < 3; axis++) {
        const double column[3] = {cofactors[0][axis], cofactors[1][axis], cofactors[2][axis]};
        camera->eye[axis] = -cb_dot(column, view + 12) / cb_dot(rows[0], cofactors[0]);
        camera->forward[axis] = ahead * rows[2][axis];
    }
    cb_normalise(camera->forward);
    memcpy(camera->near_normal, camera->forward, sizeof camera->forward);
    cb_cross(camera->right, camera->forward, rows[1]);
    cb_normalise(camera->right);
    cb_cross(camera->up, camera->right, camera->forward);
    return true;
}

/* A vector of view space, in world space. */
static void turn_to_world(const double view[16], const double in[3], double out[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        out[axis] = cb_dot(view + 4 * axis, in);
}

static bool is_orthographic(const double p[16])
{
    return p[3] == 0 && p[7] == 0 && p[11] == 0;
}

/* Of the projection, only the scales (0, 5), the depth mapping (2, 6, 10, 14), the centre and w may
 * be other than zero. The last two are 8, 9 and 11 in a perspective, and otherwise 12, 13 and 15.
 */
static bool check_projection(const double p[16], cb_error *error)
{
    const bool parallel = is_orthographic(p);
    if (parallel && fabs(p[15] - 1) > FLOAT_NOISE)
        return cb_fail(error, CB_ERR_INPUT,
                       "elements 11 and 15 of the projection matrix are 0 and %g; expected 0 and 1 "
                       "for an orthographic one, or 1 or -1 and 0 for a perspective",
                       p[15]);
    if (!parallel && fabs(fabs(p[11]) - 1) > FLOAT_NOISE) {
        const double w_length = sqrt(p[3] * p[3] + p[7] * p[7] + p[11] * p[11]);
        const bool is_turned = fabs(p[14]) == 1 || (p[14] == 0 && p[15] == 1);
        return cb_fail(error, CB_ERR_INPUT,
                       "element 11 of the projection matrix is %g; expected 1 or -1%s", p[11],
                       is_turned                   ? ", so it may be transposed"
                       : fabs(w_length - 1) < 1e-4 ? ", so it may be a view-projection"
                                                   : "");
    }
    const struct {
        int index;
        bool applies;
        const char *cause;
    } zeroes[] = {
        {3, true, "it holds a rotation, as a view-projection does"},
        {7, true, "it holds a rotation, as a view-projection does"},
        {15, !parallel, "it holds a move, as a view-projection does"},
        {12, !parallel, "it holds a move, as a view-projection does"},
        {13, !parallel, "it holds a move, as a view-projection does"},
        {1, true, "it turns or shears the screen, as a view-projection may"},
        {4, true, "it turns or shears the screen, as a view-projection may"},
        {8, parallel, "its rays are not square to the screen"},
        {9, parallel, "its rays are not square to the screen"},
    };
    for (size_t i = 0; i < CB_COUNT_OF(zeroes); i++)
        if (zeroes[i].applies && p[zeroes[i].index] != 0)
            return cb_fail(error, CB_ERR_UNSUPPORTED,
                           "element %d of the projection matrix is %g, not 0: %s", zeroes[i].index,
                           p[zeroes[i].index], zeroes[i].cause);
    return true;
}

/* The near or the far plane: point v of view space is inside when plane . (v, 1) >= 0. It is a sum
 * of the rows for depth and for w (Gribb and Hartmann, 2001). */
static void read_plane(const double p[16], cb_clip_depth clip_depth, bool is_far, double plane[4])
{
    const bool is_upper = is_far != (clip_depth == CB_CLIP_ONE_TO_ZERO);
    const bool has_w = is_upper || clip_depth == CB_CLIP_MINUS_ONE_TO_ONE;
    for (int i = 0; i < 4; i++)
        plane[i] = (is_upper ? -p[4 * i + 2] : p[4 * i + 2]) + (has_w ? p[4 * i + 3] : 0);
}

static bool is_tilted(const double plane[4])
{
    return plane[0] != 0 || plane[1] != 0;
}

/* `eye` is where the camera's is in view space. */
static bool take_oblique_plane(cb_camera *camera, const double view[16], const double plane[4],
                               const double eye[3], cb_error *error)
{
    double normal[3];
    turn_to_world(view, plane, normal);
    cb_normalise(normal);
    const double distance = -(cb_dot(plane, eye) + plane[3]) / sqrt(cb_dot(plane, plane));
    return cb_camera_tilt_near_plane(camera, normal, distance, error);
}

static bool read_perspective(cb_camera *camera, const double view[16], const double p[16],
                             cb_clip_depth clip_depth, cb_error *error)
{
    double plane[4];
    read_plane(p, clip_depth, false, plane);
    const bool reversed = clip_depth == CB_CLIP_ONE_TO_ZERO;
    if (plane[3] > 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "the projection's depth %s with distance, but clip_depth says that it %s%s",
                       reversed ? "rises" : "falls", reversed ? "falls" : "rises",
                       is_tilted(plane) ? "; or the eye is on its oblique plane's drawn side" : "");
    const double ahead = p[11] > 0 ? 1 : -1;
    camera->near_plane = -plane[3] / (plane[2] * ahead);
    if (!is_tilted(plane) &&
        !(camera->near_plane >= CB_MIN_NEAR_PLANE && isfinite(camera->near_plane)))
        return cb_fail(error, CB_ERR_INPUT,
                       "the near plane is at %g; expected at least %g (check clip_depth)",
                       camera->near_plane, CB_MIN_NEAR_PLANE);
    camera->tan_half_x = (fabs(p[11]) + fabs(p[8])) / fabs(p[0]);
    camera->tan_half_y = (fabs(p[11]) + fabs(p[9])) / fabs(p[5]);
    if (!cb_fov_check(2 * cb_atan2_deg(camera->tan_half_x, 1), error) ||
        !cb_fov_check(2 * cb_atan2_deg(camera->tan_half_y, 1), error) ||
        !read_view(camera, view, ahead, error))
        return false;
    /* A portal that is seen head on has a plane that is not tilted, but is far away. */
    return (!is_tilted(plane) && camera->near_plane <= MAX_PLAIN_NEAR) ||
           take_oblique_plane(camera, view, plane, (const double[3]){0}, error);
}

/* The depth for an orthographic camera's eye. A light's view matrix is often a bare rotation, whose
 * origin is nowhere near the box; the range should then hold as much of the box as it can. */
static double choose_eye_depth(double near_depth, double far_depth, int32_t distance)
{
    if (near_depth <= MAX_PLAIN_NEAR && far_depth >= 0)
        return 0;
    return near_depth + fmin((far_depth - near_depth) / 2, 16.0 * distance);
}

static bool read_orthographic(cb_camera *camera, const double view[16], const double p[16],
                              cb_clip_depth clip_depth, int32_t distance, cb_error *error)
{
    double plane[4], far_plane[4];
    read_plane(p, clip_depth, false, plane);
    read_plane(p, clip_depth, true, far_plane);
    if (!isfinite(plane[3] / plane[2]))
        return cb_fail(error, CB_ERR_INPUT,
                       "element 10 of the projection matrix is %g, so it has no depth", p[10]);
    const double ahead = plane[2] > 0 ? 1 : -1;
    if (!cb_ortho_size_check(2 / fabs(p[0]), error) ||
        !cb_ortho_size_check(2 / fabs(p[5]), error) || !read_view(camera, view, ahead, error))
        return false;
    camera->kind = CB_CAMERA_ORTHOGRAPHIC;
    camera->tan_half_x = 1 / fabs(p[0]);
    camera->tan_half_y = 1 / fabs(p[5]);

    double eye[3] = {-p[12] / p[0], -p[13] / p[5], 0};
    if (!is_tilted(plane)) {
        const double near_depth = -plane[3] / plane[2] * ahead;
        const double depth =
            choose_eye_depth(near_depth, -far_plane[3] / far_plane[2] * ahead, distance);
        eye[2] = depth * ahead;
        camera->near_plane = near_depth - depth;
    }
    double move[3];
    turn_to_world(view, eye, move);
    for (int axis = 0; axis < 3; axis++)
        camera->eye[axis] += move[axis];
    return !is_tilted(plane) || take_oblique_plane(camera, view, plane, eye, error);
}

bool cb_camera_from_matrices(cb_camera *camera, const double view[16], const double projection[16],
                             cb_clip_depth clip_depth, const cb_lens *lens, cb_error *error)
{
    *camera = (cb_camera){0};
    const double *p = projection;
    if (!check_finite("view", view, error) || !check_finite("projection", p, error) ||
        !check_last_row(view, error) || !check_projection(p, error))
        return false;
    if ((unsigned)clip_depth > CB_CLIP_ONE_TO_ZERO)
        return cb_fail(error, CB_ERR_USAGE, "clip_depth is %u, which is no cb_clip_depth",
                       (unsigned)clip_depth);
    const bool ok = is_orthographic(p)
                        ? read_orthographic(camera, view, p, clip_depth, lens->distance, error)
                        : read_perspective(camera, view, p, clip_depth, error);
    return ok && cb_camera_place(camera, lens, error);
}
