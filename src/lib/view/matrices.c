/* A camera from an engine's matrices. What is drawn depends only on their product, so the camera is
 * read from that, wherever the engine has put a scale, a shear, a bob or a turn of the screen. Each
 * row of the product is a plane of the world (Gribb and Hartmann, 2001). */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/trig.h"
#include "base/vector.h"
#include "lib/view/camera.h"

/* What inverting or multiplying matrices of floats can leave in place of a 0, beside a 1. */
#define FLOAT_NOISE 1e-5
/* The cosine of 30 degrees. No bob or shake turns a camera further than that from its view's axis.
 */
#define LEAST_VIEW_AGREEMENT 0.866

enum { X, Y, Z, W };

/* By row, then column: the transpose of the caller's layout. */
typedef struct matrix {
    double rows[4][4];
} matrix;

static matrix matrix_of(const double m[16])
{
    matrix made;
    for (int i = 0; i < 16; i++)
        made.rows[i % 4][i / 4] = m[i];
    return made;
}

static matrix multiply(const matrix *a, const matrix *b)
{
    matrix product = {0};
    for (int i = 0; i < 16; i++)
        for (int k = 0; k < 4; k++)
            product.rows[i / 4][i % 4] += a->rows[i / 4][k] * b->rows[k][i % 4];
    return product;
}

static double length_of(const double v[3])
{
    return sqrt(cb_dot(v, v));
}

static double value_at(const double plane[4], const double point[3])
{
    return cb_dot(plane, point) + plane[W];
}

/* Whether two vectors lie along one line, but for noise. */
static bool are_parallel(const double a[3], const double b[3])
{
    double across[3];
    cb_cross(across, a, b);
    return length_of(across) <= FLOAT_NOISE * length_of(a) * length_of(b);
}

/* Finds the point where three planes meet, and for each the step that raises it by 1 and leaves the
 * other two as they are. False if they meet in no one point. */
static bool meet(const double *const planes[3], double steps[3][3], double point[3])
{
    for (int i = 0; i < 3; i++)
        cb_cross(steps[i], planes[(i + 1) % 3], planes[(i + 2) % 3]);
    const double volume = cb_dot(planes[0], steps[0]);
    point[X] = point[Y] = point[Z] = 0;
    for (int i = 0; i < 9; i++) {
        steps[i / 3][i % 3] /= volume;
        point[i % 3] -= planes[i / 3][W] * steps[i / 3][i % 3];
    }
    return fabs(volume) > 1e-9 * length_of(planes[0]) * length_of(planes[1]) * length_of(planes[2]);
}

/* ---- Mistakes that the product does not show ---- */

/* Whether w is the same everywhere, but for noise. */
static bool is_affine(const matrix *m)
{
    return length_of(m->rows[W]) <= FLOAT_NOISE * fabs(m->rows[W][W]);
}

/* A transposed matrix often makes a sound camera, though not the engine's. It is known by a last
 * column that looks as a last row should. In a view or an orthographic projection that row is
 * (0, 0, 0, 1). In a perspective it starts with a unit vector or, if sheared, at least with one
 * that lies along the depth's row. */
static bool is_transposed(const matrix *m)
{
    const double(*rows)[4] = m->rows;
    const double last[3] = {rows[X][W], rows[Y][W], rows[Z][W]};
    const double depth[3] = {rows[X][Z], rows[Y][Z], rows[Z][Z]};
    if (is_affine(m))
        return false;
    if (length_of(last) <= FLOAT_NOISE * fabs(rows[W][W]))
        return true;
    if (fabs(length_of(rows[W]) - 1) <= FLOAT_NOISE / 10)
        return false;
    return fabs(length_of(last) - 1) <= FLOAT_NOISE / 10 ||
           ((last[X] != 0 || last[Y] != 0) && are_parallel(last, depth) &&
            !are_parallel(rows[Z], rows[W]));
}

static bool check_matrix(const char *name, const double m[16], cb_error *error)
{
    for (int i = 0; i < 16; i++)
        if (!isfinite(m[i]))
            return cb_fail(error, CB_ERR_INPUT, "element %d of the %s matrix is %g", i, name, m[i]);
    const matrix own = matrix_of(m);
    return !is_transposed(&own) ||
           cb_fail(error, CB_ERR_INPUT,
                   "the %s matrix is transposed: elements 3, 7 and 11 hold what belongs in 12, 13 "
                   "and 14",
                   name);
}

/* ---- The camera ---- */

typedef struct reading {
    matrix view, product;
    bool has_origin;
    double origin[3];                   /* of view space, in the world */
    double near_plane[4], far_plane[4]; /* a point is between them where both are at least 0 */
    cb_clip_depth clip_depth;           /* which made those two */
    const cb_lens *lens;
} reading;

