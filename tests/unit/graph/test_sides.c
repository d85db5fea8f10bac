/* The bit-parallel floods and their short cuts, against floods that take one block at a time. */
#include <string.h>

#include "base/pos.h"
#include "lib/cull/graph/ways.h"
#include "support/unit.h"
#include "tool/system/random.h"

#define ALL_PAIRS 0x7fffU

typedef struct shape {
    uint16_t opaque[CB_CHUNK_ROWS];
} shape;

static bool is_opaque(const shape *s, int index)
{
    return s->opaque[index / 16] >> (index % 16) & 1;
}

static void set_block(shape *s, int index, bool opaque)
{
    s->opaque[index / 16] &= (uint16_t) ~(1U << (index % 16));
    s->opaque[index / 16] |= (uint16_t)((unsigned)opaque << (index % 16));
}

static shape uniform(bool opaque)
{
    shape s;
    memset(&s, opaque ? 0xff : 0, sizeof s);
    return s;
}

/* Steps only toward `allowed` sides. Makes the blocks that it reaches opaque, and returns the sides
 * that it could step out through. */
static unsigned plain_flood(shape *s, int start, unsigned allowed)
{
    int stack[CB_CHUNK_BLOCKS], count = 0;
    unsigned sides = 0;
    set_block(s, start, true);
    for (stack[count++] = start; count > 0;) {
        const int index = stack[--count];
        for (int side = 0; side < CB_SIDES; side++) {
            const cb_chunk_pos to =
                cb_pos_step((cb_chunk_pos){index & 15, index >> 8, index >> 4 & 15}, side);
            const int next = cb_block_index(to.x, to.y, to.z);
            if (!(allowed >> side & 1))
                continue;
            if ((to.x | to.y | to.z) & ~15) {
                sides |= 1U << side;
            } else if (!is_opaque(s, next)) {
                set_block(s, next, true);
                stack[count++] = next;
            }
        }
    }
    return sides;
}

/* Checks the pairs, and a flood from every body of open blocks. Returns the pairs. */
static unsigned check(shape s)
{
    cb_open_blocks open;
    cb_open_blocks_init(&open, s.opaque);
    const unsigned open_sides = cb_sides_open(&open);
    unsigned pairs = 0, any_sides = 0;
    for (int n = 0; n < CB_CHUNK_BLOCKS; n++) {
        const int index = n * 2731 % CB_CHUNK_BLOCKS; /* so that floods start all over a body */
        if (is_opaque(&s, index))
            continue;
        const unsigned sides = plain_flood(&s, index, CB_ALL_SIDES);
        assert_int_equal(cb_sides_from_block(&open, open_sides, index), sides);
        any_sides |= sides;
        for (int a = 0; a < CB_SIDES; a++) {
            for (int b = 0; b < a; b++)
                pairs |= (sides >> a & sides >> b & 1) << cb_side_pair(a, b);
        }
    }
    assert_int_equal(open_sides, any_sides);
    assert_int_equal(cb_sides_joined(&open), pairs);
    return pairs;
}

/* The axes along which paths from the open blocks `first` to `last` leave the chunk. With an
 * `entry` axis, only blocks on the side that it enters by count. */
static unsigned plain_exits(shape s, const cb_octant *octant, int entry, int first, int last)
{
    const int *exit = octant->exit_side;
    unsigned sides = 0;
    for (int index = first; index <= last; index++) {
        const int at[3] = {index & 15, index >> 8, index >> 4 & 15};
        if (!is_opaque(&s, index) && (entry < 0 || at[entry] == (octant->step[entry] < 0) * 15))
            sides |= plain_flood(&s, index, 1U << exit[0] | 1U << exit[1] | 1U << exit[2]);
    }
    return (sides >> exit[0] & 1) | (sides >> exit[1] & 1) << 1 | (sides >> exit[2] & 1) << 2;
}

static void check_monotone(const shape *s, int block)
{
    cb_open_blocks open;
    cb_open_blocks_init(&open, s->opaque);
    const uint64_t ways = cb_ways_monotone(&open);
    assert_int_equal(ways & ~cb_ways_of_pairs(cb_sides_joined(&open)), 0);
    for (int index = 0; index < 8; index++) {
        const cb_octant octant = cb_octant_of(index);
        for (int in = 0; in < 3; in++)
            assert_int_equal(cb_octant_exits(&octant, ~ways, 1U << in),
                             plain_exits(*s, &octant, in, 0, CB_CHUNK_BLOCKS - 1));
        assert_int_equal(cb_ways_from_block(&open, &octant, block),
                         plain_exits(*s, &octant, -1, block, block));
    }
}

