/* Loading a world from any format that can be read. The format is found from the contents. */
#ifndef CB_WORLDS_IMPORT_H
#define CB_WORLDS_IMPORT_H

#include "tool/worlds/column_set.h"
#include "tool/worlds/options.h"
#include "tool/worlds/report.h"

/* `path` is a file, a folder, or a folder in a zip archive; it is only read. `options` and `report`
 * may be NULL. On failure the result is NULL, the report is empty, and the message starts with the
 * file's name. */
cb_world *cb_world_load(const char *path, const cb_import_options *options,
                        cb_import_report *report, cb_error *error);
/* The same, but a land stays as heights, and is not turned into chunks. */
cb_world *cb_world_open(const char *path, const cb_import_options *options,
                        cb_import_report *report, cb_error *error);

/* Whether it is plainly a world: a folder, or a file that starts as one of the binary formats. */
bool cb_world_sniff(const char *path);

/* ---- Loading a save in parts. After a failure, only close it. `error` may not be NULL. ---- */

typedef struct cb_import cb_import;

/* Reads all of a world that is not a game's save, and none of one that is. `path` must outlast it.
 */
cb_import *cb_import_open(const char *path, const cb_import_options *options, cb_error *error);
void cb_import_close(cb_import *import);

/* Adds to the set the columns that a save holds within the crop, without decoding them. Other
 * worlds have none. Call it before any reading. */
bool cb_import_list(cb_import *import, cb_column_set *stored, cb_error *error);
/* Adds these columns to the world, or all if that is NULL, leaving alone those that it has. */
bool cb_import_read(cb_import *import, const cb_column_set *wanted, cb_error *error);

/* What has been read so far. */
cb_world *cb_import_world(const cb_import *import);
cb_import_report *cb_import_report_so_far(cb_import *import);
/* It is an error, with the cause, if a save has given no blocks. */
bool cb_import_check(const cb_import *import, cb_error *error);
/* Checks that, and hands over the world and the report, which may be NULL. */
cb_world *cb_import_finish(cb_import *import, cb_import_report *report, cb_error *error);

#endif
