/* Shadow casters, and orthographic and oblique cameras, against one ray at a time. The variables
 * CB_PROPERTY_SEED and CB_PROPERTY_FRAMES work as for the property test. */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/vector.h"
#include "lib/view/shadow.h"
#include "support/culler.h"
#include "support/unit.h"
#include "unit/parallel/views.h"
#include "unit/truth/reference.h"

#define MOST_PX 28  /* along a side of the screen, since every ray is walked */
#define MARGIN 1e-6 /* more than coordinates round by at the edge of the world */

static scenario scene;
static cb_error error;

/* A scenario's world, and a culler that follows it, sometimes late. */
typedef struct rig {
    uint64_t seed;
    int frame;
    cb_random random;
    cb_world *world;
    cb_culler *culler;
    cb_shadow *shadow;
    cb_pos_list stale;
    cb_camera camera;
    reference rays;
    cb_sun sun;
    cb_pos_list kept; /* sorted */
    size_t checks;
} rig;

#define expect(self, condition)                                                                 \
    do {                                                                                        \
        if (!(condition))                                                                       \
            fail_msg("CB_PROPERTY_SEED=%" PRIu64 ", frame %d: %s", (self)->seed, (self)->frame, \
                     #condition);                                                               \
    } while (0)

static void play_edits(rig *self, bool lagging)
{
    while (self->stale.count > 0 && !one_in(&self->random, 4))
        require(cb_culler_rebuild(self->culler, self->world, self->stale.items[--self->stale.count],
                                  &error));
    const scenario_frame *frame = &scene.frames[self->frame];
    for (int i = 0; i < frame->edit_count; i++) {
        const scenario_box *edit = &frame->edits[i];
        cb_pos_list affected = {0};
        require(cb_world_fill(self->world, &edit->box, edit->block, &affected, &error));
        for (size_t k = 0; k < affected.count; k++) {
            const cb_chunk_pos pos = affected.items[k];
            if (lagging)
                require(cb_culler_invalidate(self->culler, pos, edit->block == STONE, &error) &&
                        cb_pos_list_push(&self->stale, pos));
            else
                require(cb_culler_rebuild(self->culler, self->world, pos, &error));
        }
        cb_pos_list_free(&affected);
    }
}

/* Calls `check` in every frame of some scenarios, with a camera of a kind that the culler can do.
 * Returns the sum of what it added to `checks`. */
static size_t play(const char *spec, uint64_t frames, void (*check)(rig *self))
{
    const uint64_t first_seed = scenario_setting("CB_PROPERTY_SEED", 1);
    const uint64_t scenarios =
        (scenario_setting("CB_PROPERTY_FRAMES", frames) - 1) / SCENARIO_FRAMES + 1;
    size_t checks = 0;
    for (uint64_t seed = first_seed; seed < first_seed + scenarios; seed++) {
        scenario_make(&scene, seed);
        scene.width_px = (scene.width_px - 1) % MOST_PX + 1;
        scene.height_px = (scene.height_px - 1) % MOST_PX + 1;
        rig self = {.seed = seed, .random = {seed}, .world = scenario_world(&scene)};
        self.culler = cb_culler_create(spec, SCENARIO_USUAL_DISTANCE, &error);
        require(self.culler);
        self.shadow = cb_shadow_create(cb_culler_view(self.culler), &error);
        require(self.shadow && cb_culler_load_world(self.culler, self.world, &error));
        for (; self.frame < SCENARIO_FRAMES; self.frame++) {
            play_edits(&self, seed % 2);
            uint32_t kind = (uint32_t)cb_random_int(&self.random, 0, 3);
            if (kind & ~cb_culler_describe(self.culler)->links[0].table->camera_kinds)
                kind = 0;
            self.camera = random_camera(&scene, self.frame, kind, &self.random);
            self.sun = (cb_sun){.size = sizeof self.sun};
            random_direction(&self.random, self.sun.toward);
            self.rays = reference_start(self.world, &self.camera);
            check(&self);
            reference_free(&self.rays);
        }
        checks += self.checks;
        cb_pos_list_free(&self.stale);
        cb_pos_list_free(&self.kept);
        cb_culler_destroy(self.culler);
        cb_world_destroy(self.world);
    }
    return checks;
}

/* Notes a result, which must name no chunk twice, and for parallel rays be front to back. */
static void take(rig *self, const cb_chunk_pos *chunks, size_t count, const double *direction)
{
    self->kept.count = 0;
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        const int64_t at[3] = {chunks[i].x, chunks[i].y, chunks[i].z};
        int64_t steps = 0;
        for (int a = 0; direction && a < 3; a++)
            steps += direction[a] < 0 ? -at[a] : at[a];
        expect(self, steps >= last);
        last = steps;
        require(cb_pos_list_push(&self->kept, chunks[i]));
    }
    cb_pos_list_sort(&self->kept);
    expect(self, self->kept.count == count);
}