TEST(an_empty_chunk_joins_every_pair_and_a_full_one_none)
{
    assert_int_equal(check(uniform(false)), ALL_PAIRS);
    assert_int_equal(check(uniform(true)), 0);
}

TEST(one_open_block_joins_only_the_sides_that_meet_there)
{
    int on_edges = 0, on_corners = 0;
    for (int index = 0; index < CB_CHUNK_BLOCKS; index++) {
        shape s = uniform(true);
        set_block(&s, index, false);
        const int pairs = __builtin_popcount(check(s));
        on_edges += pairs == 1;
        on_corners += pairs == 3;
    }
    assert_int_equal(on_edges, 12 * 14);
    assert_int_equal(on_corners, 8);
}

TEST(a_wall_parts_its_two_sides_until_it_has_a_hole)
{
    static const int shifts[3] = {0, 8, 4};
    for (int axis = 0; axis < 3; axis++) {
        for (int at = 0; at < CB_CHUNK_SIZE; at++) {
            const unsigned across = 1U << cb_side_pair(axis * 2, axis * 2 + 1);
            shape s = uniform(false);
            for (int index = 0; index < CB_CHUNK_BLOCKS; index++)
                set_block(&s, index, (index >> shifts[axis] & 15) == at);
            assert_false(check(s) & across);
            set_block(&s, (0x5a7 & ~(15 << shifts[axis])) | at << shifts[axis], false);
            assert_true(check(s) & across);
        }
    }
}

TEST(blocks_that_meet_only_at_an_edge_are_not_joined)
{
    shape s;
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        s.opaque[row] = (row ^ row >> 4) & 1 ? 0x5555 : 0xaaaa;
    for (int axis = 0; axis < 3; axis++)
        assert_false(check(s) >> cb_side_pair(axis * 2, axis * 2 + 1) & 1);
}

TEST(floods_agree_on_noise_and_on_winding_tunnels)
{
    cb_random random = {1};
    for (int round = 0; round < 1500; round++) {
        shape s = uniform(true);
        /* Open blocks begin to span a chunk at a share of about 0.31. */
        const double share = round % 2 ? cb_random_real(&random, 0, 0.45) : 0;
        for (int index = 0; share > 0 && index < CB_CHUNK_BLOCKS; index++)
            set_block(&s, index, cb_random_real(&random, 0, 1) >= share);
        for (int tunnels = cb_random_int(&random, 0, 4); tunnels > 0; tunnels--) {
            cb_chunk_pos at = {cb_random_int(&random, 0, 15), 7, cb_random_int(&random, 0, 15)};
            for (int step = 0, side = 0; step < 60; step++) {
                side = step % 4 ? side : cb_random_int(&random, 0, 5);
                at = cb_pos_step(at, side);
                set_block(&s, cb_block_index(at.x, at.y, at.z), false);
            }
        }
        check(s);
    }
}

TEST(monotone_paths_agree_with_a_flood_that_never_turns_back)
{
    cb_random random = {6};
    for (int round = 0; round < 300; round++) {
        /* Such paths begin to span a chunk at a share of about 0.44. */
        const double share = cb_random_real(&random, 0.1, 0.6);
        shape s = uniform(true);
        for (int index = 0; index < CB_CHUNK_BLOCKS; index++)
            set_block(&s, index, cb_random_real(&random, 0, 1) >= share);
        const int block = cb_random_int(&random, 0, CB_CHUNK_BLOCKS - 1);
        set_block(&s, block, false);
        check_monotone(&s, block);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_chunk_joins_every_pair_and_a_full_one_none),
        cmocka_unit_test(one_open_block_joins_only_the_sides_that_meet_there),
        cmocka_unit_test(a_wall_parts_its_two_sides_until_it_has_a_hole),
        cmocka_unit_test(blocks_that_meet_only_at_an_edge_are_not_joined),
        cmocka_unit_test(floods_agree_on_noise_and_on_winding_tunnels),
        cmocka_unit_test(monotone_paths_agree_with_a_flood_that_never_turns_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
