/* The renderer against a plain walk through the blocks, and what it says of culled frames. */
#include <math.h>

#include "base/clock.h"
#include "lib/view/camera.h"
#include "support/unit.h"
#include "tool/draw/ballast.h"
#include "tool/draw/context.h"
#include "tool/draw/draw_list.h"
#include "tool/draw/drawer.h"
#include "tool/draw/exact_pixel.h"
#include "tool/plan/cullers.h"
#include "tool/replay/chain.h"
#include "tool/system/random.h"
#include "tool/worlds/edit.h"

/* Odd sizes, which is where depth pyramids go wrong. */
#define WIDTH 101
#define HEIGHT 67
#define PIXELS (WIDTH * HEIGHT)
#define DISTANCE 4

enum { AIR, STONE, GLASS };

static const cb_drawer *const drawer = &cb_opengl_drawer;
static cb_quad quads[CB_MAX_QUADS];
static cb_error error;

typedef struct rig {
    cb_world *world;
    cb_pos_list all;
    cb_chain *chain;
    cb_renderer *renderer;
    cb_camera camera;
    cb_draw_request request;
    cb_draw_result result;
    uint8_t colours[PIXELS][4];
    float depths[PIXELS];
} rig;

static rig *new_rig(void)
{
    rig *self = calloc(1, sizeof *self);
    require(self && (self->world = cb_world_create()));
    cb_block block;
    require(cb_world_add_block(self->world, "stone", CB_OPAQUE, &block, &error));
    require(cb_world_add_block(self->world, "glass", CB_CLEAR, &block, &error));
    return self;
}

static void free_rig(rig *self)
{
    drawer->close(self->renderer);
    cb_chain_close(self->chain);
    cb_pos_list_free(&self->all);
    cb_world_destroy(self->world);
    free(self);
}

static void fill(rig *self, cb_block block, cb_block_box box)
{
    require(cb_world_fill(self->world, &box, block, NULL, &error));
}

static void scatter_boxes(rig *self, cb_random *random, int count, int32_t shift)
{
    for (int i = 0; i < count; i++) {
        cb_block_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.min[axis] = shift + cb_random_int(random, -60, 50);
            box.max[axis] = box.min[axis] + cb_random_int(random, 1, 22);
        }
        fill(self, i % 8 == 0 ? GLASS : i % 8 == 1 ? AIR : STONE, box);
    }
}

static void upload_world(rig *self, cb_mesher mesher)
{
    for (size_t i = 0; i < self->all.count; i++)
        if (!cb_world_chunk(self->world, self->all.items[i]))
            require(drawer->upload(self->renderer, self->all.items[i], NULL, 0, &error));
    require(cb_world_list(self->world, &self->all, &error));
    for (size_t i = 0; i < self->all.count; i++) {
        const cb_chunk_pos pos = self->all.items[i];
        const size_t count = cb_mesh_chunk(self->world, pos, mesher, quads);
        require(drawer->upload(self->renderer, pos, quads, count, &error));
        drawer->set_entity(self->renderer, pos, cb_world_chunk(self->world, pos)->has_entity);
    }
}

static void start(rig *self, const char *spec, cb_unit unit, bool shadows)
{
    cb_cullers_register(drawer->cullers());
    self->chain = cb_chain_open(&(cb_chain_setup){spec, .max_distance = DISTANCE}, &error);
    require(self->chain);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&self->world->chunks, entry));)
        require(cb_chain_rebuild(self->chain, self->world, entry->pos, &error));
    const cb_renderer_setup setup = {self->chain->info, unit, shadows};
    if (!(self->renderer = drawer->open(&setup, &error)))
        fail_msg("%s", error.message);
    upload_world(self, CB_MESHER_BINARY);
}

static void aim(rig *self, cb_pose pose)
{
    require(
        cb_camera_from_pose(&self->camera, &pose, &(cb_lens){70, WIDTH, HEIGHT, DISTANCE}, &error));
    self->request.camera = &self->camera;
}

