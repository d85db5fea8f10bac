/* From "graph+raster:inset=0" to tables and checked option values. */
#include "lib/cull/spec.h"

#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "base/error.h"
#include "base/words.h"
#include "lib/cull/registry.h"

#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

typedef struct pair_list {
    const char *keys[2 * CB_MAX_NAMES], *values[2 * CB_MAX_NAMES];
    size_t count;
} pair_list;

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static const cb_culler_table *find_table(const cb_culler_table *const *tables, const char *name,
                                         size_t length)
{
    while (tables && *tables && !is_word(name, length, (*tables)->name))
        tables++;
    return tables ? *tables : NULL;
}

/* Reads the name that starts a link, and returns whether it is a culler's. */
static bool read_name(const char *text, const cb_culler_table *const *extra, cb_link_text *link)
{
    const size_t length = strcspn(text, ":+");
    const cb_culler_table *built_in = find_table(cb_registry(), text, length);
    *link = (cb_link_text){.start = text, .name_end = text + length, .end = text + length};
    link->table = built_in ? built_in : find_table(extra, text, length);
    link->is_extra = link->table && !built_in;
    link->is_plugin = is_word(text, length, "plugin");
    return link->table || link->is_plugin;
}

bool cb_next_link(const char *spec, const cb_culler_table *const *extra, cb_link_text *link)
{
    if (link->end && !*link->end)
        return false;
    read_name(link->end ? link->end + 1 : spec, extra, link);
    cb_link_text next;
    if (*link->end == ':')
        while (*link->end && !(*link->end == '+' && read_name(link->end + 1, extra, &next)))
            link->end++;
    return true;
}

/* What follows KEY= at the start of `text`, or NULL. */
static const char *after_key(const char *text)
{
    const size_t length = strspn(text, KEY_LETTERS);
    return length > 0 && text[length] == '=' ? text + length + 1 : NULL;
}

/* The pair that starts at `key`, in text that ends at `limit`. */
static cb_pair_text pair_at(const char *key, const char *limit)
{
    cb_pair_text pair = {.key = key, .value = after_key(key), .end = key};
    while (pair.end < limit &&
           !(*pair.end == ',' && after_key(pair.end + 1 + strspn(pair.end + 1, " "))))
        pair.end++;
    if (pair.value == pair.end)
        pair.value = NULL;
    return pair;
}

bool cb_next_pair(const cb_link_text *link, cb_pair_text *pair)
{
    const char *separator = pair->end ? pair->end : link->name_end;
    if (link->end - separator <= 1)
        return false;
    *pair = pair_at(separator + 1 + (pair->end ? strspn(separator + 1, " ") : 0), link->end);
    pair->separator = separator;
    return true;
}

/* Lists a link's pairs as strings, by cutting up `copy`, which is a copy of `text`. */
static bool read_pairs(const cb_link_text *link, const char *text, char *copy, pair_list *pairs,
                       cb_error *error)
{
    pairs->count = 0;
    for (cb_pair_text pair = {0}; cb_next_pair(link, &pair);) {
        if (!pair.value)
            return cb_fail(error, CB_ERR_USAGE, "expected KEY=VALUE, not \"%.*s\"",
                           (int)(pair.end - pair.key), pair.key);
        if (pairs->count == CB_COUNT_OF(pairs->keys))
            return cb_fail(error, CB_ERR_USAGE, "the limit is %zu keys", pairs->count);
        copy[pair.value - 1 - text] = copy[pair.end - text] = '\0';
        pairs->keys[pairs->count] = copy + (pair.key - text);
        pairs->values[pairs->count++] = copy + (pair.value - text);
    }
    return true;
}

