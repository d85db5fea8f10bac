#include <string.h>

#include "base/array.h"
#include "lib/cull/registry.h"
#include "rig.h"
#include "support/unit.h"
#include "tool/score/truth/truth.h"

/* ThreadSanitizer is very slow, and learns nothing from runs on one thread. */
#if defined(__SANITIZE_THREAD__)
#define ONLY_THREADS 1
#elif defined(__has_feature)
#define ONLY_THREADS __has_feature(thread_sanitizer)
#else
#define ONLY_THREADS 0
#endif

#define REACH 56 /* of the random world, in blocks either side of zero */

static cb_stream_settings budgets(int32_t arrivals, int32_t rebuilds, int32_t workers)
{
    return (cb_stream_settings){arrivals, rebuilds, workers, CB_MESHER_BINARY};
}

/* Rock from -radius to radius on x and z, in chunks, and two chunks deep below y = 0. */
static cb_world *make_plain(int32_t radius)
{
    cb_world *world = make_world();
    const int32_t edge = radius * 16;
    fill(world, (cb_block_box){{-edge, -32, -edge}, {edge + 16, 0, edge + 16}}, STONE);
    return world;
}

static cb_camera camera_at(double x, int32_t distance)
{
    return make_camera((cb_pose){.x = x, .y = 2, .z = 8}, distance);
}

/* ---- Random play: walking, jumping, digging and building in a world of rock and caves ---- */

typedef struct play {
    cb_random random;
    cb_world *world; /* gets the same edits as the stream */
    cb_pose pose;
    int32_t distance;
    cb_camera camera;
} play;

/* Often ends on a chunk's border, where the neighbours come into it. */
static cb_block_box random_box(cb_random *random, const double near[3], int32_t spread)
{
    cb_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = (int32_t)near[axis] + cb_random_int(random, -spread, spread);
        if (cb_random_int(random, 0, 3) == 0)
            box.min[axis] = (box.min[axis] & ~15) - cb_random_int(random, 0, 1);
        box.max[axis] = box.min[axis] + (1 << cb_random_int(random, 0, 5));
    }
    return box;
}

static cb_block random_block(cb_random *random)
{
    static const cb_block blocks[] = {AIR, AIR, AIR, AIR, STONE, STONE, GLASS, WATER};
    return blocks[cb_random_int(random, 0, CB_COUNT_OF(blocks) - 1)];
}

static play start_play(uint64_t seed)
{
    play game = {.random = {seed}, .world = make_world(), .distance = 2};
    fill(game.world, (cb_block_box){{-REACH, -40, -REACH}, {REACH, 3, REACH}}, STONE);
    for (int i = 0; i < 150; i++) {
        const cb_block_box box = random_box(&game.random, (double[]){-8, -24, -8}, 40);
        fill(game.world, box, random_block(&game.random));
    }
    require(cb_world_add_entity(game.world, (cb_chunk_pos){1, 1, 0}, NULL));
    game.pose = (cb_pose){.x = 0.5, .y = 4.5, .z = 0.5};
    game.camera = make_camera(game.pose, game.distance);
    return game;
}

static void move_at_random(play *game)
{
    cb_random *random = &game->random;
    game->pose.x += cb_random_real(random, -3, 3);
    game->pose.z += cb_random_real(random, -3, 3);
    game->pose.yaw = cb_random_real(random, 0, 360);
    game->pose.pitch = cb_random_real(random, -60, 60);
    if (cb_random_int(random, 0, 30) == 0) {
        game->pose.x = cb_random_real(random, -30, 30);
        game->pose.y = cb_random_real(random, -24, 16);
        game->pose.z = cb_random_real(random, -30, 30);
        game->distance = cb_random_int(random, 1, 3);
    }
    game->camera = make_camera(game->pose, game->distance);
}

static void play_frame(play *game, rig *subject)
{
    move_at_random(game);
    for (int edits = cb_random_int(&game->random, -2, 2); edits > 0; edits--) {
        const int32_t spread = cb_random_int(&game->random, 0, 1) ? 6 : 40;
        const cb_block_box box = random_box(&game->random, game->camera.eye, spread);
        const cb_block block = random_block(&game->random);
        fill(game->world, box, block);
        rig_edit(subject, box, block);
    }
    rig_update(subject, &game->camera);
}

