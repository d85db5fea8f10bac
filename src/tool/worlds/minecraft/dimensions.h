/* Where a Minecraft save keeps each dimension's region files. */
#ifndef CB_WORLDS_MINECRAFT_DIMENSIONS_H
#define CB_WORLDS_MINECRAFT_DIMENSIONS_H

#include "tool/worlds/tree.h"

/* For a name such as r.-1.0.mca, sets x and z and returns what follows them: "mca". Otherwise NULL.
 */
const char *cb_region_suffix(const char *name, int32_t *x, int32_t *z);
/* Refuses a name r.X.Z.* whose format is not read. The message gives no file name. */
bool cb_region_check_format(const char *name, cb_error *error);
/* Whether a name in a sorted listing is of the same region as the name before it. */
bool cb_region_repeats(const cb_listing *listing, size_t index);

typedef struct cb_dimension {
    const char *name; /* set only if it was chosen for being the folder's only one */
    const char *folder;
    cb_listing regions; /* not empty; it may hold formats that are not read */
    /* A file that looks like a region but that the game would not load, or NULL. */
    const char *passed_over;
} cb_dimension;

/* `save` may also be a dimension's folder or a folder of regions. With a NULL `name` it finds the
 * overworld, or else the only dimension that there is. The caller frees the listing. */
bool cb_dimension_find(cb_tree *tree, const char *save, const char *name, cb_dimension *found,
                       cb_error *error);
/* Whether the folder has the regions of any dimension. */
bool cb_dimensions_exist(cb_tree *tree, const char *save);

/* Bukkit and Paper keep the dimensions of "world" beside it, in "world_nether" and "world_the_end".
 * For a folder so named this gives the first, whether or not it exists; otherwise NULL. */
const char *cb_server_main_world(cb_tree *tree, const char *folder);

#endif
