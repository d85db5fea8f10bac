/* Rays that get through by far less than any rounding error. A ray caster would need billions of
 * pixels to find them, so each is built to be visible. */
#include <math.h>

#include "lib/cull/beam/grid/face.h"
#include "lib/cull/beam/skyline/skyline.h"
#include "lib/view/camera.h"
#include "support/unit.h"
#include "tool/system/random.h"
#include "tool/worlds/edit.h"

#define HAIR 1e-8 /* blocks */

static const char *const SPECS[] = {"beam:quality=fast", "beam", "beam:quality=best"};
static cb_error error;

/* A scene is built looking along +z, and then turned. */
typedef struct scene {
    cb_world *world;
    cb_block stone;
    bool swaps, flips_x, flips_z; /* x and z change places after they are mirrored */
    double eye[3], ray[3];
    cb_chunk_pos target;
} scene;

static void turn(const scene *self, const double in[3], double out[3])
{
    out[self->swaps ? 2 : 0] = self->flips_x ? -in[0] : in[0];
    out[1] = in[1];
    out[self->swaps ? 0 : 2] = self->flips_z ? -in[2] : in[2];
}

static scene start_scene(cb_random *random)
{
    const uint64_t bits = cb_random_next(random);
    scene self = {cb_world_create(), .swaps = bits & 1, .flips_x = bits & 2, .flips_z = bits & 4};
    require(self.world && cb_world_add_block(self.world, "stone", CB_OPAQUE, &self.stone, &error));
    return self;
}

/* Returns the chunk of the box's lowest block. */
static cb_chunk_pos fill(scene *self, double x0, double y0, double z0, double x1, double y1,
                         double z1)
{
    double a[3], b[3];
    turn(self, (double[]){x0, y0, z0}, a);
    turn(self, (double[]){x1, y1, z1}, b);
    cb_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = (int32_t)fmin(a[axis], b[axis]);
        box.max[axis] = (int32_t)fmax(a[axis], b[axis]);
    }
    require(cb_world_fill(self->world, &box, self->stone, NULL, &error));
    return (cb_chunk_pos){cb_chunk_of(box.min[0]), cb_chunk_of(box.min[1]),
                          cb_chunk_of(box.min[2])};
}

/* A roof well above the eye leaves the work to the grid. */
static void cover_eye(scene *self)
{
    const double x = floor(self->eye[0]), y = floor(self->eye[1]), z = floor(self->eye[2]);
    fill(self, x - 16, y + 30, z - 16, x + 16, y + 31, z + 16);
}

static cb_camera aim(const scene *self)
{
    double eye[3], ray[3];
    turn(self, self->eye, eye);
    turn(self, self->ray, ray);
    const double degrees = 180 / acos(-1);
    const cb_pose pose = {eye[0],
                          eye[1],
                          eye[2],
                          atan2(-ray[0], ray[2]) * degrees,
                          atan2(-ray[1], hypot(ray[0], ray[2])) * degrees,
                          0};
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &pose, &(cb_lens){8, 64, 64, CB_MAX_DISTANCE}, &error));
    camera.near_plane = 0.01;
    return camera;
}

static bool keeps(cb_culler *culler, const cb_camera *camera, cb_chunk_pos pos)
{
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_culler_cull(culler, camera, &chunks, &count, &error));
    for (size_t i = 0; i < count; i++)
        if (cb_pos_equal(chunks[i], pos))
            return true;
    return false;
}

/* Whether the ray's point at this z counts as visible. */
static bool sees_point(const cb_culler *culler, const scene *self, double z)
{
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = self->eye[axis] + self->ray[axis] * (z - self->eye[2]);
    cb_box box;
    turn(self, point, box.min);
    turn(self, point, box.max);
    uint8_t visible;
    cb_culler_test_boxes(culler, &box, 1, &visible);
    return visible;
}

static int32_t random_depth(cb_random *random)
{
    return cb_random_int(random, 4, 1900 >> cb_random_int(random, 0, 5));
}

