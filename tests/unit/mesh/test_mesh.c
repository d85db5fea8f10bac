#include <string.h>

#include "base/array.h"
#include "support/unit.h"
#include "tool/system/random.h"
#include "tool/worlds/edit.h"
#include "tool/worlds/mesh.h"

/* In the order that new_world adds them. WATER_BLOCK is opaque and shares WATER's name. */
enum { AIR, STONE, DIRT, WATER, GLASS, BARRIER, WATER_BLOCK, KINDS };

static const cb_chunk_pos centre = {-3, 0, 1250000};
static cb_quad quads[CB_MAX_QUADS];

static cb_world *new_world(void)
{
    static const struct {
        const char *name;
        cb_block_class block_class;
    } kinds[] = {{"stone", CB_OPAQUE}, {"dirt", CB_OPAQUE}, {"water", CB_CLEAR},
                 {"glass", CB_CLEAR},  {"barrier", CB_AIR}, {"water", CB_OPAQUE}};
    cb_world *world = cb_world_create();
    require(world);
    for (size_t i = 0; i < CB_COUNT_OF(kinds); i++) {
        cb_block block;
        require(cb_world_add_block(world, kinds[i].name, kinds[i].block_class, &block, NULL));
        assert_int_equal(block, i + 1);
    }
    return world;
}

/* From the centre chunk's lowest block. */
static cb_block block_at(const cb_world *world, const int at[3])
{
    return cb_world_block_at(world, centre.x * 16 + at[0], centre.y * 16 + at[1],
                             centre.z * 16 + at[2]);
}

static void fill(cb_world *world, cb_block_box box, cb_block block)
{
    const int32_t origin[3] = {centre.x * 16, centre.y * 16, centre.z * 16};
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] += origin[axis];
        box.max[axis] += origin[axis];
    }
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

/* The definition, word for word. */
static bool has_visible_face(const cb_world *world, const int at[3], int side)
{
    int next[3] = {at[0], at[1], at[2]};
    next[side / 2] += side & 1 ? 1 : -1;
    const cb_block_kind *self = &world->blocks.kinds[block_at(world, at)];
    const cb_block_kind *other = &world->blocks.kinds[block_at(world, next)];
    if (self->block_class == CB_OPAQUE)
        return other->block_class != CB_OPAQUE;
    return self->block_class == CB_CLEAR &&
           (other->block_class == CB_AIR ||
            (other->block_class == CB_CLEAR && strcmp(self->name, other->name) != 0));
}

typedef uint8_t face_counts[CB_SIDES][CB_CHUNK_BLOCKS];

static void count_quad(const cb_world *world, cb_mesher mesher, const cb_quad *quad,
                       face_counts counts)
{
    require(quad->side < CB_SIDES);
    assert_int_equal(quad->size[quad->side / 2], 1);
    for (int axis = 0; axis < 3; axis++)
        require(quad->size[axis] >= 1 && quad->min[axis] + quad->size[axis] <= 16);
    for (int i = 0; i < (int)cb_quad_area(quad); i++) {
        const int at[3] = {quad->min[0] + i % quad->size[0],
                           quad->min[1] + i / quad->size[0] % quad->size[1],
                           quad->min[2] + i / quad->size[0] / quad->size[1]};
        const cb_block block = block_at(world, at);
        require(quad->block == (mesher == CB_MESHER_BINARY ? 0 : block));
        require(quad->opaque == (world->blocks.kinds[block].block_class == CB_OPAQUE));
        counts[quad->side][cb_block_index(at[0], at[1], at[2])]++;
    }
}

/* Faces are counted by side, so a quad that took in an opposite face fails too. */
static void check_meshers(const cb_world *world, size_t quad_counts[CB_MESHERS])
{
    static face_counts expected, counts;
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
        for (int side = 0; side < CB_SIDES; side++)
            expected[side][i] = has_visible_face(world, (int[]){i & 15, i >> 8, i >> 4 & 15}, side);
    }
    for (int mesher = 0; mesher < CB_MESHERS; mesher++) {
        memset(counts, 0, sizeof counts);
        quad_counts[mesher] = cb_mesh_chunk(world, centre, (cb_mesher)mesher, quads);
        for (size_t i = 0; i < quad_counts[mesher]; i++)
            count_quad(world, (cb_mesher)mesher, &quads[i], counts);
        if (memcmp(counts, expected, sizeof counts) != 0)
            fail_msg("%s does not cover the visible faces", cb_mesher_name((cb_mesher)mesher));
    }
}