static cb_pose random_pose(cb_random *random, int32_t shift)
{
    double values[6];
    for (int i = 0; i < 6; i++)
        values[i] = cb_random_int(random, -30000, 30000) / 997.0;
    return (cb_pose){shift + values[0], shift + values[1], shift + values[2],
                     6 * values[3],     2 * values[4],     values[5]};
}

static cb_pixel_counts draw(rig *self, const cb_chunk_pos *chunks, size_t count)
{
    self->request.chunks = chunks;
    self->request.chunk_count = count;
    cb_pixel_counts counts;
    require(drawer->draw(self->renderer, &self->request, &self->result, &error));
    cb_renderer_read(self->renderer, self->colours[0], self->depths);
    require(drawer->count_pixels(self->renderer, &self->request, self->world, &counts, &error));
    return counts;
}

static cb_pixel_counts cull_and_draw(rig *self)
{
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_view_cull(self->chain->view, &self->camera, &chunks, &count, &error));
    return draw(self, chunks, count);
}

/* The depth of the first opaque face on a pixel's ray, or infinity, and the clear faces before it.
 */
static double walk_blocks(const rig *self, int pixel, int *clear_faces)
{
    const cb_camera *camera = &self->camera;
    const int row = pixel / WIDTH;
    double direction[3];
    cb_camera_ray(camera, (2.0 * (pixel % WIDTH) + 1) / WIDTH - 1, (2.0 * row + 1) / HEIGHT - 1,
                  direction);
    int32_t at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int32_t)floor(camera->eye[axis] + camera->near_plane * direction[axis]);
    *clear_faces = 0;
    for (cb_block from = cb_world_block_at(self->world, at[0], at[1], at[2]);;) {
        double t = INFINITY;
        int next = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double wall = at[axis] + (direction[axis] > 0) - camera->eye[axis];
            if (direction[axis] != 0 && wall / direction[axis] < t)
                t = wall / direction[next = axis];
        }
        at[next] += direction[next] > 0 ? 1 : -1;
        if (!cb_in_range(camera, (cb_chunk_pos){at[0] >> 4, at[1] >> 4, at[2] >> 4}))
            return INFINITY;
        const cb_block to = cb_world_block_at(self->world, at[0], at[1], at[2]);
        if (to == STONE && from != STONE)
            return t;
        *clear_faces += to == GLASS && from == AIR;
        from = to;
    }
}

/* Only a pixel whose centre is within rounding of an edge may disagree. */
static void assert_frame_shows_the_world(const rig *self)
{
    int different = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        int clear_faces;
        const double depth = CB_NEAR_PLANE / walk_blocks(self, pixel, &clear_faces);
        different += fabs(self->depths[pixel] - depth) > 0.01 * depth ||
                     self->colours[pixel][3] != clear_faces;
    }
    assert_in_range(different, 0, PIXELS / 200);
}

TEST(a_frame_shows_the_world_with_every_mesher_after_edits_and_far_from_the_origin)
{
    for (int32_t shift = 0; shift <= 20000000; shift += 20000000) {
        cb_random random = {(uint64_t)shift + 1};
        rig *self = new_rig();
        start(self, "frustum", CB_UNIT_16, false);
        for (int round = 0; round < 3; round++) {
            scatter_boxes(self, &random, 60, shift);
            upload_world(self, (cb_mesher)round);
            aim(self, random_pose(&random, shift));
            draw(self, self->all.items, self->all.count);
            assert_frame_shows_the_world(self);
        }
        free_rig(self);
    }
}

TEST(space_in_the_buffer_is_used_again)
{
    cb_meshes meshes = {0};
    for (size_t i = 0; i < CB_MAX_QUADS; i++)
        quads[i] = (cb_quad){.size = {1, 1, 1}, .side = i % CB_SIDES, .opaque = 1};
    for (int32_t x = 0; x < 50; x++) {
        require(cb_meshes_put(&meshes, (cb_chunk_pos){x, 0, 0}, quads, CB_MAX_QUADS - x, &error));
        require(cb_meshes_put(&meshes, (cb_chunk_pos){x - 1, 0, 0}, NULL, 0, &error));
    }
    assert_int_equal(meshes.chunks.count, 1);
    assert_int_equal(meshes.slot_end, 2);
    assert_int_equal(meshes.quad_end, 2 * CB_MAX_QUADS);
    cb_meshes_free(&meshes);
}

