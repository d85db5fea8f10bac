/* The searches of `graph` and `grid`, against plain versions and against the ray caster. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/world/snapshot.h"
#include "lib/cull/graph/search.h"
#include "lib/view/camera.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/score/truth/truth.h"
#include "tool/system/random.h"
#include "tool/worlds/edit.h"

#define DISTANCE 10
#define SIDE (2 * DISTANCE + 1)
#define STONE 1
#define GLASS 2

/* By cb_range_index. */
typedef struct chunk_set {
    bool has[SIDE * SIDE * SIDE];
} chunk_set;

static cb_world *new_world(void)
{
    cb_world *world = cb_world_create();
    cb_block stone = 0, glass = 0;
    require(world && cb_world_add_block(world, "stone", CB_OPAQUE, &stone, NULL) &&
            cb_world_add_block(world, "glass", CB_CLEAR, &glass, NULL));
    require(stone == STONE && glass == GLASS);
    return world;
}

static void fill(cb_world *world, cb_block_box box, cb_block block)
{
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

/* Plates one block thick, many of them on chunk borders, with holes cut through. */
static cb_world *random_world(cb_random *random)
{
    cb_world *world = new_world();
    const int32_t frame = cb_random_int(random, 40, 130);
    for (int n = 0; n < 70; n++) {
        cb_block_box box;
        const bool hole = n >= 50;
        for (int axis = 0; axis < 3; axis++) {
            const int32_t at = cb_random_int(random, -frame, frame);
            const int32_t half = cb_random_int(random, 1, hole ? 12 : frame / 2);
            const bool thin = !hole && axis == n % 3;
            box.min[axis] = thin ? (n % 2 ? at : (at & ~15) - n / 2 % 2) : at - half;
            box.max[axis] = thin ? box.min[axis] + 1 : at + half;
        }
        fill(world, box, hole ? 0 : n % 10 ? STONE : GLASS);
        const cb_chunk_pos pos = {box.min[0] >> 4, box.min[1] >> 4, box.min[2] >> 4};
        require(!hole || cb_world_add_entity(world, pos, NULL));
    }
    return world;
}

static cb_camera camera_at(cb_pose pose, double fov, int32_t distance)
{
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &pose, &(cb_lens){fov, 65, 49, distance}, NULL));
    return camera;
}

/* Half of them have the eye on borders and the middle ray along edges. */
static cb_camera random_camera(cb_random *random)
{
    const bool aligned = cb_random_int(random, 0, 1);
    double at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = aligned ? 8 * cb_random_int(random, -9, 9) : cb_random_real(random, -80, 80);
    const cb_pose pose = {
        at[0],
        at[1],
        at[2],
        aligned ? 45 * cb_random_int(random, 0, 7) : cb_random_real(random, 0, 360),
        aligned ? 45 * cb_random_int(random, -2, 2) : cb_random_real(random, -90, 90),
        aligned ? 0 : cb_random_real(random, -180, 180)};
    return camera_at(pose, cb_random_real(random, 20, 178), cb_random_int(random, 1, DISTANCE));
}

static cb_culler *loaded(const char *spec, const cb_world *world)
{
    cb_culler *culler = cb_culler_create(spec, DISTANCE, NULL);
    require(culler && cb_culler_load_world(culler, world, NULL));
    return culler;
}

static chunk_set kept_by(cb_culler *culler, const cb_camera *camera)
{
    chunk_set set = {0};
    const cb_cull_result *result = cb_culler_run(culler, camera, 0);
    for (size_t i = 0; i < result->count; i++) {
        require(cb_in_range(camera, result->chunks[i]));
        assert_false(set.has[cb_range_index(camera, result->chunks[i])]);
        set.has[cb_range_index(camera, result->chunks[i])] = true;
    }
    return set;
}

static bool keeps(cb_culler *culler, const cb_camera *camera, cb_chunk_pos pos)
{
    const chunk_set set = kept_by(culler, camera);
    return set.has[cb_range_index(camera, pos)];
}

static void load_atlas(cb_atlas *atlas, const cb_world *world)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const cb_neighbourhood around = cb_world_neighbourhood(world, entry->pos);
        cb_snapshot snapshot;
        void *data = NULL;
        cb_snapshot_take(&snapshot, &around);
        require(cb_atlas_prepare(atlas, &snapshot, &data));
        require(cb_atlas_commit(atlas, entry->pos, data, true));
    }
}

