/* Whatever matrices an engine gives, the camera holds all that they draw, or they are refused. */
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "lib/view/camera.h"
#include "lib/view/frustum.h"
#include "support/unit.h"
#include "tool/system/random.h"

#define FAR_PLANE 400

typedef struct matrices {
    double view[16], projection[16];
    cb_clip_depth clip_depth;
} matrices;

static cb_error error;

/* The rows of a projection are planes: this makes `near_plane` the one that clips depth. */
static void set_depth_row(matrices *self, const double near_plane[4])
{
    for (size_t i = 0; i < 4; i++) {
        const double w = self->projection[4 * i + 3], own = near_plane[i];
        self->projection[4 * i + 2] = self->clip_depth == CB_CLIP_MINUS_ONE_TO_ONE ? own - w
                                      : self->clip_depth == CB_CLIP_ZERO_TO_ONE    ? own
                                                                                   : w - own;
    }
}

/* Of any handedness and depth convention, and off centre. */
static matrices random_matrices(cb_random *random, uint32_t kind)
{
    double v[12];
    for (int i = 0; i < 12; i++)
        v[i] = cb_random_real(random, -1, 1);
    cb_camera posed;
    const cb_pose pose = {99 * v[0], 99 * v[1], 99 * v[2], 180 * v[3], 90 * v[4], 180 * v[5]};
    require(cb_camera_from_pose(&posed, &pose, &CB_DEFAULT_LENS, NULL));
    matrices made = {.view[15] = 1, .clip_depth = (cb_clip_depth)cb_random_int(random, 0, 2)};
    const double ahead = cb_random_int(random, 0, 1) ? 1 : -1;
    const double mirror = cb_random_int(random, 0, 1) ? 1 : -1;
    for (int a = 0; a < 3; a++) {
        const double column[3] = {mirror * posed.right[a], posed.up[a], ahead * posed.forward[a]};
        for (int row = 0; row < 3; row++) {
            made.view[4 * a + row] = column[row];
            made.view[12 + row] -= column[row] * posed.eye[a];
        }
    }
    const bool parallel = kind & CB_CAMERA_ORTHOGRAPHIC, oblique = kind & CB_CAMERA_OBLIQUE;
    double *p = made.projection;
    p[0] = (parallel ? 0.03 : 1) * (1 + v[6] / 2);
    p[5] = (parallel ? -0.03 : 1) * (1 + v[7] / 2);
    p[parallel ? 12 : 8] = v[8] * (parallel ? 3 : 0.3);
    p[parallel ? 13 : 9] = v[9] * (parallel ? 3 : 0.3);
    p[parallel ? 15 : 11] = parallel ? 1 : ahead;
    const double near_depth = parallel ? 60 * v[10] : oblique ? 21 + 20 * v[10] : 0.1;
    const double depth_range = made.clip_depth == CB_CLIP_MINUS_ONE_TO_ONE ? 2 : 1;
    const double scale = depth_range * (parallel ? 1 : FAR_PLANE) / (FAR_PLANE - near_depth);
    const double tilt = oblique ? scale * v[11] : 0;
    set_depth_row(&made, (double[4]){tilt, -tilt / 2, scale * ahead, -scale * near_depth});
    return made;
}

static bool read_camera(const matrices *given, cb_camera *camera)
{
    return cb_camera_from_matrices(camera, given->view, given->projection, given->clip_depth,
                                   &CB_DEFAULT_LENS, &error);
}

static void apply(const double m[16], const double in[4], double out[4])
{
    for (int r = 0; r < 4; r++)
        out[r] = m[r] * in[0] + m[4 + r] * in[1] + m[8 + r] * in[2] + m[12 + r] * in[3];
}

/* Returns how many of the points tried are drawn. Each of those must be in the camera's frustum,
 * and no point that the near plane clips may be, since the culler would let it hide things. */
static int expect_same_view(const matrices *given, const cb_camera *camera, cb_random *random)
{
    int drawn = 0;
    for (int i = 0; i < 300; i++) {
        double world[4] = {0, 0, 0, 1}, seen[4], clip[4];
        const double reach = i % 3 ? 90 : 0.3;
        for (int a = 0; a < 3; a++)
            world[a] = camera->eye[a] + cb_random_real(random, -reach, reach);
        apply(given->view, world, seen);
        apply(given->projection, seen, clip);
        const double w = clip[3];
        const double past_near = given->clip_depth == CB_CLIP_MINUS_ONE_TO_ONE ? clip[2] + w
                                 : given->clip_depth == CB_CLIP_ZERO_TO_ONE    ? clip[2]
                                                                               : w - clip[2];
        const cb_box point = {{world[0], world[1], world[2]}, {world[0], world[1], world[2]}};
        const bool is_held = cb_camera_frustum_meets_box(camera, &point);
        const bool is_drawn = past_near > 1e-6 && fabs(clip[0]) < w && fabs(clip[1]) < w;
        require(!is_drawn || is_held);
        require(past_near > -1e-6 || !is_held);
        drawn += is_drawn;
    }
    return drawn;
}

