#include "support/unit.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/frustum.h"
#include "lib/view/camera.h"
#include "tool/plan/range.h"
#include "tool/plan/run_names.h"
#include "tool/plan/spec_text.h"
#include "tool/replay/percentile.h"
#include "tool/score/tally.h"
#include "tool/system/random.h"

#define FRAMES 12

static cb_block_box random_box(cb_random *random, int32_t centre)
{
    cb_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = centre + cb_random_int(random, -50, 30);
        box.max[axis] = box.min[axis] + cb_random_int(random, 1, 36);
    }
    return box;
}

/* Boxes of stone, glass and air, and a path that jumps about among them and adds more. */
static cb_scenario random_scene(uint64_t seed)
{
    static char *const names[] = {"air", "stone", "glass"};
    cb_random random = {seed};
    const int32_t centre = seed % 2 ? 0 : -20000000;
    cb_scenario scene = {.name = "random", .world = cb_world_create(), .lens = CB_DEFAULT_LENS};
    cb_block blocks[3] = {0};
    require(scene.world && cb_world_add_block(scene.world, names[1], CB_OPAQUE, &blocks[1], NULL) &&
            cb_world_add_block(scene.world, names[2], CB_CLEAR, &blocks[2], NULL));
    for (int i = 0; i < 15; i++) {
        const cb_block_box box = random_box(&random, centre);
        require(cb_world_fill(scene.world, &box, blocks[cb_random_int(&random, 0, 2)], NULL, NULL));
    }
    const int32_t middle = cb_chunk_of(centre);
    require(cb_world_add_entity(scene.world, (cb_chunk_pos){middle, middle + 1, middle}, NULL));
    for (int i = 0; i < FRAMES; i++) {
        cb_frame frame = {.t = i, .distance = cb_random_int(&random, 0, 3)};
        double *eye[] = {&frame.pose.x, &frame.pose.y, &frame.pose.z};
        for (int axis = 0; axis < 3; axis++)
            *eye[axis] = centre + cb_random_real(&random, -40, 40);
        frame.pose.yaw = cb_random_real(&random, 0, 360);
        const cb_path_edit edit = {.box = random_box(&random, centre), .name = names[i % 3]};
        require(cb_path_add_frame(&scene.path, &frame, NULL));
        cb_path_add_edit(&scene.path, &edit);
    }
    require(cb_path_bind(&scene.path, scene.world, NULL));
    return scene;
}

static void assert_lists_equal(const cb_pos_list *a, const cb_pos_list *b)
{
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++)
        assert_true(cb_pos_equal(a->items[i], b->items[i]));
}

/* From the definition, with nothing carried over from other frames. */
static cb_pos_list plain_candidates(const cb_world *world, const cb_camera *camera)
{
    cb_frustum frustum;
    cb_frustum_init(&frustum, camera);
    cb_pos_list list = {0};
    require(cb_world_list(world, &list, NULL));
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        const cb_neighbourhood around = cb_world_neighbourhood(world, list.items[i]);
        cb_snapshot snapshot;
        cb_snapshot_take(&snapshot, &around);
        if (cb_snapshot_drawable(&snapshot) && cb_frustum_has_chunk(&frustum, list.items[i]))
            list.items[kept++] = list.items[i];
    }
    list.count = kept;
    return list;
}

static void check_pass(cb_player *player, const cb_scenario *scene, bool streams)
{
    cb_world *edited = cb_world_copy(scene->world);
    require(edited);
    cb_tally tally = {.mesher = CB_MESHER_BINARY};
    for (size_t frame = 0; frame < FRAMES; frame++) {
        const cb_path_edit *edit = &scene->path.edits[frame];
        require(cb_world_fill(edited, &edit->box, edit->block, NULL, NULL));
        if (frame < cb_player_describe(player)->frames.first)
            continue;
        cb_step step;
        require(cb_player_step(player, &step, NULL));
        cb_tally_take(&tally, &step);
        assert_int_equal(step.frame, frame);
        cb_pos_list expected = plain_candidates(streams ? step.world : edited, &step.camera);
        assert_int_equal(tally.candidates.count, expected.count);
        assert_lists_equal(&tally.drawn, &expected);
        cb_pos_list_free(&expected);
    }
    cb_tally_free(&tally);
    cb_world_destroy(edited);
}

TEST(the_frustum_culler_draws_the_candidates_in_every_pass_of_an_edited_world)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        cb_scenario scene = random_scene(seed);
        cb_settings settings = CB_DEFAULT_SETTINGS;
        settings.culler = "frustum";
        settings.frames.first = seed % 5;
        settings.stream = seed % 3 == 0;
        settings.streaming.workers = 0;
        cb_player *player = cb_player_open(&scene, &settings, NULL);
        require(player);
        check_pass(player, &scene, settings.stream);
        check_pass(player, &scene, settings.stream);
        cb_step step;
        require(cb_player_step(player, &step, NULL));
        cb_player_rewind(player);
        check_pass(player, &scene, settings.stream);
        cb_player_close(player);
        cb_scenario_free(&scene);
    }
}