/* Two walls whose upright edges line up to within a hair, along the border between two beams or
 * wedges. Returns the z of the block behind them. */
static double build_slit(scene *self, cb_random *random)
{
    const double slope = cb_random_int(random, 0, 15) / 16.0;
    const double x = cb_random_int(random, -20, 20), z = cb_random_int(random, -20, 20);
    const double depth = random_depth(random) + cb_random_real(random, 0, 1);
    /* The ray grazes the front edge of the wall on its left and the back edge of the other. */
    const double far_x = x + 16 * slope, far_z = z + 16;
    const bool right_first = cb_random_int(random, 0, 1);
    const double gap = HAIR * (right_first ? -1 : 1);
    fill(self, right_first ? x : x - 24, -24, right_first ? z - 2 : z, right_first ? x + 24 : x, 24,
         right_first ? z : z + 2);
    fill(self, right_first ? far_x - 24 : far_x, -24, right_first ? far_z : far_z - 2,
         right_first ? far_x : far_x + 24, 24, right_first ? far_z + 2 : far_z);
    self->ray[0] = slope - gap / 8;
    self->ray[1] = 0;
    self->ray[2] = 1;
    self->eye[0] = x + gap - self->ray[0] * depth;
    self->eye[1] = 0.5;
    self->eye[2] = z - depth;
    const double block_x = floor(x + slope * 56.5 - gap);
    self->target = fill(self, block_x, 0, z + 56, block_x + 1, 1, z + 57);
    return z + 56;
}

/* A wall whose top edge lets a ray down onto the last hair of a block's top, or up onto its front.
 */
static double build_ledge(scene *self, cb_random *random)
{
    const int32_t rise = cb_random_int(random, -12, 12), run = cb_random_int(random, 40, 70);
    const double z = cb_random_int(random, -20, 20);
    const double depth = random_depth(random) + cb_random_real(random, 0, 1);
    /* A falling ray grazes the wall's back edge and the block's, and a rising one their fronts. */
    const double back = rise < 0;
    fill(self, -12, -40, z - 2 * back, 12, 0, z + 2 - 2 * back);
    self->target = fill(self, 0, rise - 1, z + run - back, 1, rise, z + run + 1 - back);
    self->ray[0] = 0;
    self->ray[1] = (rise - 2 * HAIR) / run;
    self->ray[2] = 1;
    self->eye[0] = 0.5;
    self->eye[1] = HAIR - self->ray[1] * depth;
    self->eye[2] = z - depth;
    return z + run - back;
}

/* A wall whose top is a hair under the eye, and only just ahead of it, so that the rounding of the
 * eye's height is multiplied by the distance to the block. */
static double build_sill(scene *self, cb_random *random)
{
    const int32_t run = cb_random_int(random, 1500, 1900), y = cb_random_int(random, 9, 14);
    const double depth = cb_random_real(random, 0.021, 0.03);
    fill(self, -12, -40, 0, 12, y, 1);
    self->target = fill(self, 0, y, run, 1, y + 1, run + 1);
    self->ray[0] = 0;
    self->ray[1] = (1 - 2 * HAIR) / run;
    self->ray[2] = 1;
    self->eye[0] = 0.5;
    self->eye[1] = y + HAIR - self->ray[1] * depth;
    self->eye[2] = -depth;
    return run;
}

static void look_through(double (*build)(scene *, cb_random *), bool is_covered)
{
    for (size_t i = 0; i < CB_COUNT_OF(SPECS); i++) {
        cb_culler *culler = cb_culler_create(SPECS[i], CB_MAX_DISTANCE, &error);
        require(culler);
        int hidden = 0;
        for (uint64_t seed = 0; seed < 150; seed++) {
            cb_random random = {seed + 1000 * i};
            scene self = start_scene(&random);
            const double z = build(&self, &random);
            if (is_covered)
                cover_eye(&self);
            require(cb_culler_load_world(culler, self.world, &error));
            const cb_camera camera = aim(&self);
            if (!keeps(culler, &camera, self.target) || !sees_point(culler, &self, z - 1))
                fail_msg("%s lost the ray with seed %d", SPECS[i], (int)seed);
            /* The walls are large enough to hide what is a little to one side and lower. */
            const double aside = 7 / (z - 40 - self.eye[2]);
            self.ray[0] += aside;
            self.ray[1] -= aside;
            hidden += aside > 0 && aside < 0.04 && !sees_point(culler, &self, z - 1);
            cb_world_destroy(self.world);
        }
        assert_true(hidden > 10);
        cb_culler_destroy(culler);
    }
}

