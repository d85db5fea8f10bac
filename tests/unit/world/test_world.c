#include <stdio.h>
#include <string.h>

#include "base/world/snapshot.h"
#include "support/unit.h"
#include "tool/system/random.h"
#include "tool/worlds/edit.h"

enum { STONE = 1, WATER, GLASS, BARRIER, KINDS };

static cb_world *new_world(void)
{
    static const char *const NAMES[] = {"stone", "water", "glass", "barrier"};
    static const cb_block_class CLASSES[] = {CB_OPAQUE, CB_CLEAR, CB_CLEAR, CB_AIR};
    cb_world *world = cb_world_create();
    require(world);
    cb_block block;
    for (int i = 0; i < KINDS - 1; i++)
        require(cb_world_add_block(world, NAMES[i], CLASSES[i], &block, NULL) && block == i + 1);
    return world;
}

static void fill(cb_world *world, cb_block_box box, cb_block block)
{
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

static cb_block_box random_box(cb_random *random)
{
    cb_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = cb_random_int(random, -24, 20);
        box.max[axis] = box.min[axis] + cb_random_int(random, 1, 36);
    }
    return box;
}

TEST(a_map_agrees_with_an_array_through_puts_and_removes)
{
    static char values[1000];
    bool present[1000] = {0};
    cb_map map = {0};
    cb_random random = {1};
    for (int round = 0; round < 50000; round++) {
        const int i = cb_random_int(&random, 0, 999);
        const cb_chunk_pos pos = {i % 10 - 5, i / 10 % 10 - 5, i / 100 - 5};
        assert_ptr_equal(cb_map_get(&map, pos), present[i] ? &values[i] : NULL);
        if (cb_random_int(&random, 0, 1)) {
            require(cb_map_put(&map, pos, &values[i]));
            present[i] = true;
        } else {
            assert_ptr_equal(cb_map_remove(&map, pos), present[i] ? &values[i] : NULL);
            present[i] = false;
        }
    }
    size_t count = 0;
    for (int i = 0; i < 1000; i++)
        count += present[i];
    assert_int_equal(map.count, count);
    cb_map_free(&map);
}

TEST(a_chunk_gives_back_its_blocks_at_every_palette_size)
{
    static const int SIZES[] = {1, 2, 3, 4, 5, 16, 17, 256, 257, 4096};
    cb_world *world = cb_world_create();
    require(world);
    for (int i = 0; i < 4096; i++) {
        char name[16];
        cb_block block;
        snprintf(name, sizeof name, "kind%d", i);
        require(cb_world_add_block(world, name, (cb_block_class)(i % 3), &block, NULL));
    }
    for (size_t s = 0; s < sizeof SIZES / sizeof *SIZES; s++) {
        cb_block blocks[CB_CHUNK_BLOCKS];
        cb_block back[CB_CHUNK_BLOCKS];
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = (cb_block)(1 + i * 7 % SIZES[s]);
        cb_chunk *chunk = cb_chunk_create(&world->blocks, blocks, false);
        require(chunk);
        assert_int_equal(chunk->palette_count, SIZES[s]);
        cb_chunk_unpack(chunk, back);
        assert_memory_equal(back, blocks, sizeof blocks);
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
            assert_int_equal(cb_chunk_block(chunk, i), blocks[i]);
            assert_int_equal(chunk->opaque[i / 16] >> i % 16 & 1, (blocks[i] - 1) % 3 == CB_OPAQUE);
            assert_int_equal(chunk->clear[i / 16] >> i % 16 & 1, (blocks[i] - 1) % 3 == CB_CLEAR);
        }
        cb_chunk_release(chunk);
    }
    cb_world_destroy(world);
}

static void check_block_faces(const cb_world *world, const cb_snapshot *snapshot, int index)
{
    const int32_t at[3] = {index & 15, index >> 8, index >> 4 & 15};
    const cb_block own = cb_world_block_at(world, at[0], at[1], at[2]);
    bool any = false;
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_chunk_pos next = cb_pos_step((cb_chunk_pos){at[0], at[1], at[2]}, side);
        const cb_block other = cb_world_block_at(world, next.x, next.y, next.z);
        const bool face = own != 0 && own != BARRIER && other != STONE && other != own;
        assert_int_equal(snapshot->faces[side][index / 16] >> at[0] & 1, face);
        any |= face;
        if (at[side / 2] == (side & 1 ? 15 : 0)) {
            const unsigned row = snapshot->border[side][side / 2 == 1 ? at[2] : at[1]];
            assert_int_equal(row >> (side / 2 == 0 ? at[2] : at[0]) & 1, other == STONE);
        }
    }
    assert_int_equal(snapshot->surface[index / 16] >> at[0] & 1, any);
}

TEST(snapshots_agree_with_the_definition_of_a_visible_face)
{
    cb_random random = {2};
    for (int round = 0; round < 100; round++) {
        cb_world *world = new_world();
        for (int i = cb_random_int(&random, 0, 30); i > 0; i--)
            fill(world, random_box(&random), (cb_block)cb_random_int(&random, 0, KINDS - 1));
        const cb_neighbourhood around = cb_world_neighbourhood(world, (cb_chunk_pos){0, 0, 0});
        cb_snapshot snapshot;
        cb_snapshot_take(&snapshot, &around);
        for (int index = 0; index < CB_CHUNK_BLOCKS; index++)
            check_block_faces(world, &snapshot, index);
        cb_world_destroy(world);
    }
}

