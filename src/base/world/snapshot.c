#include "base/world/snapshot.h"

#include <string.h>

#include "base/bits.h"
#include "base/rows.h"

cb_neighbourhood cb_world_neighbourhood(const cb_world *world, cb_chunk_pos pos)
{
    cb_neighbourhood around = {.pos = pos, .centre = cb_world_chunk(world, pos)};
    for (int side = 0; side < CB_SIDES; side++)
        around.sides[side] = cb_world_chunk(world, cb_pos_step(pos, side));
    return around;
}

/* The layer of a neighbour's rows, which have `count` bits set, that touches a chunk's side. */
static void take_border(uint16_t border[16], const uint16_t *rows, int count, int side)
{
    if (count == 0 || count == CB_CHUNK_BLOCKS)
        memset(border, count ? 0xff : 0, 16 * sizeof *border);
    else
        cb_rows_layer(border, rows, side ^ 1);
}

/* Of the 64 blocks in four rows, those in the layer on a side. */
static uint64_t edge_bits(int word, int side)
{
    const int layer = side & 1 ? 15 : 0;
    if (side / 2 == 0)
        return (uint64_t)0x0001000100010001U << layer;
    if (side / 2 == 1)
        return word / 4 == layer ? UINT64_MAX : 0;
    return word % 4 == layer / 4 ? (uint64_t)0xffff << layer % 4 * 16 : 0;
}

static void add_face(cb_snapshot *snapshot, int side, int index)
{
    snapshot->faces[side][index >> 4] |= (uint16_t)(1 << (index & 15));
}

/* Adds the faces between clear blocks of different names. A pair within the chunk is met once, on
 * the positive side, which is taken second, and both its blocks get their face. */
static void add_seams(cb_snapshot *snapshot, const cb_neighbourhood *around,
                      const uint16_t *clear_beside, int side)
{
    static const int SHIFTS[3] = {0, 8, 4};
    const cb_chunk *centre = around->centre;
    const cb_chunk *beyond = around->sides[side];
    const bool within = side & 1 && !centre->only_clear;
    const bool across = beyond && beyond->clear_count &&
                        (!centre->only_clear || beyond->only_clear != centre->only_clear);
    if (!within && !across)
        return;
    const int step = side & 1 ? 1 << SHIFTS[side / 2] : -(1 << SHIFTS[side / 2]);
    for (int word = 0; word < CB_CHUNK_ROWS / 4; word++) {
        uint64_t own;
        uint64_t beside;
        memcpy(&own, centre->clear + word * 4, sizeof own);
        memcpy(&beside, clear_beside + word * 4, sizeof beside);
        const uint64_t both = own & beside;
        if (!both)
            continue;
        const uint64_t edge = edge_bits(word, side);
        for (uint64_t bits = across ? both & edge : 0; bits; bits &= bits - 1) {
            const int index = word * 64 + cb_ctz64(bits);
            if (cb_chunk_block(beyond, index - 15 * step) != cb_chunk_block(centre, index))
                add_face(snapshot, side, index);
        }
        for (uint64_t bits = within ? both & ~edge : 0; bits; bits &= bits - 1) {
            const int index = word * 64 + cb_ctz64(bits);
            if (cb_chunk_block(centre, index + step) != cb_chunk_block(centre, index)) {
                add_face(snapshot, side, index);
                add_face(snapshot, side ^ 1, index + step);
            }
        }
    }
}

static void take_faces(cb_snapshot *snapshot, const cb_neighbourhood *around, int side)
{
    const cb_chunk *beyond = around->sides[side];
    uint16_t *faces = snapshot->faces[side];
    uint16_t opaque_beside[CB_CHUNK_ROWS];
    cb_rows_beside(opaque_beside, snapshot->opaque, snapshot->border[side], side);
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        faces[row] = snapshot->opaque[row] & ~opaque_beside[row];
    if (!snapshot->clear_count)
        return;
    uint16_t clear_border[CB_CHUNK_SIZE] = {0}, clear_beside[CB_CHUNK_ROWS];
    if (beyond)
        take_border(clear_border, beyond->clear, beyond->clear_count, side);
    cb_rows_beside(clear_beside, snapshot->clear, clear_border, side);
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        faces[row] |= snapshot->clear[row] & ~(opaque_beside[row] | clear_beside[row]);
    add_seams(snapshot, around, clear_beside, side);
}

void cb_snapshot_take(cb_snapshot *snapshot, const cb_neighbourhood *around)
{
    const cb_chunk *centre = around->centre;
    if (!centre)
        memset(snapshot, 0, sizeof *snapshot);
    snapshot->pos = around->pos;
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_chunk *beyond = around->sides[side];
        take_border(snapshot->border[side], beyond ? beyond->opaque : NULL,
                    beyond ? beyond->opaque_count : 0, side);
    }
    if (!centre)
        return;

    snapshot->has_entity = centre->has_entity;
    snapshot->opaque_count = centre->opaque_count;
    snapshot->clear_count = centre->clear_count;
    memcpy(snapshot->opaque, centre->opaque, sizeof snapshot->opaque);
    memcpy(snapshot->clear, centre->clear, sizeof snapshot->clear);
    for (int side = 0; side < CB_SIDES; side++)
        take_faces(snapshot, around, side);
    uint16_t any = 0;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        uint16_t surface = 0;
        for (int side = 0; side < CB_SIDES; side++)
            surface |= snapshot->faces[side][row];
        snapshot->surface[row] = surface;
        any |= surface;
    }
    snapshot->has_faces = any != 0;
}

cb_chunk_rows cb_snapshot_rows(const cb_snapshot *snapshot)
{
    cb_chunk_rows rows = {
        .size = sizeof rows,
        .pos = snapshot->pos,
        .opaque = snapshot->opaque,
        .drawn = snapshot->clear_count ? snapshot->clear : NULL,
        .has_entity = snapshot->has_entity,
        .clear_faces = snapshot->clear_count ? (const uint16_t *)snapshot->faces : NULL,
    };
    for (int side = 0; side < CB_SIDES; side++)
        rows.borders[side] = snapshot->border[side];
    return rows;
}
