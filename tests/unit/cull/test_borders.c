/* Chunks whose neighbours are gone, have changed or never came. What can be seen is then decided by
 * the meshes that an engine holds, and no longer by any one world. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/camera.h"
#include "base/frustum.h"
#include "base/vector.h"
#include "base/world/snapshot.h"
#include "support/culler.h"
#include "unit/property/scenario.h"
#include "unit/property/variants.h"

/* ---- Cases by hand ---- */

static uint16_t solid[CB_CHUNK_ROWS];

static cb_scene *make_scene(const char *spec, int32_t max_distance)
{
    const cb_scene_setup setup = {sizeof setup, max_distance, .spec = spec};
    cb_scene *scene = cb_scene_create(&setup, NULL);
    require(scene);
    return scene;
}

static void commit(cb_scene *scene, cb_chunk_rows rows)
{
    rows.size = sizeof rows;
    require(cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows, NULL), NULL));
}

static bool lists(const cb_chunk_pos *chunks, size_t count, cb_chunk_pos pos)
{
    int times = 0;
    while (count--)
        times += cb_pos_equal(chunks[count], pos);
    assert_in_range(times, 0, 1);
    return times;
}

static bool keeps(cb_view *view, cb_pose pose, cb_chunk_pos pos)
{
    cb_camera camera;
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_camera_from_pose(&camera, &pose, &(cb_lens){70, 640, 640, 8}, NULL));
    require(cb_view_cull(view, &camera, &chunks, &count, NULL));
    return lists(chunks, count, pos);
}

/* A slice across x of a hill that runs from x = 3 to 5. */
static void commit_slice(cb_scene *scene, int32_t x, bool has_next)
{
    for (int n = 0; n < 35; n++) {
        const int32_t y = n / 5 - 3, z = n % 5 - 2;
        commit(scene, (cb_chunk_rows){.pos = {x, y, z},
                                      .opaque = solid,
                                      .borders = {x > 3 ? solid : NULL, has_next ? solid : NULL,
                                                  y > -3 ? solid : NULL, y < 3 ? solid : NULL,
                                                  z > -2 ? solid : NULL, z < 2 ? solid : NULL}});
    }
}

/* From beyond the hill, whether a tower behind it is seen, shades the ground, and is in a region's
 * answer, and whether a mob beside the tower is seen. */
static void assert_tower_shows(cb_view *view, cb_shadow *shadow, bool expected)
{
    const cb_chunk_pos tower = {1, 0, 0}, *chunks;
    const cb_box mob = {{34, 7, 7}, {35, 9, 8}};
    size_t count;
    uint8_t visible;
    assert_int_equal(keeps(view, (cb_pose){100, 8, 8, 90, 0, 0}, tower), expected);
    cb_view_test_boxes(view, &mob, 1, &visible);
    assert_int_equal(visible, expected);

    keeps(view, (cb_pose){-8, 4, 8, 0, 90, 0}, tower);
    const cb_sun sun = {sizeof sun, .toward = {1, 0.2, 0}};
    require(cb_shadow_cull(shadow, &sun, &chunks, &count, NULL));
    assert_int_equal(lists(chunks, count, tower), expected);
    cb_shadow_test_boxes(shadow, &mob, 1, &visible);
    assert_int_equal(visible, expected);

    const cb_region_query query = {sizeof query, 8, {{99, 7, 7}, {100, 8, 8}}, &mob, 1, &visible};
    require(cb_view_cull_region(view, &query, &chunks, &count, NULL));
    assert_int_equal(lists(chunks, count, tower), expected);
    assert_true(visible || !expected);
}

