#include "tool/draw/meshes.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"

#define WHOLE_BOX (16U << 15 | 16U << 20 | 16U << 25)
/* A draw's base vertex, four times its first quad, is a signed 32-bit number. */
#define MAX_QUADS_HELD (1U << 28)

/* ---- Space in the buffer ---- */

/* Sizes run 16, 20, 24, 28, 32, 40 and so on, so a freed range soon finds a new mesh and at most a
 * fifth of one is wasted. */
static uint32_t class_size(int size_class)
{
    return (16U + 4U * (size_class % 4)) << size_class / 4;
}

static int class_of(uint32_t count)
{
    int size_class = 0;
    while (class_size(size_class) < count)
        size_class++;
    assert(size_class < CB_SIZE_CLASSES);
    return size_class;
}

static uint32_t take(cb_free_list *list, uint32_t *end, uint32_t size)
{
    if (list->count > 0)
        return list->items[--list->count];
    *end += size;
    return *end - size;
}

/* Without the memory to note it, the space just stays unused. */
static void give_back(cb_free_list *list, uint32_t start)
{
    CB_GROW(list->items, list->capacity, list->count + 1);
    list->items[list->count++] = start;
}

static uint32_t quad_count(const cb_chunk_mesh *mesh)
{
    return mesh->slot.starts[CB_QUAD_GROUPS] - mesh->slot.starts[0];
}

/* For one more mesh of any size. Shaders read the buffer as a texture, whose size has a limit. */
static bool check_room(cb_meshes *meshes, cb_error *error)
{
    if (meshes->max_quads == 0) {
        GLint texels = 0;
        glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels);
        meshes->max_quads = CB_MIN((uint32_t)texels, MAX_QUADS_HELD);
    }
    return meshes->quad_end + CB_MAX_QUADS <= meshes->max_quads ||
           cb_fail(error, CB_ERR_LIMIT,
                   "this OpenGL device holds at most %lu quads; try --stream, fewer --frames or a "
                   "smaller --distance",
                   (unsigned long)meshes->max_quads);
}

/* ---- Packing ---- */

/* From the low bits up: four bits each for the lowest block's x, y and z; four each for the size,
 * less 1, along the two axes after the side's own; three for the side; and eight for a colour. */
static uint32_t pack(const cb_quad *quad)
{
    const int axis = quad->side / 2;
    return quad->min[0] | quad->min[1] << 4 | quad->min[2] << 8 |
           (quad->size[(axis + 1) % 3] - 1U) << 12 | (quad->size[(axis + 2) % 3] - 1U) << 16 |
           (uint32_t)quad->side << 20 | (quad->block * 157U & 255U) << 23;
}

static int group_of(const cb_quad *quad)
{
    return quad->side + (quad->opaque ? 0 : CB_SIDES);
}

/* Its place in a mesh's order: by group, and then by the height of its highest block. */
static int rank_of(const cb_quad *quad)
{
    const int top = quad->min[1] + quad->size[1] - 1;
    return CB_CHUNK_SIZE * group_of(quad) + (quad->side % 2 ? 15 - top : top);
}

static uint32_t box_of(const cb_quad *quads, size_t count)
{
    uint32_t box = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t least = CB_CHUNK_SIZE, greatest = 0;
        for (const cb_quad *quad = quads; quad < quads + count; quad++) {
            const bool flat = quad->side / 2 == axis;
            const uint32_t low = quad->min[axis] + (flat && quad->side % 2);
            least = CB_MIN(least, low);
            greatest = CB_MAX(greatest, low + (flat ? 0 : quad->size[axis]));
        }
        box |= least << 5 * axis | greatest << 5 * (axis + 3);
    }
    return box;
}