typedef struct plain_search {
    const cb_camera *camera;
    const cb_search *frame;
    bool angle;
    cb_octant octant;
    uint32_t first_bit;
    uint32_t entered[SIDE * SIDE * SIDE]; /* a bit for each axis of each octant */
} plain_search;

static bool may_go_straight(const plain_search *s, cb_chunk_pos pos, int axis)
{
    const int32_t at[3] = {pos.x, pos.y, pos.z};
    double to_centre[3];
    for (int n = 0; n < 3; n++)
        to_centre[n] = fabs(16.0 * at[n] + 8 - s->camera->eye[n]);
    return !s->angle || to_centre[axis] + CB_SEARCH_SLACK >=
                            CB_MAX(to_centre[(axis + 1) % 3], to_centre[(axis + 2) % 3]);
}

/* Depth first, one chunk and one step at a time. */
static void plain_leave(plain_search *s, cb_chunk_pos from, int axis)
{
    const cb_chunk_pos pos = cb_pos_step(from, s->octant.exit_side[axis]);
    uint64_t inside[8] = {1};
    const int planes = s->frame->start.near_crosses ? 4 : 5;
    if (!cb_frustum_clip_region(&s->frame->frustum, planes, pos, inside))
        return;
    uint32_t *entered = &s->entered[cb_range_index(s->camera, pos)];
    if (*entered & s->first_bit << axis)
        return;
    *entered |= s->first_bit << axis;
    const uint64_t barred = cb_atlas_region_of(s->frame->atlas, pos)->barred[cb_region_slot(pos)];
    for (int out = 0; out < 3; out++) {
        if (!(barred >> s->octant.way[axis][out] & 1) &&
            (out != axis || may_go_straight(s, pos, axis)))
            plain_leave(s, pos, out);
    }
}

static void check_sweep(const cb_world *world, const cb_layers *masks, cb_search *frame,
                        const cb_camera *camera, bool angle)
{
    cb_layers_run(masks, frame, angle);
    plain_search plain = {.camera = camera, .frame = frame, .angle = angle};
    plain.entered[cb_range_index(camera, camera->chunk)] = UINT32_MAX;
    for (int index = 0; index < 8; index++) {
        plain.octant = cb_octant_of(index);
        plain.first_bit = 1U << index * 3;
        const unsigned exits = cb_atlas_exits(&frame->start, &plain.octant);
        for (int axis = 0; axis < 3; axis++) {
            if (frame->octants >> index & exits >> axis & 1)
                plain_leave(&plain, camera->chunk, axis);
        }
    }
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        if (!cb_in_range(camera, entry->pos))
            continue;
        const cb_search_region *region = cb_search_place(frame, entry->pos);
        assert_int_equal(region->sides &&
                             cb_region_bit(region->reached, cb_region_slot(entry->pos)),
                         plain.entered[cb_range_index(camera, entry->pos)] != 0);
    }
}

TEST(the_sweep_reaches_what_a_plain_search_does)
{
    static cb_layers masks;
    cb_layers_init(&masks);
    cb_random random = {2};
    int checked = 0;
    for (int round = 0; round < 8; round++) {
        cb_world *world = random_world(&random);
        cb_atlas atlas = {.monotone = round % 2};
        cb_search frame;
        load_atlas(&atlas, world);
        require(cb_search_init(&frame, &atlas, DISTANCE));
        for (int shot = 0; shot < 60; shot++) {
            const cb_camera camera = random_camera(&random);
            if (!cb_search_begin(&frame, &camera))
                continue;
            check_sweep(world, &masks, &frame, &camera, shot % 2);
            checked++;
        }
        cb_search_free(&frame);
        cb_atlas_free(&atlas);
        cb_world_destroy(world);
    }
    assert_true(checked > 300);
}

TEST(each_refinement_keeps_less_and_none_loses_a_visible_chunk)
{
    static const char *const specs[] = {"frustum", "graph:angle=off,monotone=off",
                                        "graph:monotone=off", "graph", "graph:slope=on"};
    enum { SPECS = CB_COUNT_OF(specs) };
    size_t totals[SPECS] = {0};
    cb_random random = {3};
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    require(truth);
    for (int round = 0; round < 8; round++) {
        cb_world *world = random_world(&random);
        cb_culler *cullers[SPECS];
        for (int n = 0; n < SPECS; n++)
            cullers[n] = loaded(specs[n], world);
        for (int frame = 0; frame < 50; frame++) {
            const cb_camera camera = random_camera(&random);
            chunk_set sets[SPECS];
            for (int n = 0; n < SPECS; n++) {
                sets[n] = kept_by(cullers[n], &camera);
                for (size_t i = 0; i < CB_COUNT_OF(sets[n].has); i++) {
                    require(n == 0 || sets[n - 1].has[i] || !sets[n].has[i]);
                    totals[n] += sets[n].has[i];
                }
            }
            cb_truth_result seen;
            require(cb_truth_cast(truth, world, &camera, &seen, NULL));
            for (size_t i = 0; i < seen.chunks.count; i++) {
                if (!sets[SPECS - 1].has[cb_range_index(&camera, seen.chunks.items[i])])
                    fail_msg("a false cull in round %d, frame %d", round, frame);
            }
        }
        for (int n = 0; n < SPECS; n++)
            cb_culler_destroy(cullers[n]);
        cb_world_destroy(world);
    }
    cb_truth_destroy(truth);
    for (int n = 1; n < SPECS; n++)
        assert_true(totals[n] < totals[n - 1]);
}