TEST(rock_without_a_face_hides_nothing_even_two_chunks_deep)
{
    static const char *const BEAMS[] = {"beam", "beam:reuse=on", "graph+beam"};
    for (int i = 0; i < 3; i++) {
        cb_scene *scene = make_scene(BEAMS[i], 8);
        cb_view *view = cb_view_create(scene, NULL);
        cb_shadow *shadow = view ? cb_shadow_create(view, NULL) : NULL;
        require(shadow);
        commit(scene, (cb_chunk_rows){.pos = {-1, -1, 0}, .opaque = solid});
        commit(scene, (cb_chunk_rows){.pos = {1, 0, 0}, .opaque = solid});
        commit_slice(scene, 3, true);
        commit_slice(scene, 4, true);
        assert_tower_shows(view, shadow, true); /* the last slice has not come */
        commit_slice(scene, 5, false);
        assert_tower_shows(view, shadow, false);
        for (int n = 0; n < 35; n++)
            require(
                cb_scene_invalidate(scene, (cb_chunk_pos){5, n / 5 - 3, n % 5 - 2}, false, NULL));
        assert_tower_shows(view, shadow, true);
        commit_slice(scene, 5, false);
        for (int n = 0; n < 35; n++)
            cb_scene_remove(scene, (cb_chunk_pos){5, n / 5 - 3, n % 5 - 2});
        assert_tower_shows(view, shadow, true);
        commit_slice(scene, 4, false);
        assert_tower_shows(view, shadow, false);
        assert_int_equal(scene->held.breach_count, 0);
        cb_scene_destroy(scene);
    }
}

TEST(a_missing_neighbour_costs_nothing_from_within_the_loaded_chunks)
{
    cb_scene *scene = make_scene("beam", 8);
    cb_view *view = cb_view_create(scene, NULL);
    require(view);
    commit_slice(scene, 3, true);
    commit_slice(scene, 4, true);
    commit(scene, (cb_chunk_rows){.pos = {7, 0, 0}, .opaque = solid});
    assert_false(keeps(view, (cb_pose){30, 8, 8, -90, 0, 0}, (cb_chunk_pos){7, 0, 0}));
    cb_scene_destroy(scene);
}

/* A wall runs through two chunks, and the eye is just in front of where they meet. */
TEST(joined_occluders_do_not_outlive_the_neighbour_that_they_reach_into)
{
    uint16_t wall[CB_CHUNK_ROWS] = {0}, edge[16], block[CB_CHUNK_ROWS] = {[8 * 16 + 8] = 1};
    for (int y = 0; y < 16; y++)
        wall[y * 16] = 0xffff, edge[y] = 1;
    const cb_chunk_pos left = {0, 0, 0}, right = {1, 0, 0}, target = {1, 0, 3};
    for (int way = 0; way < 6; way++) {
        const cb_pose pose = {way < 3 ? 16.5 : 15.99, 8.5, -0.3, 0, 0, 0};
        cb_scene *scene = make_scene("raster:slabs=on,join=on", 8);
        cb_view *view = cb_view_create(scene, NULL);
        require(view);
        commit(scene, (cb_chunk_rows){.pos = left, .opaque = wall, .borders[CB_POS_X] = edge});
        commit(scene, (cb_chunk_rows){.pos = right, .opaque = wall, .borders[CB_NEG_X] = edge});
        commit(scene, (cb_chunk_rows){.pos = target, .opaque = block});
        assert_false(keeps(view, pose, target));
        if (way % 3 == 0)
            cb_scene_remove(scene, right);
        else if (way % 3 == 1)
            require(cb_scene_invalidate(scene, right, false, NULL) &&
                    cb_scene_invalidate(scene, left, true, NULL));
        else
            commit(scene, (cb_chunk_rows){.pos = right, .drawn = wall});
        assert_true(keeps(view, pose, target));
        uint8_t visible;
        cb_view_test_boxes(view, &(cb_box){{16.2, 8, 20}, {16.8, 9.8, 20.6}}, 1, &visible);
        assert_true(visible);
        cb_scene_destroy(scene);
    }
}

/* ---- Random scenes, with an engine that falls behind ---- */

enum { RAYS = 150, QUICK_FRAMES = 160 };

typedef struct engine {
    cb_world *world;
    cb_map meshes; /* of cb_snapshot: the faces that it draws */
    spec_list specs;
    cb_culler *cullers[MAX_SPECS];
    cb_random random;
    cb_camera camera;
} engine;

