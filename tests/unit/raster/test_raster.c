/* The raster culler's options and its side of the table's contract, on small built worlds. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "lib/view/camera.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/system/random.h"
#include "tool/worlds/edit.h"

#define STONE 1
#define GLASS 2
#define FRAMES 12
#define MAX_DISTANCE 16

static cb_world *make_world(void)
{
    cb_world *world = cb_world_create();
    cb_block block;
    require(world && cb_world_add_block(world, "stone", CB_OPAQUE, &block, NULL) &&
            cb_world_add_block(world, "glass", CB_CLEAR, &block, NULL));
    return world;
}

static void fill(cb_world *world, cb_block_box box, cb_block block)
{
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

/* Rough ground with caves, walls and glass. */
static cb_world *make_land(void)
{
    cb_world *world = make_world();
    cb_random random = {7};
    fill(world, (cb_block_box){{-96, -64, -96}, {96, 3, 96}}, STONE);
    for (int i = 0; i < 300; i++) {
        const cb_block block = i % 10 == 0 ? GLASS : i % 2 ? STONE : 0;
        cb_block_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.min[axis] = axis == 1 ? cb_random_int(&random, block ? -8 : -64, 0)
                                      : cb_random_int(&random, -96, 90);
            box.max[axis] = box.min[axis] + cb_random_int(&random, 1, block ? 24 : 10);
        }
        fill(world, box, block);
    }
    return world;
}

/* A wall across z = 32 to 40, and a plate behind it in chunk TARGET. */
#define TARGET ((cb_chunk_pos){0, 0, 6})
static cb_world *make_wall(void)
{
    cb_world *world = make_world();
    fill(world, (cb_block_box){{-16, -16, 32}, {32, 32, 40}}, STONE);
    fill(world, (cb_block_box){{4, 4, 96}, {12, 12, 97}}, STONE);
    return world;
}

static cb_camera camera_at(cb_pose pose)
{
    cb_camera camera;
    cb_lens lens = CB_DEFAULT_LENS;
    lens.distance = MAX_DISTANCE;
    require(cb_camera_from_pose(&camera, &pose, &lens, NULL));
    return camera;
}

static cb_camera land_camera(int frame)
{
    cb_random random = {(uint64_t)frame};
    cb_pose pose = {
        .y = 12.5 + 3 * frame, .yaw = 67 * frame, .pitch = 4 * frame, .roll = 29 * (frame % 3)};
    pose.x = cb_random_real(&random, -60, 60);
    pose.z = cb_random_real(&random, -60, 60);
    return camera_at(pose);
}

static cb_culler *open_culler(const char *spec, const cb_world *world)
{
    cb_error error;
    cb_culler *culler = cb_culler_create(spec, MAX_DISTANCE, &error);
    if (!culler || !cb_culler_load_world(culler, world, &error))
        fail_msg("%s: %s", spec, error.message);
    return culler;
}

static bool keeps(cb_culler *culler, cb_pose pose, cb_chunk_pos pos)
{
    const cb_camera camera = camera_at(pose);
    const cb_cull_result *result = cb_culler_run(culler, &camera, 0);
    for (size_t i = 0; i < result->count; i++)
        if (cb_pos_equal(result->chunks[i], pos))
            return true;
    return false;
}

static bool spec_keeps(const char *spec, const cb_world *world, cb_pose pose, cb_chunk_pos pos)
{
    cb_culler *culler = open_culler(spec, world);
    const bool kept = keeps(culler, pose, pos);
    cb_culler_destroy(culler);
    return kept;
}

/* What a culler did over the frames. The hash of the sets does not depend on their order. */
typedef struct summary {
    uint64_t sets, kept, depths;
    uint64_t chunks, cubes, corners, pixels_written, boxes_tested, pixels_tested;
} summary;

static uint64_t counter(const cb_culler *culler, const cb_cull_result *result, const char *name)
{
    const cb_culler_info *info = cb_culler_describe(culler);
    size_t i = 0;
    while (i < info->counter_count && strcmp(info->counters[i], name) != 0)
        i++;
    require(i < info->counter_count);
    return result->counters[i];
}

