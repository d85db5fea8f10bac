/* Small worlds as JSON. Messages name the place within the node; the caller adds the file. */
#ifndef CB_WORLDS_OWN_WORLD_JSON_H
#define CB_WORLDS_OWN_WORLD_JSON_H

#include <cJSON.h>

#include "tool/worlds/edit.h"

/* The boxes of one world may touch this many chunks between them. */
#define CB_MAX_JSON_BOX_CHUNKS CB_MAX_CHUNKS

/* From {"blocks": {...}, "boxes": [...], "entities": [...]}. NULL on failure. */
cb_world *cb_world_from_json(const cJSON *node, cb_error *error);

/* From {"block": NAME, "min": [x, y, z], "max": [x, y, z]}. The box is within the limits on
 * coordinates and volume. *block_name points into the node, and is not looked up. */
bool cb_box_from_json(const cJSON *node, cb_block_box *box, const char **block_name,
                      cb_error *error);

/* A chunk as JSON gives it, before its blocks are looked up. */
typedef struct cb_chunk_text {
    cb_chunk_pos pos;
    const char *runs; /* "rock*256 air*3840" */
    bool has_entity, has_models;
    cb_box models; /* from the chunk's corner */
} cb_chunk_text;

/* From {"at": [x, y, z], "runs": ...}, to which `runs` then points. */
bool cb_chunk_text_from_json(const cJSON *node, cb_chunk_text *text, cb_error *error);
/* Returns one reference, or NULL. */
cb_chunk *cb_chunk_from_text(const cb_world *world, const cb_chunk_text *text, cb_error *error);

/* The block that a box names. The error for a name that the world lacks suggests one it has. */
bool cb_world_block_named(const cb_world *world, const char *name, cb_block *block,
                          cb_error *error);

#endif