static cb_world *part_in_range(const cb_world *world, const cb_camera *camera)
{
    cb_world *part = make_world();
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        if (cb_in_range(camera, entry->pos))
            require(cb_world_put_chunk(part, entry->pos, cb_chunk_retain(entry->value), NULL));
    }
    return part;
}

static void take_kept(cb_view *view, const cb_camera *camera, uint64_t frame, cb_pos_list *kept)
{
    const cb_chunk_pos *chunks;
    size_t count;
    cb_view_set_frame(view, frame);
    require(cb_view_cull(view, camera, &chunks, &count, NULL));
    const cb_cull_result *result = cb_view_result(view);
    kept->count = 0;
    for (size_t i = 0; i < result->count; i++)
        require(cb_pos_list_push(kept, result->chunks[i]));
    cb_pos_list_sort(kept);
}

/* ---- Correctness ---- */

static void check_meshes_are_fresh(const rig *subject, const cb_world *fresh)
{
    static cb_quad quads[CB_MAX_QUADS];
    size_t meshes = 0;
    size_t total = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&fresh->chunks, entry));) {
        const size_t count = cb_mesh_chunk(fresh, entry->pos, subject->mesher, quads);
        const cb_mesh *mesh = cb_map_get(&subject->meshes, entry->pos);
        require(mesh == cb_stream_mesh(subject->stream, entry->pos));
        require(count == (mesh ? mesh->count : 0));
        require(!mesh || memcmp(mesh->quads, quads, count * sizeof *quads) == 0);
        meshes += count > 0;
        total += count;
    }
    assert_int_equal(subject->meshes.count, meshes);
    assert_int_equal(subject->frame.held_quads, total);
}

static void check_equals_fresh_load(rig *subject, const play *game, const char *spec)
{
    cb_world *fresh = part_in_range(game->world, &game->camera);
    require(cb_world_hash(fresh) == cb_world_hash(cb_stream_world(subject->stream)));
    check_meshes_are_fresh(subject, fresh);

    cb_culler *culler = cb_culler_create(spec, 4, NULL);
    require(culler && cb_culler_load_world(culler, fresh, NULL));
    cb_pos_list expected = {0};
    cb_pos_list kept = {0};
    for (int yaw = 0; yaw < 360; yaw += 90) {
        cb_pose pose = game->pose;
        pose.yaw = yaw;
        const cb_camera camera = make_camera(pose, game->distance);
        cb_view_reset(subject->chain->view);
        cb_culler_reset(culler);
        take_kept(subject->chain->view, &camera, 0, &kept);
        take_kept(cb_culler_view(culler), &camera, 0, &expected);
        assert_int_equal(kept.count, expected.count);
        for (size_t i = 0; i < kept.count; i++)
            require(cb_pos_equal(kept.items[i], expected.items[i]));
    }
    cb_pos_list_free(&expected);
    cb_pos_list_free(&kept);
    cb_culler_destroy(culler);
    cb_world_destroy(fresh);
}

static const int32_t every_runner[] = {3, 0, LATE_RUNNER};
static const size_t runner_count = ONLY_THREADS ? 1 : CB_COUNT_OF(every_runner);

TEST(no_stale_result_is_used_and_old_data_never_claims_missing_rock)
{
    for (size_t i = 0; i < runner_count; i++) {
        play game = start_play(i);
        cb_stream_settings settings = budgets(4, 12, every_runner[i]);
        settings.mesher = i == 1 ? CB_MESHER_GREEDY : CB_MESHER_BINARY;
        rig subject;
        rig_open(&subject, game.world, "spy", settings);
        for (int frame = 0; frame < 250; frame++) {
            play_frame(&game, &subject);
            rig_check_contract(&subject);
        }
        require(subject.commits.count > 500);
        if (every_runner[i] == LATE_RUNNER)
            require(subject.total_discarded > 100);
        if (every_runner[i] == 0)
            assert_int_equal(subject.total_discarded, 0);
        rig_close(&subject);
        cb_world_destroy(game.world);
    }
}

TEST(once_drained_meshes_and_visible_sets_equal_a_fresh_load)
{
    for (const cb_culler_table *const *table = cb_built_in_cullers(); *table; table++) {
        for (size_t i = 0; i < runner_count; i++) {
            play game = start_play(10 + i);
            rig subject;
            rig_open(&subject, game.world, (*table)->name, budgets(6, 24, every_runner[i]));
            for (int frame = 1; frame <= 60; frame++) {
                play_frame(&game, &subject);
                if (frame % 30 == 0) {
                    rig_drain(&subject, &game.camera);
                    check_equals_fresh_load(&subject, &game, (*table)->name);
                }
            }
            rig_close(&subject);
            cb_world_destroy(game.world);
        }
    }
}

