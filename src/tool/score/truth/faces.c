#include "tool/score/truth/faces.h"

#include <stdlib.h>

#include "tool/system/memory.h"
#include "tool/system/random.h"
#include "tool/worlds/world.h"

/* For faces across each axis, the axes that a slice's rows and bits run along. */
static const int row_axis[3] = {1, 2, 1};
static const int bit_axis[3] = {2, 0, 0};

typedef uint16_t slice[CB_CHUNK_SIZE];

static uint64_t key_of(const cb_world *world, const cb_neighbourhood *around)
{
    uint64_t key = around->centre ? cb_chunk_hash(&world->blocks, around->centre) : 0;
    for (int side = 0; side < CB_SIDES; side++)
        key = cb_mix64(key + 1) ^
              (around->sides[side] ? cb_chunk_hash(&world->blocks, around->sides[side]) : 0);
    return key;
}

/* Sorts one side's faces by layer, clear ones apart from opaque ones. */
static void cut_slices(const cb_snapshot *snapshot, int side, slice slices[CB_CHUNK_SIZE][2])
{
    const int axis = side / 2;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        for (unsigned bits = snapshot->faces[side][row]; bits; bits &= bits - 1) {
            const int at[3] = {__builtin_ctz(bits), row >> 4, row & 15};
            const int opaque = (snapshot->opaque[row] >> at[0]) & 1;
            slices[at[axis]][opaque][at[row_axis[axis]]] |= 1U << at[bit_axis[axis]];
        }
    }
}

/* Empties the slice into rectangles, and returns the end of them. */
static cb_face *merge_slice(slice rows, int axis, int plane, bool opaque, cb_face *out)
{
    for (int row = 0; row < CB_CHUNK_SIZE; row++) {
        while (rows[row]) {
            const int start = __builtin_ctz(rows[row]);
            const int length = __builtin_ctz(~((unsigned)rows[row] >> start));
            const unsigned run = ((1U << length) - 1) << start;
            int end = row;
            for (; end < CB_CHUNK_SIZE && (rows[end] & run) == run; end++)
                rows[end] &= ~run;
            out->min[axis] = out->max[axis] = plane;
            out->min[row_axis[axis]] = row;
            out->max[row_axis[axis]] = end;
            out->min[bit_axis[axis]] = start;
            out->max[bit_axis[axis]] = start + length;
            out->opaque = opaque;
            out++;
        }
    }
    return out;
}

static cb_face *merge_side(const cb_snapshot *snapshot, int side, cb_face *out)
{
    slice slices[CB_CHUNK_SIZE][2] = {0};
    cut_slices(snapshot, side, slices);
    const int positive = side & 1;
    for (int i = 0; i < CB_CHUNK_SIZE; i++) {
        const int layer = positive ? CB_CHUNK_SIZE - 1 - i : i;
        for (int opaque = 0; opaque < 2; opaque++)
            out = merge_slice(slices[layer][opaque], side / 2, layer + positive, opaque, out);
    }
    return out;
}

static cb_faces *build_faces(const cb_world *world, const cb_neighbourhood *around)
{
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, around);
    const size_t most =
        snapshot.has_faces ? CB_SIDES * (size_t)(snapshot.opaque_count + snapshot.clear_count) : 0;
    cb_faces *faces = cb_new_unset(sizeof *faces + most * sizeof(cb_face));
    *faces = (cb_faces){.key = key_of(world, around), .has_entity = snapshot.has_entity};
    if (most == 0)
        return faces;

    cb_face *end = faces->items;
    for (int side = 0; side < CB_SIDES; side++) {
        end = merge_side(&snapshot, side, end);
        faces->first[side + 1] = (uint32_t)(end - faces->items);
    }
    cb_faces *smaller = realloc(faces, sizeof *faces + faces->first[CB_SIDES] * sizeof(cb_face));
    return smaller ? smaller : faces;
}

/* Two threads may both build a chunk's faces; the first to finish wins. */
const cb_faces *cb_target_faces(cb_target *target, const cb_world *world)
{
    cb_faces *current = atomic_load(&target->faces);
    if (current)
        return current;
    const cb_neighbourhood around = cb_world_neighbourhood(world, target->pos);
    const bool unchanged = target->known && target->known->key == key_of(world, &around);
    cb_faces *faces = unchanged ? target->known : build_faces(world, &around);
    if (atomic_compare_exchange_strong(&target->faces, &current, faces))
        return faces;
    if (!unchanged)
        free(faces);
    return current;
}