static void unload(engine *self, cb_chunk_pos pos)
{
    free(cb_map_remove(&self->meshes, pos));
    for (int i = 0; i < self->specs.count; i++)
        cb_scene_remove(self->cullers[i]->scene, pos);
}

/* Remeshes one chunk, and none of its neighbours. */
static void remesh(engine *self, cb_chunk_pos pos, bool only_announce)
{
    cb_snapshot *mesh = malloc(sizeof *mesh);
    free(cb_map_get(&self->meshes, pos));
    require(mesh && cb_map_put(&self->meshes, pos, mesh));
    const cb_neighbourhood around = cb_world_neighbourhood(self->world, pos);
    cb_snapshot_take(mesh, &around);
    for (int i = 0; i < self->specs.count; i++)
        require(only_announce ? cb_culler_invalidate(self->cullers[i], pos, false, NULL)
                              : cb_culler_rebuild(self->cullers[i], self->world, pos, NULL));
}

/* Each of the chunks is remeshed, but for one in `rarity`: that is lost, announced or forgotten. */
static void follow_badly(engine *self, const cb_pos_list *chunks, int32_t rarity)
{
    for (size_t i = 0; i < chunks->count; i++) {
        const int32_t fate = cb_random_int(&self->random, 0, 3 * rarity - 1);
        if (fate == 0)
            unload(self, chunks->items[i]);
        else if (fate > 1)
            remesh(self, chunks->items[i], fate == 2);
    }
}

/* Follows a ray, counted from the corner of the eye's chunk, for up to `length`. It lists the
 * chunks whose faces it meets, and returns where an opaque one stops it. */
static double cast(const engine *self, const double from[3], const double way[3], double length,
                   cb_pos_list *met)
{
    const cb_chunk_pos home = self->camera.chunk;
    int32_t at[3] = {(int32_t)floor(from[0]), (int32_t)floor(from[1]), (int32_t)floor(from[2])};
    const cb_snapshot *mesh = NULL;
    for (cb_chunk_pos last = {INT32_MAX, 0, 0};;) {
        int axis = 0;
        double t = INFINITY;
        for (int a = 0; a < 3; a++) {
            const double crossing = way[a] ? (at[a] + (way[a] > 0) - from[a]) / way[a] : INFINITY;
            if (crossing < t)
                t = crossing, axis = a;
        }
        if (t >= length)
            return length;
        at[axis] += way[axis] > 0 ? 1 : -1;
        const cb_chunk_pos pos = {home.x + (at[0] >> 4), home.y + (at[1] >> 4),
                                  home.z + (at[2] >> 4)};
        if (!cb_pos_equal(pos, last))
            mesh = cb_in_range(&self->camera, pos) ? cb_map_get(&self->meshes, pos) : NULL;
        last = pos;
        const int row = (at[1] & 15) * 16 + (at[2] & 15), bit = 1 << (at[0] & 15);
        if (!mesh || !(mesh->faces[2 * axis + (way[axis] < 0)][row] & bit))
            continue;
        require(cb_pos_list_push(met, pos));
        if (mesh->opaque[row] & bit)
            return t;
    }
}

/* What the rays of one frame have shown must be kept. */
typedef struct demand {
    cb_sun sun;
    cb_region_query region; /* its size is 0 in most frames */
    cb_pos_list seen, casters, around;
    cb_box boxes[RAYS];
    size_t box_count;
} demand;