TEST(chunks_are_listed_nearest_first_without_the_sides_that_face_away)
{
    const cb_chunk_pos chunks[] = {{0, 0, 3}, {-2, 0, 2}, {0, 0, 9}, {0, 0, 1}, {0, 0, 3}};
    cb_meshes meshes = {0};
    for (uint8_t side = 0; side < CB_SIDES; side++)
        quads[side] = (cb_quad){{4, 4, 4}, {1, 1, 1}, side, .opaque = 1};
    for (int i = 0; i < 4; i++)
        require(cb_meshes_put(&meshes, chunks[i], quads, CB_SIDES, &error));
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &(cb_pose){.x = 8, .y = 8, .z = 8},
                                &(cb_lens){70, WIDTH, HEIGHT, DISTANCE}, &error));
    cb_draw_list list = {0};
    cb_draw_list_fill(&list, &meshes, CB_UNIT_16, &camera, NULL, chunks, NULL, 5);
    cb_draw_list_encode(&list);
    require(list.count == 3);
    const int order[] = {3, 0, 1};
    for (int i = 0; i < 3; i++) {
        assert_true(cb_pos_equal(list.entries[i].mesh->slot.pos, chunks[order[i]]));
        assert_int_equal(list.entries[i].sides, 1 << CB_POS_X | 1 << CB_POS_Y | 1 << CB_NEG_Z);
    }
    assert_int_equal(list.opaque_count, 3 * 2); /* the last two sides share a command */
    cb_draw_list_free(&list);
    cb_meshes_free(&meshes);
}

TEST(no_sky_shows_through_a_wall_of_t_junctions)
{
    cb_random random = {7};
    rig *self = new_rig();
    cb_block brick;
    require(cb_world_add_block(self->world, "brick", CB_OPAQUE, &brick, &error));
    fill(self, STONE, (cb_block_box){{-64, -64, 20}, {64, 64, 21}});
    for (int32_t y = -40; y < 40; y += 2)
        for (int32_t x = -40; x < 40; x += cb_random_int(&random, 2, 5))
            fill(self, brick, (cb_block_box){{x, y, 20}, {x + 1, y + 1, 21}});
    start(self, "frustum", CB_UNIT_16, false);
    upload_world(self, CB_MESHER_GREEDY);
    for (int frame = 0; frame < 10; frame++) {
        aim(self, (cb_pose){.x = 0.37 * frame, .yaw = frame, .pitch = 3, .roll = 7.0 * frame});
        draw(self, self->all.items, self->all.count);
        for (int pixel = 0; pixel < PIXELS; pixel++)
            assert_true(self->depths[pixel] > 0);
    }
    free_rig(self);
}

/* From (8, 8, 0.5) along z: a wall in chunk z = 1, and a block of `far` behind it in z = 3. */
static rig *wall_rig(cb_block far)
{
    rig *self = new_rig();
    fill(self, STONE, (cb_block_box){{-64, -64, 20}, {64, 64, 22}});
    fill(self, far, (cb_block_box){{2, 2, 50}, {14, 14, 60}});
    aim(self, (cb_pose){.x = 8, .y = 8, .z = 0.5});
    return self;
}

static const cb_chunk_pos behind_wall = {0, 0, 3};

static size_t all_but(const rig *self, cb_chunk_pos left_out, cb_chunk_pos *chunks)
{
    size_t count = 0;
    for (size_t i = 0; i < self->all.count; i++)
        if (!cb_pos_equal(self->all.items[i], left_out))
            chunks[count++] = self->all.items[i];
    return count;
}

