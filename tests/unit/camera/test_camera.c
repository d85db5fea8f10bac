#include <math.h>
#include <string.h>

#include "base/frustum.h"
#include "base/trig.h"
#include "lib/view/camera.h"
#include "support/unit.h"
#include "tool/system/random.h"

static void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.17g is not %.17g", value, expected);
}

static void assert_vector(const double v[3], double x, double y, double z)
{
    assert_near(v[0], x, 1e-9);
    assert_near(v[1], y, 1e-9);
    assert_near(v[2], z, 1e-9);
}

/* Half of the numbers are round, which puts planes exactly on the edges of chunks. */
static double random_value(cb_random *random, double limit, double grain)
{
    const double value = cb_random_real(random, -limit, limit);
    return cb_random_int(random, 0, 1) ? value : round(value / grain) * grain;
}

static cb_camera random_camera(cb_random *random)
{
    double values[6];
    for (int i = 0; i < 6; i++)
        values[i] = i < 3 ? random_value(random, 100, 16) : random_value(random, 180, 45);
    const cb_pose pose = {values[0], values[1], values[2], values[3], values[4], values[5]};
    cb_lens lens = {.fov = 90 + random_value(random, 60, 45), .width_px = 200, .height_px = 100};
    lens.distance = cb_random_int(random, 0, 12);
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &pose, &lens, NULL));
    return camera;
}

TEST(trigonometry_agrees_with_libm_and_is_exact_on_the_axes)
{
    cb_random random = {1};
    for (int i = 0; i < 10000; i++) {
        const double degrees = cb_random_real(&random, -180, 180);
        assert_near(cb_sin_deg(degrees), sin(degrees * M_PI / 180), 1e-15);
        assert_near(cb_cos_deg(degrees + 720), cos(degrees * M_PI / 180), 1e-14);
        assert_near(cb_atan2_deg(3 * cb_sin_deg(degrees), 3 * cb_cos_deg(degrees)), degrees, 1e-12);
    }
    assert_true(cb_sin_deg(180) == 0 && cb_cos_deg(-270) == 0 && cb_sin_deg(-90) == -1);
    assert_true(cb_sin_deg(45) == cb_cos_deg(45) && cb_sin_deg(135) == -cb_cos_deg(135));
    assert_true(cb_cos_deg(-45) > 0 && cb_sin_deg(-45) < 0 && cb_cos_deg(45) > 0);
}

TEST(a_pose_follows_minecrafts_angles_and_rolls_clockwise)
{
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &(cb_pose){.x = -0.5, .yaw = 90}, &CB_DEFAULT_LENS, NULL));
    assert_vector(camera.forward, -1, 0, 0);
    assert_vector(camera.right, 0, 0, -1);
    assert_int_equal(camera.chunk.x, -1);
    require(cb_camera_from_pose(&camera, &(cb_pose){.pitch = 90}, &CB_DEFAULT_LENS, NULL));
    assert_vector(camera.forward, 0, -1, 0);
    assert_vector(camera.up, 0, 0, 1);
    require(cb_camera_from_pose(&camera, &(cb_pose){.roll = 90}, &CB_DEFAULT_LENS, NULL));
    assert_vector(camera.up, -1, 0, 0); /* where right was */
    assert_false(cb_camera_from_pose(&camera, &(cb_pose){.y = NAN}, &CB_DEFAULT_LENS, NULL));
    assert_false(cb_camera_from_pose(&camera, &(cb_pose){.yaw = INFINITY}, &CB_DEFAULT_LENS, NULL));
}

/* `ahead` is -1 for OpenGL's view space and 1 for Direct3D's. The far plane is at 1000. */
static void make_matrices(const cb_camera *camera, double ahead, cb_clip_depth clip_depth,
                          double view[16], double projection[16])
{
    static const double DEPTHS[3][2] = {{-1, 1}, {0, 1}, {1, 0}};
    memset(view, 0, 16 * sizeof *view);
    memset(projection, 0, 16 * sizeof *projection);
    for (int axis = 0; axis < 3; axis++) {
        const double column[3] = {camera->right[axis], camera->up[axis],
                                  ahead * camera->forward[axis]};
        for (int row = 0; row < 3; row++) {
            view[4 * axis + row] = column[row];
            view[12 + row] -= column[row] * camera->eye[axis];
        }
    }
    view[15] = 1;
    const double *depths = DEPTHS[clip_depth];
    const double scale = (depths[1] * 1000 - depths[0] * CB_NEAR_PLANE) / (1000 - CB_NEAR_PLANE);
    projection[0] = 1 / camera->tan_half_x;
    projection[5] = 1 / camera->tan_half_y;
    projection[10] = ahead * scale;
    projection[11] = ahead;
    projection[14] = (depths[0] - scale) * CB_NEAR_PLANE;
}