TEST(matrices_of_every_kind_give_a_camera_of_that_kind_that_holds_what_they_draw)
{
    cb_random random = {1};
    int drawn[4] = {0};
    for (uint32_t i = 0; i < 400; i++) {
        const matrices given = random_matrices(&random, i % 4);
        cb_camera camera;
        require(read_camera(&given, &camera));
        assert_int_equal(camera.kind, i % 4);
        drawn[i % 4] += expect_same_view(&given, &camera, &random);
    }
    for (int kind = 0; kind < 4; kind++)
        assert_true(drawn[kind] > 200);
}

TEST(a_change_to_any_element_is_honoured_or_refused_in_that_matrixs_name)
{
    static const double changes[] = {0.01, -0.3, 2, NAN, INFINITY};
    cb_random random = {2};
    int honoured = 0, refused = 0;
    for (uint32_t i = 0; i < 32 * 5 * 8; i++) {
        matrices given = random_matrices(&random, i / 160 % 4);
        const bool in_view = i % 32 < 16;
        (in_view ? given.view : given.projection)[i % 16] += changes[i / 32 % 5];
        cb_camera camera;
        if (read_camera(&given, &camera)) {
            expect_same_view(&given, &camera, &random);
            honoured++;
        } else {
            require((strstr(error.message, "view matrix") != NULL) == in_view);
            refused++;
        }
    }
    assert_true(honoured > 100 && refused > 100);
}

static void expect_refusal(const matrices *given, const char *cause)
{
    cb_camera camera;
    assert_false(read_camera(given, &camera));
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" does not say \"%s\"", error.message, cause);
}

static void transpose(double m[16])
{
    double turned[16];
    for (int i = 0; i < 16; i++)
        turned[i] = m[i % 4 * 4 + i / 4];
    memcpy(m, turned, sizeof turned);
}

TEST(the_usual_mistakes_are_named)
{
    cb_random random = {3};
    for (uint32_t i = 0; i < 40; i++) {
        const matrices good = random_matrices(&random, i % 2 ? CB_CAMERA_ORTHOGRAPHIC : 0);
        matrices bad = good;
        transpose(bad.view);
        expect_refusal(&bad, "transposed");
        bad = good;
        transpose(bad.projection);
        expect_refusal(&bad, "transposed");
        bad = good;
        for (size_t column = 0; column < 4; column++)
            apply(good.projection, good.view + 4 * column, bad.projection + 4 * column);
        expect_refusal(&bad, "view-projection");
        bad = good;
        bad.clip_depth =
            good.clip_depth == CB_CLIP_ONE_TO_ZERO ? CB_CLIP_ZERO_TO_ONE : CB_CLIP_ONE_TO_ZERO;
        if (i % 2 == 0)
            expect_refusal(&bad, "clip_depth");
    }
}

TEST(a_portal_seen_head_on_is_oblique)
{
    cb_random random = {4};
    matrices given = random_matrices(&random, 0);
    set_depth_row(&given, (double[4]){0, 0, given.projection[11], -40});
    cb_camera camera;
    require(read_camera(&given, &camera));
    assert_int_equal(camera.kind, CB_CAMERA_OBLIQUE);
    assert_true(fabs(camera.near_plane - 40) < 1e-9);
    assert_true(expect_same_view(&given, &camera, &random) > 0);
}

TEST(a_near_plane_is_refused_unless_the_eye_is_behind_it)
{
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &(cb_pose){.y = 28}, &CB_DEFAULT_LENS, NULL));
    const cb_camera plain = camera;
    const double up[3] = {0, 5, 0};
    assert_false(cb_camera_set_near_plane(&camera, up, (double[3]){0, 27, 0}, &error));
    assert_false(cb_camera_set_near_plane(&camera, up, (double[3]){NAN, 32, 0}, &error));
    assert_false(cb_camera_set_near_plane(&camera, (double[3]){0}, (double[3]){0, 32, 0}, &error));
    assert_memory_equal(&camera, &plain, sizeof camera);
    require(cb_camera_set_near_plane(&camera, up, (double[3]){7, 32, 0}, &error));
    assert_true(camera.near_plane == 4 && camera.near_normal[1] == 1);
    assert_true(cb_dot(camera.right, plain.right) == 1 && camera.tan_half_y == plain.tan_half_y);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            matrices_of_every_kind_give_a_camera_of_that_kind_that_holds_what_they_draw),
        cmocka_unit_test(a_change_to_any_element_is_honoured_or_refused_in_that_matrixs_name),
        cmocka_unit_test(the_usual_mistakes_are_named),
        cmocka_unit_test(a_portal_seen_head_on_is_oblique),
        cmocka_unit_test(a_near_plane_is_refused_unless_the_eye_is_behind_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
