#include "tool/worlds/mesh.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"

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
    cb_map_entry slots[16] = {0}; /* a map grows only when half full */
    cb_world part = {.chunks = {.slots = slots, .capacity = CB_COUNT_OF(slots)}};
    if (around->centre)
        cb_map_put(&part.chunks, around->pos, (void *)around->centre);
    for (int side = 0; side < CB_SIDES; side++)
        if (around->sides[side])
            cb_map_put(&part.chunks, cb_pos_step(around->pos, side), (void *)around->sides[side]);
    return cb_mesh_chunk(&part, around->pos, mesher, quads);
}

cb_mesh *cb_mesh_create(const cb_quad *quads, size_t count)
{
    cb_mesh *mesh = cb_new_unset(sizeof *mesh + count * sizeof *quads);
    mesh->count = count;
    memcpy(mesh->quads, quads, count * sizeof *quads);
    return mesh;
}