static void cast_pixel(engine *self, demand *need)
{
    const cb_camera *camera = &self->camera;
    const double far = 28.0 * (camera->distance + 1); /* across half the range, and more */
    double eye[3], way[3], from[3];
    cb_camera_local_eye(camera, eye);
    const double x = cb_random_real(&self->random, -1, 1), y = cb_random_real(&self->random, -1, 1);
    cb_camera_ray(camera, x, y, way);
    cb_camera_ray_origin(camera, x, y, from);
    for (int a = 0; a < 3; a++)
        from[a] += eye[a] + way[a] * camera->near_plane;
    require(cb_normalise(way));
    const double end = cast(self, from, way, far, &need->seen);
    const double part = end * cb_random_real(&self->random, 0.5, 0.999);
    cb_box *box = &need->boxes[need->box_count];
    for (int a = 0; a < 3; a++) {
        const double at = camera->eye[a] + (from[a] - eye[a] + way[a] * part);
        box->min[a] = at - 1e-5;
        box->max[a] = at + 1e-5;
    }
    need->box_count += cb_camera_range_holds_box(camera, box);
    if (end == far)
        return;
    for (int a = 0; a < 3; a++) {
        from[a] += way[a] * end + need->sun.toward[a] * 2 * far;
        way[a] = -need->sun.toward[a];
    }
    cast(self, from, way, 2 * far - 1e-3, &need->casters);
}

static size_t count_missing(const cb_pos_list *needed, const cb_chunk_pos *chunks, size_t count)
{
    size_t missing = 0;
    for (size_t i = 0; i < needed->count; i++)
        missing += !lists(chunks, count, needed->items[i]);
    return missing;
}

static size_t count_faults(const engine *self, cb_view *view, const demand *need)
{
    const cb_chunk_pos *chunks;
    size_t count;
    cb_error error;
    if (!cb_view_cull(view, &self->camera, &chunks, &count, &error)) {
        require(error.status == CB_ERR_UNSUPPORTED && self->camera.kind != 0);
        return 0;
    }
    cb_shadow *shadow = cb_shadow_create(view, NULL);
    require(shadow);
    size_t faults = count_missing(&need->seen, chunks, count);
    uint8_t visible[RAYS];
    cb_view_test_boxes(view, need->boxes, need->box_count, visible);
    faults += memchr(visible, 0, need->box_count) != NULL;
    require(cb_shadow_cull(shadow, &need->sun, &chunks, &count, NULL));
    faults += count_missing(&need->casters, chunks, count);
    cb_shadow_destroy(shadow);
    if (need->region.size == 0)
        return faults;
    if (cb_view_cull_region(view, &need->region, &chunks, &count, &error))
        return faults + count_missing(&need->around, chunks, count);
    require(error.status == CB_ERR_UNSUPPORTED);
    return faults;
}

/* Asks for a region that holds a point beside the eye, unless that is in rock. */
static void cast_around(engine *self, demand *need)
{
    const cb_camera *camera = &self->camera;
    const cb_snapshot *mesh = cb_map_get(&self->meshes, camera->chunk);
    double from[3], way[3];
    cb_camera_local_eye(camera, from);
    for (int a = 0; a < 3; a++)
        from[a] = fmin(floor(from[a]), 15) + 0.5;
    if (mesh && mesh->opaque[(int)from[1] * 16 + (int)from[2]] >> (int)from[0] & 1)
        return;
    need->region = (cb_region_query){sizeof need->region, camera->distance,
                                     .eyes = cb_chunk_box(camera->chunk)};
    const double reach = one_in(&self->random, 2) ? 0.25 : 2;
    for (int a = 0; a < 3; a++) {
        need->region.eyes.max[a] = need->region.eyes.min[a] + from[a] + reach;
        need->region.eyes.min[a] += from[a] - reach;
    }
    for (int i = 0; i < RAYS; i++) {
        for (int a = 0; a < 3; a++)
            way[a] = cb_random_real(&self->random, -1, 1);
        require(cb_normalise(way));
        cast(self, from, way, 28.0 * (camera->distance + 1), &need->around);
    }
    cb_pos_list_sort(&need->around);
}

