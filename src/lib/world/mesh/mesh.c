#include "lib/world/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "lib/world/mesh/blockwise.h"

static const char *const names[CB_MESHERS] = {"naive", "greedy", "binary"};

const char *cb_mesher_name(cb_mesher mesher)
{
    return names[mesher];
}

bool cb_mesher_parse(const char *name, cb_mesher *mesher, cb_error *error)
{
    for (int i = 0; i < CB_MESHERS; i++) {
        if (strcmp(name, names[i]) == 0) {
            *mesher = (cb_mesher)i;
            return true;
        }
    }
    return cb_fail(error, CB_ERR_USAGE, "unknown mesher '%s'; expected naive, greedy or binary",
                   name);
}

size_t cb_mesh_neighbourhood(const cb_neighbourhood *around, cb_mesher mesher, cb_quad *quads)
{
    if (!around->centre || around->centre->opaque_count + around->centre->clear_count == 0)
        return 0;
    if (mesher == CB_MESHER_NAIVE)
        return cb_mesh_naive(around, quads);
    if (mesher == CB_MESHER_GREEDY)
        return cb_mesh_greedy(around, quads);
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, around);
    return cb_mesh_snapshot(&snapshot, quads);
}

size_t cb_mesh_chunk(const cb_world *world, cb_chunk_pos pos, cb_mesher mesher, cb_quad *quads)
{
    if (!cb_world_chunk(world, pos))
        return 0;
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    return cb_mesh_neighbourhood(&around, mesher, quads);
}

void cb_quad_corners(const cb_quad *quad, int32_t corners[4][3])
{
    const int axis = quad->side / 2;
    const int positive = quad->side & 1;
    /* first x second is the normal. */
    const int first = (axis + 2 - positive) % 3;
    const int second = (axis + 1 + positive) % 3;
    for (int i = 0; i < 4; i++) {
        corners[i][axis] = quad->min[axis] + positive;
        corners[i][first] = quad->min[first] + (i == 1 || i == 2 ? quad->size[first] : 0);
        corners[i][second] = quad->min[second] + (i >= 2 ? quad->size[second] : 0);
    }
}

cb_mesh *cb_mesh_create(const cb_quad *quads, size_t count)
{
    cb_mesh *mesh = malloc(sizeof *mesh + count * sizeof *quads);
    if (!mesh)
        return NULL;
    mesh->count = count;
    memcpy(mesh->quads, quads, count * sizeof *quads);
    return mesh;
}