TEST(wrong_pixels_are_exactly_those_of_a_missing_chunk)
{
    for (int far = STONE; far <= GLASS; far++) {
        rig *self = wall_rig(far);
        start(self, "frustum", CB_UNIT_16, false);
        cb_chunk_pos chunks[128];
        const size_t count = all_but(self, behind_wall, chunks);
        assert_int_equal(draw(self, chunks, count).wrong, 0);

        /* Through a window, 5x5 pixels see it: at depth 1 a pixel is 0.0209 wide, and the window
         * reaches 0.0465 either side of the middle one's centre. */
        fill(self, AIR, (cb_block_box){{7, 7, 20}, {9, 9, 22}});
        upload_world(self, CB_MESHER_BINARY);
        assert_int_equal(draw(self, chunks, count).wrong, 25);
        assert_int_equal(draw(self, self->all.items, self->all.count).wrong, 0);
        free_rig(self);
    }
}

TEST(one_wrong_pixel_counts)
{
    rig *self = wall_rig(STONE);
    fill(self, AIR, (cb_block_box){{7, 7, 20}, {8, 8, 22}});
    start(self, "frustum", CB_UNIT_16, false);
    aim(self, (cb_pose){.x = 7.5, .y = 7.5, .z = -15});
    cb_chunk_pos chunks[128];
    assert_int_equal(draw(self, chunks, all_but(self, behind_wall, chunks)).wrong, 1);
    free_rig(self);
}

TEST(a_unit_is_drawn_whole)
{
    const cb_chunk_pos cube_mate = {1, 1, 2}, column_mate = {0, -2, 3};
    for (cb_unit unit = CB_UNIT_16; unit <= CB_UNIT_COLUMN; unit++) {
        rig *self = new_rig();
        fill(self, STONE, (cb_block_box){{2, 2, 50}, {14, 14, 60}});
        start(self, "frustum", unit, false);
        aim(self, (cb_pose){.x = 8, .y = 8, .z = 0.5});
        assert_int_equal(draw(self, &cube_mate, 1).wrong == 0, unit == CB_UNIT_32);
        assert_int_equal(self->depths[PIXELS / 2] > 0, unit == CB_UNIT_32);
        assert_int_equal(draw(self, &column_mate, 1).wrong == 0, unit == CB_UNIT_COLUMN);
        assert_int_equal(self->depths[PIXELS / 2] > 0, unit == CB_UNIT_COLUMN);
        free_rig(self);
    }
}

/* A floor seen from above, and out of sight over it a roof eight blocks across. */
TEST(a_missing_caster_is_wrong_only_where_an_exact_ray_would_be_shaded)
{
    const cb_chunk_pos roof = {0, 2, 0};
    rig *self = new_rig();
    fill(self, STONE, (cb_block_box){{-32, 0, -32}, {32, 1, 32}});
    fill(self, STONE, (cb_block_box){{4, 40, 4}, {12, 41, 12}});
    start(self, "frustum", CB_UNIT_16, true);
    self->request.sun[1] = 1;
    aim(self, (cb_pose){.x = 8, .y = 21, .z = 8, .pitch = 90});

    self->request.casters = self->all.items;
    self->request.caster_count = self->all.count;
    assert_int_equal(draw(self, self->all.items, self->all.count).wrong, 0);
    const int shaded = self->colours[PIXELS / 2][1];

    cb_chunk_pos casters[128];
    self->request.casters = casters;
    self->request.caster_count = all_but(self, roof, casters);
    /* The shadow is 19x19 pixels, give or take a texel of the map. */
    assert_in_range(draw(self, self->all.items, self->all.count).wrong, 16 * 16, 19 * 19);
    assert_true(self->colours[PIXELS / 2][1] > shaded + 30);

    /* Just beside the shadow nothing is missing, though a texel that straddles its edge differs. */
    uint64_t cracks = 0;
    for (int i = 0; i < 8; i++) {
        aim(self, (cb_pose){.x = 12.15 + 0.004 * i, .y = 1.14, .z = 8 + 0.1 * i, .pitch = 90});
        self->camera.distance = DISTANCE - i % 3;
        const cb_pixel_counts counts = draw(self, self->all.items, self->all.count);
        assert_int_equal(counts.wrong, 0);
        cracks += counts.cracks;
    }
    assert_true(cracks > 0);
    free_rig(self);
}

