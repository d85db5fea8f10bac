/* Worlds in which much is hidden and much is only just seen. Each draw from the generator is a
 * statement of its own, since C leaves the order of operands to the compiler. */
#include "base/array.h"
#include "unit/property/scenario.h"

static void add(scenario *self, cb_block_box box, cb_block block)
{
    for (int a = 0; a < 3; a++) {
        if (box.min[a] >= box.max[a])
            return;
    }
    if (self->box_count < SCENARIO_MAX_BOXES)
        self->boxes[self->box_count++] = (scenario_box){box, block};
}

static cb_block_box whole(const scenario *self)
{
    const int32_t *reach = self->reach;
    return (cb_block_box){{-reach[0], -reach[1], -reach[2]}, {reach[0], reach[1], reach[2]}};
}

/* Often on or beside a multiple of 2, 4, 8 or 16, where cullers' cells meet. */
static int32_t coordinate(cb_random *random, int32_t low, int32_t high)
{
    static const int32_t grids[] = {1, 1, 2, 4, 8, 16, 16}, nudges[] = {0, 0, 0, 0, -1, 1};
    const int32_t grid = PICK(random, grids), nudge = PICK(random, nudges);
    const int32_t at = (cb_random_int(random, low, high) & -grid) + nudge;
    return CB_MIN(CB_MAX(at, low), high);
}

static cb_block_box box_within(cb_random *random, const cb_block_box *room, int32_t least,
                               int32_t most)
{
    cb_block_box box;
    for (int a = 0; a < 3; a++) {
        box.min[a] = coordinate(random, room->min[a], room->max[a] - 1);
        box.max[a] = coordinate(random, box.min[a] + least, box.min[a] + most);
    }
    return box;
}

/* A pinhole, a window or a long slit, right through the box along one axis. */
static void pierce(scenario *self, cb_random *random, const cb_block_box *solid, int axis)
{
    static const cb_block fillings[] = {AIR, AIR, AIR, AIR, GLASS};
    cb_block_box hole = box_within(random, solid, 1, one_in(random, 3) ? 4 : 1);
    if (one_in(random, 4)) {
        const int along = cb_random_int(random, 0, 2);
        hole.max[along] += cb_random_int(random, 8, 40);
    }
    hole.min[axis] = solid->min[axis];
    hole.max[axis] = solid->max[axis];
    add(self, hole, PICK(random, fillings));
}

static void add_walls(scenario *self, cb_random *random)
{
    static const int32_t thicknesses[] = {1, 1, 1, 2, 2, 4, 8, 16, 20};
    for (int count = cb_random_int(random, 2, 7); count > 0; count--) {
        cb_block_box wall = whole(self);
        const int axis = cb_random_int(random, 0, 2);
        for (int a = 0; a < 3; a++) {
            int32_t *edge = one_in(random, 2) ? &wall.min[a] : &wall.max[a];
            if (a != axis && one_in(random, 3))
                *edge = coordinate(random, wall.min[a] + 1, wall.max[a] - 1);
        }
        wall.min[axis] = coordinate(random, wall.min[axis], wall.max[axis] - 1);
        wall.max[axis] = wall.min[axis] + PICK(random, thicknesses);
        add(self, wall, one_in(random, 8) ? GLASS : STONE);
        for (int holes = cb_random_int(random, 0, 6); holes > 0; holes--)
            pierce(self, random, &wall, axis);
    }
}

/* Chains of hollows, of which some touch only at an edge or a corner. */
static void add_tunnels(scenario *self, cb_random *random)
{
    const cb_block_box all = whole(self);
    for (int count = cb_random_int(random, 2, 5); count > 0; count--) {
        cb_block_box hollow = box_within(random, &all, 3, 24);
        for (int length = cb_random_int(random, 2, 10); length > 0; length--) {
            add(self, hollow, one_in(random, 12) ? WATER : AIR);
            const int axis = cb_random_int(random, 0, 2);
            const int32_t run = cb_random_int(random, 0, 50);
            for (int a = 0; a < 3; a++) {
                const int32_t size = cb_random_int(random, 1, 6) + (a == axis ? run : 0);
                const int32_t joint = coordinate(random, hollow.min[a], hollow.max[a]);
                hollow.min[a] = joint > 0 && !one_in(random, 3) ? joint - size : joint;
                hollow.max[a] = hollow.min[a] + size;
            }
        }
    }
}

static void add_caves(scenario *self, cb_random *random)
{
    add(self, whole(self), STONE);
    add_tunnels(self, random);
}

