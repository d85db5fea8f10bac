/* The nodes that an engine with levels of detail would draw of a world, as its camera moves.
 *
 * All the nodes over one place have the same level, as in Distant Horizons. They are split while
 * the middle of the eye's chunk is nearer to them, on the level, than some number of their
 * children's widths. A cell is opaque if any of its blocks is, or else clear if any is. */
#ifndef CB_WORLDS_LOD_H
#define CB_WORLDS_LOD_H

#include "tool/worlds/world.h"

/* In widths. All the nodes of a level are then within CB_MAX_DISTANCE nodes of the eye. */
#define CB_MAX_LOD 120

/* A usage error if the distance needs levels of detail and `widths` is 0. */
bool cb_lod_check_distance(int32_t widths, int32_t distance, cb_error *error);

typedef struct cb_lod cb_lod;

/* `blocks` must outlast it, and have no coarse nodes. With 0 for `widths`, all nodes are chunks.
 * NULL on failure, and destroying takes NULL. */
cb_lod *cb_lod_create(const cb_world *blocks, int32_t widths, cb_error *error);
void cb_lod_destroy(cb_lod *lod);

/* The nodes that have been chosen. It is empty at first. */
const cb_world *cb_lod_world(const cb_lod *lod);

/* Call after these chunks of the blocks have changed. The nodes follow at the next choice. */
bool cb_lod_edited(cb_lod *lod, const cb_pos_list *chunks, cb_error *error);

/* Chooses the nodes for a camera, whatever came before. Replaces the list's contents with the
 * positions whose cells or visible faces may have changed, sorted. */
bool cb_lod_choose(cb_lod *lod, const cb_camera *camera, cb_pos_list *changes, cb_error *error);

#endif