static bool middle_is_wrong(const rig *self, cb_chunk_pos *drawn, size_t drawn_count,
                            cb_chunk_pos *casters, size_t caster_count)
{
    cb_exact_frame frame = {
        .world = self->world,
        .camera = &self->camera,
        .sun = (double[]){0, 0.6, -0.8},
        .drawn = &(cb_pos_list){drawn, drawn_count, 0},
        .casters = &(cb_pos_list){casters, caster_count, 0},
    };
    const bool wrong = cb_exact_pixel_is_wrong(&frame, WIDTH / 2, HEIGHT / 2);
    cb_exact_frame_free(&frame);
    return wrong;
}

/* A wall straight ahead, and two roofs between its middle and the sun. */
TEST(an_exact_ray_misses_nothing_that_a_kept_face_or_caster_stands_in_for)
{
    rig *self = new_rig();
    fill(self, STONE, (cb_block_box){{0, 0, 16}, {16, 16, 17}});
    fill(self, STONE, (cb_block_box){{0, 20, -16}, {16, 21, 16}});
    fill(self, STONE, (cb_block_box){{0, 40, -32}, {16, 41, -16}});
    cb_chunk_pos wall = {0, 0, 1}, roofs[] = {{0, 1, -1}, {0, 2, -2}};

    aim(self, (cb_pose){.x = 8.5, .y = 8.5, .z = 0});
    assert_true(middle_is_wrong(self, NULL, 0, roofs, 2));
    assert_true(middle_is_wrong(self, &wall, 1, NULL, 0));
    assert_false(middle_is_wrong(self, &wall, 1, &roofs[0], 1));
    assert_false(middle_is_wrong(self, &wall, 1, &roofs[1], 1));

    /* A wall that was drawn, on the far side of its chunk, hides the next chunk's. */
    fill(self, STONE, (cb_block_box){{0, 0, 15}, {16, 16, 16}});
    fill(self, AIR, (cb_block_box){{0, 0, 16}, {16, 16, 17}});
    fill(self, STONE, (cb_block_box){{0, 0, 17}, {16, 16, 18}});
    assert_false(middle_is_wrong(self, &(cb_chunk_pos){0, 0, 0}, 1, roofs, 2));
    free_rig(self);
}

TEST(conservative_cullers_leave_the_frame_as_it_was)
{
    static const char *const specs[] = {
        "beam",    "gpu-boxes:near=0",       "gpu-boxes:retest=3",
        "gpu-hiz", "gpu-hiz:texel=2,taps=2", "graph+gpu-hiz:texel=4",
    };
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        cb_random random = {i};
        rig *self = new_rig();
        scatter_boxes(self, &random, 300, 0);
        start(self, specs[i], i == 3 ? CB_UNIT_32 : CB_UNIT_16, false);
        uint64_t cracks = 0;
        for (int view = 0; view < 6; view++) {
            cb_pose pose = random_pose(&random, 0);
            for (int frame = 0; frame < 4; frame++, pose.yaw += 5) {
                aim(self, pose);
                const cb_pixel_counts counts = cull_and_draw(self);
                assert_int_equal(counts.wrong, 0);
                cracks += counts.cracks;
            }
        }
        assert_frame_shows_the_world(self);
        assert_in_range(cracks, 0, 24);
        free_rig(self);
    }
}

static bool gpu_keeps(rig *self, cb_chunk_pos pos)
{
    assert_int_equal(cull_and_draw(self).wrong, 0);
    for (size_t i = 0; i < self->result.kept->count; i++)
        if (cb_pos_equal(self->result.kept->items[i], pos))
            return true;
    return false;
}

