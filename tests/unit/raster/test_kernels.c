/* The raster kernels against one another, and against rays cast in double precision. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "lib/cull/raster/kernels.h"
#include "lib/view/camera.h"
#include "support/unit.h"
#include "tool/system/random.h"

#define MAX_SIDE_PX 80
#define BUFFER_FLOATS ((MAX_SIDE_PX + CB_RASTER_PADDING) * (MAX_SIDE_PX + CB_RASTER_PADDING))

typedef struct trial {
    cb_random random;
    cb_raster_settings settings;
    cb_camera camera;
    cb_raster_views views;
    size_t floats;
} trial;

static double pick(cb_random *random, const double *choices, int count, double low, double high)
{
    const int index = cb_random_int(random, 0, 2 * count - 1);
    return index < count ? choices[index] : cb_random_real(random, low, high);
}

/* Half of all values are awkward: level, on a border, or at a limit. */
static bool start_trial(trial *t, uint64_t seed)
{
    static const double PLACES[] = {0, 8, 0.5, 15.999999999, 1e-9, -999999990.25};
    static const double ANGLES[] = {0, 90, -90, 45, 1e-7}, FOVS[] = {0.1, 1, 90, 170, 179};
    t->random = (cb_random){seed};
    cb_random *random = &t->random;
    double values[6];
    for (int i = 0; i < 6; i++)
        values[i] = i < 3 ? pick(random, PLACES, 6, -40, 40) : pick(random, ANGLES, 5, -90, 90);
    const cb_pose pose = {values[0], values[1], values[2], 2 * values[3], values[4], values[5]};
    cb_lens lens = {.fov = pick(random, FOVS, 5, 20, 120)};
    lens.width_px = cb_random_int(random, 1, seed % 8 ? 2000 : 20);
    lens.height_px = cb_random_int(random, 1, 2000);
    lens.distance = seed % 3 ? 12 : CB_MAX_DISTANCE;
    require(cb_camera_from_pose(&t->camera, &pose, &lens, NULL));
    t->settings =
        (cb_raster_settings){.cheap_transform = seed & 1, .world_frustum = seed & 2, .inset_px = 1};
    t->settings.width_px = cb_random_int(random, 1, MAX_SIDE_PX);
    t->settings.height_px = cb_random_int(random, 1, MAX_SIDE_PX);
    t->floats = (size_t)(t->settings.width_px + CB_RASTER_PADDING) *
                (size_t)(t->settings.height_px + CB_RASTER_PADDING);
    return cb_raster_views_init(&t->views, &t->settings, &t->camera);
}

/* In range, and mostly with a corner near some ray of the screen. */
static void add_random_box(trial *t, cb_raster_boxes *boxes)
{
    cb_random *random = &t->random;
    const double x = cb_random_real(random, -1.2, 1.2), y = cb_random_real(random, -1.2, 1.2);
    const double reach = CB_CHUNK_SIZE * (t->camera.distance - 1);
    const double along = reach * pow(cb_random_real(random, 0, 1), 3);
    double ray[3];
    cb_camera_ray(&t->camera, x, y, ray);
    const double length = sqrt(ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2]);
    float min[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        const int side = cb_random_int(random, 1, 18);
        size[axis] = (float)side;
        min[axis] = (float)(floor(ray[axis] / length * along) - cb_random_int(random, 0, side));
    }
    cb_raster_boxes_add(boxes, min, size);
}

static void fill(float *depth, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        depth[i] = value;
}

typedef struct outcome {
    float *depth;
    cb_raster_work work;
    bool visible[CB_RASTER_BATCH], any;
} outcome;

/* The buffer is of the exact size, so that a sanitizer sees a step outside it. */
static outcome run_kernels(const trial *t, cb_isa isa, const cb_raster_boxes *occluders,
                           const cb_raster_boxes *candidates)
{
    const cb_raster_kernels *kernels = cb_raster_kernels_for(isa);
    assert_int_equal(kernels->isa, isa);
    require(t->floats > 0);
    outcome out = {.depth = malloc(t->floats * sizeof(float))};
    require(out.depth);
    fill(out.depth, t->floats, INFINITY);
    kernels->draw(&t->views.occluder, occluders, out.depth, &out.work);
    out.any = kernels->test(&t->views.cube, candidates, out.depth, out.visible, &out.work);
    assert_int_equal(
        kernels->test(&t->views.group, candidates, out.depth, NULL, &out.work) || !out.any, true);
    return out;
}