TEST(the_skyline_sees_through_a_slit)
{
    look_through(build_slit, false);
}

TEST(the_skyline_sees_over_a_ledge)
{
    look_through(build_ledge, false);
}

TEST(the_skyline_sees_over_a_sill)
{
    look_through(build_sill, false);
}

TEST(the_grid_sees_through_a_slit)
{
    look_through(build_slit, true);
}

TEST(the_grid_sees_over_a_ledge)
{
    look_through(build_ledge, true);
}

static cb_beam_rays random_rays(cb_random *random)
{
    cb_pose pose;
    double *parts[] = {&pose.x, &pose.y, &pose.z, &pose.yaw, &pose.pitch, &pose.roll};
    for (size_t i = 0; i < CB_COUNT_OF(parts); i++)
        *parts[i] = cb_random_real(random, -180, 180);
    cb_beam_rays rays = {0};
    const cb_lens lens = {cb_random_real(random, 5, 150), 16, 9, CB_MAX_DISTANCE};
    require(cb_camera_from_pose(&rays.camera, &pose, &lens, &error));
    return rays;
}

TEST(footprints_and_spans_hold_the_edges_of_their_beams)
{
    cb_random random = {1};
    for (int round = 0; round < 20000; round++) {
        const cb_beam_rays rays = random_rays(&random);
        const int32_t resolution = 64 << round % 4;
        cb_beam_face face;
        cb_beam_face_init(&face, &rays, round % CB_SIDES, resolution);
        const double eye = rays.camera.eye[face.axes[0]] - 16.0 * face.origin[0];
        const double ahead = cb_random_real(&random, 1, CB_MIN(6 * resolution, 2000));
        const int32_t beam = cb_random_int(&random, 1, 2 * resolution - 1);
        const double edge = eye + ((double)beam / resolution - 1) * ahead;

        const cb_beam_ruler ruler = cb_beam_ruler_at(&face, 0, face.eye_depth + ahead);
        assert_true(ruler.start + beam * ruler.step < edge * CB_BEAM_UNITS);
        assert_true(ruler.start + (beam - 1) * ruler.step + ruler.width > edge * CB_BEAM_UNITS);

        const double depth = face.eye_depth + ahead;
        const cb_beam_stretch stretch = cb_beam_stretch_of(&face, depth, depth);
        const cb_beam_span over = cb_beam_beams_over(&stretch, 0, (float)edge, (float)edge);
        assert_true(over.first <= beam - 1 && over.last >= beam);
    }
}

/* Turns the camera so that this direction lies a hair inside one side of its frustum. */
static void put_on_edge(cb_camera *camera, const double direction[3], cb_random *random)
{
    const double length = hypot(hypot(direction[0], direction[1]), direction[2]);
    const double angle = atan(camera->tan_half_x) - 1e-13;
    double d[3], side[3], along = 0;
    for (int a = 0; a < 3; a++) {
        d[a] = direction[a] / length;
        side[a] = cb_random_real(random, -1, 1);
        along += d[a] * side[a];
    }
    for (int a = 0; a < 3; a++)
        side[a] -= along * d[a];
    const double side_length = hypot(hypot(side[0], side[1]), side[2]);
    for (int a = 0; a < 3; a++) {
        camera->forward[a] = d[a] * cos(angle) - side[a] / side_length * sin(angle);
        camera->near_normal[a] = camera->forward[a];
        camera->right[a] = d[a] * sin(angle) + side[a] / side_length * cos(angle);
    }
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        camera->up[a] =
            camera->right[b] * camera->forward[c] - camera->right[c] * camera->forward[b];
    }
}

