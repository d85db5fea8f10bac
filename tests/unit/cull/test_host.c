#include <string.h>

#include "lib/view/camera.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/replay/chain.h"
#include "tool/worlds/edit.h"

static const cb_option_value *value_of(const cb_culler_link *link, const char *key)
{
    size_t i = 0;
    while (strcmp(link->table->options[i].key, key) != 0)
        i++;
    return &link->values[i];
}

TEST(a_spec_wins_over_defaults_and_labels_keep_their_punctuation)
{
    const cb_chain_setup setup = {"beam:label=a+b, c,quality=best+raster:visible-faces=on",
                                  .opts = "world-frustum", .isa = CB_ISA_SCALAR};
    cb_chain *chain = cb_chain_open(&setup, NULL);
    require(chain);
    const cb_culler_info *info = chain->info;
    assert_int_equal(info->link_count, 2);
    assert_string_equal(value_of(&info->links[0], "quality")->text, "best");
    assert_string_equal(value_of(&info->links[1], "near-far")->text, "off");
    assert_string_equal(value_of(&info->links[1], "world-frustum")->text, "on");
    assert_string_equal(value_of(&info->links[1], "visible-faces")->text, "on");
    assert_int_equal(info->links[1].traits.isa, CB_ISA_SCALAR);
    cb_chain_close(chain);
}

TEST(a_bad_spec_is_a_usage_error_that_says_what_is_wrong)
{
    static const char *const CASES[][2] = {
        {"rastr", "raster"},
        {"frustum+", "unknown culler"},
        {"raster:near-fra=off", "near-far"},
        {"raster:near-far", "KEY=VALUE"},
        {"raster:near-far=maybe", "off|on"},
        {"raster:inset=-1", "from 0"},
        {"beam:quality=", "KEY=VALUE"},
        {"beam:isa=mmx", "mmx"},
        {"graph+graph+graph+graph+graph", "at most 4"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        cb_error errors[2];
        assert_null(cb_culler_create(CASES[i][0], 8, &errors[0]));
        assert_null(cb_chain_open(&(cb_chain_setup){.spec = CASES[i][0]}, &errors[1]));
        for (const cb_error *error = errors; error < errors + 2; error++)
            if (error->status != CB_ERR_USAGE || !strstr(error->message, CASES[i][1]))
                fail_msg("%s: %s", CASES[i][0], error->message);
    }
}

TEST(chunks_come_front_to_back_and_follow_updates)
{
    cb_world *world = cb_world_create();
    cb_culler *culler = cb_culler_create("beam", 12, NULL);
    cb_block stone;
    cb_camera camera;
    require(world && culler && cb_world_add_block(world, "stone", CB_OPAQUE, &stone, NULL));
    require(cb_world_fill(world, &(cb_block_box){{-99, -4, -99}, {99, 0, 99}}, stone, NULL, NULL));
    require(cb_camera_from_pose(&camera, &(cb_pose){8, 8, 8, 0, 10, 0}, &CB_DEFAULT_LENS, NULL));
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_culler_load_world(culler, world, NULL));
    require(cb_culler_cull(culler, &camera, &chunks, &count, NULL));
    assert_true(count > 40);
    for (size_t i = 1; i < count; i++)
        assert_true(abs(chunks[i - 1].x) + abs(chunks[i - 1].z) <=
                    abs(chunks[i].x) + abs(chunks[i].z));

    /* On the floor, under it, behind the eye, and out of range. */
    const cb_box mobs[] = {{{8, 0, 40}, {9, 2, 41}},
                           {{8, -9, 40}, {9, -7, 41}},
                           {{8, 0, -9}, {9, 2, -8}},
                           {{8, 8, 400}, {9, 9, 401}}};
    uint8_t visible[4];
    cb_culler_test_boxes(culler, mobs, 4, visible);
    assert_memory_equal(visible, ((uint8_t[]){1, 0, 0, 0}), 4);

    require(cb_world_fill(world, &(cb_block_box){{0, 0, 9}, {16, 16, 10}}, stone, NULL, NULL));
    require(cb_culler_update_chunk(culler, world, (cb_chunk_pos){0, 0, 0}, NULL));
    require(cb_culler_cull(culler, &camera, &chunks, &count, NULL));
    assert_int_equal(count, 1);
    cb_culler_test_boxes(culler, mobs, 1, visible);
    assert_false(visible[0]);

    camera.distance = 13;
    assert_false(cb_culler_cull(culler, &camera, &chunks, &count, NULL));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

static void count_job(void *user, cb_job *job)
{
    ++*(int *)user;
    cb_job_run(job);
}

TEST(an_async_frame_hands_its_job_to_the_engine)
{
    int jobs = 0;
    const cb_scene_setup setup = {sizeof setup, 12, "raster:async=on", .user = &jobs,
                                  .run_job = count_job};
    cb_scene *scene = cb_scene_create(&setup, NULL);
    cb_view *view = cb_view_create(scene, NULL);
    const cb_chunk_rows rows = {sizeof rows, {0, 0, 3}, .has_entity = true};
    cb_camera camera;
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows, NULL), NULL) &&
            cb_camera_from_pose(&camera, &(cb_pose){8, 8, 8, 0, 0, 0}, &CB_DEFAULT_LENS, NULL) &&
            cb_view_cull(view, &camera, &chunks, &count, NULL));
    assert_int_equal(jobs, 1);
    assert_int_equal(count, 1);
    cb_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spec_wins_over_defaults_and_labels_keep_their_punctuation),
        cmocka_unit_test(a_bad_spec_is_a_usage_error_that_says_what_is_wrong),
        cmocka_unit_test(chunks_come_front_to_back_and_follow_updates),
        cmocka_unit_test(an_async_frame_hands_its_job_to_the_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