TEST(gpu_cullers_drop_the_hidden_late_and_bring_it_back_at_once)
{
    for (int method = 0; method < 2; method++) {
        const cb_chunk_pos entity = {1, 0, 3};
        rig *self = wall_rig(GLASS);
        require(cb_world_add_entity(self->world, entity, &error));
        start(self, method ? "gpu-hiz" : "gpu-boxes", CB_UNIT_16, false);
        for (int pass = 0; pass < 2; pass++) {
            assert_true(gpu_keeps(self, behind_wall)); /* there is no depth yet */
            assert_true(gpu_keeps(self, behind_wall)); /* it passed the frame before */
            assert_false(gpu_keeps(self, behind_wall));
            assert_false(gpu_keeps(self, entity));
            drawer->reset(self->renderer);
            upload_world(self, CB_MESHER_BINARY);
        }
        for (int frame = 0; frame < 3; frame++)
            cull_and_draw(self);
        fill(self, AIR, (cb_block_box){{7, 7, 20}, {13, 9, 22}});
        upload_world(self, CB_MESHER_BINARY);
        assert_true(gpu_keeps(self, behind_wall));
        assert_int_equal(self->colours[PIXELS / 2][3], 1);
        assert_true(gpu_keeps(self, entity));
        free_rig(self);
    }
}

/* The last row and column of an odd screen are the ones that a careless pyramid loses. */
TEST(gpu_cullers_see_through_a_gap_in_the_last_pixel)
{
    for (int method = 0; method < 2; method++) {
        rig *self = new_rig();
        fill(self, STONE, (cb_block_box){{-64, -64, 40}, {64, 64, 41}});
        fill(self, STONE, (cb_block_box){{-64, 36, 54}, {-52, 48, 55}});
        start(self, method ? "gpu-hiz" : "gpu-boxes", CB_UNIT_16, false);
        aim(self, (cb_pose){.x = 0.8, .y = 0.5, .z = 0.5});
        const cb_chunk_pos far = {-4, 2, 3};
        for (int frame = 0; frame < 3; frame++)
            assert_int_equal(gpu_keeps(self, far), frame < 2);
        fill(self, AIR, (cb_block_box){{-44, 27, 40}, {-40, 30, 41}});
        upload_world(self, CB_MESHER_BINARY);
        assert_true(gpu_keeps(self, far));
        assert_true(self->depths[PIXELS - 1] > 0 &&
                    self->depths[PIXELS - 1] < self->depths[0] * 0.9);
        assert_true(self->depths[PIXELS - 2] > self->depths[0] * 0.9);
        free_rig(self);
    }
}

/* From above, with pixels a block wide: a roof over half of the screen, and two blocks under it. */
TEST(an_orthographic_camera_is_drawn_and_culled)
{
    for (int method = 0; method < 2; method++) {
        const cb_chunk_pos covered = {1, -2, 0}, uncovered = {-2, -2, 0};
        rig *self = new_rig();
        fill(self, STONE, (cb_block_box){{0, 0, -64}, {64, 1, 64}});
        fill(self, STONE, (cb_block_box){{20, -30, 4}, {24, -28, 8}});
        fill(self, STONE, (cb_block_box){{-24, -30, 4}, {-20, -28, 9}});
        start(self, method ? "gpu-hiz" : "gpu-boxes", CB_UNIT_16, false);
        const cb_pose pose = {.x = 0.5, .y = 20, .z = 0.5, .pitch = 90};
        require(cb_camera_orthographic(&self->camera, &pose,
                                       &(cb_lens){70, WIDTH, HEIGHT, DISTANCE}, HEIGHT, &error));
        self->request.camera = &self->camera;
        for (int frame = 0; frame < 3; frame++)
            assert_int_equal(gpu_keeps(self, covered), frame < 2);
        int filled = 0;
        for (int pixel = 0; pixel < PIXELS; pixel++)
            filled += self->depths[pixel] > 0;
        assert_int_equal(filled, 51 * HEIGHT + 4 * 5);
        cb_chunk_pos chunks[128];
        assert_int_equal(draw(self, chunks, all_but(self, uncovered, chunks)).wrong, 4 * 5);
        free_rig(self);
    }
}