static void find_depth_planes(reading *self)
{
    const double *z = self->product.rows[Z], *w = self->product.rows[W];
    const bool reversed = self->clip_depth == CB_CLIP_ONE_TO_ZERO;
    for (int i = 0; i < 4; i++) {
        (reversed ? self->far_plane : self->near_plane)[i] =
            self->clip_depth == CB_CLIP_MINUS_ONE_TO_ONE ? z[i] + w[i] : z[i];
        (reversed ? self->near_plane : self->far_plane)[i] = w[i] - z[i];
    }
}

/* Given forward, sets the other axes, and the least centred screen that holds the parallelogram
 * from `middle` by -1 to 1 times each of the two `edges`, which are square to forward. */
static void fit_screen(cb_camera *camera, const reading *self, const double middle[3],
                       double edges[][3])
{
    /* Up is along the screen's y, unless the projection turns the screen on its side and the lens
     * is that of the upright one. */
    const double *view_up = self->view.rows[Y];
    const double x = length_of(edges[X]), y = length_of(edges[Y]);
    const bool is_turned =
        fabs(cb_dot(edges[X], view_up)) / x > fabs(cb_dot(edges[Y], view_up)) / y &&
        (y - x) * (self->lens->width_px - self->lens->height_px) >= 0;
    const double *up = edges[is_turned ? X : Y];
    const bool is_flipped = cb_dot(up, view_up) < 0;
    cb_cross(camera->right, is_flipped ? up : camera->forward, is_flipped ? camera->forward : up);
    cb_normalise(camera->right);
    cb_cross(camera->up, camera->right, camera->forward);
    const double *const parts[3] = {middle, edges[X], edges[Y]};
    for (int i = 0; i < 3; i++) {
        camera->tan_half_x += fabs(cb_dot(parts[i], camera->right));
        camera->tan_half_y += fabs(cb_dot(parts[i], camera->up));
    }
}

static bool take_near_plane(cb_camera *camera, const reading *self, double most_plain,
                            cb_error *error)
{
    const double distance = -value_at(self->near_plane, camera->eye) / length_of(self->near_plane);
    if (are_parallel(self->near_plane, camera->forward) && distance <= most_plain) {
        memcpy(camera->near_normal, camera->forward, sizeof camera->forward);
        camera->near_plane = distance;
        return true;
    }
    double normal[3] = {self->near_plane[X], self->near_plane[Y], self->near_plane[Z]};
    cb_normalise(normal);
    return cb_camera_tilt_near_plane(camera, normal, distance, error);
}

static bool fail_without_eye(cb_error *error)
{
    return cb_fail(error, CB_ERR_INPUT,
                   "the product of the projection and the view is singular, so it has no one eye");
}

static bool read_perspective(cb_camera *camera, const reading *self, cb_error *error)
{
    const double(*rows)[4] = self->product.rows;
    double steps[3][3];
    if (!meet((const double *const[3]){rows[X], rows[Y], rows[W]}, steps, camera->eye))
        return fail_without_eye(error);
    memcpy(camera->forward, rows[W], sizeof camera->forward);
    cb_normalise(camera->forward);
    for (int i = 0; i < 9; i++)
        steps[i / 3][i % 3] *= length_of(rows[W]); /* to the screen that is 1 block ahead */
    fit_screen(camera, self, steps[2], steps);
    if (!cb_fov_check(2 * cb_atan2_deg(camera->tan_half_x, 1), error) ||
        !cb_fov_check(2 * cb_atan2_deg(camera->tan_half_y, 1), error))
        return false;

    const bool reversed = self->clip_depth == CB_CLIP_ONE_TO_ZERO;
    const bool is_square = are_parallel(self->near_plane, camera->forward);
    if (value_at(self->near_plane, camera->eye) > 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "the projection's depth %s with distance, but clip_depth says that it %s%s",
                       reversed ? "rises" : "falls", reversed ? "falls" : "rises",
                       is_square ? "" : "; or the eye is on its oblique plane's drawn side");
    const double ahead =
        -value_at(self->near_plane, camera->eye) / cb_dot(self->near_plane, camera->forward);
    if (is_square && !(ahead >= CB_MIN_NEAR_PLANE && isfinite(ahead)))
        return cb_fail(error, CB_ERR_INPUT,
                       "the near plane is at %g; expected at least %g (check clip_depth)", ahead,
                       CB_MIN_NEAR_PLANE);
    /* A portal that is seen head on has a plane that is not tilted, but is far away. */
    return take_near_plane(camera, self, CB_MAX_PLAIN_NEAR, error);
}

/* A light's view matrix is often a bare rotation, whose origin is nowhere near the projection's
 * box. The eye then moves into the box, so that the range holds as much of it as it can. */
