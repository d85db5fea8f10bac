/* A scene in a form that is easy to cut down: lists of frames, of whole chunks and of boxes. */
#ifndef CB_REDUCE_DRAFT_H
#define CB_REDUCE_DRAFT_H

#include "tool/plan/scenario.h"

typedef struct cb_draft_chunk {
    cb_chunk_pos pos;
    const cb_chunk *chunk; /* the palette's */
} cb_draft_chunk;

#define CB_DRAFT_WORLD (-1)

typedef struct cb_draft_box {
    cb_block_box box;
    cb_block block;
    bool is_entity; /* then it is one block, which only marks the chunk that holds it */
    /* The frame before which it is an edit, or CB_DRAFT_WORLD. Edits are listed in frame order. */
    int32_t frame;
} cb_draft_box;

/* The world is its chunks, with its boxes then applied in order. All zeroes is empty. */
typedef struct cb_draft {
    cb_frame *frames; /* their own lists of edits are unused */
    cb_draft_chunk *chunks;
    cb_draft_box *boxes;
    size_t frame_count, chunk_count, box_count;
    size_t frame_capacity, chunk_capacity, box_capacity;
} cb_draft;

/* What the drafts of one scene share. A culler cannot tell one opaque block from another, so all
 * become "stone". Clear blocks show faces to other kinds, so they stay apart, as "glass", "glass2"
 * and so on. */
typedef struct cb_draft_palette {
    cb_world *empty; /* holds only the table of blocks */
    cb_world *whole; /* owns the chunks that drafts list */
    cb_block stone, glass;
    cb_chunk *solid; /* all stone */
} cb_draft_palette;

/* Frames 0 to `last` of a scene with their edits, and the chunks that they can reach. Free both
 * even after a failure. */
bool cb_draft_from_scene(cb_draft *draft, cb_draft_palette *palette, const cb_scenario *scene,
                         const cb_lens *lens, size_t last, cb_error *error);
void cb_draft_palette_free(cb_draft_palette *palette);

void cb_draft_copy(cb_draft *copy, const cb_draft *draft);
void cb_draft_free(cb_draft *draft);

/* Takes out frames `first` to `end` - 1, which must leave the last. Their edits go to the next. */
void cb_draft_drop_frames(cb_draft *draft, size_t first, size_t end);
/* Replaces the chunks by boxes that make the same world. */
void cb_draft_chunks_to_boxes(cb_draft *draft);

/* Fills in the world and the path of a scene. The caller frees both, even after a failure. */
bool cb_draft_build(const cb_draft *draft, const cb_draft_palette *palette, cb_scenario *scene,
                    cb_error *error);
/* Writes a draft that has no chunks as a scene file, with the view of `scene`. */
bool cb_draft_write(const cb_draft *draft, const cb_draft_palette *palette,
                    const cb_scenario *scene, const char *comment, FILE *file, cb_error *error);

#endif