static void cull_view(rig *self)
{
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_culler_cull(self->culler, &self->camera, &chunks, &count, &error));
    take(self, chunks, count,
         self->camera.kind & CB_CAMERA_ORTHOGRAPHIC ? self->camera.forward : NULL);
}

static void cull_casters(rig *self)
{
    const cb_chunk_pos *chunks;
    size_t count;
    cull_view(self);
    require(cb_shadow_cull(self->shadow, &self->sun, &chunks, &count, &error));
    const double *toward = self->sun.toward;
    take(self, chunks, count, (const double[3]){-toward[0], -toward[1], -toward[2]});
}

static void expect_marked_chunks_kept(rig *self)
{
    cb_pos_list all = {0};
    require(cb_world_list(self->world, &all, &error));
    for (size_t i = 0; i < all.count; i++) {
        const cb_chunk_pos pos = all.items[i];
        if (cb_in_range(&self->camera, pos) &&
            self->rays.first_pixel[cb_range_index(&self->camera, pos)]) {
            expect(self, cb_pos_list_has(&self->kept, pos));
            self->checks++;
        }
    }
    cb_pos_list_free(&all);
}

/* A box in the world that holds point + depth * direction, most often only just. */
static cb_box box_around(rig *self, const double point[3], const double direction[3], double depth)
{
    static const double reaches[] = {0, 0, 0, 0.5, 2, 20};
    const int32_t home[3] = {self->camera.chunk.x, self->camera.chunk.y, self->camera.chunk.z};
    const double reach = PICK(&self->random, reaches);
    cb_box box;
    for (int a = 0; a < 3; a++) {
        const double at = 16.0 * home[a] + (point[a] + depth * direction[a]);
        box.min[a] = at - MARGIN - cb_random_real(&self->random, 0, reach);
        box.max[a] = at + MARGIN + cb_random_real(&self->random, 0, reach);
    }
    return box;
}

/* ---- The ray caster ---- */

static cb_truth *truth;

static void compare_with_the_reference(rig *self)
{
    cb_truth_result result;
    reference_cast_screen(&self->rays);
    require(cb_truth_cast(truth, self->world, &self->camera, &result, &error));
    expect(self, reference_agrees(&self->rays, &result));

    reference lit = reference_start(self->world, &self->camera);
    lit.sun = self->sun.toward;
    reference_cast_screen(&lit);
    require(cb_truth_cast_shadows(truth, self->world, &self->camera, lit.sun, &result, &error));
    expect(self, reference_agrees(&lit, &result));
    self->checks += result.chunks.count;
    reference_free(&lit);
}

TEST(the_ray_caster_gives_the_references_chunks_and_casters_for_every_kind_of_camera)
{
    truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    require(truth);
    assert_true(play("frustum", 500, compare_with_the_reference) > 0);
    cb_truth_destroy(truth);
}

/* ---- Cameras ---- */

static void check_view(rig *self)
{
    cull_view(self);
    reference_cast_screen(&self->rays);
    expect_marked_chunks_kept(self);
    for (int i = 0; i < 32; i++) {
        cb_pixel pixel;
        pixel.x = cb_random_int(&self->random, 0, self->camera.width_px - 1);
        pixel.y = cb_random_int(&self->random, 0, self->camera.height_px - 1);
        cb_hit stop, clear;
        reference_cast_ray(&self->rays, pixel, &stop, &clear);
        const cb_ray ray = cb_ray_of_pixel(&self->camera, pixel);
        const double from = fmax(ray.start, -400), to = fmin(stop.depth - 1e-3, 400);
        if (from > to)
            continue;
        const double depth = i % 2 ? to : cb_random_real(&self->random, from, to);
        const cb_box point = box_around(self, ray.origin, ray.direction, depth);
        uint8_t visible = 1;
        if (cb_camera_range_holds_box(&self->camera, &point))
            cb_culler_test_boxes(self->culler, &point, 1, &visible);
        expect(self, visible);
    }
}

TEST(no_camera_of_any_kind_loses_a_visible_chunk_or_box)
{
    assert_true(play("beam", 1200, check_view) > 0);
    assert_true(play("frustum", 100, check_view) > 0);
}

/* ---- Casters ---- */

static void check_needed_casters(rig *self)
{
    cull_casters(self);
    self->rays.sun = self->sun.toward;
    reference_cast_screen(&self->rays);
    expect_marked_chunks_kept(self);
}

