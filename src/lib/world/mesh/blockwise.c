/* The two meshers that look at one block at a time. They work out visible faces for themselves, so
 * they are also an independent check on snapshots. The greedy one is Mikola Lysenko's, from
 * "Meshing in a Minecraft Game" (2012). */
#include <string.h>

#include "base/world/snapshot.h"

#define PADDED (CB_CHUNK_SIZE + 2)

/* A cell is 0 for air, or else a block with one of these flags. */
typedef uint32_t cell;
#define CELL_CLEAR (1U << 16)
#define CELL_OPAQUE (1U << 17)

/* The chunk inside the touching layers of its neighbours. Edges and corners are unused. */
typedef struct padded_chunk {
    cell cells[PADDED * PADDED * PADDED];
} padded_chunk;

static const int cell_stride[3] = {1, (PADDED * PADDED), PADDED};
/* A slice across an axis has rows that run along one axis and are stacked along another. */
static const int run_axis[3] = {1, 0, 0};
static const int stack_axis[3] = {2, 2, 1};

static int cell_index(const int at[3])
{
    return ((at[1] + 1) * PADDED + at[2] + 1) * PADDED + at[0] + 1;
}

static cell make_cell(cb_block block, bool opaque, bool clear)
{
    const cell flags = opaque * CELL_OPAQUE | clear * CELL_CLEAR;
    return flags ? flags | block : 0;
}

static void pad_side(padded_chunk *padded, const cb_chunk *neighbour, int side)
{
    static const int block_stride[3] = {1, 256, 16};
    const int axis = side / 2;
    int corner[3] = {0, 0, 0};
    corner[axis] = side & 1 ? CB_CHUNK_SIZE : -1;
    for (int row = 0; row < CB_CHUNK_SIZE; row++) {
        cell *out = &padded->cells[cell_index(corner) + row * cell_stride[stack_axis[axis]]];
        int index =
            cb_block_index(corner[0], corner[1], corner[2]) + row * block_stride[stack_axis[axis]];
        for (int column = 0; column < CB_CHUNK_SIZE; column++) {
            cell beside = 0;
            /* Which opaque block it is makes no difference to the faces. */
            if (neighbour && neighbour->opaque[index >> 4] >> (index & 15) & 1)
                beside = CELL_OPAQUE;
            else if (neighbour && neighbour->clear[index >> 4] >> (index & 15) & 1)
                beside = CELL_CLEAR | cb_chunk_block(neighbour, index);
            out[column * cell_stride[run_axis[axis]]] = beside;
            index += block_stride[run_axis[axis]];
        }
    }
}

static void pad(padded_chunk *padded, const cb_neighbourhood *around)
{
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(around->centre, blocks);
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        const int start[3] = {0, row / CB_CHUNK_SIZE, row % CB_CHUNK_SIZE};
        cell *cells = &padded->cells[cell_index(start)];
        const unsigned opaque = around->centre->opaque[row];
        const unsigned clear = around->centre->clear[row];
        for (int x = 0; x < CB_CHUNK_SIZE; x++)
            cells[x] = make_cell(blocks[row * CB_CHUNK_SIZE + x], opaque >> x & 1, clear >> x & 1);
    }
    for (int side = 0; side < CB_SIDES; side++)
        pad_side(padded, around->sides[side], side);
}

static int side_step(int side)
{
    return side & 1 ? cell_stride[side / 2] : -cell_stride[side / 2];
}

/* The cell itself if it has a visible face towards its neighbour, or else 0. */
static cell face_of(cell self, cell neighbour)
{
    const cell shows = (neighbour < CELL_OPAQUE) & (neighbour != self);
    return self & -shows;
}

static cb_quad unit_quad(const int at[3], int side, cell face)
{
    return (cb_quad){.min = {at[0], at[1], at[2]},
                     .size = {1, 1, 1},
                     .side = side,
                     .opaque = (face & CELL_OPAQUE) != 0,
                     .block = (cb_block)face};
}

