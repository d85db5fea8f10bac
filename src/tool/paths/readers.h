/* One reader a format. On failure each may leave frames in the path, for the caller to free. */
#ifndef CB_PATHS_READERS_H
#define CB_PATHS_READERS_H

#include "tool/paths/path.h"

bool cb_path_read_csv(cb_path *path, const char *text, const cb_path_options *options,
                      cb_error *error);
bool cb_path_detect_csv(const char *text);
/* Overwrites the text. */
bool cb_path_read_json_lines(cb_path *path, char *text, const cb_path_options *options,
                             cb_error *error);
/* The same objects in an array. */
bool cb_path_read_json_log(cb_path *path, const cJSON *array, const cb_path_options *options,
                           cb_error *error);

bool cb_path_read_json(cb_path *path, const cJSON *node, const cb_path_options *options,
                       cb_error *error);

/* Overwrites the text. */
bool cb_path_read_commands(cb_path *path, char *text, const cb_path_options *options,
                           cb_error *error);
bool cb_path_detect_commands(const char *text);

bool cb_path_read_timelines(cb_path *path, const cJSON *root, const cb_path_options *options,
                            cb_error *error);
bool cb_path_detect_timelines(const cJSON *root);

bool cb_path_read_flashback(cb_path *path, const cJSON *root, const cb_path_options *options,
                            cb_error *error);
bool cb_path_detect_flashback(const cJSON *root);

#endif
