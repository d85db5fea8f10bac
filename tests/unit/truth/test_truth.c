#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "support/unit.h"
#include "unit/property/scenario.h"
#include "unit/truth/reference.h"

static scenario scene;
static cb_error error;

static cb_truth *open_truth(int threads)
{
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = threads});
    require(truth);
    return truth;
}

/* One caster serves every world, so it must notice each change by itself. */
TEST(the_caster_gives_the_chunks_and_pixels_of_the_reference)
{
    const uint64_t first_seed = scenario_setting("CB_PROPERTY_SEED", 1);
    const uint64_t scenarios =
        (scenario_setting("CB_PROPERTY_FRAMES", 600) - 1) / SCENARIO_FRAMES + 1;
    cb_truth *casters[] = {open_truth(1), open_truth(3)};
    size_t seen = 0;
    for (uint64_t seed = first_seed; seed < first_seed + scenarios; seed++) {
        scenario_make(&scene, seed);
        scene.width_px = (scene.width_px + 1) / 2;
        scene.height_px = (scene.height_px + 1) / 2;
        cb_world *world = scenario_world(&scene);
        for (int frame = 0; frame < SCENARIO_FRAMES; frame++) {
            scenario_edit(&scene, frame, world);
            const cb_camera camera = scenario_camera(&scene, frame);
            reference expected = reference_start(world, &camera);
            reference_cast_screen(&expected);
            for (int i = 0; i < 2; i++) {
                cb_truth_result result;
                require(cb_truth_cast(casters[i], world, &camera, &result, &error));
                if (!reference_agrees(&expected, &result))
                    fail_msg("seed %" PRIu64 ": last frame of %s", seed,
                             scenario_save(&scene, frame));
                seen += result.chunks.count;
            }
            reference_free(&expected);
        }
        cb_world_destroy(world);
    }
    assert_true(seen > 0);
    cb_truth_destroy(casters[0]);
    cb_truth_destroy(casters[1]);
}

/* With whole or half coordinates and slopes that are exact, most rays pass through edges. */
TEST(rays_along_edges_and_through_corners_agree_with_the_reference)
{
    cb_random random = {7};
    cb_truth *truth = open_truth(1);
    scene = (scenario){.box_count = SCENARIO_MAX_BOXES};
    for (int i = 0; i < scene.box_count; i++) {
        scene.boxes[i].block = cb_random_int(&random, STONE, WATER);
        for (int a = 0; a < 3; a++) {
            scene.boxes[i].box.min[a] = cb_random_int(&random, -12, 11) * 2;
            scene.boxes[i].box.max[a] = scene.boxes[i].box.min[a] + cb_random_int(&random, 1, 2);
        }
    }
    cb_world *world = scenario_world(&scene);
    require(cb_world_add_entity(world, (cb_chunk_pos){1, 1, 1}, &error));
    require(cb_world_add_entity(world, (cb_chunk_pos){-2, 0, -1}, &error));
    for (int i = 0; i < 3000; i++) {
        static const int32_t sizes[] = {1, 2, 3, 4, 8};
        double v[6];
        for (int k = 0; k < 6; k++)
            v[k] = k < 3 ? cb_random_int(&random, -8, 8) * (i % 2 ? 0.5 : 4)
                         : cb_random_int(&random, -1, 2) * 90;
        const int32_t size = PICK(&random, sizes);
        cb_camera camera;
        require(cb_camera_from_pose(&camera, &(cb_pose){v[0], v[1], v[2], v[3], v[4], v[5]},
                                    &(cb_lens){90, size, size, 2}, &error));
        camera.tan_half_x = camera.tan_half_y = i % 3 ? size : 1;
        camera.near_plane = i % 5 ? camera.near_plane : 0.5;

        reference expected = reference_start(world, &camera);
        reference_cast_screen(&expected);
        cb_truth_result result;
        require(cb_truth_cast(truth, world, &camera, &result, &error));
        require(reference_agrees(&expected, &result));
        reference_free(&expected);
    }
    cb_world_destroy(world);
    cb_truth_destroy(truth);
}

static bool same_hit(const cb_hit *a, const cb_hit *b)
{
    if (isinf(a->depth) || isinf(b->depth))
        return a->depth == b->depth;
    return fabsf(a->depth - b->depth) <= 1e-5F * a->depth && a->side == b->side &&
           memcmp(a->block, b->block, sizeof a->block) == 0;
}