/* A wall across z = 40, wider than the view, and a block in the chunk BEHIND it. */
#define BEHIND ((cb_chunk_pos){0, 0, 4})
#define WALL_CHUNK ((cb_chunk_pos){0, 0, 2})
#define FACING_WALL camera_at((cb_pose){8, 8, 8, 0, 0, 0}, 40, DISTANCE)

static cb_world *walled_world(void)
{
    cb_world *world = new_world();
    fill(world, (cb_block_box){{-80, -80, 40}, {96, 96, 41}}, STONE);
    fill(world, (cb_block_box){{8, 8, 70}, {9, 9, 71}}, STONE);
    return world;
}

TEST(a_stale_chunk_hides_only_while_it_has_lost_no_block)
{
    cb_world *world = walled_world();
    cb_culler *culler = loaded("graph", world);
    const cb_camera camera = FACING_WALL;
    require(cb_culler_invalidate(culler, WALL_CHUNK, true, NULL));
    assert_false(keeps(culler, &camera, BEHIND));
    require(cb_culler_invalidate(culler, WALL_CHUNK, false, NULL));
    assert_true(keeps(culler, &camera, BEHIND));
    require(cb_culler_invalidate(culler, WALL_CHUNK, true, NULL));
    assert_true(keeps(culler, &camera, BEHIND));
    require(cb_culler_rebuild(culler, world, WALL_CHUNK, NULL));
    assert_false(keeps(culler, &camera, BEHIND));
    cb_culler_remove(culler, WALL_CHUNK);
    assert_true(keeps(culler, &camera, BEHIND));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(nothing_is_culled_when_the_eye_is_or_may_be_in_rock)
{
    cb_world *world = walled_world();
    cb_culler *culler = loaded("graph", world);
    const cb_camera camera = FACING_WALL;
    const cb_camera touching = camera_at((cb_pose){8, 8, 39.97, 0, 0, 0}, 40, DISTANCE);
    assert_true(keeps(culler, &touching, BEHIND));
    assert_false(keeps(culler, &camera, BEHIND));
    require(cb_culler_invalidate(culler, camera.chunk, true, NULL));
    assert_true(keeps(culler, &camera, BEHIND));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(a_wall_in_the_eyes_own_chunk_hides_what_is_behind_it)
{
    cb_world *world = walled_world();
    cb_culler *culler = loaded("graph", world);
    const cb_camera camera = camera_at((cb_pose){8, 8, 35, 0, 0, 0}, 40, DISTANCE);
    assert_true(keeps(culler, &camera, WALL_CHUNK));
    assert_false(keeps(culler, &camera, BEHIND));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(boxes_are_hidden_only_where_no_search_came)
{
    cb_world *world = walled_world();
    cb_culler *culler = loaded("graph", world);
    const cb_camera camera = FACING_WALL;
    const cb_box boxes[] = {
        {{7, 7, 20}, {8, 9, 21}}, {{7, 7, 60}, {8, 9, 61}}, {{7, 7, 30}, {8, 9, 61}}};
    uint8_t visible[3];
    cb_culler_run(culler, &camera, 0);
    cb_culler_test_boxes(culler, boxes, 3, visible);
    assert_memory_equal(visible, ((uint8_t[]){1, 0, 1}), 3);

    /* Above the highest chunk nothing is searched, and all may be seen. */
    const cb_camera skyward = camera_at((cb_pose){8, 8, 8, 0, -90, 0}, 40, DISTANCE);
    cb_culler_run(culler, &skyward, 1);
    cb_culler_test_boxes(culler, &(cb_box){{7, 130, 7}, {9, 132, 9}}, 1, visible);
    assert_int_equal(visible[0], 1);
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(the_bounds_follow_chunks_as_they_come_and_go)
{
    cb_atlas atlas = {0};
    cb_random random = {4};
    cb_chunk_pos places[6] = {{0}};
    for (int round = 0; round < 500; round++) {
        cb_atlas_remove(&atlas, places[round % 6]);
        places[round % 6] = (cb_chunk_pos){round % 6, cb_random_int(&random, -2, 2),
                                           cb_random_int(&random, -30, 30)};
        require(cb_atlas_commit(&atlas, places[round % 6], NULL, true));
        int32_t low = INT32_MAX, high = INT32_MIN;
        for (int i = 0; i < CB_MIN(round + 1, 6); i++) {
            low = CB_MIN(low, places[i].z);
            high = CB_MAX(high, places[i].y);
        }
        assert_int_equal(atlas.bounds[CB_NEG_Z], low);
        assert_int_equal(atlas.bounds[CB_POS_Y], high);
        assert_int_equal(atlas.regions.count, atlas.store.regions.count);
    }
    cb_atlas_free(&atlas);
}

TEST(grid_counts_the_paths_that_miss_a_solid_chunk)
{
    /* Of the three shortest paths to (1, 0, 2), two pass through (0, 0, 1). Of the six to
     * (2, 0, 2), three do. The one path to (0, 0, 3) does. */
    static const struct {
        const char *spec;
        bool third, half, none;
    } cases[] = {{"grid:threshold=0", 1, 1, 1},
                 {"grid:threshold=0.33", 1, 1, 0},
                 {"grid:threshold=0.34", 0, 1, 0},
                 {"grid", 0, 1, 0},
                 {"grid:threshold=0.51", 0, 0, 0}};
    for (int32_t sign = -1; sign <= 1; sign += 2) {
        const cb_chunk_pos places[] = {
            {sign, 0, 2 * sign}, {2 * sign, 0, 2 * sign}, {0, 0, 3 * sign}};
        const cb_camera camera = camera_at((cb_pose){8, 8, 8, 90 - 90 * sign, 0, 0}, 90, 5);
        cb_world *world = new_world();
        fill(world, (cb_block_box){{0, 0, 16 * sign}, {16, 16, 16 * sign + 16}}, STONE);
        for (int i = 0; i < 3; i++)
            require(cb_world_add_entity(world, places[i], NULL));
        for (size_t i = 0; i < CB_COUNT_OF(cases); i++) {
            cb_culler *culler = loaded(cases[i].spec, world);
            assert_true(cb_culler_describe(culler)->lossy);
            assert_true(keeps(culler, &camera, (cb_chunk_pos){0, 0, sign}));
            assert_int_equal(keeps(culler, &camera, places[0]), cases[i].third);
            assert_int_equal(keeps(culler, &camera, places[1]), cases[i].half);
            assert_int_equal(keeps(culler, &camera, places[2]), cases[i].none);
            cb_culler_destroy(culler);
        }
        cb_world_destroy(world);
    }
}

TEST(grid_keeps_every_candidate_where_nothing_is_opaque)
{
    cb_world *world = new_world();
    for (int32_t at = -100; at < 100; at += 16)
        fill(world, (cb_block_box){{-100, at, -100}, {100, at + 1, 100}}, GLASS);
    cb_culler *grid = loaded("grid:threshold=1", world), *frustum = loaded("frustum", world);
    cb_random random = {5};
    for (int frame = 0; frame < 100; frame++) {
        const cb_camera camera = random_camera(&random);
        const chunk_set got = kept_by(grid, &camera), expected = kept_by(frustum, &camera);
        assert_true(memcmp(&got, &expected, sizeof got) == 0);
    }
    cb_culler_destroy(grid);
    cb_culler_destroy(frustum);
    cb_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweep_reaches_what_a_plain_search_does),
        cmocka_unit_test(each_refinement_keeps_less_and_none_loses_a_visible_chunk),
        cmocka_unit_test(a_stale_chunk_hides_only_while_it_has_lost_no_block),
        cmocka_unit_test(nothing_is_culled_when_the_eye_is_or_may_be_in_rock),
        cmocka_unit_test(a_wall_in_the_eyes_own_chunk_hides_what_is_behind_it),
        cmocka_unit_test(boxes_are_hidden_only_where_no_search_came),
        cmocka_unit_test(the_bounds_follow_chunks_as_they_come_and_go),
        cmocka_unit_test(grid_counts_the_paths_that_miss_a_solid_chunk),
        cmocka_unit_test(grid_keeps_every_candidate_where_nothing_is_opaque),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