static size_t play_frame(engine *self, const scenario *scene, int frame, bool trusting)
{
    cb_pos_list affected = {0};
    for (int i = 0; i < scene->frames[frame].edit_count; i++) {
        const scenario_box *edit = &scene->frames[frame].edits[i];
        require(cb_world_fill(self->world, &edit->box, edit->block, &affected, NULL));
    }
    follow_badly(self, &affected, 2);
    cb_pos_list_free(&affected);

    self->camera = scenario_camera(scene, frame);
    const cb_lens lens = {0, 64, 64, self->camera.distance};
    if (frame % 5 == 3)
        require(cb_camera_orthographic(&self->camera, &scene->frames[frame].pose, &lens, 60, NULL));
    demand need = {.sun = {.size = sizeof need.sun}};
    for (int a = 0; a < 3; a++)
        need.sun.toward[a] = cb_random_real(&self->random, -1, 1);
    require(cb_normalise(need.sun.toward));
    for (int i = 0; i < RAYS; i++)
        cast_pixel(self, &need);
    if (frame % 10 == 1)
        cast_around(self, &need);
    cb_pos_list_sort(&need.seen);
    cb_pos_list_sort(&need.casters);
    size_t faults = 0;
    for (int i = 0; i < self->specs.count; i++) {
        self->cullers[i]->scene->trusts_borders = trusting;
        const size_t own = count_faults(self, self->cullers[i]->view, &need);
        if (own && !trusting)
            print_error("CB_PROPERTY_SEED=%" PRIu64 " CB_PROPERTY_SPEC=%s: frame %d loses %zu\n",
                        scene->seed, self->specs.items[i], frame, own);
        faults += own;
    }
    cb_pos_list_free(&need.seen);
    cb_pos_list_free(&need.casters);
    cb_pos_list_free(&need.around);
    return faults;
}

static size_t play(uint64_t seed, bool trusting)
{
    static scenario scene;
    static engine self;
    scenario_make(&scene, seed);
    if (seed % 3 == 0)
        scenario_vary_near_planes(&scene);
    scene.range = (cb_range_shape)(seed % 4 % 3);
    self = (engine){.world = scenario_world(&scene), .random = {seed}};
    specs_for_seed(&self.specs, seed, false);
    for (int i = 0; i < self.specs.count; i++)
        self.cullers[i] = open_spec(self.specs.items[i], CB_ISA_AUTO, scene.max_distance);
    cb_pos_list all = {0};
    require(cb_world_list(self.world, &all, NULL));
    follow_badly(&self, &all, seed % 2 ? 4 : 30);
    cb_pos_list_free(&all);

    size_t faults = 0;
    for (int frame = 0; frame < SCENARIO_FRAMES; frame++)
        faults += play_frame(&self, &scene, frame, trusting);
    cb_map_free_all(&self.meshes);
    for (int i = 0; i < self.specs.count; i++)
        cb_culler_destroy(self.cullers[i]);
    cb_world_destroy(self.world);
    return faults;
}

TEST(no_culler_loses_a_face_a_box_or_a_caster_among_stale_and_missing_neighbours)
{
    const uint64_t first = scenario_setting("CB_PROPERTY_SEED", 1);
    const uint64_t frames = scenario_setting("CB_PROPERTY_FRAMES", QUICK_FRAMES);
    size_t faults = 0;
    for (uint64_t i = 0; i * SCENARIO_FRAMES < frames; i++)
        faults += play(first + i, false);
    assert_int_equal(faults, 0);
}

TEST(the_same_scenes_catch_a_scene_that_trusts_its_borders)
{
    uint64_t seed = 1;
    while (play(seed, true) == 0)
        require(++seed <= QUICK_FRAMES / SCENARIO_FRAMES);
}

int main(void)
{
    memset(solid, 0xff, sizeof solid);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rock_without_a_face_hides_nothing_even_two_chunks_deep),
        cmocka_unit_test(a_missing_neighbour_costs_nothing_from_within_the_loaded_chunks),
        cmocka_unit_test(joined_occluders_do_not_outlive_the_neighbour_that_they_reach_into),
        cmocka_unit_test(
            no_culler_loses_a_face_a_box_or_a_caster_among_stale_and_missing_neighbours),
        cmocka_unit_test(the_same_scenes_catch_a_scene_that_trusts_its_borders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