static void expect_quads(const cb_world *world, size_t naive, size_t greedy, size_t binary)
{
    size_t counts[CB_MESHERS];
    check_meshers(world, counts);
    assert_int_equal(counts[CB_MESHER_NAIVE], naive);
    assert_int_equal(counts[CB_MESHER_GREEDY], greedy);
    assert_int_equal(counts[CB_MESHER_BINARY], binary);
}

static cb_block pick(cb_random *random, const cb_block *palette, int count)
{
    return palette[cb_random_int(random, 0, count - 1)];
}

/* Boxes, for long runs, under anything from no noise to all noise. Some neighbours are missing. */
static cb_world *random_world(cb_random *random, const cb_block *palette, int count)
{
    cb_world *world = new_world();
    const int noise = cb_random_int(random, 0, 3) ? 1 << cb_random_int(random, 0, 13) : 0;
    for (int side = -1; side < CB_SIDES; side++) {
        if (side >= 0 && cb_random_int(random, 0, 2) == 0)
            continue;
        cb_block blocks[CB_CHUNK_BLOCKS];
        const cb_block ground = pick(random, palette, count);
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = ground;
        for (int i = 0; i < noise; i++)
            blocks[cb_random_int(random, 0, CB_CHUNK_BLOCKS - 1)] = pick(random, palette, count);
        const cb_chunk_pos pos = side < 0 ? centre : cb_pos_step(centre, side);
        require(cb_world_set_chunk(world, pos, blocks, false, NULL));
    }
    for (int boxes = cb_random_int(random, 0, 12); boxes > 0; boxes--) {
        cb_block_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.min[axis] = cb_random_int(random, 0, 15);
            box.max[axis] = cb_random_int(random, box.min[axis] + 1, 16);
        }
        fill(world, box, pick(random, palette, count));
    }
    return world;
}

TEST(quads_cover_each_visible_face_once_and_nothing_else)
{
    cb_random random = {1};
    for (int round = 0; round < 300; round++) {
        cb_block palette[KINDS];
        const int count = cb_random_int(&random, 2, KINDS);
        for (int i = 0; i < count; i++)
            palette[i] = cb_random_int(&random, 0, KINDS - 1);
        cb_world *world = random_world(&random, palette, count);
        size_t counts[CB_MESHERS];
        check_meshers(world, counts);
        cb_world_destroy(world);
    }
}

TEST(binary_merges_as_well_as_greedy_when_each_class_has_one_block)
{
    static const cb_block palette[] = {AIR, STONE, WATER};
    cb_random random = {2};
    for (int round = 0; round < 200; round++) {
        cb_world *world = random_world(&random, palette, 3);
        assert_int_equal(cb_mesh_chunk(world, centre, CB_MESHER_BINARY, quads),
                         cb_mesh_chunk(world, centre, CB_MESHER_GREEDY, quads));
        cb_world_destroy(world);
    }
}

TEST(air_has_no_quads)
{
    cb_world *world = new_world();
    expect_quads(world, 0, 0, 0);
    require(cb_world_add_entity(world, centre, NULL));
    expect_quads(world, 0, 0, 0);
    fill(world, (cb_block_box){{0, 0, 0}, {16, 16, 16}}, BARRIER);
    expect_quads(world, 0, 0, 0);
    cb_world_destroy(world);
}

TEST(rock_shows_a_side_only_where_the_neighbour_is_missing)
{
    cb_world *world = new_world();
    fill(world, (cb_block_box){{-16, -16, -16}, {32, 32, 32}}, STONE);
    for (size_t side = 0; side < CB_SIDES; side++) {
        expect_quads(world, side * 256, side, side);
        require(cb_world_set_chunk(world, cb_pos_step(centre, (int)side), NULL, false, NULL));
    }
    expect_quads(world, 1536, 6, 6);
    cb_world_destroy(world);
}