static void add_hills(scenario *self, cb_random *random)
{
    cb_block_box ground = whole(self);
    ground.max[1] = coordinate(random, -8, 2);
    add(self, ground, one_in(random, 3) ? WATER : STONE);
    for (int count = cb_random_int(random, 3, 8); count > 0; count--) {
        cb_block_box hill = box_within(random, &ground, 12, 50);
        hill.min[1] = ground.min[1];
        hill.max[1] = ground.max[1] - 3;
        for (int terraces = cb_random_int(random, 1, 6); terraces > 0; terraces--) {
            hill.max[1] += cb_random_int(random, 1, 7);
            add(self, hill, STONE);
            hill.min[1] = hill.max[1];
            for (int a = 0; a < 3; a += 2) {
                hill.min[a] += cb_random_int(random, 0, 4);
                hill.max[a] -= cb_random_int(random, 0, 4);
            }
        }
    }
    add_tunnels(self, random);
}

static void add_rooms(scenario *self, cb_random *random)
{
    const cb_block_box all = whole(self);
    for (int count = cb_random_int(random, 3, 10); count > 0; count--) {
        const cb_block_box shell = box_within(random, &all, 5, 40);
        cb_block_box inside = shell;
        for (int a = 0; a < 3; a++) {
            inside.min[a]++;
            inside.max[a]--;
        }
        add(self, shell, BRICK);
        add(self, inside, AIR);
        for (int holes = cb_random_int(random, 0, 3); holes > 0; holes--)
            pierce(self, random, &shell, cb_random_int(random, 0, 2));
    }
}

/* A slanting wall of beams that touch only along their edges, or just fail to. */
static void add_stairs(scenario *self, cb_random *random)
{
    static const int32_t sizes[] = {1, 1, 2, 4, 8};
    const cb_block_box all = whole(self);
    const int along = cb_random_int(random, 0, 2);
    const int32_t size = PICK(random, sizes);
    cb_block_box beam = box_within(random, &all, size, size);
    beam.min[along] = CB_MAX(all.min[along], -40);
    beam.max[along] = CB_MIN(all.max[along], 40);
    for (int count = 0; count < 40 / size + 4; count++) {
        add(self, beam, BRICK);
        const int32_t stride = size + one_in(random, 12);
        for (int a = 0; a < 3; a++) {
            const int32_t step = a == along ? 0 : self->boxes[0].box.min[a] & 1 ? stride : -stride;
            beam.min[a] += step;
            beam.max[a] += step;
        }
    }
}

static void add_boulders(scenario *self, cb_random *random)
{
    const cb_block_box all = whole(self);
    for (int count = cb_random_int(random, 8, 40); count > 0; count--) {
        const cb_block_box box = box_within(random, &all, 2, 26);
        add(self, box, cb_random_int(random, STONE, one_in(random, 3) ? WATER : BRICK));
    }
}

/* Lone blocks, bubbles and entities make chunks that only a few rays can see. */
static void add_specks(scenario *self, cb_random *random)
{
    const cb_block_box all = whole(self);
    for (int count = cb_random_int(random, 10, 90); count > 0; count--) {
        const cb_block_box box = box_within(random, &all, 1, one_in(random, 4) ? 3 : 1);
        add(self, box, cb_random_int(random, AIR, WATER));
    }
    self->entity_count = one_in(random, 2) ? cb_random_int(random, 1, SCENARIO_MAX_ENTITIES) : 0;
    for (int i = 0; i < self->entity_count; i++) {
        const cb_block_box box = box_within(random, &all, 1, 1);
        self->entities[i] = (cb_chunk_pos){cb_chunk_of(box.min[0]), cb_chunk_of(box.min[1]),
                                           cb_chunk_of(box.min[2])};
    }
}

void scenario_make_world(scenario *self, cb_random *random)
{
    typedef void feature(scenario *, cb_random *);
    static feature *const grounds[] = {add_walls, add_walls, add_caves,
                                       add_hills, add_rooms, add_boulders};
    static feature *const extras[] = {add_walls, add_rooms, add_stairs, add_boulders, add_tunnels};

    /* Some worlds are corridors, which reach far with few chunks. */
    const int long_axis = one_in(random, 3) ? cb_random_int(random, 0, 2) : -1;
    for (int a = 0; a < 3; a++) {
        self->reach[a] = a == long_axis ? coordinate(random, 100, 200)
                                        : coordinate(random, 20, long_axis < 0 ? 64 : 32);
    }
    PICK(random, grounds)(self, random);
    for (int count = cb_random_int(random, 0, 2); count > 0; count--)
        PICK(random, extras)(self, random);
    add_specks(self, random);
}