static void check_no_false_cull(const char *spec, uint64_t seed, cb_stream_settings settings)
{
    play game = start_play(seed);
    rig subject;
    rig_open(&subject, game.world, spec, settings);
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    require(truth);
    if (seed % 2)
        require(cb_stream_preload(subject.stream, &game.camera, NULL));
    cb_pos_list kept = {0};
    for (int frame = 0; frame < 100 && !subject.chain->info->lossy; frame++) {
        play_frame(&game, &subject);
        take_kept(subject.chain->view, &game.camera, (uint64_t)frame, &kept);
        cb_truth_result seen;
        require(cb_truth_cast(truth, cb_stream_world(subject.stream), &game.camera, &seen, NULL));
        for (size_t i = 0; i < seen.chunks.count; i++) {
            const cb_chunk_pos pos = seen.chunks.items[i];
            if (!cb_pos_list_has(&kept, pos))
                fail_msg("%s dropped %d,%d,%d in frame %d of seed %d", spec, pos.x, pos.y, pos.z,
                         frame, (int)seed);
        }
    }
    cb_pos_list_free(&kept);
    cb_truth_destroy(truth);
    rig_close(&subject);
    cb_world_destroy(game.world);
}

/* STREAM_SEEDS asks for a longer search. */
static void check_no_false_cull_at_any_pace(const char *spec)
{
    const cb_stream_settings paces[] = {budgets(8, 40, LATE_RUNNER), budgets(4, 4, 0),
                                        budgets(30, 200, 0), budgets(4, 16, LATE_RUNNER)};
    const char *wanted = getenv("STREAM_SEEDS");
    const uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : CB_COUNT_OF(paces);
    for (uint64_t seed = 0; seed < seeds; seed++)
        check_no_false_cull(spec, seed, paces[seed % CB_COUNT_OF(paces)]);
}

TEST(no_conservative_culler_drops_a_visible_chunk_while_the_world_changes)
{
    if (ONLY_THREADS)
        skip();
    static const char *const variants[] = {"raster:slabs=on,superchunks=on,join=on",
                                           "raster:async=on",
                                           "raster:subchunk-levels=off,near-far=off",
                                           "beam:quality=fast",
                                           "beam:quality=best",
                                           "graph+beam"};
    for (const cb_culler_table *const *table = cb_built_in_cullers(); *table; table++)
        check_no_false_cull_at_any_pace((*table)->name);
    for (size_t i = 0; i < CB_COUNT_OF(variants); i++)
        check_no_false_cull_at_any_pace(variants[i]);
}

TEST(changes_name_every_chunk_whose_faces_changed)
{
    play game = start_play(20);
    rig subject;
    rig_open(&subject, game.world, "frustum", budgets(8, 4, 0));
    cb_world *before = make_world();
    require(cb_stream_preload(subject.stream, &game.camera, NULL));
    for (int frame = 0; frame < 60; frame++) {
        play_frame(&game, &subject);
        const cb_world *after = cb_stream_world(subject.stream);
        const cb_pos_list *changes = cb_stream_changes(subject.stream);
        cb_map changed = {0};
        for (size_t i = 0; i < changes->count; i++)
            require(cb_map_put(&changed, changes->items[i], &changed));
        for (int turn = 0; turn < 2; turn++) {
            const cb_map *chunks = turn ? &after->chunks : &before->chunks;
            for (const cb_map_entry *entry = NULL; (entry = cb_map_next(chunks, entry));) {
                cb_snapshot then, now;
                take_snapshot(&then, before, entry->pos);
                take_snapshot(&now, after, entry->pos);
                require(same_snapshot(&then, &now) || cb_map_get(&changed, entry->pos));
            }
        }
        cb_map_free(&changed);
        cb_world_destroy(before);
        before = cb_world_copy(after);
        require(before);
    }
    cb_world_destroy(before);
    rig_close(&subject);
    cb_world_destroy(game.world);
}