static void set_checkerboard(cb_world *world, cb_block even, cb_block odd)
{
    cb_block blocks[CB_CHUNK_BLOCKS];
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
        blocks[i] = (i ^ i >> 4 ^ i >> 8) & 1 ? odd : even;
    require(cb_world_set_chunk(world, centre, blocks, false, NULL));
}

TEST(a_checkerboard_merges_nothing)
{
    cb_world *world = new_world();
    set_checkerboard(world, STONE, AIR);
    expect_quads(world, 12288, 12288, 12288);
    cb_world_destroy(world);
}

TEST(a_checkerboard_of_glass_and_water_has_every_face)
{
    cb_world *world = new_world();
    set_checkerboard(world, GLASS, WATER);
    expect_quads(world, CB_MAX_QUADS, CB_MAX_QUADS, 96);
    cb_world_destroy(world);
}

TEST(glass_in_water_has_faces_both_ways)
{
    cb_world *world = new_world();
    fill(world, (cb_block_box){{-16, -16, -16}, {32, 32, 32}}, WATER);
    expect_quads(world, 0, 0, 0);
    fill(world, (cb_block_box){{4, 4, 4}, {6, 6, 6}}, GLASS);
    expect_quads(world, 48, 12, 12);
    cb_world_destroy(world);
}

TEST(opposite_faces_in_one_plane_stay_apart)
{
    cb_world *world = new_world();
    /* The top of one lies beside the bottom of the other. */
    fill(world, (cb_block_box){{0, 0, 0}, {4, 4, 4}}, STONE);
    fill(world, (cb_block_box){{4, 4, 0}, {8, 8, 4}}, STONE);
    expect_quads(world, 192, 12, 12);
    cb_world_destroy(world);
}

TEST(binary_merges_across_blocks_but_not_across_classes)
{
    cb_world *world = new_world();
    fill(world, (cb_block_box){{0, 0, 0}, {1, 1, 1}}, STONE);
    fill(world, (cb_block_box){{1, 0, 0}, {2, 1, 1}}, DIRT);
    expect_quads(world, 10, 10, 6);
    fill(world, (cb_block_box){{1, 0, 0}, {2, 1, 1}}, GLASS);
    expect_quads(world, 11, 11, 11);
    cb_world_destroy(world);
}

TEST(corners_lie_on_the_side_and_wind_anticlockwise)
{
    for (int side = 0; side < CB_SIDES; side++) {
        const int axis = side / 2;
        cb_quad quad = {.min = {1, 2, 3}, .size = {4, 5, 6}, .side = side};
        quad.size[axis] = 1;
        int32_t corners[4][3];
        cb_quad_corners(&quad, corners);
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        int32_t twice_area = 0;
        for (int i = 0; i < 4; i++) {
            const int32_t *next = corners[(i + 1) % 4];
            assert_int_equal(corners[i][axis], quad.min[axis] + (side & 1));
            assert_in_range(corners[i][u], quad.min[u], quad.min[u] + quad.size[u]);
            assert_in_range(corners[i][v], quad.min[v], quad.min[v] + quad.size[v]);
            twice_area += corners[i][u] * next[v] - corners[i][v] * next[u];
        }
        assert_int_equal(side & 1 ? twice_area : -twice_area, 2 * cb_quad_area(&quad));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quads_cover_each_visible_face_once_and_nothing_else),
        cmocka_unit_test(binary_merges_as_well_as_greedy_when_each_class_has_one_block),
        cmocka_unit_test(air_has_no_quads),
        cmocka_unit_test(rock_shows_a_side_only_where_the_neighbour_is_missing),
        cmocka_unit_test(a_checkerboard_merges_nothing),
        cmocka_unit_test(a_checkerboard_of_glass_and_water_has_every_face),
        cmocka_unit_test(glass_in_water_has_faces_both_ways),
        cmocka_unit_test(opposite_faces_in_one_plane_stay_apart),
        cmocka_unit_test(binary_merges_across_blocks_but_not_across_classes),
        cmocka_unit_test(corners_lie_on_the_side_and_wind_anticlockwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