TEST(no_needed_caster_is_dropped)
{
    assert_true(play("beam", 1000, check_needed_casters) > 0);
    assert_true(play("raster", 100, check_needed_casters) > 0);
}

/* The light on a point: its first opaque face is kept, and so is any box or clear face before that,
 * or if nothing stops it, anywhere on its way. */
static void check_light(rig *self, const double point[3])
{
    const double *toward = self->sun.toward;
    const cb_hit first = reference_light(&self->rays, point, toward);
    const cb_chunk_pos home = self->camera.chunk;
    const bool is_stopped = isfinite(first.depth);
    const cb_chunk_pos caster = {home.x + cb_chunk_of(first.block[0]),
                                 home.y + cb_chunk_of(first.block[1]),
                                 home.z + cb_chunk_of(first.block[2])};
    expect(self, !is_stopped || cb_pos_list_has(&self->kept, caster));
    self->checks += is_stopped;

    const double nearest = (is_stopped ? first.depth : 0) + 1e-3;
    const double depth =
        nearest + (one_in(&self->random, 2) ? 0 : cb_random_real(&self->random, 0, 60));
    const cb_box mob = box_around(self, point, toward, depth);
    uint8_t casts;
    cb_shadow_test_boxes(self->shadow, &mob, 1, &casts);
    expect(self, casts);
}

static void check_filtered_point(void *context, const double point[3])
{
    rig *self = context;
    const cb_sun *sun = &self->sun;
    const int32_t home[3] = {self->camera.chunk.x, self->camera.chunk.y, self->camera.chunk.z};
    double depth = 0;
    for (int a = 0; a < 3; a++)
        depth += (point[a] - (self->camera.eye[a] - 16.0 * home[a])) * self->camera.forward[a];
    if ((sun->from_depth != 0 && depth < sun->from_depth) ||
        (sun->to_depth != 0 && depth > sun->to_depth))
        return;
    double aside[3], sample[3];
    random_direction(&self->random, aside);
    for (int a = 0; a < 3; a++)
        sample[a] = point[a] + aside[a] * sun->filter_radius * (1 - 1e-9);
    check_light(self, sample);
}

static void check_filter_and_cascade(rig *self)
{
    static const double radii[] = {0, 0, 0.01, 0.5, 1, 2, 3.7, 10, 22, 31, 50};
    static const double cascades[][2] = {{0, 0},  {0, 0},     {0, 8}, {8, 24},
                                         {24, 0}, {11, 11.5}, {-9, 5}};
    const double *cascade = PICK(&self->random, cascades);
    self->sun.filter_radius = PICK(&self->random, radii);
    self->sun.from_depth = cascade[0];
    self->sun.to_depth = cascade[1];
    cull_casters(self);
    self->rays.on_point = check_filtered_point;
    self->rays.context = self;
    reference_cast_screen(&self->rays);
}

TEST(a_filter_and_a_cascade_keep_every_caster_and_box_that_they_read)
{
    assert_true(play("beam", 1000, check_filter_and_cascade) > 0);
    assert_true(play("frustum", 100, check_filter_and_cascade) > 0);
}

/* Mobs in mid air, in range or not, with nothing behind them on the screen. */
static void check_extra_receivers(rig *self)
{
    enum { COUNT = 8 };
    double points[COUNT][3];
    cb_box boxes[COUNT];
    size_t count = 0;
    for (int i = 0; i < COUNT; i++) {
        const cb_pixel pixel = {cb_random_int(&self->random, 0, self->camera.width_px - 1), 0};
        const cb_ray ray = cb_ray_of_pixel(&self->camera, pixel);
        const double depth = fmax(ray.start, -50) + cb_random_real(&self->random, 0.1, 60);
        if (depth > 200)
            continue;
        for (int a = 0; a < 3; a++)
            points[count][a] = ray.origin[a] + depth * ray.direction[a];
        boxes[count++] = box_around(self, ray.origin, ray.direction, depth);
    }
    self->sun.receivers = boxes;
    self->sun.receiver_count = count;
    cull_casters(self);
    self->sun.receivers = NULL;
    for (size_t i = 0; i < count; i++)
        check_light(self, points[i]);
}

TEST(boxes_given_as_receivers_get_their_casters)
{
    assert_true(play("beam", 1000, check_extra_receivers) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_ray_caster_gives_the_references_chunks_and_casters_for_every_kind_of_camera),
        cmocka_unit_test(no_camera_of_any_kind_loses_a_visible_chunk_or_box),
        cmocka_unit_test(no_needed_caster_is_dropped),
        cmocka_unit_test(a_filter_and_a_cascade_keep_every_caster_and_box_that_they_read),
        cmocka_unit_test(boxes_given_as_receivers_get_their_casters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
