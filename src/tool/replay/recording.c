#include "tool/replay/recording.h"

#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"
#include "tool/text/json.h"
#include "tool/text/text.h"

static bool read_chunks(const cJSON *array, cb_pos_list *list, cb_error *error)
{
    for (const cJSON *item = array->child; item; item = item->next) {
        cb_chunk_pos pos;
        if (!cb_json_as_node(item, &pos, NULL))
            return cb_json_fail(array, error,
                                "item %zu is not [cx, cy, cz], three whole chunk coordinates, or "
                                "those of a node and its level",
                                list->count);
        cb_pos_list_add(list, pos);
    }
    cb_pos_list_sort(list);
    return true;
}

static bool read_frame(cb_recording *recording, const cJSON *node, size_t line, cb_error *error)
{
    int64_t number;
    const cJSON *chunks, *casters = NULL;
    if (!cJSON_IsObject(node))
        return cb_json_fail(node, error, "expected {\"frame\": N, \"chunks\": [...]}");
    if (!cb_json_get_integer(node, "frame", CB_JSON_REQUIRED, 0, INT32_MAX, &number, error) ||
        !cb_json_get_array(node, "chunks", CB_JSON_REQUIRED, &chunks, error) ||
        !cb_json_get_array(node, "casters", CB_JSON_OPTIONAL, &casters, error))
        return false;
    if ((size_t)number >= recording->count)
        return cb_json_fail(node, error, "this is frame %d, but the path has frames 0 to %zu",
                            (int)number, recording->count - 1);
    cb_recorded_frame *frame = &recording->frames[number];
    if (frame->line)
        return cb_json_fail(node, error, "frame %d was already given on line %zu", (int)number,
                            frame->line);
    frame->line = line;
    frame->has_casters = casters != NULL;
    return read_chunks(chunks, &frame->chunks, error) &&
           (!casters || read_chunks(casters, &frame->casters, error));
}

static bool read_line(cb_recording *recording, const char *text, size_t line, cb_error *error)
{
    if (text[0] == '[' || strcmp(text, "{") == 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "line %zu: expected JSON Lines: one whole object on each line, in no array",
                       line);
    cJSON *node = cb_json_parse_line(text, (int)line, error);
    const bool ok = node && read_frame(recording, node, line, error);
    cJSON_Delete(node);
    return ok;
}

bool cb_recording_parse(cb_recording *recording, const void *bytes, size_t size, size_t path_frames,
                        cb_error *error)
{
    *recording = (cb_recording){cb_new(path_frames, sizeof *recording->frames), path_frames};
    char *text;
    if (!cb_text_decode(bytes, size, &text, error))
        return false;
    bool ok = true;
    size_t line = 1;
    for (char *rest = text; ok && rest; line++) {
        const char *content = cb_text_trim(strsep(&rest, "\n"));
        if (*content && *content != '#' && strncmp(content, "//", 2) != 0)
            ok = read_line(recording, content, line, error);
    }
    free(text);
    return ok;
}

void cb_recording_free(cb_recording *recording)
{
    for (size_t i = 0; i < recording->count; i++) {
        cb_pos_list_free(&recording->frames[i].chunks);
        cb_pos_list_free(&recording->frames[i].casters);
    }
    free(recording->frames);
    *recording = (cb_recording){0};
}
