/* Every chunk's quads in one OpenGL buffer, four bytes each, and a table that says where. */
#ifndef CB_DRAW_MESHES_H
#define CB_DRAW_MESHES_H

#include "base/chunk_map.h"
#include "tool/draw/gl.h"

/* A mesh is sorted into groups, so that those facing away can be skipped: the opaque quads of each
 * cb_side, then the clear ones. Within a group, quads go by their tops: upward for an even side and
 * downward for an odd one. So those of an axis that reach a floor lie together. */
#define CB_QUAD_GROUPS 12

/* A chunk's row in the table, which the shaders of gpu_cull.c read too. */
typedef struct cb_mesh_slot {
    cb_chunk_pos pos;
    /* Round its quads, or the whole chunk if it has an entity: five bits for each of the least x,
     * y and z, then the greatest, in blocks. */
    uint32_t box;
    uint32_t starts[CB_QUAD_GROUPS + 1]; /* in quads from the start of the buffer */
} cb_mesh_slot;

typedef struct cb_chunk_mesh {
    cb_mesh_slot slot;
    uint32_t index; /* of the slot */
    uint32_t quad_box;
    uint16_t reaching[CB_QUAD_GROUPS][CB_CHUNK_SIZE]; /* how many quads reach each floor */
    bool has_entity;
    uint64_t listed; /* for draw lists, to take each mesh once */
} cb_chunk_mesh;

typedef struct cb_free_list {
    uint32_t *items;
    size_t count, capacity;
} cb_free_list;

#define CB_SIZE_CLASSES 48

/* All zeroes is empty. */
typedef struct cb_meshes {
    cb_map chunks; /* of cb_chunk_mesh: those with quads or an entity */
    cb_gl_buffer quads, slots;
    uint32_t quad_end, slot_end; /* nothing from here on has been handed out */
    uint32_t max_quads;
    cb_free_list free_quads[CB_SIZE_CLASSES], free_slots;
    uint32_t *packed; /* scratch */
    uint64_t lists_made;
    int top_level; /* of any mesh so far */
} cb_meshes;

/* Replaces a chunk's quads. `count` may be 0. */
bool cb_meshes_put(cb_meshes *meshes, cb_chunk_pos pos, const cb_quad *quads, size_t count,
                   cb_error *error);
void cb_meshes_set_entity(cb_meshes *meshes, cb_chunk_pos pos, bool has_entity);
/* Forgets every chunk, and keeps the buffers. */
void cb_meshes_clear(cb_meshes *meshes);
void cb_meshes_free(cb_meshes *meshes);

/* A face of cb_mesh_slot.box: 0 to 2 for the least x, y and z, and 3 to 5 for the greatest. */
static inline int cb_box_bound(uint32_t box, int index)
{
    return (int)(box >> 5 * index & 31);
}

#endif
