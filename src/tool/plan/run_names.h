/* File names in settings, and the names that runs get. Every string returned is the pool's. */
#ifndef CB_PLAN_RUN_NAMES_H
#define CB_PLAN_RUN_NAMES_H

#include "tool/plan/settings.h"
#include "tool/text/pool.h"

/* The folder that holds a file: "." for a bare name, and for "-". */
const char *cb_folder_of(const char *file, cb_pool *pool);

/* The last part of a name, even of "saves/World/" or ".". */
const char *cb_last_name(const char *file, cb_pool *pool);

typedef enum cb_relocation {
    CB_FILES_KEPT,        /* as they are */
    CB_FILES_TO_FOLDER,   /* from names usable here to names relative to a folder */
    CB_FILES_FROM_FOLDER, /* the other way */
} cb_relocation;

/* A copy whose strings are the pool's. The files include each `file` key of the culler's spec. */
cb_settings cb_settings_copy(const cb_settings *settings, cb_relocation relocation,
                             const char *folder, cb_pool *pool);

/* Moves a label in the spec to settings->label. */
void cb_settings_take_label(cb_settings *settings, cb_pool *pool);

/* The default config name: the culler, and then whatever else differs from the defaults. */
const char *cb_settings_describe(const cb_settings *settings, cb_pool *pool);

/* "skip-damaged" as a JSON key: "skip_damaged". */
const char *cb_option_key(const char *name, cb_pool *pool);

#endif
