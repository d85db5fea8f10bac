/* From an engine's own data to a prepared chunk, by way of a snapshot. */
#include "lib/scene/engine_chunk.h"

#include "base/bits.h"
#include "base/rows.h"
#include "base/sized.h"
#include "lib/scene/scene.h"

enum { X, Y, Z };

/* For each axis, the one that numbers a border's rows and the one along its bits. */
static const int BORDER_AXES[3][2] = {{Y, Z}, {Z, X}, {Y, X}};

static bool fail_at(cb_chunk_pos pos, cb_error *error)
{
    return cb_fail_in(error, "chunk %d,%d,%d", (int)pos.x, (int)pos.y, (int)pos.z);
}

/* ---- Faces ---- */

/* Gives every block a face toward each neighbour that is not opaque. */
static void find_faces(cb_snapshot *snapshot)
{
    for (int side = 0; side < CB_SIDES; side++) {
        uint16_t beside[CB_CHUNK_ROWS];
        cb_rows_beside(beside, snapshot->opaque, snapshot->border[side], side);
        for (int row = 0; row < CB_CHUNK_ROWS; row++)
            snapshot->faces[side][row] =
                (snapshot->opaque[row] | snapshot->clear[row]) & (uint16_t)~beside[row];
    }
}

static void sum_up(cb_snapshot *snapshot)
{
    for (int side = 0; side < CB_SIDES; side++)
        for (int row = 0; row < CB_CHUNK_ROWS; row++)
            snapshot->surface[row] |= snapshot->faces[side][row];
    for (int row = 0; row < CB_CHUNK_ROWS; row += 4) {
        uint64_t opaque, clear, surface;
        memcpy(&opaque, snapshot->opaque + row, sizeof opaque);
        memcpy(&clear, snapshot->clear + row, sizeof clear);
        memcpy(&surface, snapshot->surface + row, sizeof surface);
        snapshot->opaque_count += cb_popcount64(opaque);
        snapshot->clear_count += cb_popcount64(clear);
        snapshot->has_faces |= surface != 0;
    }
}

/* ---- Rows of bits ---- */

static bool check_models(const cb_box *models, cb_chunk_pos pos, cb_error *error)
{
    const cb_box own = cb_chunk_box(pos);
    for (int axis = 0; models && axis < 3; axis++)
        if (!(models->min[axis] <= models->max[axis] &&
              models->min[axis] >= own.min[axis] - CB_MAX_OVERHANG &&
              models->max[axis] <= own.max[axis] + CB_MAX_OVERHANG))
            return cb_fail(error, CB_ERR_LIMIT,
                           "its models run from %g to %g along %c; expected a range in world "
                           "space, within %d blocks of the chunk",
                           models->min[axis], models->max[axis], "xyz"[axis], CB_MAX_OVERHANG);
    return true;
}

bool cb_chunk_rows_read(cb_chunk_rows *rows, const cb_chunk_rows *given, cb_error *error)
{
    return CB_READ_SIZED(cb_chunk_rows, has_entity, rows, given, error) &&
           cb_pos_check(rows->pos, error) &&
           ((cb_overhang_check(rows->overhang, error) &&
             check_models(rows->models, rows->pos, error)) ||
            fail_at(rows->pos, error));
}

cb_prepared *cb_scene_prepare_rows(const cb_scene *scene, const cb_chunk_rows *chunk,
                                   cb_error *error)
{
    cb_chunk_rows rows;
    if (!cb_chunk_rows_read(&rows, chunk, error))
        return NULL;
    cb_snapshot snapshot = {.pos = rows.pos, .has_entity = rows.has_entity};
    if (rows.opaque)
        memcpy(snapshot.opaque, rows.opaque, sizeof snapshot.opaque);
    for (int row = 0; rows.drawn && row < CB_CHUNK_ROWS; row++)
        snapshot.clear[row] = rows.drawn[row] & ~snapshot.opaque[row];
    for (int side = 0; side < CB_SIDES; side++)
        if (rows.borders[side])
            memcpy(snapshot.border[side], rows.borders[side], sizeof snapshot.border[side]);
    find_faces(&snapshot);
    for (int side = 0; rows.clear_faces && side < CB_SIDES; side++)
        for (int row = 0; row < CB_CHUNK_ROWS; row++)
            snapshot.faces[side][row] &=
                snapshot.opaque[row] | rows.clear_faces[side * CB_CHUNK_ROWS + row];
    sum_up(&snapshot);

    cb_box overhang;
    bool has_overhang = false;
    for (int row = 0; rows.overhang > 0 && rows.drawn && !rows.models && row < CB_CHUNK_ROWS;
         row++) {
        if (!rows.drawn[row])
            continue;
        const int ends[2] = {cb_ctz32(rows.drawn[row]), 31 - cb_clz32(rows.drawn[row])};
        for (int i = 0; i < 2; i++)
            cb_bounds_add_block(&overhang, &has_overhang, rows.pos, row * 16 + ends[i],
                                rows.overhang);
    }
    return cb_scene_prepare(scene, &snapshot, has_overhang ? &overhang : rows.models, rows.handle,
                            error);
}