TEST(a_path_reaches_exactly_the_chunks_that_are_ever_in_range)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        cb_scenario scene = random_scene(seed);
        const cb_frame_range frames = {seed % 4, 5, 1};
        scene.path.frames[4].distance = seed % 7 == 0 ? 40 : 1;
        cb_pos_list all = {0};
        cb_pos_list reach = {0};
        require(cb_world_list(scene.world, &all, NULL));
        cb_reach_list(scene.world, &scene.path, &scene.lens, frames, &reach);
        for (size_t i = 0; i < all.count; i++) {
            bool in_range = false;
            for (size_t frame = frames.first; frame < frames.end; frame++) {
                const cb_lens lens = cb_frame_lens(&scene.path.frames[frame], &scene.lens);
                cb_camera camera;
                require(cb_camera_from_pose(&camera, &scene.path.frames[frame].pose, &lens, NULL));
                in_range |= cb_in_range(&camera, all.items[i]);
            }
            assert_int_equal(cb_pos_list_has(&reach, all.items[i]), in_range);
        }
        cb_pos_list_free(&all);
        cb_pos_list_free(&reach);
        cb_scenario_free(&scene);
    }
}

TEST(the_hash_is_of_the_sorted_drawn_chunks_as_little_endian_integers)
{
    cb_chunk_pos kept[] = {{1, 0, -2}, {0, 0, 0}, {-1, 2, 3}, {1, 0, -2}, {900, 0, 0}};
    cb_world *world = cb_world_create();
    require(world && cb_world_add_entity(world, kept[0], NULL) &&
            cb_world_add_entity(world, kept[2], NULL) && cb_world_add_entity(world, kept[4], NULL));
    cb_step step = {
        .world = world,
        .result = &(cb_cull_result){.chunks = kept, .count = CB_COUNT_OF(kept)},
        .changes = &(cb_pos_list){.items = kept, .count = CB_COUNT_OF(kept)},
    };
    cb_tally tally = {0};
    require(cb_camera_from_pose(&step.camera, &(cb_pose){0}, &CB_DEFAULT_LENS, NULL));
    cb_tally_take(&tally, &step);
    const uint8_t bytes[] = {255, 255, 255, 255, 2, 0, 0, 0, 3,   0,   0,   0,
                             1,   0,   0,   0,   0, 0, 0, 0, 254, 255, 255, 255};
    assert_int_equal(tally.visible_hash, XXH3_64bits(bytes, sizeof bytes));
    cb_tally_free(&tally);
    cb_world_destroy(world);
}

TEST(percentiles_interpolate_between_neighbours)
{
    double values[] = {40, 10, 20, 80};
    assert_true(cb_median(values, 4) == 30);
    assert_true(cb_percentile(values, 4, 0) == 10);
    assert_true(cb_percentile(values, 4, 75) == 50);
    assert_true(cb_percentile(values, 4, 100) == 80);
    assert_true(isnan(cb_percentile(values, 0, 50)));
}

TEST(a_spec_is_cut_where_the_culler_cuts_it)
{
    static const char *const specs[] = {
        "raster:label=a",
        "raster:label=a+b, c,inset=2",
        "raster:inset=2, label=x:y+graph",
        "graph:label=1+raster:label=2",
        "graph+raster:label=file=z",
    };
    static const char *const labels[] = {"a", "a+b, c", "x:y", "2", "file=z"};
    cb_pool pool = {0};
    for (size_t i = 0; i < CB_COUNT_OF(specs); i++) {
        cb_settings settings = {.culler = specs[i]};
        cb_settings_take_label(&settings, &pool);
        cb_chain *whole = cb_chain_open(&(cb_chain_setup){.spec = specs[i]}, NULL);
        cb_chain *rest = cb_chain_open(&(cb_chain_setup){.spec = settings.culler}, NULL);
        require(whole && rest);
        assert_string_equal(settings.label, labels[i]);
        assert_null(strstr(settings.culler, "label"));
        assert_int_equal(rest->info->link_count, whole->info->link_count);
        cb_chain_close(whole);
        cb_chain_close(rest);
    }
    assert_string_equal(cb_spec_with("raster:width=9+graph", "inset", "2", &pool),
                        "raster:width=9,inset=2+graph");
    assert_string_equal(cb_spec_with("graph+plugin:file=a+b.so", "own", "1", &pool),
                        "graph+plugin:file=a+b.so,own=1");
    cb_pool_free(&pool);
}

TEST(a_relative_file_is_never_taken_for_a_name)
{
    cb_pool pool = {0};
    cb_settings settings = CB_DEFAULT_SETTINGS;
    settings.source =
        (cb_source){.scene = "/no/such/town", .world = "/no/w/", .path = "/no/such/walk"};
    cb_settings moved = cb_settings_copy(&settings, CB_FILES_TO_FOLDER, "/no/such", &pool);
    assert_string_equal(moved.source.scene, "./town");
    assert_string_equal(moved.source.world, "../w");
    assert_string_equal(moved.source.path, "./walk");

    settings.source = (cb_source){.scene = "town", .path = "walk"};
    moved = cb_settings_copy(&settings, CB_FILES_FROM_FOLDER, "/no/such", &pool);
    assert_true(cb_source_equal(&moved.source, &settings.source));
    cb_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_frustum_culler_draws_the_candidates_in_every_pass_of_an_edited_world),
        cmocka_unit_test(a_path_reaches_exactly_the_chunks_that_are_ever_in_range),
        cmocka_unit_test(the_hash_is_of_the_sorted_drawn_chunks_as_little_endian_integers),
        cmocka_unit_test(percentiles_interpolate_between_neighbours),
        cmocka_unit_test(a_spec_is_cut_where_the_culler_cuts_it),
        cmocka_unit_test(a_relative_file_is_never_taken_for_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