TEST(a_result_for_a_chunk_that_left_and_came_back_is_discarded)
{
    cb_world *world = make_world();
    fill(world, (cb_block_box){{0, 0, 0}, {2, 2, 2}}, STONE);
    const cb_camera near = camera_at(8, 1);
    const cb_camera far = camera_at(800, 1);
    rig subject;
    rig_open(&subject, world, "spy", budgets(4, 16, LATE_RUNNER));
    subject.return_chance = 0;
    rig_update(&subject, &near);
    rig_update(&subject, &far);
    assert_int_equal(subject.frame.unloaded, 1);
    rig_edit(&subject, (cb_block_box){{5, 5, 5}, {6, 6, 6}}, GLASS);
    rig_update(&subject, &near);
    assert_int_equal(subject.frame.pending, 1);
    subject.return_chance = 1;
    rig_update(&subject, &near);
    assert_int_equal(subject.frame.discarded, 1);
    assert_int_equal(subject.frame.rebuilt, 1);
    assert_int_equal(subject.frame.held_quads, 12);
    rig_close(&subject);
    cb_world_destroy(world);
}

static const spied_chunk *spied(const rig *subject, int32_t x, int32_t y, int32_t z)
{
    const spied_chunk *chunk = cb_map_get(&subject->spied, (cb_chunk_pos){x, y, z});
    require(chunk);
    return chunk;
}

TEST(building_keeps_old_data_and_digging_takes_it_from_the_neighbour_too)
{
    cb_world *world = make_plain(2);
    fill(world, (cb_block_box){{15, -8, 8}, {16, -7, 9}}, AIR);
    const cb_camera camera = camera_at(8, 2);
    rig subject;
    rig_open(&subject, world, "spy", budgets(4, 16, 0));
    require(cb_stream_preload(subject.stream, &camera, NULL));
    rig_edit(&subject, (cb_block_box){{15, -8, 8}, {16, -7, 9}}, STONE);
    require(spied(&subject, 0, -1, 0)->stale && spied(&subject, 0, -1, 0)->snapshot);
    require(spied(&subject, 1, -1, 0)->stale && spied(&subject, 1, -1, 0)->snapshot);
    rig_edit(&subject, (cb_block_box){{8, -8, 8}, {9, -7, 9}}, GLASS);
    require(!spied(&subject, 0, -1, 0)->snapshot && spied(&subject, 1, -1, 0)->snapshot);
    rig_edit(&subject, (cb_block_box){{15, -5, 8}, {16, -4, 9}}, AIR);
    require(!spied(&subject, 1, -1, 0)->snapshot && !spied(&subject, -1, -1, 0)->stale);
    rig_close(&subject);
    cb_world_destroy(world);
}

/* ---- Budgets and order ---- */

static int32_t distance_squared(cb_chunk_pos a, cb_chunk_pos b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

TEST(chunks_arrive_nearest_first_within_the_budgets)
{
    cb_world *world = make_plain(8);
    rig subject;
    rig_open(&subject, world, "spy", budgets(3, 5, 0));
    const cb_camera camera = camera_at(-20, 3);
    for (uint64_t frame = 1; frame <= 30; frame++) {
        rig_update(&subject, &camera);
        assert_int_equal(subject.frame.loaded, 3);
        assert_int_equal(subject.frame.resident, 3 * frame);
        assert_in_range(subject.frame.rebuilt, 3, 5);
        int32_t furthest_in = 0;
        int32_t nearest_out = INT32_MAX;
        for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
            const int32_t distance = distance_squared(entry->pos, camera.chunk);
            if (cb_world_chunk(cb_stream_world(subject.stream), entry->pos))
                furthest_in = CB_MAX(furthest_in, distance);
            else if (cb_in_range(&camera, entry->pos))
                nearest_out = CB_MIN(nearest_out, distance);
        }
        require(furthest_in <= nearest_out);
    }
    rig_close(&subject);
    cb_world_destroy(world);
}

