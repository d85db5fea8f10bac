/* Every reader of paths, and through them the text, CSV, JSON and zip parsers. The last byte
 * chooses the options. Whatever is accepted must survive being written and read again. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/only.h"
#include "tool/paths/path.h"
#include "tool/paths/readers.h"
#include "tool/text/text.h"
#include "tool/worlds/archive.h"

#define MOST_FRAMES_REWRITTEN 50

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const cb_path *path, cb_path_format format)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        abort();
    const bool written = cb_path_write(path, format, file, NULL);
    fclose(file);
    cb_path again = {0};
    if (written && (!cb_path_parse(&again, text, size, NULL, NULL) ||
                    cb_path_hash(&again) != cb_path_hash(path)))
        abort();
    cb_path_free(&again);
    free(text);
}

static bool is_wanted(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"mcpr",  "json",      "commands", "csv",
                                        "jsonl", "flashback", NULL};
    enum { MCPR, JSON, COMMANDS, CSV, LINES, FLASHBACK };
    if (cb_archive_detect(data, size))
        return is_fuzzed(names, MCPR);
    char *text = NULL;
    if (!cb_text_decode(data, size, &text, NULL))
        return is_fuzzed(names, CSV);
    const char first = text[strspn(text, " \t\n")];
    const bool is_commands = cb_path_detect_commands(text);
    const size_t json = strstr(text, "keyframeTracks") ? FLASHBACK
                        : strstr(text, "}\n{")         ? LINES
                                                       : JSON;
    free(text);
    return is_fuzzed(names, is_commands ? COMMANDS : first == '{' || first == '[' ? json : CSV);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || !is_wanted(data, size - 1))
        return 0;
    const unsigned choice = data[size - 1];
    const cb_path_options options = {
        .convention = (cb_convention)(choice % CB_CONVENTIONS),
        .angles = choice & 128 ? CB_ANGLES_DEGREES : CB_ANGLES_USUAL,
        .fps = choice & 16 ? 0 : 0.5,
        .interpolation = (choice & 48) == 32 ? CB_INTERPOLATE_SMOOTH : CB_INTERPOLATE_LINEAR,
    };
    cb_path path = {0};
    cb_error error = {0};
    if (!cb_path_parse(&path, data, size - 1, &options, &error)) {
        if (error.status == CB_OK || !error.message[0] || path.frames)
            abort();
        return 0;
    }
    if (path.frame_count <= MOST_FRAMES_REWRITTEN)
        check_round_trip(&path, choice & 64 ? CB_PATH_CSV : CB_PATH_JSON);
    cb_path_free(&path);
    return 0;
}
