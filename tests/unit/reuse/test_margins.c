/* A region's margins where they are tightest. A margin that is a little short shows only when the
 * occluder is very near and what it uncovers is very far, so these worlds hold just that: one wall
 * within a few blocks of the eyes, and a long range. */
#include <math.h>
#include <string.h>

#include "base/frustum.h"
#include "lib/cull/beam/sweeper.h"
#include "maze.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/worlds/edit.h"

enum { DISTANCE = 30, WALLS = 48, RAYS = 120 };

typedef struct yard {
    cb_world *world;
    cb_culler *culler;
    cb_block_box wall;
    int along, sign; /* the way from the eyes to the wall */
} yard;

static void fill(cb_world *world, cb_block_box box, cb_block block)
{
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

/* The eyes will be near (8, 8, 8). A roof over them leaves the sweep to the grid, and ground under
 * them to the skyline. */
static yard make_yard(cb_random *random, const char *spec, bool has_roof)
{
    yard self = {.world = cb_world_create(), .culler = cb_culler_create(spec, DISTANCE, NULL)};
    cb_block block;
    require(self.world && self.culler &&
            cb_world_add_block(self.world, "stone", CB_OPAQUE, &block, NULL) &&
            cb_world_add_block(self.world, "glass", CB_CLEAR, &block, NULL));
    self.along = has_roof ? cb_random_int(random, 0, 2) : 2 * cb_random_int(random, 0, 1);
    self.sign = 2 * cb_random_int(random, 0, 1) - 1;
    self.wall = (cb_block_box){{-8, -8, -8}, {24, 24, 24}};
    self.wall.min[self.along] =
        self.sign > 0 ? cb_random_int(random, 10, 11) : cb_random_int(random, 4, 5);
    self.wall.max[self.along] = self.wall.min[self.along] + 1;
    /* It ends at an edge that the eyes can look past. */
    const int cut = (self.along + cb_random_int(random, 1, 2)) % 3;
    const bool keeps_low = cb_random_int(random, 0, 1) || (cut == 1 && !has_roof);
    (keeps_low ? self.wall.max : self.wall.min)[cut] = cb_random_int(random, 7, 9);
    fill(self.world, self.wall, MAZE_STONE);
    if (has_roof)
        fill(self.world, (cb_block_box){{0, 90, 0}, {16, 91, 16}}, MAZE_STONE);
    else
        fill(self.world, (cb_block_box){{-8, -8, -8}, {24, 5, 24}}, MAZE_STONE);
    /* These stretch the world's bounds over the whole range. */
    for (int32_t at = -16 * DISTANCE; at <= 16 * DISTANCE; at += 32 * DISTANCE)
        fill(self.world, (cb_block_box){{at, at, at}, {at + 1, at + 1, at + 1}}, MAZE_GLASS);
    require(cb_culler_load_world(self.culler, self.world, NULL));
    return self;
}

static void free_yard(yard *self)
{
    cb_culler_destroy(self->culler);
    cb_world_destroy(self->world);
}

/* The far end of a ray that just clears the wall's edge. False if it hit something after all. */
static bool graze(const yard *self, cb_random *random, const double eye[3], cb_box *end)
{
    double point[3];
    for (int axis = 0; axis < 3; axis++) {
        const double min = self->wall.min[axis] - 1e-4, max = self->wall.max[axis] + 1e-4;
        if (axis == self->along)
            point[axis] = cb_random_int(random, 0, 1) ? min : max;
        else
            point[axis] = fmin(fmax(max < 20  ? max
                                    : min > 0 ? min
                                              : 8 + cb_random_real(random, -2, 2),
                                    min),
                               max);
    }
    const sight ray = sight_through(self->world, eye, point, DISTANCE);
    *end = sight_box(&ray, 0.99);
    return !ray.hit;
}

TEST(a_region_sees_past_a_near_edge_from_each_corner)
{
    cb_random random = {1};
    size_t seen = 0, hidden = 0;
    for (int round = 0; round < WALLS; round++) {
        yard self = make_yard(&random, round % 4 < 2 ? "beam:quality=best" : "beam", round % 2);
        for (int i = 0; i < 5; i++) {
            cb_box eyes, ends[RAYS + 1];
            for (int axis = 0; axis < 3; axis++) {
                /* In a flat box, no other axis's margin can make up for a short one. The last box
                 * is too large for a sweep, and is flooded. */
                const double most = i < 4 ? 0.62 : axis == self.along ? 1.4 : 4;
                const double reach = i >= 3 || axis == i ? cb_random_real(&random, 0.3, most) : 0;
                const double middle = 8 + cb_random_real(&random, -0.5, 0.5);
                eyes.min[axis] = middle - reach;
                eyes.max[axis] = middle + reach;
            }
            size_t count = 0;
            for (int ray = 0; ray < RAYS; ray++) {
                double eye[3];
                for (int axis = 0; axis < 3; axis++)
                    eye[axis] = (ray >> axis & 1 ? eyes.max : eyes.min)[axis];
                count += graze(&self, &random, eye, &ends[count]);
            }
            /* One more lies squarely behind the wall, to show that the wall hides anything. */
            for (int axis = 0; axis < 3; axis++) {
                const double through = (self.wall.min[axis] + self.wall.max[axis]) / 2.0 - 8;
                const double at =
                    8 + (axis == self.along ? 100 * self.sign : fmax(-90, fmin(90, 20 * through)));
                ends[count].min[axis] = ends[count].max[axis] = at;
            }
            uint8_t visible[RAYS + 1];
            const cb_region_query query = {sizeof query, DISTANCE, eyes, ends, count + 1, visible};
            const cb_chunk_pos *chunks;
            size_t kept;
            require(cb_view_cull_region(self.culler->view, &query, &chunks, &kept, NULL));
            for (size_t ray = 0; ray < count; ray++)
                assert_true(visible[ray]);
            seen += count;
            hidden += !visible[count];
        }
        free_yard(&self);
    }
    assert_true(seen > WALLS * RAYS && hidden > WALLS / 2);
}

/* Each chunk that the frustum of a corner's eye touches must be in the one that the sweep uses. */
TEST(the_frustum_of_a_sweep_holds_that_of_every_eye_in_its_box)
{
    cb_random random = {3};
    static const cb_beam_scene EMPTY;
    cb_beam_pass pass = {.scene = &EMPTY};
    size_t gained = 0;
    for (int round = 0; round < 100; round++) {
        const cb_pose pose = {
            8, 8, 8, cb_random_real(&random, 0, 360), cb_random_real(&random, -90, 90), 0};
        cb_beam_rays rays = {0};
        require(cb_camera_from_pose(&rays.camera, &pose, &(cb_lens){50, 64, 64, 4}, NULL));
        const int axis = round % 3;
        rays.reach[axis] = 0.6;
        cb_beam_pass_start(&pass, &rays, NULL);
        for (int sign = -1; sign <= 1; sign += 2) {
            cb_camera moved = rays.camera;
            moved.eye[axis] += sign * rays.reach[axis];
            for (int i = 0; i < 9 * 9 * 9; i++) {
                const cb_chunk_pos pos = {i % 9 - 4, i / 9 % 9 - 4, i / 81 - 4};
                const cb_box box = cb_chunk_box(pos);
                if (!cb_camera_frustum_meets_box(&moved, &box))
                    continue;
                assert_true(cb_frustum_has_chunk(&pass.frustum, pos));
                gained += !cb_camera_frustum_meets_box(&rays.camera, &box);
            }
        }
    }
    assert_true(gained > 100);
}

/* Walls of more chunks than the grid has room to slice in one layer, which is 2,048. */
enum { HALF = 23, SIDE = 2 * HALF + 1, FIRST_WALL = HALF + 1, MOST_WALLS = 4 };

static uint64_t no_clock(void)
{
    return 0;
}

/* Commits one wall for each of the chunks given, and returns how many chunks of the last wall are
 * kept. Rays start `inside` blocks into the first wall, on an oblique plane, so that the grid does
 * the sweep. */
static size_t see_through_walls(const cb_chunk_rows *walls, int wall_count, double inside)
{
    const cb_scene_setup setup = {sizeof setup, .max_distance = FIRST_WALL + MOST_WALLS};
    cb_scene *scene = cb_scene_create(&setup, NULL);
    for (int i = 0; i < wall_count * SIDE * SIDE; i++) {
        cb_chunk_rows rows = walls[i / SIDE / SIDE];
        rows.size = sizeof rows;
        rows.pos =
            (cb_chunk_pos){i % SIDE - HALF, i / SIDE % SIDE - HALF, FIRST_WALL + i / SIDE / SIDE};
        for (int side = 0; side < CB_NEG_Z; side++)
            if ((side / 2 ? rows.pos.y : rows.pos.x) == (side & 1 ? HALF : -HALF))
                rows.borders[side] = NULL;
        require(scene && cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows, NULL), NULL));
    }
    cb_beam_rays rays = {0};
    const cb_lens lens = {90, 64, 64, setup.max_distance};
    cb_beam_sweeper sweeper;
    require(cb_camera_from_pose(&rays.camera, &(cb_pose){8, 8, 0.5, 0, 0, 0}, &lens, NULL) &&
            cb_camera_set_near_plane(&rays.camera, (double[]){0, 0, 1},
                                     (double[]){0, 0, 16 * FIRST_WALL + inside}, NULL) &&
            cb_beam_sweeper_init(&sweeper, scene->states[0].self) && cb_beam_sweeper_fit(&sweeper));
    static cb_chunk_pos chunks[MOST_WALLS * SIDE * SIDE];
    uint64_t stage_ns[CB_MAX_NAMES] = {0}, counters[CB_MAX_NAMES] = {0};
    cb_cull_result result = {.chunks = chunks, .stage_ns = stage_ns, .counters = counters};
    cb_beam_sweep(&sweeper, &rays, &(cb_cull_request){.now_ns = no_clock}, &result);
    /* The last wall has filled the room, and no more. */
    assert_int_equal(sweeper.grid.slice_count, sweeper.grid.slice_capacity);
    size_t kept = 0;
    for (size_t i = 0; i < result.count; i++)
        kept += chunks[i].z == FIRST_WALL + wall_count - 1;
    cb_beam_sweeper_free(&sweeper);
    cb_scene_destroy(scene);
    return kept;
}