static summary replay(const char *spec, const cb_world *world)
{
    cb_culler *culler = open_culler(spec, world);
    summary total = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        const cb_camera camera = land_camera(frame);
        const cb_cull_result *result = cb_culler_run(culler, &camera, (uint64_t)frame);
        for (size_t i = 0; i < result->count; i++)
            total.sets +=
                cb_mix64(cb_range_index(&camera, result->chunks[i]) * FRAMES + (size_t)frame);
        total.kept += result->count;
        total.chunks += counter(culler, result, "chunks_gathered");
        total.cubes += counter(culler, result, "cubes_gathered");
        total.corners += counter(culler, result, "corners_transformed");
        total.pixels_written += counter(culler, result, "pixels_written");
        total.boxes_tested += counter(culler, result, "boxes_tested");
        total.pixels_tested += counter(culler, result, "pixels_tested");
        cb_culler_debug debug;
        require(cb_view_debug(culler->view, &debug, NULL));
        for (int32_t i = 0; i < debug.width_px * debug.height_px; i++) {
            uint32_t bits;
            memcpy(&bits, &debug.depth[i], sizeof bits);
            total.depths = total.depths * 0x100000001b3U + bits;
        }
    }
    cb_culler_destroy(culler);
    return total;
}

static int set_up(void **state)
{
    *state = make_land();
    return 0;
}

static int tear_down(void **state)
{
    cb_world_destroy(*state);
    return 0;
}

TEST(every_isa_gives_the_same_sets_buffers_and_counters)
{
    static const char *const OPTIONS[] = {"inset=1", "cheap-transform=off,world-frustum=off",
                                          "subchunk-levels=off",
                                          "slabs=on,join=on,superchunks=on,width=301,height=77"};
    for (size_t i = 0; i < CB_COUNT_OF(OPTIONS); i++) {
        summary plain = {0};
        for (cb_isa isa = CB_ISA_SCALAR; isa <= CB_ISA_NEON; isa++) {
            if (!cb_isa_available(isa))
                continue;
            char spec[128];
            snprintf(spec, sizeof spec, "raster:%s,isa=%s", OPTIONS[i], cb_isa_name(isa));
            const summary other = replay(spec, *state);
            plain = isa == CB_ISA_SCALAR ? other : plain;
            assert_memory_equal(&other, &plain, sizeof plain);
        }
    }
}

/* One value for every compiler and CPU family. A commit that changes it says why. */
TEST(replay_matches_golden_hash)
{
    const summary total = replay("raster", *state);
    assert_int_equal(cb_mix64(total.sets + total.depths) + total.corners + total.pixels_written +
                         total.pixels_tested,
                     0x4a7d36acd394d57aU);
}

TEST(each_switch_saves_the_work_that_it_is_for)
{
    const summary all = replay("raster", *state);
    assert_true(all.kept < all.chunks);
    assert_true(replay("raster:world-frustum=off", *state).chunks > all.chunks);
    assert_true(replay("raster:visible-faces=off", *state).cubes > 2 * all.cubes);
    assert_true(replay("raster:near-far=off", *state).boxes_tested > all.boxes_tested);
    assert_true(replay("raster:subchunk-levels=off", *state).boxes_tested > all.boxes_tested);
    const summary matrix = replay("raster:cheap-transform=off", *state);
    assert_int_equal(matrix.cubes, all.cubes);
    assert_int_equal(matrix.sets, all.sets);
}

TEST(each_reach_limits_the_cubes_gathered)
{
    static const char *const SPECS[] = {"raster:block-reach=5", "raster:reach-2=1",
                                        "raster:reach-4=1", "raster:reach-8=1",
                                        "raster:occluder-range=2"};
    const summary all = replay("raster", *state);
    for (size_t i = 0; i < CB_COUNT_OF(SPECS); i++)
        assert_true(replay(SPECS[i], *state).cubes < all.cubes);
    assert_int_equal(replay("raster:near-far=off,occluder-range=2", *state).cubes,
                     replay("raster:near-far=off", *state).cubes);
    assert_int_equal(replay("raster:near-reach=16", *state).kept, all.chunks);
}

TEST(skipping_hidden_chunks_changes_no_pixel)
{
    const summary skipping = replay("raster:visible-faces=off", *state);
    const summary plain = replay("raster:visible-faces=off,skip-hidden=off", *state);
    assert_int_equal(skipping.depths, plain.depths);
    assert_int_equal(skipping.sets, plain.sets);
    assert_true(skipping.pixels_written < plain.pixels_written);
}

TEST(superchunks_give_the_same_sets_from_fewer_tests)
{
    const summary plain = replay("raster:subchunk-levels=off,visible-faces=off", *state);
    const summary grouped =
        replay("raster:subchunk-levels=off,visible-faces=off,superchunks=on", *state);
    assert_int_equal(grouped.sets, plain.sets);
    assert_true(grouped.boxes_tested < plain.boxes_tested);
    assert_int_equal(replay("raster:superchunks=on", *state).sets, replay("raster", *state).sets);
}