/* ---- Arrays of ids ---- */

/* Reads 16 ids, `step` apart, from `offset` ids after `base`. */
static void read_ids(const cb_chunk_blocks *chunk, const void *base, ptrdiff_t offset,
                     ptrdiff_t step, uint32_t ids[CB_CHUNK_SIZE])
{
    if (chunk->id_bytes == 1) {
        for (int i = 0; i < CB_CHUNK_SIZE; i++)
            ids[i] = ((const uint8_t *)base)[offset + i * step];
    } else if (chunk->id_bytes == 2) {
        for (int i = 0; i < CB_CHUNK_SIZE; i++)
            ids[i] = ((const uint16_t *)base)[offset + i * step];
    } else {
        for (int i = 0; i < CB_CHUNK_SIZE; i++)
            ids[i] = ((const uint32_t *)base)[offset + i * step];
    }
}

void cb_chunk_blocks_row(const cb_chunk_blocks *chunk, int y, int z, uint32_t ids[CB_CHUNK_SIZE])
{
    const int32_t *strides = chunk->strides;
    read_ids(chunk, chunk->blocks, (ptrdiff_t)y * strides[Y] + (ptrdiff_t)z * strides[Z],
             strides[X], ids);
}

static void border_row(const cb_chunk_blocks *chunk, int side, int row, uint32_t ids[CB_CHUNK_SIZE])
{
    const int *axes = BORDER_AXES[side / 2];
    read_ids(chunk, chunk->borders[side], (ptrdiff_t)row * chunk->strides[axes[0]],
             chunk->strides[axes[1]], ids);
}

static bool check_ids(const cb_chunk_blocks *chunk, const uint32_t ids[CB_CHUNK_SIZE],
                      cb_error *error)
{
    for (int i = 0; i < CB_CHUNK_SIZE; i++) {
        if (ids[i] >= chunk->id_count)
            return cb_fail(error, CB_ERR_INPUT, "it or a border holds id %u, but id_count is %u",
                           (unsigned)ids[i], (unsigned)chunk->id_count);
        if (chunk->classes[ids[i]] > CB_CLEAR)
            return cb_fail(error, CB_ERR_INPUT, "id %u has the unknown class %u", (unsigned)ids[i],
                           (unsigned)chunk->classes[ids[i]]);
    }
    return true;
}

static bool check_blocks(const cb_chunk_blocks *chunk, cb_error *error)
{
    if (!chunk->blocks || !chunk->classes)
        return cb_fail(error, CB_ERR_USAGE, "it needs both blocks and classes");
    if (chunk->id_bytes != 1 && chunk->id_bytes != 2 && chunk->id_bytes != 4)
        return cb_fail(error, CB_ERR_USAGE, "id_bytes is %u; expected 1, 2 or 4",
                       (unsigned)chunk->id_bytes);
    if (!chunk->strides[X] || !chunk->strides[Y] || !chunk->strides[Z])
        return cb_fail(error, CB_ERR_USAGE, "a stride is 0");
    uint32_t ids[CB_CHUNK_SIZE];
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        cb_chunk_blocks_row(chunk, row / 16, row % 16, ids);
        if (!check_ids(chunk, ids, error))
            return false;
    }
    for (int side = 0; side < CB_SIDES; side++) {
        for (int row = 0; chunk->borders[side] && row < CB_CHUNK_SIZE; row++) {
            border_row(chunk, side, row, ids);
            if (!check_ids(chunk, ids, error))
                return false;
        }
    }
    return true;
}

bool cb_chunk_blocks_read(cb_chunk_blocks *chunk, const cb_chunk_blocks *given, cb_error *error)
{
    return CB_READ_SIZED(cb_chunk_blocks, has_entity, chunk, given, error) &&
           cb_pos_check(chunk->pos, error) &&
           (check_blocks(chunk, error) || fail_at(chunk->pos, error));
}

static void classify(const cb_chunk_blocks *chunk, const uint32_t ids[CB_CHUNK_SIZE],
                     uint16_t *opaque, uint16_t *clear)
{
    uint32_t bits = 0;
    for (int i = 0; i < CB_CHUNK_SIZE; i++) {
        const uint32_t block_class = chunk->classes[ids[i]];
        bits |= ((block_class & CB_OPAQUE) | (block_class & CB_CLEAR) << 15) << i;
    }
    *opaque = (uint16_t)bits;
    *clear = (uint16_t)(bits >> 16);
}

