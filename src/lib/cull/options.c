#include "lib/cull/options.h"

#include "base/cpu.h"
#include "base/error.h"
#include "base/pairs.h"
#include "base/words.h"

static bool read_choice(const char *choices, const char *text, double *number)
{
    for (int index = 0; choices && *choices; index++) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncmp(choices, text, length) == 0) {
            *number = index;
            return true;
        }
        choices += length + (choices[length] == '|');
    }
    return false;
}

static bool read_value(const cb_option *option, const char *text, cb_option_value *value,
                       cb_error *error)
{
    value->text = text;
    if (option->type == CB_OPTION_SWITCH || option->type == CB_OPTION_CHOICE) {
        const char *choices = option->type == CB_OPTION_SWITCH ? "off|on" : option->choices;
        return read_choice(choices, text, &value->number) ||
               cb_fail(error, CB_ERR_USAGE, "%s is \"%s\"; expected %s", option->key, text,
                       choices);
    }
    if (option->type == CB_OPTION_TEXT)
        return true;
    const bool whole = option->type == CB_OPTION_INTEGER;
    int64_t integer;
    if ((whole && !cb_parse_integer(text, &integer)) || !cb_parse_real(text, &value->number) ||
        value->number < option->min || value->number > option->max)
        return cb_fail(error, CB_ERR_USAGE, "%s is \"%s\"; expected a %snumber from %g to %g",
                       option->key, text, whole ? "whole " : "", option->min, option->max);
    return true;
}

static bool read_pair(const cb_option *options, size_t count, const char *key, const char *text,
                      cb_option_value *values, cb_isa *isa, cb_error *error)
{
    const char *keys[CB_MAX_NAMES + 2];
    for (size_t i = 0; i < count; i++) {
        keys[i] = options[i].key;
        if (strcmp(key, keys[i]) == 0) {
            values[i].given = true;
            return read_value(&options[i], text, &values[i], error);
        }
    }
    keys[count] = "isa";
    keys[count + 1] = "label";
    if (strcmp(key, "isa") == 0)
        return cb_isa_parse(text, isa, error);
    return strcmp(key, "label") == 0 ||
           cb_fail_unknown(error, CB_ERR_USAGE, "key", key, keys, count + 2);
}

bool cb_options_read(const cb_option *options, const char *text, size_t length, cb_heap *heap,
                     cb_option_value **values, cb_isa *isa, cb_error *error)
{
    size_t count = 0;
    while (options && options[count].key)
        count++;
    *values = cb_alloc_zeroed(heap, count * sizeof **values + length + 1, 1);
    if (!*values)
        return cb_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (options[i].fallback &&
            !read_value(&options[i], options[i].fallback, *values + i, error))
            return cb_fail_in(error, "its own default");

    char *copy = memcpy(*values + count, text, length);
    for (cb_pair_text pair = {0}; cb_next_pair(text, text + length, &pair);) {
        if (!pair.value)
            return cb_fail(error, CB_ERR_USAGE, "expected KEY=VALUE, not \"%.*s\"",
                           (int)(pair.end - pair.key), pair.key);
        copy[pair.value - 1 - text] = copy[pair.end - text] = '\0';
        if (!read_pair(options, count, copy + (pair.key - text), copy + (pair.value - text),
                       *values, isa, error))
            return false;
    }
    return true;
}
