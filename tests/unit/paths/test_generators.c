#include <math.h>

#include "support/unit.h"
#include "tool/paths/path.h"
#include "tool/worlds/gen/gen.h"

static cb_world *make_world(cb_world_kind kind, uint64_t seed, int32_t size)
{
    cb_world *world = cb_world_generate(&(cb_world_recipe){kind, seed, size}, NULL);
    require(world);
    return world;
}

static cb_path make_path(const cb_world *world, cb_path_kind kind, cb_path_options options)
{
    cb_path path = {0};
    cb_error error;
    if (!cb_path_generate(&path, world, kind, &options, &error))
        fail_msg("%s: %s", cb_path_kind_names[kind], error.message);
    assert_int_equal(path.frame_count, options.length ? options.length : 600);
    return path;
}

static void fill(cb_world *world, cb_block_box box, const char *name, cb_block_class block_class)
{
    cb_block block = 0;
    require(cb_world_add_block(world, name, block_class, &block, NULL) &&
            cb_world_fill(world, &box, block, NULL, NULL));
}

static cb_block_class class_near(const cb_world *world, const cb_pose *p, double x, double y,
                                 double z)
{
    return cb_world_class_at(world, (int32_t)floor(p->x + x), (int32_t)floor(p->y + y),
                             (int32_t)floor(p->z + z));
}

static double distance_between(const cb_pose *a, const cb_pose *b)
{
    return hypot(hypot(a->x - b->x, a->y - b->y), a->z - b->z);
}

/* A cube this size round the eye holds the near plane at any likely field of view. */
static void assert_open(const cb_world *world, const cb_path *path)
{
    const double r = 0.2;
    for (size_t i = 0; i < path->frame_count; i++) {
        const cb_pose *p = &path->frames[i].pose;
        for (int c = 0; c < 8; c++)
            assert_int_equal(class_near(world, p, c & 1 ? r : -r, c & 2 ? r : -r, c & 4 ? r : -r),
                             CB_AIR);
    }
}

/* A player jumps and flicks the mouse, so that path need only be in the open. */
static void assert_open_and_smooth(const cb_world *world, const cb_path *path, cb_path_kind kind)
{
    assert_open(world, path);
    for (size_t i = 0; kind != CB_PATH_PLAY && i < path->frame_count; i++) {
        const cb_pose *p = &path->frames[i].pose, *last = &path->frames[i - (i > 0)].pose;
        assert_true(distance_between(p, last) < 0.7);
        assert_true(fabs(p->yaw - last->yaw) < 2 && fabs(p->pitch - last->pitch) < 2);
        assert_true(fabs(p->pitch) < 90);
    }
}

static bool has_block_within(const cb_world *world, const cb_pose *p, int step, int count)
{
    for (int i = 1; i <= count; i++) {
        if (class_near(world, p, 0, i * step, 0) != CB_AIR)
            return true;
    }
    return false;
}

TEST(paths_are_smooth_and_keep_out_of_blocks)
{
    for (int kind = 0; kind < CB_WORLD_CHECKERBOARD; kind++) {
        cb_world *world = make_world((cb_world_kind)kind, 5, 8);
        for (int run = 0; run < 2 * CB_PATH_KINDS; run++) {
            const cb_path_options options = {.seed = (uint64_t)run, .length = 1500};
            cb_path path = make_path(world, (cb_path_kind)(run / 2), options);
            assert_open_and_smooth(world, &path, (cb_path_kind)(run / 2));
            cb_path_free(&path);
        }
        cb_world_destroy(world);
    }
}

TEST(a_walk_keeps_to_the_ground_and_a_cave_path_under_it)
{
    cb_world *world = make_world(CB_WORLD_HILLS, 1, 10);
    cb_path walk = make_path(world, CB_PATH_WALK, (cb_path_options){0});
    cb_path cave = make_path(world, CB_PATH_CAVE, (cb_path_options){0});
    for (size_t i = 0; i < 600; i++) {
        assert_true(has_block_within(world, &walk.frames[i].pose, -1, 4));
        assert_true(has_block_within(world, &cave.frames[i].pose, 1, 60));
    }
    assert_true(distance_between(&walk.frames[0].pose, &walk.frames[599].pose) > 30);
    assert_true(distance_between(&cave.frames[0].pose, &cave.frames[599].pose) > 20);
    cb_path_free(&walk);
    cb_path_free(&cave);
    cb_world_destroy(world);
}

TEST(a_player_stops_sprints_jumps_and_flicks)
{
    cb_world *world = cb_world_create();
    fill(world, (cb_block_box){{-150, -4, -150}, {150, 0, 150}}, "stone", CB_OPAQUE);
    cb_path path = make_path(world, CB_PATH_PLAY, (cb_path_options){.length = 1800});
    int stopped = 0, sprinting = 0, flicking = 0;
    double highest = 0;
    for (size_t i = 1; i < path.frame_count; i++) {
        const cb_pose *p = &path.frames[i].pose, *last = &path.frames[i - 1].pose;
        const double speed = 60 * hypot(p->x - last->x, p->z - last->z);
        assert_true(speed < 7.3);
        stopped += speed < 0.1;
        sprinting += speed > 5.3;
        flicking += 60 * fabs(p->yaw - last->yaw) > 400;
        highest = fmax(highest, p->y);
    }
    assert_true(stopped > 30 && sprinting > 200 && flicking > 20);
    assert_true(fabs(highest - (1.62 + 1.25)) < 0.02);
    cb_path_free(&path);
    cb_world_destroy(world);
}

