/* Whatever matrices an engine gives, the camera holds all that they draw, or they are refused. */
#include <math.h>
#include <string.h>

#include "base/frustum.h"
#include "base/trig.h"
#include "base/vector.h"
#include "lib/view/camera.h"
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

TEST(a_change_to_any_element_is_honoured_or_refused)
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
        bad.projection[0] = bad.projection[8] = 0;
        expect_refusal(&bad, "singular");
        bad = good;
        bad.clip_depth =
            good.clip_depth == CB_CLIP_ONE_TO_ZERO ? CB_CLIP_ZERO_TO_ONE : CB_CLIP_ONE_TO_ZERO;
        if (i % 2 == 0)
            expect_refusal(&bad, "clip_depth");
    }
}

#define IDENTITY                             \
    {                                        \
        [0] = 1, [5] = 1, [10] = 1, [15] = 1 \
    }

/* a becomes a * b. */
static void multiply(double a[16], const double b[16])
{
    double product[16];
    for (size_t column = 0; column < 4; column++)
        apply(a, b + 4 * column, product + 4 * column);
    memcpy(a, product, sizeof product);
}

/* Multiplies in a turn from axis `from` toward the next. */
static void turn(double m[16], int from, double degrees)
{
    const int to = (from + 1) % 3;
    double by[16] = IDENTITY;
    by[5 * from] = by[5 * to] = cb_cos_deg(degrees);
    by[4 * from + to] = cb_sin_deg(degrees);
    by[4 * to + from] = -cb_sin_deg(degrees);
    multiply(m, by);
}

static void round_to_floats(double m[16])
{
    for (int i = 0; i < 16; i++)
        m[i] = (float)m[i];
}

enum { BOB, NAUSEA, BOB_AND_NAUSEA, SCALED_VIEW, JITTER, PRE_ROTATION, EFFECTS };

static void add_effect(matrices *self, int effect, cb_random *random)
{
    const double amount = cb_random_real(random, -1, 1);
    double *p = self->projection;
    if (effect == BOB || effect == BOB_AND_NAUSEA) {
        multiply(p, (double[16]){1, [5] = 1, [10] = 1, [12] = amount / 20, -0.07, 0, 1});
        turn(p, 0, 0.3 * amount);
        turn(p, 1, 0.5 * amount);
    }
    if (effect == NAUSEA || effect == BOB_AND_NAUSEA) {
        turn(p, 0, 180 * amount);
        turn(p, 2, 20);
        multiply(p, (double[16]){1.3, [5] = 1, [10] = 1, [15] = 1});
        turn(p, 2, -20);
        turn(p, 0, -180 * amount);
    } else if (effect == SCALED_VIEW) {
        for (int i = 0; i < 16; i++)
            self->view[i] *= i % 4 < 3 ? 10 : 1;
    } else if (effect == JITTER) {
        p[8] += amount / 1000;
        p[9] -= amount / 700;
    } else if (effect == PRE_ROTATION) {
        double turned[16] = IDENTITY;
        turn(turned, 0, 90.0 * cb_random_int(random, 1, 3));
        multiply(turned, p);
        memcpy(p, turned, sizeof turned);
    }
}

TEST(whatever_an_engine_multiplies_in_is_honoured_unless_it_is_transposed)
{
    cb_random random = {5};
    int drawn[EFFECTS] = {0};
    for (uint32_t i = 0; i < EFFECTS * 4 * 40; i++) {
        const uint32_t kind = i / EFFECTS % 4;
        matrices given = random_matrices(&random, kind);
        add_effect(&given, (int)(i % EFFECTS), &random);
        round_to_floats(given.projection);
        cb_camera camera;
        if (!read_camera(&given, &camera))
            fail_msg("case %u: %s", (unsigned)i, error.message);
        drawn[i % EFFECTS] += expect_same_view(&given, &camera, &random);
        if (kind != 0)
            continue;
        /* An oblique camera would lose reuse, the skyline and most cullers. */
        assert_int_equal(camera.kind, 0);
        transpose(given.projection);
        expect_refusal(&given, "transposed");
    }
    for (int effect = 0; effect < EFFECTS; effect++)
        assert_true(drawn[effect] > 200);
}

static void expect_same_frustum(const cb_camera *a, const cb_camera *b, double tolerance)
{
    assert_int_equal(a->kind, b->kind);
    for (int axis = 0; axis < 3; axis++)
        assert_true(fabs(a->eye[axis] - b->eye[axis]) < 1000 * tolerance &&
                    fabs(a->forward[axis] - b->forward[axis]) < tolerance);
    assert_true(fabs(a->near_plane - b->near_plane) < 1000 * tolerance);
    assert_true(fabs(a->tan_half_x * a->tan_half_y / (b->tan_half_x * b->tan_half_y) - 1) <
                100 * tolerance);
}

TEST(the_product_alone_gives_the_same_camera)
{
    cb_random random = {6};
    for (uint32_t i = 0; i < 200; i++) {
        matrices given = random_matrices(&random, i % 2);
        cb_camera apart, together;
        require(read_camera(&given, &apart));
        multiply(given.projection, given.view);
        memcpy(given.view, (double[16])IDENTITY, sizeof given.view);
        require(read_camera(&given, &together));
        expect_same_frustum(&apart, &together, 1e-9);
        assert_true(cb_dot(together.depth_axis, apart.forward) > 1 - 1e-9 &&
                    together.eye_depth == 0);
    }
}

