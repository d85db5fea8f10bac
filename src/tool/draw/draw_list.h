/* From the chunks that a culler kept to the meshes to draw, in order, and their draw commands. */
#ifndef CB_DRAW_DRAW_LIST_H
#define CB_DRAW_DRAW_LIST_H

#include "tool/draw/meshes.h"
#include "tool/replay/drawer.h"

typedef struct cb_draw_entry {
    const cb_chunk_mesh *mesh;
    uint32_t leader; /* the slot of its unit's first mesh, which stands for the unit */
    uint16_t steps;  /* its place in the order */
    uint8_t sides;   /* bit s is set if faces on cb_side s may be turned to the viewer */
    uint8_t floor;
} cb_draw_entry;

/* As glMultiDrawElementsIndirect reads it. */
typedef struct cb_draw_command {
    uint32_t index_count, instance_count, first_index, base_vertex, slot;
} cb_draw_command;

/* Neighbouring groups of quads share a command, so six sides need at most three. */
#define CB_COMMANDS_PER_MESH 3

/* All zeroes is empty. */
typedef struct cb_draw_list {
    cb_draw_entry *entries, *unsorted;
    size_t count, capacity, unsorted_capacity;
    /* Those for opaque quads, then those for clear ones. */
    cb_draw_command *commands;
    size_t opaque_count, clear_count, command_capacity;
} cb_draw_list;

/* Lists each mesh in range whose unit holds one of the chunks, nearest the viewer first. The viewer
 * is the sun if `sun` is not NULL, and otherwise the eye. `floors` may be NULL. */
void cb_draw_list_fill(cb_draw_list *list, cb_meshes *meshes, cb_unit unit, const cb_camera *camera,
                       const double *sun, const cb_chunk_pos *chunks, const uint8_t *floors,
                       size_t count);

/* Makes the commands for all its entries. */
void cb_draw_list_encode(cb_draw_list *list);

void cb_draw_list_free(cb_draw_list *list);

#endif
