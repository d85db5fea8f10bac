#include "lib/world/snapshot.h"

#include <string.h>

#include "base/bits.h"

static const uint16_t NO_ROWS[CB_CHUNK_ROWS] = {0};

cb_neighbourhood cb_world_neighbourhood(const cb_world *world, cb_chunk_pos pos)
{
    cb_neighbourhood around = {.pos = pos, .centre = cb_world_chunk(world, pos)};
    for (int side = 0; side < CB_SIDES; side++)
        around.sides[side] = cb_world_chunk(world, cb_pos_step(pos, side));
    return around;
}

/* Sets each block's bit to that of the block beside it, which may be in the chunk `beyond`. */
static void look_aside(uint16_t *restrict out, const uint16_t *own, const uint16_t *beyond,
                       int side)
{
    switch (side) {
    case CB_NEG_X:
        for (int row = 0; row < CB_CHUNK_ROWS; row++)
            out[row] = (uint16_t)(own[row] << 1 | beyond[row] >> 15);
        break;
    case CB_POS_X:
        for (int row = 0; row < CB_CHUNK_ROWS; row++)
            out[row] = (uint16_t)(own[row] >> 1 | beyond[row] << 15);
        break;
    case CB_NEG_Y:
        memcpy(out, beyond + 240, 16 * sizeof *out);
        memcpy(out + 16, own, 240 * sizeof *out);
        break;
    case CB_POS_Y:
        memcpy(out, own + 16, 240 * sizeof *out);
        memcpy(out + 240, beyond, 16 * sizeof *out);
        break;
    case CB_NEG_Z:
        memcpy(out + 1, own, 255 * sizeof *out);
        for (int row = 0; row < CB_CHUNK_ROWS; row += 16)
            out[row] = beyond[row + 15];
        break;
    default:
        memcpy(out, own + 1, 255 * sizeof *out);
        for (int row = 0; row < CB_CHUNK_ROWS; row += 16)
            out[row + 15] = beyond[row];
    }
}

static void take_border(uint16_t border[16], const cb_chunk *beyond, int side)
{
    const int layer = side & 1 ? 0 : 15;
    const int count = beyond ? beyond->opaque_count : 0;
    if (count == 0 || count == CB_CHUNK_BLOCKS) {
        memset(border, count ? 0xff : 0, 16 * sizeof *border);
    } else if (side / 2 == 0) {
        /* One multiplication gathers a bit from each of four rows. */
        for (int y = 0; y < 16; y++) {
            unsigned bits = 0;
            for (int z = 0; z < 16; z += 4) {
                uint64_t rows;
                memcpy(&rows, beyond->opaque + y * 16 + z, sizeof rows);
                const uint64_t column = (rows >> layer) & 0x0001000100010001U;
                bits |= (unsigned)((column * 0x1000200040008000U) >> 60) << z;
            }
            border[y] = (uint16_t)bits;
        }
    } else {
        for (int i = 0; i < 16; i++)
            border[i] = beyond->opaque[side / 2 == 1 ? layer * 16 + i : i * 16 + layer];
    }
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
    look_aside(opaque_beside, snapshot->opaque, beyond ? beyond->opaque : NO_ROWS, side);
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        faces[row] = snapshot->opaque[row] & ~opaque_beside[row];
    if (!snapshot->clear_count)
        return;
    uint16_t clear_beside[CB_CHUNK_ROWS];
    look_aside(clear_beside, snapshot->clear, beyond ? beyond->clear : NO_ROWS, side);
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
    for (int side = 0; side < CB_SIDES; side++)
        take_border(snapshot->border[side], around->sides[side], side);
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