TEST(a_cave_path_threads_a_bent_tunnel_one_block_wide)
{
    const int32_t far = 20000000;
    cb_world *world = cb_world_create();
    fill(world, (cb_block_box){{far, 0, 0}, {far + 48, 32, 48}}, "stone", CB_OPAQUE);
    cb_path path = {0};
    assert_false(cb_path_generate(&path, world, CB_PATH_CAVE, NULL, NULL));
    fill(world, (cb_block_box){{far + 4, 5, 4}, {far + 24, 6, 5}}, "air", CB_AIR);
    fill(world, (cb_block_box){{far + 23, 5, 4}, {far + 24, 12, 5}}, "air", CB_AIR);
    fill(world, (cb_block_box){{far + 23, 11, 4}, {far + 24, 12, 30}}, "air", CB_AIR);
    path = make_path(world, CB_PATH_CAVE, (cb_path_options){.length = 2000});
    assert_open_and_smooth(world, &path, CB_PATH_CAVE);
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    for (size_t i = 0; i < path.frame_count; i++) {
        lowest = fmin(lowest, path.frames[i].pose.y);
        highest = fmax(highest, path.frames[i].pose.y);
    }
    assert_true(lowest < 6 && highest > 11);
    cb_path_free(&path);
    cb_world_destroy(world);
}

TEST(awkward_worlds_still_get_paths)
{
    static const cb_block_box boxes[] = {
        {{0, 0, 0}, {0, 0, 0}},
        {{-7, -300, 3}, {-6, -299, 4}},
        {{30000000, 0, 0}, {30000016, 16, 16}},
        {{-8, 30000000, -8}, {8, 30000001, 8}},
    };
    cb_world *world = cb_world_create();
    for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++) {
        fill(world, boxes[i], i % 2 ? "stone" : "glass", i % 2 ? CB_OPAQUE : CB_CLEAR);
        for (int kind = 0; kind < CB_PATH_KINDS; kind++) {
            if (kind == CB_PATH_CAVE)
                continue;
            cb_path path = make_path(world, (cb_path_kind)kind, (cb_path_options){0});
            assert_open_and_smooth(world, &path, (cb_path_kind)kind);
            cb_path_free(&path);
        }
    }
    cb_world_destroy(world);
}

TEST(a_larger_world_holds_the_smaller)
{
    for (int kind = 0; kind < CB_WORLD_KINDS; kind++) {
        cb_world *small = make_world((cb_world_kind)kind, 3, 2),
                 *large = make_world((cb_world_kind)kind, 3, 5);
        for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&small->chunks, entry));) {
            const cb_chunk *other = cb_world_chunk(large, entry->pos);
            assert_true(other && cb_chunk_hash(&large->blocks, other) ==
                                     cb_chunk_hash(&small->blocks, entry->value));
        }
        cb_world_destroy(small);
        cb_world_destroy(large);
    }
}

/* Baselines name generated paths by kind and seed, so a change here breaks users' files. */
TEST(generators_match_their_golden_hashes)
{
    static const uint64_t worlds[CB_WORLD_KINDS] = {0x031f957a36f260aeU, 0x604220d449c987a2U,
                                                    0x00c7fc4ad39d0dcaU, 0x0eeab5fd4217d1d3U,
                                                    0x425106e5e0b1919bU};
    static const uint64_t paths[CB_PATH_KINDS] = {0x66eeb7d548a69349U, 0x30937efb7fc18e9fU,
                                                  0x9b1077386c275d7fU, 0x58c153d13b7270cbU,
                                                  0xfe5fa134e2fcbfd1U};
    cb_world *hills = make_world(CB_WORLD_HILLS, 7, 6);
    for (int kind = 0; kind < CB_WORLD_KINDS; kind++) {
        cb_world *world = make_world((cb_world_kind)kind, 7, 6);
        assert_int_equal(cb_world_hash(world), worlds[kind]);
        cb_world_destroy(world);
    }
    for (int kind = 0; kind < CB_PATH_KINDS; kind++) {
        cb_path path = make_path(hills, (cb_path_kind)kind, (cb_path_options){.seed = 7});
        cb_path other = make_path(hills, (cb_path_kind)kind, (cb_path_options){.seed = 8});
        assert_int_equal(cb_path_hash(&path), paths[kind]);
        assert_int_not_equal(cb_path_hash(&other), paths[kind]);
        cb_path_free(&path);
        cb_path_free(&other);
    }
    cb_world_destroy(hills);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_smooth_and_keep_out_of_blocks),
        cmocka_unit_test(a_walk_keeps_to_the_ground_and_a_cave_path_under_it),
        cmocka_unit_test(a_player_stops_sprints_jumps_and_flicks),
        cmocka_unit_test(a_cave_path_threads_a_bent_tunnel_one_block_wide),
        cmocka_unit_test(awkward_worlds_still_get_paths),
        cmocka_unit_test(a_larger_world_holds_the_smaller),
        cmocka_unit_test(generators_match_their_golden_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
