/* Greedy meshing on rows of bits, after Erik Johansson's binary-greedy-meshing. The greedy mesher
 * cuts the same rectangles one block at a time, and is this one's specification. */
#include <string.h>

#include "base/bits.h"
#include "base/lanes.h"
#include "base/world/snapshot.h"

#define PITCH 24

/* Faces that look one way and may merge. For sides along y and z, rows[y * PITCH + z] holds x in
 * its bits. For sides along x the bits would run through the slices, so those are turned to rows[x
 * * PITCH + z] with y in the bits. The rows past 15, either way, stay empty and stop every
 * rectangle at the chunk's edge. */
typedef union face_rows {
    uint16_t rows[18 * PITCH];
    cb_lanes halves[18][PITCH / 8];
} face_rows;

static cb_lanes load_lanes(const uint16_t *rows)
{
    cb_lanes loaded;
    memcpy(&loaded, rows, sizeof loaded);
    return loaded;
}

/* Returns whether any face is left. */
static bool select_faces(face_rows *out, const uint16_t *faces, const uint16_t *blocks)
{
    cb_lanes any = {0};
    CB_UNROLL(8)
    for (int i = 0; i < 32; i++) {
        const cb_lanes selected =
            cb_lanes_and(load_lanes(faces + i * 8), load_lanes(blocks + i * 8));
        out->halves[i / 2][i % 2] = selected;
        any = cb_lanes_or(any, selected);
    }
    uint64_t words[2];
    memcpy(words, &any, sizeof words);
    return (words[0] | words[1]) != 0;
}

static inline void swap_blocks(face_rows *faces, int half, int step, uint16_t mask)
{
    CB_UNROLL(8)
    for (int pair = 0; pair < 8; pair++) {
        const int i = pair / step * 2 * step + pair % step;
        cb_lanes *low = &faces->halves[i][half];
        cb_lanes *high = &faces->halves[i + step][half];
        const cb_lanes swap = cb_lanes_mask(cb_lanes_xor(cb_lanes_right(*low, step), *high), mask);
        *low = cb_lanes_xor(*low, cb_lanes_left(swap, step));
        *high = cb_lanes_xor(*high, swap);
    }
}

/* A 16x16 bit transpose in each lane (Warren, Hacker's Delight, 7-3). */
static void transpose(face_rows *faces)
{
    for (int half = 0; half < 2; half++) {
        swap_blocks(faces, half, 8, 0x00ff);
        swap_blocks(faces, half, 4, 0x0f0f);
        swap_blocks(faces, half, 2, 0x3333);
        swap_blocks(faces, half, 1, 0x5555);
    }
}

/* Bit z * 16 + i of the four words says that rows[i * PITCH + z] has a face. */
static void find_rows(const face_rows *faces, uint64_t found[4])
{
    for (int half = 0; half < 2; half++) {
        cb_lanes empty = {0};
        CB_UNROLL(16)
        for (int i = 15; i >= 0; i--)
            empty = cb_lanes_push_zero(empty, faces->halves[i][half]);
        for (int word = 0; word < 2; word++) {
            uint64_t bits = 0;
            for (int lane = 0; lane < 4; lane++)
                bits |= (uint64_t)CB_LANE(empty, word * 4 + lane) << (16 * lane);
            found[half * 2 + word] = ~bits;
        }
    }
}

/* A quad's first eight bytes as one little-endian word, so that it is built in a register. */
#define FIELD(member, value) ((uint64_t)(value) << 8 * offsetof(cb_quad, member))
_Static_assert(offsetof(cb_quad, block) == sizeof(uint64_t), "the block follows eight bytes");

/* Takes a run from each following row that has all of it, and returns how many did. Most rectangles
 * stop within two rows, so one branch covers both. */
static inline uint64_t grow(uint16_t *row, size_t stride, unsigned run)
{
    const unsigned second = !(run & ~row[stride]);
    row[stride] ^= run & (0 - second);
    if (!(second & !(run & ~row[2 * stride])))
        return second;
    uint64_t count = 1;
    for (row += 2 * stride; !(run & ~*row); row += stride, count++)
        *row ^= run;
    return count;
}

/* Stands in for a run in a row that earlier rectangles have emptied. It grows into nothing, and its
 * quad is overwritten, which is cheaper than a branch that cannot be predicted. */
#define NO_RUN (1U << 17)

/* Each turn takes one rectangle. `axis` is a constant wherever this is inlined. */
static inline cb_quad *merge(face_rows *faces, int axis, uint64_t common, cb_quad *out)
{
    /* All but the length of the run starts at 1. */
    common |= FIELD(size[2], 1) | (axis == 0 ? FIELD(size[0], 1) : FIELD(size[1], 1));
    uint64_t found[4];
    find_rows(faces, found);
    for (size_t word = 0; word < 4; word++) {
        for (uint64_t rows = found[word]; rows;) {
            const size_t i = (unsigned)cb_ctz64(rows) % 16;
            const size_t z = word * 4 + (unsigned)cb_ctz64(rows) / 16;
            uint16_t *row = &faces->rows[i * PITCH + z];
            const unsigned bits = *row | NO_RUN;
            /* Adding its lowest bit carries through the first run and sets the bit after it. */
            const unsigned carried = bits + (bits & (0 - bits));
            const unsigned first = cb_ctz32(bits);
            const unsigned length = cb_ctz32(carried) - first;
            const uint16_t rest = bits & carried;
            *row = rest;
            rows &= rows - (rest == 0);
            const uint64_t more = grow(row, axis == 2 ? PITCH : 1, bits & ~carried);
            const uint64_t quad =
                common + FIELD(min[2], z) +
                (axis == 2 ? FIELD(size[1], more) : FIELD(size[2], more)) +
                (axis == 0 ? FIELD(min[0], i) + FIELD(min[1], first) + FIELD(size[1], length)
                           : FIELD(min[1], i) + FIELD(min[0], first) + FIELD(size[0], length));
            memcpy(out, &quad, sizeof quad);
            out->block = 0;
            out += bits != NO_RUN;
        }
    }
    return out;
}

static cb_quad *mesh_class(const cb_snapshot *snapshot, bool opaque, cb_quad *out)
{
    const uint16_t *blocks = opaque ? snapshot->opaque : snapshot->clear;
    face_rows faces = {0};
    for (int side = 0; side < CB_SIDES; side++) {
        if (!select_faces(&faces, snapshot->faces[side], blocks))
            continue;
        const uint64_t common = FIELD(side, side) | FIELD(opaque, opaque);
        if (side / 2 == 0) {
            transpose(&faces);
            out = merge(&faces, 0, common, out);
        } else if (side / 2 == 1) {
            out = merge(&faces, 1, common, out);
        } else {
            out = merge(&faces, 2, common, out);
        }
    }
    return out;
}

size_t cb_mesh_snapshot(const cb_snapshot *snapshot, cb_quad *quads)
{
    cb_quad *out = quads;
    if (snapshot->has_faces && snapshot->opaque_count)
        out = mesh_class(snapshot, true, out);
    if (snapshot->has_faces && snapshot->clear_count)
        out = mesh_class(snapshot, false, out);
    return (size_t)(out - quads);
}