static bool same_snapshot(const cb_world *a, const cb_world *b, cb_chunk_pos pos)
{
    cb_snapshot snapshots[2];
    const cb_neighbourhood around[2] = {cb_world_neighbourhood(a, pos),
                                        cb_world_neighbourhood(b, pos)};
    cb_snapshot_take(&snapshots[0], &around[0]);
    cb_snapshot_take(&snapshots[1], &around[1]);
    return memcmp(snapshots[0].faces, snapshots[1].faces, sizeof snapshots->faces) == 0 &&
           memcmp(snapshots[0].opaque, snapshots[1].opaque, sizeof snapshots->opaque) == 0;
}

TEST(an_edit_fills_its_box_and_names_every_chunk_whose_faces_change)
{
    cb_random random = {3};
    cb_world *world = new_world();
    for (int round = 0; round < 60; round++) {
        cb_world *before = cb_world_copy(world);
        const cb_block_box box = random_box(&random);
        const cb_block block = (cb_block)cb_random_int(&random, 0, KINDS - 1);
        cb_pos_list affected = {0};
        require(before && cb_world_fill(world, &box, block, &affected, NULL));
        cb_pos_list_sort(&affected);
        for (int i = 0; i < 343; i++) {
            const cb_chunk_pos pos = {i % 7 - 3, i / 7 % 7 - 3, i / 49 - 3};
            assert_true(cb_pos_list_has(&affected, pos) || same_snapshot(before, world, pos));
        }
        for (int i = 0; i < 2000; i++) {
            int32_t at[3];
            bool inside = true;
            for (int axis = 0; axis < 3; axis++) {
                at[axis] = cb_random_int(&random, box.min[axis] - 2, box.max[axis] + 1);
                inside &= at[axis] >= box.min[axis] && at[axis] < box.max[axis];
            }
            assert_int_equal(cb_world_block_at(world, at[0], at[1], at[2]),
                             inside ? block : cb_world_block_at(before, at[0], at[1], at[2]));
        }
        cb_pos_list_free(&affected);
        cb_world_destroy(before);
    }
    cb_world_destroy(world);
}

TEST(an_edit_inside_a_chunk_affects_that_chunk_alone)
{
    cb_world *world = new_world();
    fill(world, (cb_block_box){{-160, -160, -160}, {160, 160, 160}}, STONE);
    assert_ptr_equal(cb_world_chunk(world, (cb_chunk_pos){-10, 0, 3}),
                     cb_world_chunk(world, (cb_chunk_pos){9, 9, 9}));
    cb_pos_list affected = {0};
    require(cb_world_fill(world, &(cb_block_box){{1, 1, 1}, {15, 15, 15}}, 0, &affected, NULL));
    assert_int_equal(affected.count, 1);
    cb_pos_list_free(&affected);
    cb_world_destroy(world);
}

TEST(a_hash_follows_contents_and_not_block_numbers)
{
    const cb_block_box box = {{-3, 0, 0}, {20, 5, 5}};
    cb_world *a = new_world();
    cb_world *b = cb_world_create();
    cb_block glass;
    cb_block solid_glass;
    require(b && cb_world_add_block(b, "glass", CB_CLEAR, &glass, NULL) &&
            cb_world_add_block(b, "glass", CB_OPAQUE, &solid_glass, NULL));
    fill(a, (cb_block_box){{100, 0, 0}, {101, 1, 1}}, STONE);
    fill(a, box, GLASS);
    fill(b, box, glass);
    assert_int_not_equal(cb_world_hash(a), cb_world_hash(b));
    fill(a, (cb_block_box){{100, 0, 0}, {101, 1, 1}}, 0);
    assert_int_equal(cb_world_hash(a), cb_world_hash(b));
    fill(b, box, solid_glass);
    assert_int_not_equal(cb_world_hash(a), cb_world_hash(b));
    fill(b, box, glass);
    require(cb_world_add_entity(b, (cb_chunk_pos){0, 0, 0}, NULL));
    assert_int_not_equal(cb_world_hash(a), cb_world_hash(b));
    cb_world_destroy(a);
    cb_world_destroy(b);
}

TEST(what_is_past_a_limit_is_refused)
{
    cb_world *world = new_world();
    cb_error error;
    assert_false(
        cb_world_fill(world, &(cb_block_box){{0, 0, 0}, {9000, 9000, 9000}}, STONE, NULL, &error));
    assert_int_equal(error.status, CB_ERR_LIMIT);
    assert_false(cb_world_add_entity(world, (cb_chunk_pos){INT32_MIN, 0, 0}, &error));
    assert_int_equal(error.status, CB_ERR_LIMIT);
    const cb_block blocks[CB_CHUNK_BLOCKS] = {[77] = KINDS};
    assert_false(cb_world_set_chunk(world, (cb_chunk_pos){0, 0, 0}, blocks, false, &error));
    assert_int_equal(error.status, CB_ERR_INPUT);
    assert_int_equal(world->chunks.count, 0);
    cb_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_through_puts_and_removes),
        cmocka_unit_test(a_chunk_gives_back_its_blocks_at_every_palette_size),
        cmocka_unit_test(snapshots_agree_with_the_definition_of_a_visible_face),
        cmocka_unit_test(an_edit_fills_its_box_and_names_every_chunk_whose_faces_change),
        cmocka_unit_test(an_edit_inside_a_chunk_affects_that_chunk_alone),
        cmocka_unit_test(a_hash_follows_contents_and_not_block_numbers),
        cmocka_unit_test(what_is_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
