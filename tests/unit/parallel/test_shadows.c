/* What the shadow pass and the other cameras keep and drop, in scenes with a known answer. */
#include <math.h>
#include <string.h>

#include "lib/view/camera.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/worlds/edit.h"

static cb_error error;

typedef struct fixture {
    cb_world *world;
    cb_block stone, leaves, tree;
    cb_culler *culler;
    cb_shadow *shadow;
    const cb_chunk_pos *chunks; /* the last list */
    size_t count;
} fixture;

static void fill(fixture *self, cb_block block, cb_block_box box)
{
    require(cb_world_fill(self->world, &box, block, NULL, &error));
}

/* Ground with its top at y = 8, and a cave under it in chunk 0,-3,2. */
static fixture plain(void)
{
    fixture self = {.world = cb_world_create()};
    require(self.world && cb_world_add_block(self.world, "stone", CB_OPAQUE, &self.stone, &error) &&
            cb_world_add_block(self.world, "leaves", CB_CLEAR, &self.leaves, &error) &&
            cb_world_add_block(self.world, "tree", CB_CLEAR, &self.tree, &error) &&
            cb_world_set_overhang(self.world, self.tree, 20, &error));
    fill(&self, self.stone, (cb_block_box){{-96, -64, -96}, {96, 8, 96}});
    fill(&self, 0, (cb_block_box){{4, -44, 36}, {12, -36, 44}});
    return self;
}

static void open_culler(fixture *self, const char *spec)
{
    self->culler = cb_culler_create(spec, 8, &error);
    require(self->culler && cb_culler_load_world(self->culler, self->world, &error));
    self->shadow = cb_shadow_create(cb_culler_view(self->culler), &error);
    require(self->shadow);
}

static void close_fixture(fixture *self)
{
    cb_culler_destroy(self->culler);
    cb_world_destroy(self->world);
}

static bool cull(fixture *self, const cb_camera *camera)
{
    return cb_culler_cull(self->culler, camera, &self->chunks, &self->count, &error);
}

static void aim(fixture *self, cb_pose pose, double fov)
{
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &pose, &(cb_lens){fov, 100, 100, 8}, &error) &&
            cull(self, &camera));
}

static bool light(fixture *self, cb_sun sun)
{
    sun.size = sizeof sun;
    return cb_shadow_cull(self->shadow, &sun, &self->chunks, &self->count, &error);
}

static bool has(const fixture *self, int32_t x, int32_t y, int32_t z)
{
    for (size_t i = 0; i < self->count; i++)
        if (cb_pos_equal(self->chunks[i], (cb_chunk_pos){x, y, z}))
            return true;
    return false;
}

static bool casts(const fixture *self, double x, double y, double z)
{
    uint8_t answer;
    cb_shadow_test_boxes(self->shadow, &(cb_box){{x, y, z}, {x + 1, y + 2, z + 1}}, 1, &answer);
    return answer;
}

/* A narrow view straight down at the ground around 8,8,40. */
static const cb_pose DOWN = {8, 14, 40, 0, 90, 0};
static const cb_sun OVERHEAD = {.toward = {0, 1, 0}};

TEST(the_first_roof_casts_and_so_do_leaves_above_it_but_nothing_under_it)
{
    fixture self = plain();
    fill(&self, self.leaves, (cb_block_box){{0, 100, 32}, {16, 104, 48}});
    fill(&self, self.stone, (cb_block_box){{-16, 70, 16}, {32, 71, 64}});
    fill(&self, self.stone, (cb_block_box){{0, 40, 32}, {16, 44, 48}});
    open_culler(&self, "beam");
    aim(&self, DOWN, 30);
    require(light(&self, OVERHEAD));
    assert_int_equal(self.count, 2);
    assert_true(has(&self, 0, 6, 2) && has(&self, 0, 4, 2));
    assert_true(casts(&self, 8, 80, 40));
    assert_false(casts(&self, 8, 60, 40) || casts(&self, 28, 80, 40));
    close_fixture(&self);
}

TEST(a_culler_without_a_shadow_pass_gives_the_swept_frustum)
{
    fixture self = plain();
    fill(&self, self.stone, (cb_block_box){{0, 70, 32}, {16, 71, 48}});
    fill(&self, self.stone, (cb_block_box){{0, 40, 32}, {16, 44, 48}});
    fill(&self, self.stone, (cb_block_box){{0, 40, -48}, {16, 44, -32}});
    open_culler(&self, "graph");
    aim(&self, (cb_pose){8, 14, 0, 0, 0, 0}, 30);
    require(light(&self, OVERHEAD));
    assert_true(has(&self, 0, 4, 2) && has(&self, 0, 2, 2) && has(&self, 0, 0, 2));
    assert_false(has(&self, 0, 2, -3) || has(&self, 0, -3, 2) || has(&self, 0, -1, 4));
    close_fixture(&self);
}