TEST(each_dirty_chunk_is_rebuilt_once_nearest_to_the_latest_eye_first)
{
    cb_world *world = make_plain(1);
    rig subject;
    rig_open(&subject, world, "spy", budgets(4, 1, 0));
    const cb_camera first = camera_at(-8, 3);
    const cb_camera second = camera_at(24, 3);
    require(cb_stream_preload(subject.stream, &first, NULL));
    subject.commits.count = 0;
    rig_edit(&subject, (cb_block_box){{-16, -20, -16}, {32, -10, 32}}, GLASS);
    rig_edit(&subject, (cb_block_box){{-16, -20, -16}, {32, -10, 32}}, WATER);
    rig_drain(&subject, &second);
    assert_int_equal(subject.commits.count, 18);
    for (size_t i = 1; i < subject.commits.count; i++)
        require(distance_squared(subject.commits.items[i - 1], second.chunk) <=
                distance_squared(subject.commits.items[i], second.chunk));
    rig_close(&subject);
    cb_world_destroy(world);
}

TEST(preloading_is_outside_the_figures_and_drops_are_not_rationed)
{
    cb_world *world = make_plain(4);
    rig subject;
    rig_open(&subject, world, "spy", budgets(1, 1, 2));
    const cb_camera home = camera_at(8, 2);
    const cb_camera away = camera_at(20000000, 2);
    require(cb_stream_preload(subject.stream, &home, NULL));
    rig_update(&subject, &home);
    assert_int_equal(subject.frame.resident, 50);
    assert_int_equal(subject.frame.loaded + subject.frame.rebuilt + subject.frame.pending, 0);
    rig_update(&subject, &away);
    assert_int_equal(subject.frame.unloaded, 50);
    assert_int_equal(subject.frame.resident + subject.frame.held_quads + subject.frame.pending, 0);
    rig_close(&subject);
    cb_world_destroy(world);
}

TEST(an_edit_costs_the_same_in_a_world_of_any_size)
{
    for (int32_t radius = 2; radius <= 128; radius *= 8) {
        cb_world *world = make_plain(radius);
        rig subject;
        rig_open(&subject, world, "spy", budgets(4, 16, 0));
        const cb_camera camera = camera_at(8, 4);
        require(cb_stream_preload(subject.stream, &camera, NULL));
        rig_update(&subject, &camera);
        subject.invalidations = 0;
        /* A corner block touches three neighbours. */
        rig_edit(&subject, (cb_block_box){{0, -16, 0}, {1, -15, 1}}, AIR);
        rig_update(&subject, &camera);
        assert_int_equal(subject.frame.rebuilt, 4);
        assert_int_equal(subject.frame.pending, 0);
        assert_in_range(subject.invalidations, 4, 7);
        assert_in_range(cb_stream_changes(subject.stream)->count, 4, 7);
        rig_close(&subject);
        cb_world_destroy(world);
    }
}

TEST(what_is_held_follows_the_distance_and_not_the_path)
{
    cb_world *world = make_world();
    fill(world, (cb_block_box){{0, -20, -64}, {4000, 0, 64}}, STONE);
    rig subject;
    rig_open(&subject, world, "spy", budgets(16, 16, LATE_RUNNER));
    subject.return_chance = 0.1;
    for (int x = 0; x < 4000; x += 10) {
        const cb_camera camera = camera_at(x, 2);
        rig_update(&subject, &camera);
        require(subject.spied.count <= 50 && subject.meshes.count <= 50);
        require(subject.frame.resident <= 50 && subject.frame.pending <= 50);
        require(subject.held_count <= 64 && cb_stream_changes(subject.stream)->count < 200);
    }
    require(subject.commits.count > 500);
    rig_close(&subject);
    cb_world_destroy(world);
}

/* An argument is a pattern for the tests to run. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_stale_result_is_used_and_old_data_never_claims_missing_rock),
        cmocka_unit_test(once_drained_meshes_and_visible_sets_equal_a_fresh_load),
        cmocka_unit_test(no_conservative_culler_drops_a_visible_chunk_while_the_world_changes),
        cmocka_unit_test(changes_name_every_chunk_whose_faces_changed),
        cmocka_unit_test(a_result_for_a_chunk_that_left_and_came_back_is_discarded),
        cmocka_unit_test(building_keeps_old_data_and_digging_takes_it_from_the_neighbour_too),
        cmocka_unit_test(chunks_arrive_nearest_first_within_the_budgets),
        cmocka_unit_test(each_dirty_chunk_is_rebuilt_once_nearest_to_the_latest_eye_first),
        cmocka_unit_test(preloading_is_outside_the_figures_and_drops_are_not_rationed),
        cmocka_unit_test(an_edit_costs_the_same_in_a_world_of_any_size),
        cmocka_unit_test(what_is_held_follows_the_distance_and_not_the_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