/* Every chunk has a clear block, and alpha counts those, so a command that is lost or repeated
 * changes the picture. */
TEST(gpu_cullers_write_the_commands_of_several_work_groups)
{
    rig *self = new_rig();
    for (int i = 0; i < 9 * 9 * 9; i++) {
        const int32_t x = 16 * (i % 9) - 60, y = 16 * (i / 9 % 9) - 60, z = 16 * (i / 81) - 60;
        fill(self, STONE, (cb_block_box){{x, y, z}, {x + 3, y + 3, z + 3}});
        fill(self, GLASS, (cb_block_box){{x + 4, y + 4, z + 4}, {x + 11, y + 11, z + 11}});
    }
    start(self, "gpu-hiz", CB_UNIT_16, false);
    for (int frame = 0; frame < 8; frame++) {
        aim(self, (cb_pose){.x = 0.5, .y = 0.5, .z = 0.5, .yaw = 50 * frame, .pitch = 20});
        const cb_pixel_counts counts = draw(self, self->all.items, self->all.count);
        assert_int_equal(counts.wrong + counts.cracks, 0);
    }
    free_rig(self);
}

TEST(ballast_keeps_the_device_busy_for_most_of_the_time)
{
    assert_int_equal(cb_ballast_ns(1000000, false), 4000000);
    assert_int_equal(cb_ballast_ns(UINT64_MAX, false), 10000000);
    assert_int_equal(cb_ballast_ns(UINT64_MAX, true), 250000000);
    cb_ballast ballast = {0};
    require(cb_ballast_init(&ballast, &error));
    const uint64_t start_ns = cb_now_ns();
    cb_ballast_run(&ballast, 50000000);
    assert_true(cb_now_ns() - start_ns >= 50000000);
    assert_true(cb_gl_check(&error));
    cb_ballast_free(&ballast);
}

TEST(software_renderers_are_known_by_name)
{
    assert_true(cb_renderer_is_software("llvmpipe (LLVM 15.0.6, 256 bits)"));
    assert_true(cb_renderer_is_software("D3D12 (Microsoft Basic Render Driver)"));
    assert_false(cb_renderer_is_software("AMD Radeon RX 6600 (navi23, LLVM 15.0.6, DRM 3.49)"));
}

int main(void)
{
    if (!cb_context_open(&error)) {
        print_message("skipped: %s\n", error.message);
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_frame_shows_the_world_with_every_mesher_after_edits_and_far_from_the_origin),
        cmocka_unit_test(space_in_the_buffer_is_used_again),
        cmocka_unit_test(chunks_are_listed_nearest_first_without_the_sides_that_face_away),
        cmocka_unit_test(no_sky_shows_through_a_wall_of_t_junctions),
        cmocka_unit_test(wrong_pixels_are_exactly_those_of_a_missing_chunk),
        cmocka_unit_test(one_wrong_pixel_counts),
        cmocka_unit_test(a_unit_is_drawn_whole),
        cmocka_unit_test(a_missing_caster_is_wrong_only_where_an_exact_ray_would_be_shaded),
        cmocka_unit_test(an_exact_ray_misses_nothing_that_a_kept_face_or_caster_stands_in_for),
        cmocka_unit_test(conservative_cullers_leave_the_frame_as_it_was),
        cmocka_unit_test(gpu_cullers_drop_the_hidden_late_and_bring_it_back_at_once),
        cmocka_unit_test(gpu_cullers_see_through_a_gap_in_the_last_pixel),
        cmocka_unit_test(an_orthographic_camera_is_drawn_and_culled),
        cmocka_unit_test(gpu_cullers_write_the_commands_of_several_work_groups),
        cmocka_unit_test(ballast_keeps_the_device_busy_for_most_of_the_time),
        cmocka_unit_test(software_renderers_are_known_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