TEST(a_filter_reaches_casters_as_far_as_its_radius)
{
    fixture self = plain();
    fill(&self, self.stone, (cb_block_box){{26, 70, 32}, {32, 71, 48}});
    open_culler(&self, "beam");
    aim(&self, DOWN, 30);
    require(light(&self, (cb_sun){.toward = {0, 1, 0}, .filter_radius = 8}));
    assert_false(has(&self, 1, 4, 2));
    require(light(&self, (cb_sun){.toward = {0, 1, 0}, .filter_radius = 17}));
    assert_true(has(&self, 1, 4, 2));
    close_fixture(&self);
}

TEST(each_cascade_gets_its_own_share)
{
    fixture self = plain();
    fill(&self, self.stone, (cb_block_box){{0, 100, 18}, {16, 101, 30}});
    fill(&self, self.stone, (cb_block_box){{0, 100, 82}, {16, 101, 94}});
    open_culler(&self, "beam");
    aim(&self, (cb_pose){8, 12, 0, 0, 0, 0}, 60);
    require(light(&self, (cb_sun){.toward = {0, 1, 0}, .to_depth = 50}));
    assert_true(has(&self, 0, 6, 1) && !has(&self, 0, 6, 5));
    require(light(&self, (cb_sun){.toward = {0, 1, 0}, .from_depth = 50}));
    assert_true(!has(&self, 0, 6, 1) && has(&self, 0, 6, 5));
    close_fixture(&self);
}

TEST(models_that_stick_out_cast_and_receive)
{
    fixture self = plain();
    /* The first reaches over the ground in view. The second is in view, under the roof. */
    fill(&self, self.tree, (cb_block_box){{24, 60, 40}, {25, 61, 41}});
    fill(&self, self.tree, (cb_block_box){{8, 60, 140}, {9, 61, 141}});
    fill(&self, self.stone, (cb_block_box){{20, 120, 122}, {26, 121, 126}});
    open_culler(&self, "beam");
    aim(&self, DOWN, 30);
    require(light(&self, OVERHEAD));
    assert_true(has(&self, 1, 3, 2) && !has(&self, 1, 7, 7));
    aim(&self, (cb_pose){8, 60, 80, 0, 0, 0}, 60);
    require(light(&self, OVERHEAD));
    assert_true(has(&self, 1, 7, 7));
    close_fixture(&self);
}