static void upload_quads(cb_meshes *meshes, cb_chunk_mesh *mesh, const cb_quad *quads,
                         uint32_t count)
{
    const int size_class = class_of(count);
    const uint32_t first =
        count ? take(&meshes->free_quads[size_class], &meshes->quad_end, class_size(size_class))
              : 0;
    uint32_t next[CB_QUAD_GROUPS * CB_CHUNK_SIZE + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
        next[rank_of(&quads[i]) + 1]++;
    for (size_t rank = 1; rank < CB_COUNT_OF(next); rank++)
        next[rank] += next[rank - 1];
    for (size_t group = 0; group < CB_QUAD_GROUPS; group++) {
        const uint32_t *own = next + CB_CHUNK_SIZE * group;
        mesh->slot.starts[group] = first + own[0];
        for (int y = 0; y < CB_CHUNK_SIZE; y++)
            mesh->reaching[group][y] =
                (uint16_t)(group % 2 ? own[16 - y] - own[0] : own[16] - own[y]);
    }
    mesh->slot.starts[CB_QUAD_GROUPS] = first + count;
    if (count == 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        meshes->packed[next[rank_of(&quads[i])]++] = pack(&quads[i]);
    mesh->quad_box = box_of(quads, count);
    cb_gl_buffer_reserve(&meshes->quads, meshes->quad_end * sizeof(uint32_t));
    glNamedBufferSubData(meshes->quads.name, (GLintptr)(first * sizeof(uint32_t)),
                         (GLsizeiptr)(count * sizeof(uint32_t)), meshes->packed);
}

/* ---- The table ---- */

static cb_chunk_mesh *add_mesh(cb_meshes *meshes, cb_chunk_pos pos)
{
    cb_chunk_mesh *mesh = cb_new(1, sizeof *mesh);
    cb_map_set(&meshes->chunks, pos, mesh);
    mesh->slot.pos = pos;
    meshes->top_level = CB_MAX(meshes->top_level, cb_node_level(pos));
    mesh->index = take(&meshes->free_slots, &meshes->slot_end, 1);
    return mesh;
}

/* Uploads a mesh's slot after a change, or frees the mesh if nothing is left of it. */
static void update_slot(cb_meshes *meshes, cb_chunk_mesh *mesh)
{
    if (quad_count(mesh) == 0 && !mesh->has_entity) {
        give_back(&meshes->free_slots, mesh->index);
        free(cb_map_remove(&meshes->chunks, mesh->slot.pos));
        return;
    }
    mesh->slot.box = mesh->has_entity ? WHOLE_BOX : mesh->quad_box;
    cb_gl_buffer_reserve(&meshes->slots, meshes->slot_end * sizeof mesh->slot);
    glNamedBufferSubData(meshes->slots.name, (GLintptr)(mesh->index * sizeof mesh->slot),
                         sizeof mesh->slot, &mesh->slot);
}

bool cb_meshes_put(cb_meshes *meshes, cb_chunk_pos pos, const cb_quad *quads, size_t count,
                   cb_error *error)
{
    cb_chunk_mesh *mesh = cb_map_get(&meshes->chunks, pos);
    if (!mesh && count == 0)
        return true;
    if (!check_room(meshes, error))
        return false;
    if (!meshes->packed)
        meshes->packed = cb_new_unset(CB_MAX_QUADS * sizeof *meshes->packed);
    mesh = mesh ? mesh : add_mesh(meshes, pos);
    if (quad_count(mesh) > 0)
        give_back(&meshes->free_quads[class_of(quad_count(mesh))], mesh->slot.starts[0]);
    upload_quads(meshes, mesh, quads, (uint32_t)count);
    update_slot(meshes, mesh);
    return true;
}

void cb_meshes_set_entity(cb_meshes *meshes, cb_chunk_pos pos, bool has_entity)
{
    cb_chunk_mesh *mesh = cb_map_get(&meshes->chunks, pos);
    if (has_entity == (mesh && mesh->has_entity))
        return;
    mesh = mesh ? mesh : add_mesh(meshes, pos);
    mesh->has_entity = has_entity;
    update_slot(meshes, mesh);
}

void cb_meshes_clear(cb_meshes *meshes)
{
    cb_map_free_all(&meshes->chunks);
    for (int i = 0; i < CB_SIZE_CLASSES; i++)
        free(meshes->free_quads[i].items);
    free(meshes->free_slots.items);
    free(meshes->packed);
    *meshes = (cb_meshes){.quads = meshes->quads, .slots = meshes->slots};
}

void cb_meshes_free(cb_meshes *meshes)
{
    cb_meshes_clear(meshes);
    cb_gl_buffer_free(&meshes->quads);
    cb_gl_buffer_free(&meshes->slots);
}