TEST(matrices_of_every_convention_give_the_camera_of_the_pose)
{
    cb_random random = {2};
    for (int i = 0; i < 60; i++) {
        const cb_camera posed = random_camera(&random);
        double view[16];
        double projection[16];
        make_matrices(&posed, i % 2 ? 1 : -1, (cb_clip_depth)(i % 3), view, projection);
        cb_camera read;
        require(cb_camera_from_matrices(&read, view, projection, (cb_clip_depth)(i % 3),
                                        &CB_DEFAULT_LENS, NULL));
        assert_vector(read.eye, posed.eye[0], posed.eye[1], posed.eye[2]);
        assert_vector(read.right, posed.right[0], posed.right[1], posed.right[2]);
        assert_vector(read.up, posed.up[0], posed.up[1], posed.up[2]);
        assert_near(read.tan_half_x, posed.tan_half_x, 1e-9);
        assert_near(read.near_plane, CB_NEAR_PLANE, 1e-9);
    }
}

/* How far inside the frustum a chunk gets, by its corners in view space; below 0 it is out. */
static double corner_margin(const cb_camera *camera, cb_chunk_pos pos)
{
    double most[5] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; corner++) {
        const int32_t at[3] = {pos.x + (corner & 1), pos.y + (corner >> 1 & 1),
                               pos.z + (corner >> 2)};
        double x = 0, y = 0, z = 0;
        for (int axis = 0; axis < 3; axis++) {
            x += (16.0 * at[axis] - camera->eye[axis]) * camera->right[axis] / camera->tan_half_x;
            y += (16.0 * at[axis] - camera->eye[axis]) * camera->up[axis] / camera->tan_half_y;
            z += (16.0 * at[axis] - camera->eye[axis]) * camera->forward[axis];
        }
        const double inside[5] = {z - x, z + x, z - y, z + y, z - camera->near_plane};
        for (int i = 0; i < 5; i++)
            most[i] = fmax(most[i], inside[i]);
    }
    return fmin(fmin(fmin(most[0], most[1]), fmin(most[2], most[3])), most[4]);
}

TEST(regions_chunks_and_corners_agree_on_the_frustum)
{
    cb_random random = {3};
    for (int round = 0; round < 1500; round++) {
        const cb_camera camera = random_camera(&random);
        cb_frustum frustum;
        cb_frustum_init(&frustum, &camera);
        cb_chunk_pos corner = camera.chunk;
        corner.x += cb_random_int(&random, -12, 4);
        corner.y += cb_random_int(&random, -12, 4);
        corner.z += cb_random_int(&random, -12, 4);
        uint64_t mask[8];
        memset(mask, 0xff, sizeof mask);
        const bool any = cb_frustum_clip_region(&frustum, CB_FRUSTUM_PLANES, corner, mask);
        int count = 0;
        for (int i = 0; i < 512; i++) {
            const cb_chunk_pos pos = {corner.x + i % 8, corner.y + i / 64, corner.z + i / 8 % 8};
            const bool passes = cb_frustum_has_chunk(&frustum, pos);
            const double margin = cb_in_range(&camera, pos) ? corner_margin(&camera, pos) : -1;
            assert_int_equal(mask[i / 64] >> i % 64 & 1, passes);
            assert_true(passes ? margin > -1e-7 : margin < 0);
            count += passes;
        }
        assert_int_equal(any, count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trigonometry_agrees_with_libm_and_is_exact_on_the_axes),
        cmocka_unit_test(a_pose_follows_minecrafts_angles_and_rolls_clockwise),
        cmocka_unit_test(matrices_of_every_convention_give_the_camera_of_the_pose),
        cmocka_unit_test(regions_chunks_and_corners_agree_on_the_frustum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