TEST(pictures_show_the_faces_that_the_reference_meets)
{
    enum { WIDTH = 100, HEIGHT = 50 };
    static cb_hit opaque[WIDTH * HEIGHT], clear[WIDTH * HEIGHT];
    cb_truth *truth = open_truth(2);
    size_t clear_hits = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        scenario_make(&scene, seed);
        scene.width_px = WIDTH;
        scene.height_px = HEIGHT;
        /* Off every edge, where a picture may name either block. */
        scene.frames[0] = (scenario_frame){
            .pose = {0.123, 0.456, 0.789, 37.0 * (double)seed, 11, 3}, .fov = 80, .distance = 3};
        scene.frames[0].pose.x += scene.boxes[scene.box_count - 1].box.min[0];
        scene.frames[0].pose.y += scene.boxes[scene.box_count - 1].box.max[1];
        scene.frames[0].pose.z += scene.boxes[scene.box_count - 1].box.min[2];
        cb_world *world = scenario_world(&scene);
        const cb_camera camera = scenario_camera(&scene, 0);
        require(cb_truth_trace(truth, world, &camera, NULL, opaque, clear, &error));
        reference expected = reference_start(world, &camera);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            cb_hit stop, through;
            reference_cast_ray(&expected, (cb_pixel){i % WIDTH, i / WIDTH}, &stop, &through);
            require(same_hit(&opaque[i], &stop) && same_hit(&clear[i], &through));
            clear_hits += isfinite(through.depth);
        }
        reference_free(&expected);
        cb_world_destroy(world);
    }
    assert_true(clear_hits > 0);
    cb_truth_destroy(truth);
}

/* How many chunks the one ray of a 1x1 screen sees. The last of them goes in *seen. */
static size_t look(const scenario_box *boxes, int count, cb_pose pose, cb_chunk_pos *seen)
{
    scene = (scenario){.box_count = count, .width_px = 1, .height_px = 1};
    memcpy(scene.boxes, boxes, count * sizeof *boxes);
    scene.frames[0] = (scenario_frame){.pose = pose, .fov = 70, .distance = 3};
    cb_world *world = scenario_world(&scene);
    const cb_camera camera = scenario_camera(&scene, 0);
    cb_truth *truth = open_truth(1);
    cb_truth_result result;
    require(cb_truth_cast(truth, world, &camera, &result, &error));
    *seen = result.chunks.count ? result.chunks.items[result.chunks.count - 1] : (cb_chunk_pos){0};
    cb_truth_destroy(truth);
    cb_world_destroy(world);
    return result.chunks.count;
}

TEST(a_ray_on_an_edge_crosses_x_then_y_then_z)
{
    cb_chunk_pos seen;
    const scenario_box x_or_z[] = {{{{16, 0, 15}, {17, 16, 16}}, STONE},
                                   {{{15, 0, 16}, {16, 16, 17}}, STONE}};
    assert_int_equal(look(x_or_z, 2, (cb_pose){8, 8.5, 8, -45, 0, 0}, &seen), 1);
    assert_true(cb_pos_equal(seen, (cb_chunk_pos){1, 0, 0}));
    const scenario_box y_or_z[] = {{{{0, 16, 15}, {16, 17, 16}}, STONE},
                                   {{{0, 15, 16}, {16, 16, 17}}, STONE}};
    assert_int_equal(look(y_or_z, 2, (cb_pose){8.5, 8, 8, 0, -45, 0}, &seen), 1);
    assert_true(cb_pos_equal(seen, (cb_chunk_pos){0, 1, 0}));
}

TEST(an_eye_in_rock_sees_out_of_it)
{
    cb_chunk_pos seen;
    const scenario_box boxes[] = {{{{0, 0, 0}, {16, 16, 20}}, STONE},
                                  {{{0, 0, 40}, {16, 16, 60}}, STONE}};
    assert_int_equal(look(boxes, 2, (cb_pose){8, 8, 8, 0, 0, 0}, &seen), 1);
    assert_int_equal(seen.z, 2);
    assert_int_equal(look(boxes, 2, (cb_pose){8, 8, -0.04, 0, 0, 0}, &seen), 1);
    assert_int_equal(seen.z, 2);
    assert_int_equal(look(boxes, 2, (cb_pose){8, 8, -0.06, 0, 0, 0}, &seen), 1);
    assert_int_equal(seen.z, 0);
}

TEST(clear_blocks_have_faces_only_where_the_name_changes)
{
    cb_chunk_pos seen;
    const scenario_box boxes[] = {{{{0, 0, 0}, {16, 16, 40}}, WATER},
                                  {{{0, 0, 40}, {16, 16, 60}}, GLASS}};
    assert_int_equal(look(boxes, 2, (cb_pose){8, 8, -4, 0, 0, 0}, &seen), 2);
    assert_int_equal(seen.z, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caster_gives_the_chunks_and_pixels_of_the_reference),
        cmocka_unit_test(rays_along_edges_and_through_corners_agree_with_the_reference),
        cmocka_unit_test(pictures_show_the_faces_that_the_reference_meets),
        cmocka_unit_test(a_ray_on_an_edge_crosses_x_then_y_then_z),
        cmocka_unit_test(an_eye_in_rock_sees_out_of_it),
        cmocka_unit_test(clear_blocks_have_faces_only_where_the_name_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