TEST(async_gives_the_same_answers_with_no_thread_to_run_its_job)
{
    const summary plain = replay("raster", *state), background = replay("raster:async=on", *state);
    assert_memory_equal(&background, &plain, sizeof plain);
}

TEST(a_chain_keeps_just_what_both_links_keep)
{
    assert_int_equal(replay("raster:slabs=on+raster", *state).sets,
                     replay("raster+raster:slabs=on", *state).sets);
    const summary once = replay("raster:skip-hidden=off", *state);
    const summary twice = replay("raster:skip-hidden=off+raster:skip-hidden=off", *state);
    assert_int_equal(twice.sets, once.sets);
    assert_int_equal(twice.pixels_written, 2 * once.pixels_written);
    assert_int_equal(twice.boxes_tested, 2 * once.boxes_tested - (once.chunks - once.kept));
}

#define BEFORE_WALL ((cb_pose){.x = 8, .y = 8, .z = 0.5})

TEST(only_inset_zero_closes_a_gap_thinner_than_a_pixel)
{
    cb_world *world = make_world();
    fill(world, (cb_block_box){{-32, -32, 200}, {48, 48, 201}}, STONE);
    fill(world, (cb_block_box){{8, 8, 200}, {9, 9, 201}}, 0);
    fill(world, (cb_block_box){{0, 0, 240}, {16, 16, 241}}, STONE);
    const cb_chunk_pos behind = {0, 0, 15};
    assert_true(spec_keeps("raster:block-reach=256,occluder-range=16", world, BEFORE_WALL, behind));
    assert_false(
        spec_keeps("raster:block-reach=256,occluder-range=16,inset=0", world, BEFORE_WALL, behind));
    cb_world_destroy(world);
}

TEST(join_closes_the_cracks_between_chunks)
{
    cb_world *world = make_wall();
    const cb_pose facing_a_seam = {.x = 0, .y = 8, .z = 0.5};
    assert_true(spec_keeps("raster", world, facing_a_seam, TARGET));
    assert_false(spec_keeps("raster:join=on", world, facing_a_seam, TARGET));
    cb_world_destroy(world);
}

TEST(slabs_catch_a_wall_one_block_thick)
{
    cb_world *world = make_wall();
    fill(world, (cb_block_box){{-16, -16, 33}, {32, 32, 40}}, 0);
    assert_true(spec_keeps("raster", world, BEFORE_WALL, TARGET));
    assert_false(spec_keeps("raster:slabs=on", world, BEFORE_WALL, TARGET));
    cb_world_destroy(world);
}

