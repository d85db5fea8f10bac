/* Telling the formats of paths apart. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/paths/readers.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/text/text.h"
#include "tool/worlds/archive.h"

#define TIMELINES "timelines.json"
#define MAX_TIMELINES_BYTES ((size_t)1 << 26)
#define SNIFFED_BYTES 65536

static const cb_path_options defaults = {0};

static bool parse_json(cb_path *path, const void *bytes, size_t size, bool timelines,
                       const cb_path_options *options, cb_error *error)
{
    cJSON *root = cb_json_parse(bytes, size, error);
    bool ok = root != NULL;
    if (ok && (timelines || cb_path_detect_timelines(root)))
        ok = cb_path_read_timelines(path, root, options, error);
    else if (ok && cb_path_detect_flashback(root))
        ok = cb_path_read_flashback(path, root, options, error);
    else if (ok && cJSON_IsArray(root) && root->child && !cb_json_member(root->child, "x"))
        ok = cb_path_read_json_log(path, root, options, error);
    else if (ok)
        ok = cb_path_read_json(path, root, options, error);
    cJSON_Delete(root);
    return ok;
}

static bool parse_replay(cb_path *path, const void *bytes, size_t size,
                         const cb_path_options *options, cb_error *error)
{
    cb_archive *archive = cb_archive_open(bytes, size, error);
    if (!archive)
        return false;
    cb_bytes json = {0};
    bool ok = cb_archive_has_file(archive, TIMELINES) ||
              cb_fail(error, CB_ERR_INPUT,
                      "the zip archive has no " TIMELINES ": a replay needs camera keyframes "
                      "from ReplayMod's editor, Flashback keeps its own in editor_states, and a "
                      "spreadsheet must be saved as CSV");
    if (ok && !(cb_archive_read(archive, TIMELINES, MAX_TIMELINES_BYTES, &json, error) &&
                parse_json(path, json.data, json.size, true, options, error)))
        ok = cb_fail_in(error, TIMELINES);
    cb_bytes_free(&json);
    cb_archive_close(archive);
    return ok;
}

static const char *skip_comments(const char *text)
{
    for (text += strspn(text, " \t\n"); *text && strchr("#/`", *text);
         text += strspn(text, " \t\n"))
        text += strcspn(text, "\n");
    return text;
}

/* A log may start with [12:00:00], so a bracket alone does not make JSON. JSON after a comment is
 * not valid, but it is the JSON parser that can say why. */
static bool is_json(const char *text)
{
    text = skip_comments(text);
    return text[0] == '{' || (text[0] == '[' && strchr("{[]", text[1 + strspn(text + 1, " \t\n")]));
}

/* The first line that is no comment is a whole object, and either more follow or it is a pose. */
static bool is_json_lines(const char *text)
{
    text = skip_comments(text);
    const size_t length = strcspn(text, "\n");
    const bool is_last = !*skip_comments(text + length);
    const char *end = text + length;
    while (end > text && strchr(" \t", end[-1]))
        end--;
    if (text[0] != '{' || end[-1] != '}' || (is_last && length > SNIFFED_BYTES))
        return false;
    cJSON *first = cb_json_parse(text, length, NULL);
    const bool found = first && !cb_json_member(first, "frames") &&
                       (!is_last || cb_json_member(first, "yaw") || cb_json_member(first, "qw"));
    cJSON_Delete(first);
    return found;
}

static bool parse_text(cb_path *path, const void *bytes, size_t size,
                       const cb_path_options *options, cb_error *error)
{
    char *text = NULL;
    if (!cb_text_decode(bytes, size, &text, error))
        return false;
    bool ok = false;
    if (!text[strspn(text, " \t\n")])
        ok = cb_fail(error, CB_ERR_INPUT, "the file is empty; expected a camera path");
    else if (is_json_lines(text))
        ok = cb_path_read_json_lines(path, text, options, error);
    else if (is_json(text))
        ok = parse_json(path, bytes, size, false, options, error);
    else if (cb_path_detect_commands(text))
        ok = cb_path_read_commands(path, text, options, error);
    else
        ok = cb_path_read_csv(path, text, options, error);
    free(text);
    return ok;
}

static bool keep_if(bool ok, cb_path *path)
{
    if (!ok)
        cb_path_free(path);
    return ok;
}

bool cb_path_parse(cb_path *path, const void *bytes, size_t size, const cb_path_options *options,
                   cb_error *error)
{
    options = options ? options : &defaults;
    return keep_if(cb_archive_detect(bytes, size) ? parse_replay(path, bytes, size, options, error)
                                                  : parse_text(path, bytes, size, options, error),
                   path);
}

bool cb_path_from_json(cb_path *path, const cJSON *node, const cb_path_options *options,
                       cb_error *error)
{
    return keep_if(cb_path_read_json(path, node, options ? options : &defaults, error), path);
}

bool cb_path_load(cb_path *path, const char *file_name, const cb_path_options *options,
                  cb_error *error)
{
    /* A replay can run to gigabytes, of which little is wanted. */
    size_t size = 0;
    const uint8_t *mapped = cb_file_map(file_name, &size);
    const bool is_zip = mapped && cb_archive_detect(mapped, size);
    bool ok = is_zip && cb_path_parse(path, mapped, size, options, error);
    if (mapped)
        cb_file_unmap(mapped, size);
    cb_file_protect(file_name);
    if (!is_zip) {
        cb_bytes bytes = {0};
        if (!cb_file_read(file_name, CB_MAX_PATH_BYTES, &bytes, error))
            return false;
        ok = cb_path_parse(path, bytes.data, bytes.size, options, error);
        cb_bytes_free(&bytes);
    }
    return ok || cb_fail_in(error, "%s", file_name);
}

static bool sniff_text(const uint8_t *data, size_t size)
{
    char *text = NULL;
    if (!cb_text_decode(data, cb_text_span((const char *)data, CB_MIN(size, SNIFFED_BYTES)), &text,
                        NULL))
        return false;
    bool is_path = false;
    if (!is_json(text))
        is_path = cb_path_detect_commands(text) || cb_path_detect_csv(text);
    else if (!strstr(text, "\"boxes\"") && !strstr(text, "\"runs\"") && !strstr(text, "\"world\""))
        is_path = strstr(text, "\"frames\"") || strstr(text, "\"keyframes\"") ||
                  strstr(text, "\"yaw\"") || strstr(text, "\"qw\"") ||
                  strstr(text, "\"keyframeTracks\"") || is_json_lines(text);
    free(text);
    return is_path;
}

static bool is_replay(const uint8_t *data, size_t size)
{
    cb_archive *archive = cb_archive_open(data, size, NULL);
    const bool found = archive && (cb_archive_has_file(archive, TIMELINES) ||
                                   cb_archive_has_file(archive, "recording.tmcpr"));
    cb_archive_close(archive);
    return found;
}

bool cb_path_sniff(const char *file_name)
{
    size_t size = 0;
    const uint8_t *data = cb_file_map(file_name, &size);
    if (!data)
        return false;
    const bool is_path = cb_archive_detect(data, size)
                             ? strstr(cb_path_name(file_name), ".mcpr") || is_replay(data, size)
                             : sniff_text(data, size);
    cb_file_unmap(data, size);
    return is_path;
}