static void move_eye_into_box(cb_camera *camera, const reading *self)
{
    const double front =
        -value_at(self->near_plane, camera->eye) / cb_dot(self->near_plane, camera->forward);
    const double back =
        -value_at(self->far_plane, camera->eye) / cb_dot(self->far_plane, camera->forward);
    if (!are_parallel(self->near_plane, self->far_plane) ||
        (front <= CB_MAX_PLAIN_NEAR && back >= 0))
        return;
    const double depth = front + fmin((back - front) / 2, 16.0 * self->lens->distance);
    for (int axis = 0; axis < 3; axis++)
        camera->eye[axis] += depth * camera->forward[axis];
}

static bool read_orthographic(cb_camera *camera, const reading *self, cb_error *error)
{
    const double(*rows)[4] = self->product.rows;
    double *forward = camera->forward;
    cb_cross(forward, rows[X], rows[Y]);
    const double w = value_at(rows[W], self->origin);
    if (!self->has_origin || !cb_normalise(forward) || !(w > 0))
        return fail_without_eye(error);
    const double toward = cb_dot(self->near_plane, forward);
    if (!(fabs(toward) > 1e-6 * length_of(self->near_plane)))
        return cb_fail(error, CB_ERR_INPUT,
                       "the projection's depth does not change along its rays");
    for (int axis = 0; axis < 3; axis++)
        forward[axis] *= toward < 0 ? -1 : 1;

    /* The eye starts as the point of the middle ray that is nearest to the view's origin. */
    const double level[4] = {forward[X], forward[Y], forward[Z], -cb_dot(forward, self->origin)};
    double steps[3][3];
    if (!meet((const double *const[3]){rows[X], rows[Y], level}, steps, camera->eye))
        return fail_without_eye(error);
    move_eye_into_box(camera, self);
    /* Noise makes w vary a little, so the screen is taken where w is greatest in range. */
    const double greatest_w =
        value_at(rows[W], camera->eye) + length_of(rows[W]) * 32.0 * (self->lens->distance + 1.0);
    for (int i = 0; i < 6; i++)
        steps[i / 3][i % 3] *= greatest_w;
    camera->kind = CB_CAMERA_ORTHOGRAPHIC;
    fit_screen(camera, self, (const double[3]){0}, steps);
    return cb_ortho_size_check(2 * camera->tan_half_x, error) &&
           cb_ortho_size_check(2 * camera->tan_half_y, error) &&
           take_near_plane(camera, self, INFINITY, error);
}

/* An engine counts a cascade's depths along its view's z, from its view's origin. If the camera's
 * own turn is in the projection instead, the view's z means nothing, and forward stands in. */
static void read_depth(cb_camera *camera, const reading *self)
{
    const double(*view)[4] = self->view.rows;
    double z[3] = {view[Z][X], view[Z][Y], view[Z][Z]};
    const double agreement = cb_normalise(z) ? cb_dot(z, camera->forward) : 0;
    const bool is_turned = view[Z][X] != 0 || view[Z][Y] != 0 || view[Z][Z] < 0;
    const bool is_along_z =
        self->has_origin && fabs(agreement) >= (is_turned ? LEAST_VIEW_AGREEMENT : 1 - 1e-9);
    const bool is_from_origin = is_along_z || camera->kind & CB_CAMERA_ORTHOGRAPHIC;
    for (int axis = 0; axis < 3; axis++) {
        camera->depth_axis[axis] = !is_along_z     ? camera->forward[axis]
                                   : agreement < 0 ? -z[axis]
                                                   : z[axis];
        if (is_from_origin)
            camera->eye_depth +=
                camera->depth_axis[axis] * (camera->eye[axis] - self->origin[axis]);
    }
}

bool cb_camera_from_matrices(cb_camera *camera, const double view[16], const double projection[16],
                             cb_clip_depth clip_depth, const cb_lens *lens, cb_error *error)
{
    *camera = (cb_camera){0};
    if (!check_matrix("view", view, error) || !check_matrix("projection", projection, error))
        return false;
    if ((unsigned)clip_depth > CB_CLIP_ONE_TO_ZERO)
        return cb_fail(error, CB_ERR_USAGE, "clip_depth is %u, which is no cb_clip_depth",
                       (unsigned)clip_depth);
    const matrix lens_matrix = matrix_of(projection);
    reading self = {.view = matrix_of(view), .clip_depth = clip_depth, .lens = lens};
    self.product = multiply(&lens_matrix, &self.view);
    find_depth_planes(&self);
    double steps[3][3];
    self.has_origin =
        is_affine(&self.view) &&
        meet((const double *const[3]){self.view.rows[X], self.view.rows[Y], self.view.rows[Z]},
             steps, self.origin);

    const bool is_orthographic = is_affine(&self.view) && is_affine(&lens_matrix);
    if (!(is_orthographic ? read_orthographic : read_perspective)(camera, &self, error))
        return false;
    read_depth(camera, &self);
    return cb_camera_place(camera, lens, error);
}