TEST(every_isa_matches_scalar)
{
    int hidden = 0, compared = 0;
    for (uint64_t seed = 0; seed < 1200; seed++) {
        trial t;
        if (!start_trial(&t, seed))
            continue;
        t.settings.inset_px = (int32_t)(seed % 5 % 3);
        require(cb_raster_views_init(&t.views, &t.settings, &t.camera));
        cb_raster_boxes occluders = {0}, candidates = {0};
        for (int i = cb_random_int(&t.random, 0, CB_RASTER_BATCH); i > 0; i--)
            add_random_box(&t, &occluders);
        for (int i = cb_random_int(&t.random, 0, CB_RASTER_BATCH); i > 0; i--)
            add_random_box(&t, &candidates);
        const outcome plain = run_kernels(&t, CB_ISA_SCALAR, &occluders, &candidates);
        for (size_t i = 0; i < candidates.count; i++)
            hidden += !plain.visible[i];
        for (cb_isa isa = CB_ISA_SSE4; isa <= CB_ISA_NEON; isa++) {
            if (!cb_isa_available(isa))
                continue;
            const outcome other = run_kernels(&t, isa, &occluders, &candidates);
            bool same = other.any == plain.any &&
                        memcmp(&other.work, &plain.work, sizeof plain.work) == 0 &&
                        memcmp(other.visible, plain.visible, sizeof plain.visible) == 0;
            for (size_t i = 0; i < t.floats; i++)
                same &= other.depth[i] == plain.depth[i];
            free(other.depth);
            if (!same)
                fail_msg("%s differs from scalar with seed %d", cb_isa_name(isa), (int)seed);
            compared++;
        }
        free(plain.depth);
    }
    assert_true(hidden > 10000);
    if (!compared)
        skip();
}

/* The depth at which the ray through a point of the buffer enters the first box, or infinity. */
static double entry_depth(const trial *t, const cb_raster_boxes *boxes, double x, double y)
{
    double ray[3], eye[3], enter = 0, leave = INFINITY;
    cb_camera_ray(&t->camera, 2 * x / t->settings.width_px - 1, 1 - 2 * y / t->settings.height_px,
                  ray);
    cb_camera_local_eye(&t->camera, eye);
    for (int axis = 0; axis < 3; axis++) {
        const double from = eye[axis] - t->views.eye_block[axis];
        const double a = (boxes->min[axis][0] - from) / ray[axis],
                     b = (boxes->max[axis][0] - from) / ray[axis];
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return enter <= leave ? enter : INFINITY;
}

/* The deepest entry over a pixel's corners, each moved out by `margin`. A box is convex, so a
 * finite answer means that it covers the pixel. */
static double deepest_entry(const trial *t, const cb_raster_boxes *boxes, int x, int y,
                            double margin)
{
    double deepest = 0;
    for (int i = 0; i < 4; i++)
        deepest = fmax(deepest, entry_depth(t, boxes, i & 1 ? x + 1 + margin : x - margin,
                                            i & 2 ? y + 1 + margin : y - margin));
    return deepest;
}

TEST(only_wholly_covered_pixels_are_drawn_and_never_too_near)
{
    static float depth[BUFFER_FLOATS];
    int drawn = 0, missed = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        trial t;
        if (!start_trial(&t, seed))
            continue;
        cb_raster_boxes box = {0};
        add_random_box(&t, &box);
        fill(depth, t.floats, INFINITY);
        cb_raster_work work = {0};
        cb_raster_kernels_scalar.draw(&t.views.occluder, &box, depth, &work);
        const int width = t.settings.width_px;
        for (int i = 0; work.pixels_written && i < width * t.settings.height_px; i++) {
            const int x = i % width, y = i / width;
            const float value =
                cb_raster_linear_depth(&t.views.occluder, depth[y * t.views.occluder.stride + x]);
            const double entry = deepest_entry(&t, &box, x, y, 0);
            /* Occluders shrink a little, and candidates grow by more than that. */
            if (entry > value + 0.012)
                fail_msg("seed %d: pixel %d,%d holds %g, not %g", (int)seed, x, y, value, entry);
            drawn += isfinite(value);
            missed +=
                isinf(value) && isfinite(entry) && isfinite(deepest_entry(&t, &box, x, y, 0.5));
        }
    }
    assert_true(drawn > 100000);
    assert_true(missed < drawn / 20);
}

TEST(a_box_is_seen_through_any_one_pixel_that_it_touches)
{
    static float depth[BUFFER_FLOATS];
    int seen = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        trial t;
        if (!start_trial(&t, seed))
            continue;
        cb_raster_boxes box = {0};
        add_random_box(&t, &box);
        const float closed = t.settings.cheap_transform ? 0 : -1;
        fill(depth, t.floats, closed);
        for (int i = 0; i < 200; i++) {
            /* A corner of a pixel, where rounding matters most. */
            const int x = cb_random_int(&t.random, 0, t.settings.width_px - 1);
            const int y = cb_random_int(&t.random, 0, t.settings.height_px - 1);
            const double entry = entry_depth(&t, &box, x + (i & 1), y + (i >> 1 & 1));
            if (isinf(entry) || entry < CB_NEAR_PLANE)
                continue;
            float *pixel = &depth[y * t.views.cube.stride + x];
            *pixel = (float)(t.settings.cheap_transform ? entry : -CB_NEAR_PLANE / entry);
            cb_raster_work work = {0};
            if (!cb_raster_kernels_scalar.test(&t.views.cube, &box, depth, NULL, &work))
                fail_msg("seed %d: not seen through pixel %d,%d", (int)seed, x, y);
            seen += work.pixels_tested > 0;
            *pixel = closed;
        }
    }
    assert_true(seen > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_isa_matches_scalar),
        cmocka_unit_test(only_wholly_covered_pixels_are_drawn_and_never_too_near),
        cmocka_unit_test(a_box_is_seen_through_any_one_pixel_that_it_touches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
