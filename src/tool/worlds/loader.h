/* What every reader shares: the world being built, the user's choices and the report. */
#ifndef CB_WORLDS_LOADER_H
#define CB_WORLDS_LOADER_H

#include "base/error.h"
#include "tool/worlds/column_set.h"
#include "tool/worlds/edit.h"
#include "tool/worlds/options.h"
#include "tool/worlds/report.h"
#include "tool/worlds/rules.h"

#define CB_MAX_WORLD_FILE ((size_t)1 << 30)     /* bytes, of a file that is read whole */
#define CB_MAX_INFLATED_FILE ((size_t)1 << 29)  /* bytes, of a schematic */
#define CB_MAX_INFLATED_CHUNK ((size_t)1 << 25) /* bytes, of one chunk column or map block */

typedef struct cb_packed_chunk {
    uint64_t key[2]; /* a hash of its blocks and its entity flag */
    cb_chunk *chunk;
} cb_packed_chunk;

typedef struct cb_loader {
    cb_world *world;
    cb_import_report report;
    cb_block_rules rules;
    char *rules_file;
    cb_block_box crop; /* all of int32_t when there is none */
    bool skip_damaged, keep_unfinished, skip_unfinished;
    int32_t origin[3];
    int axes[3];

    /* A save may be gone through several times. These say what the present pass does. */
    cb_column_set *listed;       /* if set, readers add columns to it and decode nothing */
    const cb_column_set *wanted; /* NULL for all */
    cb_column_set done;          /* read by earlier passes */
    bool is_later_pass;

    /* Set by a reader whose format does not say what is opaque: whether its table has this name. */
    bool (*knows)(const char *name);
    /* The latest chunks, so that air, solid rock and flat ground are packed once and shared. */
    cb_packed_chunk packed[512];
} cb_loader;

/* `options` may be NULL. Free the loader even on failure. */
bool cb_loader_init(cb_loader *loader, const cb_import_options *options, cb_error *error);
void cb_loader_free(cb_loader *loader);
/* Checks the user's table against what was loaded, and lists the unknown names in the report. */
bool cb_loader_finish(cb_loader *loader, cb_error *error);

/* Copies a name out of a file, refusing one that is empty, too long or has control characters. */
bool cb_name_copy(char name[CB_MAX_BLOCK_NAME + 1], const void *bytes, size_t size,
                  cb_error *error);
/* `names` is sorted as by strcmp. */
bool cb_name_listed(const char *name, const char *const *names, size_t count);

/* Finds or adds a block. The user's table overrides `usual`. */
bool cb_loader_block(cb_loader *loader, const char *name, cb_block_class usual, cb_block *block,
                     cb_error *error);
/* The same for a block with states, such as "type=double,waterlogged=false". */
bool cb_loader_state(cb_loader *loader, const char *name, const char *states, cb_block_class usual,
                     cb_block *block, cb_error *error);

/* Whether the crop and the present pass take in any of it. A region is at its file's X and Z. */
bool cb_loader_wants_region(const cb_loader *loader, int32_t x, int32_t z);
bool cb_loader_wants_column(const cb_loader *loader, int32_t x, int32_t z);
bool cb_loader_wants_chunk(const cb_loader *loader, cb_chunk_pos pos);

/* Crops the blocks, in place, and packs them. NULL when out of memory. */
cb_chunk *cb_loader_pack(cb_loader *loader, cb_chunk_pos pos, cb_block blocks[CB_CHUNK_BLOCKS],
                         bool has_entity);
/* Packs the blocks and adds them. */
bool cb_loader_put(cb_loader *loader, cb_chunk_pos pos, cb_block blocks[CB_CHUNK_BLOCKS],
                   bool has_entity, cb_error *error);

/* Passes a finished world through the crop and the table of blocks. */
bool cb_loader_copy(cb_loader *loader, const cb_world *world, cb_error *error);

/* Call with the error from one part of a save, its place filled in. True if it was damage that the
 * user asked to skip, which is now in the report. */
bool cb_loader_skip(cb_loader *loader, cb_error *error);
/* The same for damage that belongs to no one column, and which every pass therefore meets. */
bool cb_loader_skip_unplaced(cb_loader *loader, cb_error *error);

#endif