/* The same with a level camera that looks along +z, whose bottom runs along a row of beams. */
static void put_on_bottom(cb_camera *camera, const double direction[3])
{
    const double pitch = atan(direction[1]) + atan(camera->tan_half_y);
    const cb_camera level = {.right = {-1, 0, 0},
                             .up = {0, cos(pitch), -sin(pitch)},
                             .forward = {0, sin(pitch), cos(pitch)}};
    memcpy(camera->right, level.right, sizeof level.right);
    memcpy(camera->up, level.up, sizeof level.up);
    memcpy(camera->forward, level.forward, sizeof level.forward);
    memcpy(camera->near_normal, level.forward, sizeof level.forward);
    camera->tan_half_x = 100;
}

TEST(beams_that_touch_the_frustum_at_a_corner_start_open)
{
    static uint8_t bytes[256 * 32 + sizeof(uint64_t)]; /* rows are read a word at a time */
    const cb_beam_rows beams = {bytes, 32};
    cb_random random = {2};
    for (int round = 0; round < 4000; round++) {
        cb_beam_rays rays = random_rays(&random);
        const int32_t column = cb_random_int(&random, 1, 255), row = cb_random_int(&random, 1, 255);
        const double corner[3] = {column / 128.0 - 1, row / 128.0 - 1, 1};
        if (round % 4)
            put_on_edge(&rays.camera, corner, &random);
        else
            put_on_bottom(&rays.camera, corner);
        cb_beam_face face;
        cb_beam_face_init(&face, &rays, CB_POS_Z, 128);
        cb_beam_span spans[2];
        cb_beam_face_seed(&face, &rays, beams, spans);
        assert_true(spans[CB_BEAM_V].first < row && spans[CB_BEAM_V].last >= row);
        for (int32_t i = 0; i < 4; i++)
            assert_true(cb_beam_any(cb_beam_row(beams, row - i / 2),
                                    (cb_beam_span){column - i % 2, column - i % 2}));
    }
}

TEST(wedges_start_no_higher_than_the_frustum)
{
    enum { R = 128 };
    static cb_skyline_tile tiles[2 * R / CB_SKYLINE_TILE];
    cb_skyline_face face;
    cb_skyline skyline = {.preset = {.resolution = R}, .face = &face, .tiles = tiles};
    cb_random random = {3};
    for (int round = 0; round < 4000; round++) {
        cb_beam_rays rays = random_rays(&random);
        const int32_t wedge = cb_random_int(&random, 1, 2 * R - 1);
        const double slope = cb_random_real(&random, -3, 3);
        put_on_edge(&rays.camera, (double[]){(double)wedge / R - 1, slope, 1}, &random);
        cb_skyline_seed(&skyline, &rays, CB_POS_Z);
        int holding = 0;
        for (size_t i = 0; i < skyline.tile_count * CB_SKYLINE_TILE; i++) {
            const cb_skyline_tile *tile = &tiles[i / CB_SKYLINE_TILE];
            const int32_t at = tile->index * CB_SKYLINE_TILE + (int32_t)(i % CB_SKYLINE_TILE);
            holding += (at == wedge - 1 || at == wedge) &&
                       tile->slopes[i % CB_SKYLINE_TILE] <= slope && tile->most_slope >= slope;
        }
        assert_int_equal(holding, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_skyline_sees_through_a_slit),
        cmocka_unit_test(the_skyline_sees_over_a_ledge),
        cmocka_unit_test(the_skyline_sees_over_a_sill),
        cmocka_unit_test(the_grid_sees_through_a_slit),
        cmocka_unit_test(the_grid_sees_over_a_ledge),
        cmocka_unit_test(footprints_and_spans_hold_the_edges_of_their_beams),
        cmocka_unit_test(beams_that_touch_the_frustum_at_a_corner_start_open),
        cmocka_unit_test(wedges_start_no_higher_than_the_frustum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