static bool read_choice(const char *choices, const char *text, double *number)
{
    for (int index = 0; choices && *choices; index++) {
        const size_t length = strcspn(choices, "|");
        if (is_word(choices, length, text)) {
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

/* The link's own keys, then those of the host. */
static size_t list_keys(const cb_culler_link *link, const char *keys[CB_MAX_NAMES + 3])
{
    size_t count = 0;
    for (; count < link->option_count; count++)
        keys[count] = link->table.options[count].key;
    keys[count++] = "isa";
    keys[count++] = "label";
    if (link->plugin_file)
        keys[count++] = "file";
    return count;
}

/* A key that the link lacks is an error if `strict`, and is otherwise meant for another link. */
static bool apply_pairs(cb_scene *scene, cb_culler_link *link, const pair_list *pairs, bool strict,
                        cb_error *error)
{
    const char *keys[CB_MAX_NAMES + 3];
    const size_t count = list_keys(link, keys);
    for (size_t i = 0; i < pairs->count; i++) {
        const char *key = pairs->keys[i];
        size_t at = 0;
        while (at < count && strcmp(keys[at], key) != 0)
            at++;
        if (at < link->option_count) {
            link->values[at].given = true;
            if (!read_value(&link->table.options[at], pairs->values[i], &link->values[at], error))
                return false;
        } else if (strcmp(key, "label") == 0) {
            scene->info.label = pairs->values[i];
        } else if (strcmp(key, "isa") == 0) {
            if (!cb_isa_parse(pairs->values[i], &link->requested_isa, error))
                return false;
        } else if (at == count && strict) {
            return cb_fail_unknown(error, CB_ERR_USAGE, "key", key, keys, count);
        }
    }
    return true;
}

static bool apply_fallbacks(cb_heap *heap, cb_culler_link *link, cb_error *error)
{
    const cb_option *options = link->table.options;
    while (options && options[link->option_count].key)
        link->option_count++;
    link->values = cb_alloc_zeroed(heap, link->option_count + 1, sizeof *link->values);
    if (!link->values)
        return cb_fail_memory(error);
    for (size_t i = 0; options && i < link->option_count; i++)
        if (options[i].fallback &&
            !read_value(&options[i], options[i].fallback, &link->values[i], error))
            return cb_fail_in(error, "its own default");
    return true;
}

static bool load_plugin(cb_culler_link *link, cb_link_state *state, const pair_list *pairs,
                        cb_error *error)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (strcmp(pairs->keys[i], "file") == 0)
            link->plugin_file = pairs->values[i];
    if (!link->plugin_file)
        return cb_fail(error, CB_ERR_USAGE, "it needs a file, as in plugin:file=./mine.so");
    return cb_plugin_load(link->plugin_file, &state->library, &link->table, error);
}

static bool fail_unknown_culler(const char *name, const cb_culler_env *env, cb_error *error)
{
    const cb_culler_table *const *lists[] = {cb_registry(), env->extra};
    const char *names[CB_MAX_NAMES];
    size_t count = 0;
    for (size_t i = 0; i < CB_COUNT_OF(lists); i++)
        for (size_t k = 0; lists[i] && lists[i][k] && count < CB_MAX_NAMES - 1; k++)
            names[count++] = lists[i][k]->name;
    names[count++] = "plugin";
    return cb_fail_unknown(error, CB_ERR_USAGE, "culler", name, names, count);
}

static bool read_link(cb_scene *scene, const char *spec, const cb_link_text *text,
                      const cb_culler_env *env, const pair_list *defaults, cb_error *error)
{
    char *name = scene->spec + (text->start - spec);
    name[text->name_end - text->start] = '\0';
    if (!text->table && !text->is_plugin)
        return fail_unknown_culler(name, env, error);
    if (scene->info.link_count == CB_MAX_CHAIN)
        return cb_fail(error, CB_ERR_USAGE, "a chain holds at most %d cullers", CB_MAX_CHAIN);

    cb_link_state *state = &scene->states[scene->info.link_count];
    cb_culler_link *link = &scene->info.links[scene->info.link_count++];
    link->requested_isa = env->isa;
    if (text->table) {
        link->table = *text->table;
        state->host = text->is_extra ? env->host : scene->heap;
    }
    pair_list pairs;
    const bool ok = read_pairs(text, spec, scene->spec, &pairs, error) &&
                    (text->table || load_plugin(link, state, &pairs, error)) &&
                    apply_fallbacks(scene->heap, link, error) &&
                    apply_pairs(scene, link, defaults, false, error) &&
                    apply_pairs(scene, link, &pairs, true, error);
    return ok || cb_fail_in(error, "culler %s", name);
}

/* The defaults are read as the pairs of a link with no name. */
static bool read_defaults(cb_scene *scene, const char *defaults, pair_list *pairs, cb_error *error)
{
    const size_t length = strlen(defaults) + 1;
    char *text = scene->defaults = cb_alloc(scene->heap, 2 * (length + 1));
    if (!text)
        return cb_fail_memory(error);
    text[0] = ':';
    memcpy(text + 1, defaults, length);
    char *copy = memcpy(text + length + 1, text, length + 1);
    const cb_link_text link = {.start = text, .name_end = text, .end = text + length};
    return read_pairs(&link, text, copy, pairs, error);
}

bool cb_spec_read(cb_scene *scene, const char *spec, const cb_culler_env *env, cb_error *error)
{
    scene->spec = cb_copy_text(scene->heap, spec);
    if (!scene->spec)
        return cb_fail_memory(error);
    pair_list defaults;
    if (!read_defaults(scene, env->defaults ? env->defaults : "", &defaults, error))
        return false;
    for (cb_link_text link = {0}; cb_next_link(spec, env->extra, &link);)
        if (!read_link(scene, spec, &link, env, &defaults, error))
            return false;
    return true;
}