TEST(a_question_that_has_no_answer_is_refused_with_its_cause)
{
    fixture self = plain();
    open_culler(&self, "beam");
    assert_false(light(&self, OVERHEAD));
    assert_non_null(strstr(error.message, "no frame"));
    aim(&self, DOWN, 30);
    const cb_box backward = {{0, 1, 0}, {1, 0, 1}};
    const struct {
        cb_sun sun;
        const char *cause;
    } cases[] = {
        {{.toward = {0, 0, 0}}, "expected a direction"},
        {{.toward = {NAN, 1, 0}}, "expected a direction"},
        {{.toward = {0, INFINITY, 0}}, "expected a direction"},
        {{.toward = {0, 1, 0}, .filter_radius = -1}, "radius"},
        {{.toward = {0, 1, 0}, .from_depth = 9, .to_depth = 8}, "cascade"},
        {{.toward = {0, 1, 0}, .receiver_count = 1}, "no array"},
        {{.toward = {0, 1, 0}, .receivers = &backward, .receiver_count = 1}, "along y"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(light(&self, cases[i].sun));
        assert_non_null(strstr(error.message, cases[i].cause));
    }
    require(light(&self, (cb_sun){.toward = {0, 1e-300, 0}}));
    assert_false(casts(&self, 90, 80, 90));
    require(cb_culler_update_chunk(self.culler, self.world, (cb_chunk_pos){0, 0, 0}, &error));
    assert_true(casts(&self, 90, 80, 90));
    assert_false(light(&self, OVERHEAD));
    assert_non_null(strstr(error.message, "changed"));
    close_fixture(&self);
}

TEST(an_orthographic_camera_sees_the_ground_and_not_the_cave_unless_it_starts_in_rock)
{
    fixture self = plain();
    open_culler(&self, "beam");
    cb_camera camera;
    const cb_lens lens = {0, 100, 100, 8};
    require(cb_camera_orthographic(&camera, &DOWN, &lens, 40, &error) && cull(&self, &camera));
    assert_int_equal(self.count, 9);
    assert_true(has(&self, -1, 0, 1) && has(&self, 1, 0, 3));
    camera.near_plane = 40;
    require(cull(&self, &camera));
    assert_true(has(&self, 0, -3, 2) && !has(&self, 0, 0, 2));
    close_fixture(&self);
}

/* A reflection in water at y = 8: the mirrored eye is under it, behind a weir. */
TEST(nothing_behind_an_oblique_near_plane_hides_anything_and_the_rest_still_does)
{
    fixture self = plain();
    fill(&self, 0, (cb_block_box){{-96, -10, -96}, {96, 8, 14}});
    fill(&self, self.stone, (cb_block_box){{-96, 8, 50}, {96, 60, 54}});
    fill(&self, self.stone, (cb_block_box){{0, 34, 84}, {16, 40, 88}});
    open_culler(&self, "beam");
    cb_camera camera;
    const cb_pose mirrored = {8, 4, 0, 0, -10, 0};
    require(cb_camera_from_pose(&camera, &mirrored, &(cb_lens){30, 100, 100, 8}, &error) &&
            cull(&self, &camera));
    assert_false(has(&self, 0, 0, 3));
    require(cb_camera_set_near_plane(&camera, (double[3]){0, 1, 0}, (double[3]){0, 8, 0}, &error) &&
            cull(&self, &camera));
    assert_true(has(&self, 0, 0, 3));
    assert_false(has(&self, 0, -1, 0) || has(&self, 0, 2, 5));
    close_fixture(&self);
}

TEST(a_culler_is_never_given_a_kind_of_camera_that_it_lacks)
{
    fixture self = plain();
    open_culler(&self, "beam+raster");
    cb_camera camera;
    require(cb_camera_orthographic(&camera, &DOWN, &(cb_lens){0, 100, 100, 8}, 40, &error));
    assert_false(cull(&self, &camera));
    assert_int_equal(error.status, CB_ERR_UNSUPPORTED);
    assert_non_null(strstr(error.message, "raster cannot do orthographic"));
    require(cb_camera_from_pose(&camera, &DOWN, &(cb_lens){70, 100, 100, 8}, &error) &&
            cb_camera_set_near_plane(&camera, (double[3]){0, -1, 0}, (double[3]){0}, &error));
    assert_false(cull(&self, &camera));
    assert_non_null(strstr(error.message, "cannot do oblique"));
    close_fixture(&self);
}

/* ---- Memory ---- */

typedef struct ledger {
    size_t calls, blocks, failing_call;
} ledger;

static void *allocate(void *user, size_t size, size_t alignment)
{
    ledger *self = user;
    void *block = NULL;
    if (++self->calls == self->failing_call)
        return NULL;
    require(posix_memalign(&block, alignment < 16 ? 16 : alignment, size) == 0);
    self->blocks++;
    return memset(block, 0xa5, size);
}

static void release(void *user, void *block, size_t size)
{
    (void)size;
    ((ledger *)user)->blocks--;
    free(block);
}

/* Returns whether every step had its memory. */
static bool play_with(ledger *books)
{
    const cb_scene_setup setup = {sizeof setup, 4, "beam", allocate, release, .user = books};
    cb_scene *scene = cb_scene_create(&setup, NULL);
    cb_view *view = scene ? cb_view_create(scene, NULL) : NULL;
    cb_shadow *shadow = view ? cb_shadow_create(view, NULL) : NULL;
    static const uint16_t rows[CB_CHUNK_ROWS] = {0xffff};
    const cb_chunk_rows chunk = {
        sizeof chunk, {0, 0, 2}, .opaque = rows, .drawn = rows, .overhang = 1};
    cb_prepared *prepared = shadow ? cb_scene_prepare_rows(scene, &chunk, NULL) : NULL;
    const bool ok = prepared && cb_scene_commit(scene, prepared, NULL);
    if (ok) {
        const size_t calls = books->calls;
        cb_camera camera;
        const cb_chunk_pos *chunks;
        size_t count;
        const cb_sun sun = {sizeof sun, {1, 2, 3}, .filter_radius = 1};
        require(cb_camera_orthographic(&camera, &DOWN, &(cb_lens){0, 9, 9, 4}, 40, NULL) &&
                cb_view_cull(view, &camera, &chunks, &count, NULL) &&
                cb_shadow_cull(shadow, &sun, &chunks, &count, NULL));
        assert_int_equal(count, 1);
        assert_int_equal(books->calls, calls);
    }
    cb_scene_destroy(scene);
    assert_int_equal(books->blocks, 0);
    return ok;
}

TEST(frames_allocate_nothing_and_any_allocation_may_fail)
{
    ledger books = {0};
    assert_true(play_with(&books));
    for (size_t call = 1; call <= books.calls; call++)
        assert_false(play_with(&(ledger){.failing_call = call}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_roof_casts_and_so_do_leaves_above_it_but_nothing_under_it),
        cmocka_unit_test(a_culler_without_a_shadow_pass_gives_the_swept_frustum),
        cmocka_unit_test(a_filter_reaches_casters_as_far_as_its_radius),
        cmocka_unit_test(each_cascade_gets_its_own_share),
        cmocka_unit_test(models_that_stick_out_cast_and_receive),
        cmocka_unit_test(a_question_that_has_no_answer_is_refused_with_its_cause),
        cmocka_unit_test(
            an_orthographic_camera_sees_the_ground_and_not_the_cave_unless_it_starts_in_rock),
        cmocka_unit_test(
            nothing_behind_an_oblique_near_plane_hides_anything_and_the_rest_still_does),
        cmocka_unit_test(a_culler_is_never_given_a_kind_of_camera_that_it_lacks),
        cmocka_unit_test(frames_allocate_nothing_and_any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
