/* The height field that the skyline reads, as chunks come and go. */
#include "base/array.h"
#include "lib/cull/beam/scene.h"
#include "support/unit.h"
#include "tool/system/random.h"

/* Two stacks by two, on both sides of a patch's border, and taller than a stack describes. */
enum { WIDE = 32, LEVELS = 20, CORNER = -1 };
#define NO_TOP INT32_MIN

static uint16_t opaque[2][2][LEVELS][CB_CHUNK_ROWS]; /* by x, z and y */

/* Air, plain rock, or blocks that are nearly all opaque or nearly all not. */
static void commit_random_chunk(cb_beam_scene *scene, cb_random *random, int x, int y, int z)
{
    static cb_snapshot snapshot;
    const int kind = y > 15 && cb_random_int(random, 0, 2) ? 3 : cb_random_int(random, 0, 7);
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        uint16_t rare = kind < 3 ? 0xffff : 0;
        for (int i = 0; i < 6; i++)
            rare &= (uint16_t)cb_random_next(random);
        opaque[x][z][y][row] = snapshot.opaque[row] = snapshot.surface[row] =
            kind == 0 || kind == 3 ? rare : (uint16_t)~rare;
    }
    snapshot.has_faces = kind < 3;
    snapshot.opaque_count = kind != 3;
    void *data;
    require(cb_beam_prepare(scene, &snapshot, &data));
    require(
        cb_beam_commit(scene, (cb_chunk_pos){CORNER + x, y, CORNER + z}, data, snapshot.has_faces));
}

static const cb_stack *stack_of(const cb_beam_scene *scene, int x, int z)
{
    return cb_stack_at(&scene->stacks, CORNER + (x >> 4), CORNER + (z >> 4));
}

static int32_t top_at(const cb_beam_scene *scene, int x, int z)
{
    const cb_stack *stack = stack_of(scene, x, z);
    const int top = stack ? stack->body->rows[0].top[z & 15][x & 15] : 0;
    return top > 0 ? 16 * stack->base + top : NO_TOP;
}

/* Returns whether it has a hole. */
static bool check_column(const cb_beam_scene *scene, int x, int z)
{
    const cb_stack *stack = stack_of(scene, x, z);
    const cb_stack_rows *rows = stack->body->rows;
    const int u = x & 15, v = z & 15;
    assert_int_equal(rows[0].top[v][u], rows[1].top[u][v]);
    assert_int_equal(rows[0].surface[v][u], rows[1].surface[u][v]);
    assert_int_equal(rows[0].bottom[v][u], rows[1].bottom[u][v]);
    assert_int_equal(rows[0].hole[v][u], rows[1].hole[u][v]);
    const int32_t bottom = 16 * stack->base + rows[1].bottom[u][v];
    for (int32_t y = bottom; y < top_at(scene, x, z); y++)
        assert_true(opaque[x / 16][z / 16][y / 16][y % 16 * 16 + v] >> u & 1);
    const int32_t along_x = CB_MIN(top_at(scene, x - 1, z), top_at(scene, x + 1, z));
    const int32_t along_z = CB_MIN(top_at(scene, x, z - 1), top_at(scene, x, z + 1));
    const int hole = rows[1].hole[u][v];
    assert_int_equal(hole > 0, bottom > CB_MIN(along_x, along_z));
    assert_true(hole == 0 || hole == CB_LARGE_HOLE || hole == rows[1].bottom[u][v]);
    assert_true(hole == 0 || stack->hole >= rows[1].bottom[u][v]);
    return hole > 0;
}

TEST(runs_are_opaque_and_every_way_under_one_is_a_hole)
{
    cb_random random = {3};
    cb_beam_scene scene;
    cb_beam_scene_init(&scene, &(cb_culler_setup){0});
    int columns[2] = {0}; /* without a hole, and with one */
    for (int round = 0; round < 500; round++) {
        const int at = cb_random_int(&random, 0, 4 * LEVELS - 1);
        commit_random_chunk(&scene, &random, at % 2, at / 4, at / 2 % 2);
        for (int i = 0; i < WIDE * WIDE; i++)
            if (top_at(&scene, i % WIDE, i / WIDE) != NO_TOP)
                columns[check_column(&scene, i % WIDE, i / WIDE)]++;
    }
    assert_true(columns[0] > 10000 && columns[1] > 10000);
    for (int at = 0; at < 4 * LEVELS; at++)
        cb_beam_remove(&scene, (cb_chunk_pos){CORNER + at % 2, at / 4, CORNER + at / 2 % 2});
    assert_int_equal(scene.stacks.patches.count + scene.stacks.count, 0);
    cb_beam_scene_free(&scene);
}

/* The heights of column (8, 8) in a chunk with a floor two blocks thick, and at y = 6 a square
 * shelf of this side. */
static void assert_heights_by_shelf(int side, int top)
{
    cb_snapshot snapshot = {.has_faces = true, .opaque_count = 1};
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        const bool is_shelf = row / 16 == 6 && row % 16 > 8 - side && row % 16 <= 8;
        snapshot.opaque[row] = row < 32 ? 0xffff : is_shelf ? ((1 << side) - 1) << (9 - side) : 0;
        snapshot.surface[row] = snapshot.opaque[row];
    }
    cb_beam_scene scene;
    cb_beam_scene_init(&scene, &(cb_culler_setup){0});
    void *data;
    require(cb_beam_prepare(&scene, &snapshot, &data));
    require(cb_beam_commit(&scene, (cb_chunk_pos){0}, data, true));
    const cb_stack *stack = cb_stack_at(&scene.stacks, 0, 0);
    assert_int_equal(16 * stack->base + stack->body->rows[0].top[8][8], top);
    assert_int_equal(16 * stack->base + stack->body->rows[0].surface[8][8], 7);
    cb_beam_scene_free(&scene);
}

TEST(a_small_overhang_is_peeled_off_and_a_large_one_is_not)
{
    assert_heights_by_shelf(3, 2);
    assert_heights_by_shelf(9, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_are_opaque_and_every_way_under_one_is_a_hole),
        cmocka_unit_test(a_small_overhang_is_peeled_off_and_a_large_one_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
