/* Loading only the part of a large save that a path can reach. */
#ifndef CB_PATHS_PARTIAL_LOAD_H
#define CB_PATHS_PARTIAL_LOAD_H

#include "tool/paths/path.h"
#include "tool/worlds/import.h"

/* A save with no more columns than this is loaded whole unless the user says otherwise. */
#define CB_SMALL_SAVE_COLUMNS 4096

typedef enum cb_load_mode {
    CB_LOAD_AUTO,  /* a large save in part, where that changes no frame */
    CB_LOAD_ALL,   /* --load all */
    CB_LOAD_REACH, /* --load reach */
} cb_load_mode;

/* A world that is being loaded for a path. All zeroes may be closed. */
typedef struct cb_partial_load {
    const char *file;
    cb_import *import;
    cb_load_mode mode;
    cb_column_set stored;
    bool in_part; /* otherwise the import has the whole world */
} cb_partial_load;

/* Reads the world at once, unless it is a save to be loaded in part. */
bool cb_partial_open(cb_partial_load *load, const char *file, const cb_import_options *options,
                     cb_error *error);
void cb_partial_close(cb_partial_load *load);

/* Like cb_path_generate, first reading as much as the generator needs. Messages start with the
 * world's name. */
bool cb_partial_generate(cb_partial_load *load, cb_path *path, cb_path_kind kind,
                         const cb_path_options *options, cb_error *error);
/* Reads the columns that are wanted, or all if that costs little more, or if they prove empty. */
bool cb_partial_read(cb_partial_load *load, const cb_column_set *wanted, cb_error *error);

/* Adds those of the stored columns that can bear on frames `first` to `end` - 1. */
void cb_path_add_reach(cb_column_set *wanted, const cb_column_set *stored, const cb_path *path,
                       const cb_lens *lens, size_t first, size_t end);

#endif
