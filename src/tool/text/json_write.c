#include <inttypes.h>
#include <math.h>

#include "tool/text/json.h"
#include "tool/text/text.h"

static void put_quoted(FILE *file, const char *text)
{
    putc('"', file);
    while (*text) {
        if (*text == '"' || *text == '\\')
            fprintf(file, "\\%c", *text++);
        else if ((unsigned char)*text < ' ' || *text == 0x7f)
            fprintf(file, "\\u%04x", (unsigned)*text++);
        else
            text = cb_text_put_character(file, text);
    }
    putc('"', file);
}

static void new_line(const cb_json_writer *json)
{
    fprintf(json->file, "\n%*s", 2 * json->depth, "");
}

static void begin_item(cb_json_writer *json, const char *key)
{
    if (json->depth == 0)
        return;
    if (json->has_items)
        fputs(json->one_line_depth ? ", " : ",", json->file);
    if (!json->one_line_depth)
        new_line(json);
    json->has_items = true;
    if (key) {
        put_quoted(json->file, key);
        fputs(": ", json->file);
    }
}

static void begin_container(cb_json_writer *json, const char *key, cb_json_layout layout,
                            char bracket)
{
    begin_item(json, key);
    putc(bracket, json->file);
    json->depth++;
    json->has_items = false;
    if (layout == CB_JSON_ONE_LINE && !json->one_line_depth)
        json->one_line_depth = json->depth;
}

static void end_container(cb_json_writer *json, char bracket)
{
    json->depth--;
    if (json->has_items && !json->one_line_depth)
        new_line(json);
    putc(bracket, json->file);
    json->has_items = true;
    if (json->one_line_depth > json->depth)
        json->one_line_depth = 0;
    if (json->depth == 0)
        putc('\n', json->file);
}

void cb_json_begin_object(cb_json_writer *json, const char *key, cb_json_layout layout)
{
    begin_container(json, key, layout, '{');
}

void cb_json_end_object(cb_json_writer *json)
{
    end_container(json, '}');
}

void cb_json_begin_array(cb_json_writer *json, const char *key, cb_json_layout layout)
{
    begin_container(json, key, layout, '[');
}

void cb_json_end_array(cb_json_writer *json)
{
    end_container(json, ']');
}

void cb_json_put_string(cb_json_writer *json, const char *key, const char *value)
{
    begin_item(json, key);
    if (value)
        put_quoted(json->file, value);
    else
        fputs("null", json->file);
}

void cb_json_put_real(cb_json_writer *json, const char *key, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    begin_item(json, key);
    fputs(isfinite(value) ? cb_format_real(value, text) : "null", json->file);
}

void cb_json_put_reals(cb_json_writer *json, const char *key, const double *values, size_t count)
{
    cb_json_begin_array(json, key, CB_JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        cb_json_put_real(json, NULL, values[i]);
    cb_json_end_array(json);
}

void cb_json_put_integers(cb_json_writer *json, const char *key, const int32_t *values,
                          size_t count)
{
    cb_json_begin_array(json, key, CB_JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        cb_json_put_integer(json, NULL, values[i]);
    cb_json_end_array(json);
}

void cb_json_put_integer(cb_json_writer *json, const char *key, int64_t value)
{
    begin_item(json, key);
    fprintf(json->file, "%" PRId64, value);
}

void cb_json_put_bool(cb_json_writer *json, const char *key, bool value)
{
    begin_item(json, key);
    fputs(value ? "true" : "false", json->file);
}

void cb_json_put_null(cb_json_writer *json, const char *key)
{
    cb_json_put_string(json, key, NULL);
}

void cb_json_put_hash(cb_json_writer *json, const char *key, uint64_t value)
{
    begin_item(json, key);
    fprintf(json->file, "\"%016" PRIx64 "\"", value);
}

void cb_json_put_node(cb_json_writer *json, const char *key, cb_chunk_pos node)
{
    int32_t numbers[4];
    cb_json_put_integers(json, key, numbers, cb_node_numbers(node, numbers));
}