static size_t mesh_naive(const cb_neighbourhood *around, cb_quad *quads)
{
    padded_chunk padded;
    pad(&padded, around);
    size_t count = 0;
    for (int index = 0; index < CB_CHUNK_BLOCKS; index++) {
        const int at[3] = {index & 15, index >> 8, index >> 4 & 15};
        const cell *self = &padded.cells[cell_index(at)];
        if (!*self)
            continue;
        for (int side = 0; side < CB_SIDES; side++) {
            if (face_of(*self, self[side_step(side)]))
                quads[count++] = unit_quad(at, side, *self);
        }
    }
    return count;
}

/* The faces that look one way from one layer of blocks. */
typedef struct slice {
    int side, layer;
    cell faces[CB_CHUNK_SIZE][CB_CHUNK_SIZE];
} slice;

/* Returns whether the slice has any face. */
static bool fill_slice(slice *out, const padded_chunk *padded)
{
    const int axis = out->side / 2;
    const int step = side_step(out->side);
    const int along = cell_stride[run_axis[axis]];
    int corner[3] = {0, 0, 0};
    corner[axis] = out->layer;
    cell any = 0;
    for (int row = 0; row < CB_CHUNK_SIZE; row++) {
        const cell *cells =
            &padded->cells[cell_index(corner) + row * cell_stride[stack_axis[axis]]];
        for (int column = 0; column < CB_CHUNK_SIZE; column++) {
            const cell face = face_of(cells[column * along], cells[column * along + step]);
            out->faces[row][column] = face;
            any |= face;
        }
    }
    return any != 0;
}

static int run_length(const cell *faces, int limit, cell face)
{
    int length = 0;
    while (length < limit && faces[length] == face)
        length++;
    return length;
}

/* Removes the rectangle that starts at this face: as wide as it can be, then as tall. */
static cb_quad take_rectangle(slice *from, int row, int column)
{
    const cell face = from->faces[row][column];
    const int width = run_length(&from->faces[row][column], CB_CHUNK_SIZE - column, face);
    int height = 1;
    while (row + height < CB_CHUNK_SIZE &&
           run_length(&from->faces[row + height][column], width, face) == width)
        height++;
    for (int i = 0; i < height; i++)
        memset(&from->faces[row + i][column], 0, (size_t)width * sizeof(cell));

    const int axis = from->side / 2;
    int at[3] = {0, 0, 0};
    at[axis] = from->layer;
    at[stack_axis[axis]] = row;
    at[run_axis[axis]] = column;
    cb_quad quad = unit_quad(at, from->side, face);
    quad.size[run_axis[axis]] = width;
    quad.size[stack_axis[axis]] = height;
    return quad;
}

static cb_quad *merge_slice(slice *from, cb_quad *out)
{
    for (int row = 0; row < CB_CHUNK_SIZE; row++) {
        for (int column = 0; column < CB_CHUNK_SIZE; column++) {
            if (from->faces[row][column])
                *out++ = take_rectangle(from, row, column);
        }
    }
    return out;
}

static size_t mesh_greedy(const cb_neighbourhood *around, cb_quad *quads)
{
    padded_chunk padded;
    pad(&padded, around);
    cb_quad *out = quads;
    slice current;
    for (current.side = 0; current.side < CB_SIDES; current.side++) {
        for (current.layer = 0; current.layer < CB_CHUNK_SIZE; current.layer++) {
            if (fill_slice(&current, &padded))
                out = merge_slice(&current, out);
        }
    }
    return (size_t)(out - quads);
}

size_t cb_mesh_chunk(const cb_world *world, cb_chunk_pos pos, cb_mesher mesher, cb_quad *quads)
{
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    if (!chunk || chunk->opaque_count + chunk->clear_count == 0)
        return 0;
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    if (mesher == CB_MESHER_NAIVE)
        return mesh_naive(&around, quads);
    if (mesher == CB_MESHER_GREEDY)
        return mesh_greedy(&around, quads);
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, &around);
    return cb_mesh_snapshot(&snapshot, quads);
}