/* Gauss-Jordan with pivoting, in floats, as an engine gets its view from its camera's transform. */
static void invert_in_floats(double m[16])
{
    float rows[4][8];
    for (int i = 0; i < 16; i++) {
        rows[i % 4][i / 4] = (float)m[i];
        rows[i % 4][4 + i / 4] = i % 5 == 0;
    }
    for (int column = 0; column < 4; column++) {
        int best = column;
        for (int r = column; r < 4; r++)
            best = fabsf(rows[r][column]) > fabsf(rows[best][column]) ? r : best;
        float pivot[8];
        for (int c = 0; c < 8; c++)
            pivot[c] = rows[best][c] / rows[best][column];
        memmove(rows[best], rows[column], sizeof pivot);
        for (int r = 0; r < 4; r++) {
            const float share = rows[r][column];
            for (int c = 0; c < 8; c++)
                rows[r][c] = r == column ? pivot[c] : rows[r][c] - share * pivot[c];
        }
    }
    for (int i = 0; i < 16; i++)
        m[i] = rows[i % 4][4 + i / 4];
}

/* Inverting the transpose pivots on the translation, which leaves noise all along the last row. */
TEST(a_true_float_inverse_is_accepted_and_honoured)
{
    cb_random random = {8};
    for (uint32_t i = 0; i < 400; i++) {
        matrices given = random_matrices(&random, i % 2 ? CB_CAMERA_ORTHOGRAPHIC : 0);
        invert_in_floats(given.view);
        if (i / 2 % 2)
            transpose(given.view);
        invert_in_floats(given.view);
        if (i / 2 % 2)
            transpose(given.view);
        cb_camera camera;
        if (!read_camera(&given, &camera))
            fail_msg("case %u: %s", (unsigned)i, error.message);
        assert_int_equal(camera.kind, i % 2 ? CB_CAMERA_ORTHOGRAPHIC : 0);
        expect_same_view(&given, &camera, &random);
    }
}

TEST(a_view_that_was_inverted_in_floats_is_accepted)
{
    cb_random random = {7};
    for (uint32_t i = 0; i < 200; i++) {
        matrices given = random_matrices(&random, i % 2 ? CB_CAMERA_ORTHOGRAPHIC : 0);
        cb_camera exact, noisy;
        require(read_camera(&given, &exact));
        for (int k = 0; k < 16; k++)
            given.view[k] += cb_random_real(&random, -1, 1) * (k % 4 < 3 ? 1e-7
                                                               : k == 15 ? 3e-6
                                                                         : 1e-8);
        require(read_camera(&given, &noisy));
        expect_same_frustum(&exact, &noisy, 1e-5);
    }
}

/* Whether the cascade holds the point that is at `in_view` in the view's own space. */
static bool receives(const matrices *given, const cb_camera *camera, const cb_sun *sun,
                     const double in_view[3])
{
    cb_box point;
    for (size_t axis = 0; axis < 3; axis++) {
        const double moved[3] = {in_view[0] - given->view[12], in_view[1] - given->view[13],
                                 in_view[2] - given->view[14]};
        point.min[axis] = point.max[axis] = cb_dot(given->view + 4 * axis, moved);
    }
    cb_volume volume;
    cb_volume_of_receivers(&volume, camera, sun);
    return cb_volume_meets_box(&volume, &point);
}

TEST(a_cascade_is_counted_from_the_views_origin_along_its_z)
{
    /* An orthographic box from depth 500 to 900, which the eye is moved into; then a perspective
     * whose bob turns it by 2 degrees. */
    matrices cases[2] = {
        {IDENTITY, {0.01, [5] = 0.01, [10] = -1 / 400.0, [14] = -1.25, 1}, CB_CLIP_ZERO_TO_ONE},
        {IDENTITY, {1, [5] = 1, [10] = -1, -1, [14] = -0.1}, CB_CLIP_ZERO_TO_ONE}};
    turn(cases[1].projection, 2, 2);
    const cb_sun sun = {.from_depth = 550, .to_depth = 600};
    for (int i = 0; i < 2; i++) {
        turn(cases[i].view, 2, 30);
        cases[i].view[14] = 7;
        cb_camera camera;
        require(read_camera(&cases[i], &camera));
        static const double depths[] = {549.9, 550.1, 599.9, 600.1};
        for (int k = 0; k < 4; k++)
            assert_int_equal(receives(&cases[i], &camera, &sun, (double[3]){90, 0, -depths[k]}),
                             k == 1 || k == 2);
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
        cmocka_unit_test(a_change_to_any_element_is_honoured_or_refused),
        cmocka_unit_test(whatever_an_engine_multiplies_in_is_honoured_unless_it_is_transposed),
        cmocka_unit_test(the_product_alone_gives_the_same_camera),
        cmocka_unit_test(a_true_float_inverse_is_accepted_and_honoured),
        cmocka_unit_test(a_view_that_was_inverted_in_floats_is_accepted),
        cmocka_unit_test(a_cascade_is_counted_from_the_views_origin_along_its_z),
        cmocka_unit_test(the_usual_mistakes_are_named),
        cmocka_unit_test(a_portal_seen_head_on_is_oblique),
        cmocka_unit_test(a_near_plane_is_refused_unless_the_eye_is_behind_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