TEST(chunks_past_the_room_for_slices_are_taken_for_neither_rock_nor_air)
{
    uint16_t all[CB_CHUNK_ROWS];
    memset(all, 0xff, sizeof all);
    const uint16_t one[CB_CHUNK_ROWS] = {[8 * 16 + 8] = 0x100};
    const cb_chunk_rows mobs = {.has_entity = true}, posts = {.opaque = one};
    assert_int_equal(see_through_walls((cb_chunk_rows[]){posts, posts, mobs}, 3, -8), SIDE * SIDE);

    /* Rays that start in rock see out of it. Had they seemed to come into the open in the first
     * wall, the second would stop them, although it has no face. */
    const cb_chunk_rows front = {.opaque = all, .borders = {all, all, all, all, NULL, all}},
                        middle = {.opaque = all, .borders = {all, all, all, all, all, all}},
                        back = {.opaque = all, .borders = {all, all, all, all, all, NULL}};
    assert_int_equal(see_through_walls((cb_chunk_rows[]){front, middle, back, mobs}, 4, 0.5),
                     SIDE * SIDE);
}

/* The eye creeps, so that it spends frames just inside and just outside each region. */
TEST(an_eye_that_drifts_out_of_its_region_is_not_served_by_it)
{
    cb_random random = {2};
    size_t seen = 0;
    for (int round = 0; round < WALLS; round++) {
        yard self = make_yard(&random, "beam:reuse=on,quality=best", round % 2);
        cb_pose pose = {8,
                        8,
                        8,
                        self.along == 0 ? -90 * self.sign : 90 - 90 * self.sign,
                        self.along == 1 ? -90 * self.sign : 0,
                        0};
        double *eye[3] = {&pose.x, &pose.y, &pose.z};
        const int axis = cb_random_int(&random, 0, 2);
        for (int frame = 0; frame < 30; frame++) {
            *eye[axis] += frame < 15 ? 0.03 : -0.05;
            cb_camera camera;
            require(cb_camera_from_pose(&camera, &pose, &(cb_lens){90, 64, 64, DISTANCE}, NULL));
            cb_culler_run(self.culler, &camera, 0);
            for (int ray = 0; ray < 6; ray++) {
                cb_box end;
                uint8_t visible;
                if (!graze(&self, &random, camera.eye, &end) ||
                    !cb_camera_frustum_meets_box(&camera, &end))
                    continue;
                cb_culler_test_boxes(self.culler, &end, 1, &visible);
                assert_true(visible);
                seen++;
            }
        }
        free_yard(&self);
    }
    assert_true(seen > WALLS * 30);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_sees_past_a_near_edge_from_each_corner),
        cmocka_unit_test(the_frustum_of_a_sweep_holds_that_of_every_eye_in_its_box),
        cmocka_unit_test(chunks_past_the_room_for_slices_are_taken_for_neither_rock_nor_air),
        cmocka_unit_test(an_eye_that_drifts_out_of_its_region_is_not_served_by_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