TEST(an_eye_in_rock_or_in_a_stale_chunk_keeps_every_candidate)
{
    cb_world *world = make_wall();
    cb_culler *culler = open_culler("raster:join=on", world);
    assert_false(keeps(culler, BEFORE_WALL, TARGET));
    assert_true(keeps(culler, (cb_pose){.x = 8, .y = 8, .z = 31.97}, TARGET));
    require(cb_culler_invalidate(culler, (cb_chunk_pos){0, 0, 0}, true, NULL));
    assert_true(keeps(culler, BEFORE_WALL, TARGET));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(a_stale_chunk_hides_things_until_it_may_have_lost_blocks)
{
    cb_world *world = make_wall();
    cb_culler *culler = open_culler("raster:join=on", world);
    const cb_chunk_pos wall = {0, 0, 2};
    require(cb_culler_invalidate(culler, wall, true, NULL));
    assert_false(keeps(culler, BEFORE_WALL, TARGET));
    require(cb_culler_invalidate(culler, wall, false, NULL));
    require(cb_culler_invalidate(culler, wall, true, NULL));
    assert_true(keeps(culler, BEFORE_WALL, TARGET));
    require(cb_culler_rebuild(culler, world, wall, NULL));
    assert_false(keeps(culler, BEFORE_WALL, TARGET));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(a_chunk_that_is_stale_or_has_an_entity_is_tested_whole)
{
    /* The wall hides the plate, but not the whole of its chunk. */
    cb_world *world = make_wall();
    fill(world, (cb_block_box){{-16, 8, 32}, {32, 32, 40}}, 0);
    fill(world, (cb_block_box){{4, 4, 96}, {12, 12, 97}}, 0);
    fill(world, (cb_block_box){{4, 0, 96}, {12, 1, 97}}, STONE);
    const char *spec = "raster:subchunk-levels=off,join=on";
    cb_culler *culler = open_culler(spec, world);
    assert_false(keeps(culler, BEFORE_WALL, TARGET));
    require(cb_culler_invalidate(culler, TARGET, true, NULL));
    assert_true(keeps(culler, BEFORE_WALL, TARGET));
    require(cb_world_add_entity(world, TARGET, NULL));
    assert_true(spec_keeps(spec, world, BEFORE_WALL, TARGET));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(boxes_are_hidden_only_behind_the_wall)
{
    cb_world *world = make_wall();
    cb_culler *culler = open_culler("raster:join=on", world);
    keeps(culler, BEFORE_WALL, TARGET);
    static const cb_box KINDS[] = {
        {{7, 7, 60}, {9, 9, 62}}, {{7, 7, 60}, {9, 9, 1e30}}, {{8, 8, 70}, {8, 8, 70}},
        {{7, 7, 20}, {9, 9, 22}}, {{7, 7, 31}, {9, 9, 62}},   {{7, 7, 60}, {90, 9, 62}},
        {{7, 7, -5}, {9, 9, 62}},
    };
    cb_box boxes[300];
    uint8_t visible[300];
    for (size_t i = 0; i < CB_COUNT_OF(boxes); i++)
        boxes[i] = KINDS[i % CB_COUNT_OF(KINDS)];
    cb_culler_test_boxes(culler, boxes, CB_COUNT_OF(boxes), visible);
    for (size_t i = 0; i < CB_COUNT_OF(boxes); i++)
        assert_int_equal(visible[i], i % CB_COUNT_OF(KINDS) >= 3);
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(debug_depth_is_in_blocks_under_either_transform)
{
    cb_world *world = make_wall();
    for (int i = 0; i < 2; i++) {
        cb_culler *culler = open_culler(i ? "raster" : "raster:cheap-transform=off", world);
        keeps(culler, BEFORE_WALL, TARGET);
        cb_culler_debug debug;
        require(cb_view_debug(culler->view, &debug, NULL));
        assert_true(isinf(debug.depth[0]));
        assert_true(fabs(debug.depth[62 * debug.width_px + 126] - 33.5) < 0.01);
        cb_culler_destroy(culler);
    }
    cb_world_destroy(world);
}

TEST(every_occluder_is_made_of_opaque_blocks)
{
    static const char *const SPECS[] = {"raster:slabs=on", "raster:join=on",
                                        "raster:slabs=on,join=on"};
    for (size_t i = 0; i < CB_COUNT_OF(SPECS); i++) {
        cb_culler *culler = open_culler(SPECS[i], *state);
        const cb_camera camera = land_camera(2);
        const uint64_t cubes = counter(culler, cb_culler_run(culler, &camera, 0), "cubes_gathered");
        cb_culler_debug debug;
        require(cb_view_debug(culler->view, &debug, NULL));
        assert_true(cubes > 500 && debug.occluder_count == cubes);
        for (size_t k = 0; k < debug.occluder_count; k++) {
            const cb_box *box = &debug.occluders[k].box;
            for (int32_t y = (int32_t)box->min[1]; y < box->max[1]; y++)
                for (int32_t z = (int32_t)box->min[2]; z < box->max[2]; z++)
                    for (int32_t x = (int32_t)box->min[0]; x < box->max[0]; x++)
                        require(cb_world_block_at(*state, x, y, z) == STONE);
        }
        cb_culler_destroy(culler);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_isa_gives_the_same_sets_buffers_and_counters),
        cmocka_unit_test(replay_matches_golden_hash),
        cmocka_unit_test(each_switch_saves_the_work_that_it_is_for),
        cmocka_unit_test(each_reach_limits_the_cubes_gathered),
        cmocka_unit_test(skipping_hidden_chunks_changes_no_pixel),
        cmocka_unit_test(superchunks_give_the_same_sets_from_fewer_tests),
        cmocka_unit_test(async_gives_the_same_answers_with_no_thread_to_run_its_job),
        cmocka_unit_test(a_chain_keeps_just_what_both_links_keep),
        cmocka_unit_test(only_inset_zero_closes_a_gap_thinner_than_a_pixel),
        cmocka_unit_test(join_closes_the_cracks_between_chunks),
        cmocka_unit_test(slabs_catch_a_wall_one_block_thick),
        cmocka_unit_test(an_eye_in_rock_or_in_a_stale_chunk_keeps_every_candidate),
        cmocka_unit_test(a_stale_chunk_hides_things_until_it_may_have_lost_blocks),
        cmocka_unit_test(a_chunk_that_is_stale_or_has_an_entity_is_tested_whole),
        cmocka_unit_test(boxes_are_hidden_only_behind_the_wall),
        cmocka_unit_test(debug_depth_is_in_blocks_under_either_transform),
        cmocka_unit_test(every_occluder_is_made_of_opaque_blocks),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