/* The ids on one side of each block of row (y, z), which holds `own`. Where that is outside the
 * chunk and there is no border, they are UINT32_MAX, which is no id. */
static void ids_beside(const cb_chunk_blocks *chunk, const uint32_t own[CB_CHUNK_SIZE], int side,
                       int y, int z, uint32_t ids[CB_CHUNK_SIZE])
{
    const int step = side & 1 ? 1 : -1;
    const int next_y = y + (side / 2 == Y ? step : 0), next_z = z + (side / 2 == Z ? step : 0);
    memset(ids, 0xff, CB_CHUNK_SIZE * sizeof *ids);
    if (side / 2 == X) {
        uint32_t edge = UINT32_MAX;
        if (chunk->borders[side]) {
            border_row(chunk, side, y, ids);
            edge = ids[z];
        }
        memcpy(ids + (step < 0), own + (step > 0), 15 * sizeof *ids);
        ids[step > 0 ? 15 : 0] = edge;
    } else if (!((next_y | next_z) & ~15)) {
        cb_chunk_blocks_row(chunk, next_y, next_z, ids);
    } else if (chunk->borders[side]) {
        border_row(chunk, side, side / 2 == Y ? z : y, ids);
    }
}

/* Takes away the faces between two blocks of one seamless id. */
static void join_seamless_blocks(cb_snapshot *snapshot, const cb_chunk_blocks *chunk)
{
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        if (!snapshot->clear[row])
            continue;
        const int y = row / 16, z = row % 16;
        uint32_t own[CB_CHUNK_SIZE], beside[CB_CHUNK_SIZE];
        cb_chunk_blocks_row(chunk, y, z, own);
        unsigned seamless = 0;
        for (int x = 0; x < CB_CHUNK_SIZE; x++)
            seamless |= (unsigned)(chunk->seamless[own[x]] != 0) << x;
        seamless &= snapshot->clear[row];
        for (int side = 0; side < CB_SIDES; side++) {
            if (!(seamless & snapshot->faces[side][row]))
                continue;
            ids_beside(chunk, own, side, y, z, beside);
            unsigned same = 0;
            for (int x = 0; x < CB_CHUNK_SIZE; x++)
                same |= (unsigned)(own[x] == beside[x]) << x;
            snapshot->faces[side][row] &= (uint16_t) ~(seamless & same);
        }
    }
}

static bool find_overhang(const cb_chunk_blocks *chunk, cb_box *bounds, bool *any, cb_error *error)
{
    for (int row = 0; chunk->overhangs && row < CB_CHUNK_ROWS; row++) {
        uint32_t ids[CB_CHUNK_SIZE];
        cb_chunk_blocks_row(chunk, row / 16, row % 16, ids);
        for (int x = 0; x < CB_CHUNK_SIZE; x++) {
            const float overhang = chunk->overhangs[ids[x]];
            if (overhang == 0)
                continue;
            if (!cb_overhang_check(overhang, error))
                return cb_fail_in(error, "id %u", (unsigned)ids[x]) || fail_at(chunk->pos, error);
            cb_bounds_add_block(bounds, any, chunk->pos, row * 16 + x, overhang);
        }
    }
    return true;
}

cb_prepared *cb_scene_prepare_blocks(const cb_scene *scene, const cb_chunk_blocks *chunk,
                                     cb_error *error)
{
    cb_chunk_blocks blocks;
    cb_box overhang;
    bool has_overhang = false;
    if (!cb_chunk_blocks_read(&blocks, chunk, error) ||
        !find_overhang(&blocks, &overhang, &has_overhang, error))
        return NULL;
    cb_snapshot snapshot = {.pos = blocks.pos, .has_entity = blocks.has_entity};
    uint32_t ids[CB_CHUNK_SIZE];
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        cb_chunk_blocks_row(&blocks, row / 16, row % 16, ids);
        classify(&blocks, ids, &snapshot.opaque[row], &snapshot.clear[row]);
    }
    for (int side = 0; side < CB_SIDES; side++) {
        for (int row = 0; blocks.borders[side] && row < CB_CHUNK_SIZE; row++) {
            border_row(&blocks, side, row, ids);
            classify(&blocks, ids, &snapshot.border[side][row], &(uint16_t){0});
        }
    }
    find_faces(&snapshot);
    if (blocks.seamless)
        join_seamless_blocks(&snapshot, &blocks);
    sum_up(&snapshot);
    return cb_scene_prepare(scene, &snapshot, has_overhang ? &overhang : NULL, blocks.handle,
                            error);
}
