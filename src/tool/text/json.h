/* Strict reading of JSON with cJSON, and a streaming writer.
 *
 * Messages give the line and the key but no file name: callers add that with cb_fail_in. A parsed
 * node keeps its line number in `valueint`, so read numbers from `valuedouble` or a getter. */
#ifndef CB_TEXT_JSON_H
#define CB_TEXT_JSON_H

#include <cJSON.h>
#include <stdio.h>

#include "base/error.h"
#include "base/node.h"

#define CB_MAX_JSON_DEPTH 64

/* ---- Reading ---- */

/* Refuses what cb_text_decode does, trailing text, duplicate keys and numbers
 * that are not finite. Free the result with cJSON_Delete. */
cJSON *cb_json_parse(const void *bytes, size_t size, cb_error *error);
/* The same for one line of text that is already decoded. Messages give its number. */
cJSON *cb_json_parse_line(const char *text, int number, cb_error *error);

/* Whether the first thing in the bytes is { or [. */
bool cb_json_sniff(const void *bytes, size_t size);

/* An input error that starts with the node's line and key. cb_json_fail is false. */
void cb_json_error(const cJSON *node, cb_error *error, const char *format, ...) CB_PRINTF(3, 4);
#define cb_json_fail(...) (cb_json_error(__VA_ARGS__), false)

/* Requires an object with no key outside `keys`, which ends with NULL. A misspelt key gets a
 * suggestion. "comment", "$schema" and keys that start with "_" are always allowed. */
bool cb_json_check_keys(const cJSON *object, const char *const *keys, cb_error *error);

/* NULL if the key is absent or null. */
const cJSON *cb_json_member(const cJSON *object, const char *key);

/* A node's own value. Ranges include both ends. Strings belong to the tree. */
bool cb_json_as_real(const cJSON *node, double min, double max, double *value, cb_error *error);
bool cb_json_as_integer(const cJSON *node, int64_t min, int64_t max, int64_t *value,
                        cb_error *error);
bool cb_json_as_string(const cJSON *node, const char **value, cb_error *error);
/* An array of exactly `count` numbers. */
bool cb_json_as_reals(const cJSON *node, size_t count, double min, double max, double *values,
                      cb_error *error);

typedef enum cb_json_need { CB_JSON_OPTIONAL, CB_JSON_REQUIRED } cb_json_need;

/* An object's members. An optional one that is absent or null leaves *value as it was. */
bool cb_json_get_real(const cJSON *object, const char *key, cb_json_need need, double min,
                      double max, double *value, cb_error *error);
bool cb_json_get_integer(const cJSON *object, const char *key, cb_json_need need, int64_t min,
                         int64_t max, int64_t *value, cb_error *error);
bool cb_json_get_bool(const cJSON *object, const char *key, cb_json_need need, bool *value,
                      cb_error *error);
bool cb_json_get_string(const cJSON *object, const char *key, cb_json_need need, const char **value,
                        cb_error *error);
/* Walk an array with cJSON_ArrayForEach: indexing one takes linear time. */
bool cb_json_get_array(const cJSON *object, const char *key, cb_json_need need, const cJSON **value,
                       cb_error *error);
bool cb_json_get_object(const cJSON *object, const char *key, cb_json_need need,
                        const cJSON **value, cb_error *error);
/* [x, y, z] for a chunk, or [x, y, z, level] for any node. */
bool cb_json_as_node(const cJSON *array, cb_chunk_pos *node, cb_error *error);
/* The required "min" and "max" of a half-open box of whole blocks. */
bool cb_json_get_box(const cJSON *object, int32_t min[3], int32_t max[3], cb_error *error);

/* ---- Writing ---- */

/* Start with `cb_json_writer json = {.file = file};`. A failed write shows in ferror(file). */
typedef struct cb_json_writer {
    FILE *file;
    int depth;
    int one_line_depth; /* of the outermost open container that is on one line, or 0 */
    bool has_items;     /* in the innermost open container */
} cb_json_writer;

/* All that is within a one-line container is on that line too. */
typedef enum cb_json_layout { CB_JSON_INDENTED, CB_JSON_ONE_LINE } cb_json_layout;

/* `key` is NULL within an array and at the top. Ending the top container ends the line, so one
 * writer can go on to write JSON Lines. */
void cb_json_begin_object(cb_json_writer *json, const char *key, cb_json_layout layout);
void cb_json_end_object(cb_json_writer *json);
void cb_json_begin_array(cb_json_writer *json, const char *key, cb_json_layout layout);
void cb_json_end_array(cb_json_writer *json);

/* NULL is written as null. */
void cb_json_put_string(cb_json_writer *json, const char *key, const char *value);
/* Reads back exactly. NaN and infinities are written as null. */
void cb_json_put_real(cb_json_writer *json, const char *key, double value);
/* As an array on one line. */
void cb_json_put_reals(cb_json_writer *json, const char *key, const double *values, size_t count);
void cb_json_put_node(cb_json_writer *json, const char *key, cb_chunk_pos node);
void cb_json_put_integers(cb_json_writer *json, const char *key, const int32_t *values,
                          size_t count);
void cb_json_put_integer(cb_json_writer *json, const char *key, int64_t value);
void cb_json_put_bool(cb_json_writer *json, const char *key, bool value);
void cb_json_put_null(cb_json_writer *json, const char *key);
/* A string of 16 hexadecimal digits. */
void cb_json_put_hash(cb_json_writer *json, const char *key, uint64_t value);

#endif
