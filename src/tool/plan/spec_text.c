#include "tool/plan/spec_text.h"

#include <string.h>

#include "base/hosted.h"
#include "tool/plan/cullers.h"
#include "tool/system/file.h"
#include "tool/system/program.h"

static const char *copy_span(const char *start, const char *end, cb_pool *pool)
{
    return cb_pool_format(pool, "%.*s", (int)(end - start), start);
}

static bool next_link(const char *spec, cb_link_text *link)
{
    return cb_next_link(spec, cb_cullers_registered(), link);
}

static bool has_key(const cb_pair_text *pair, const char *key)
{
    const size_t length = strlen(key);
    return pair->value && strncmp(pair->key, key, length) == 0 && pair->key[length] == '=';
}

bool cb_spec_next_pair(cb_spec_pair *found, const char *key)
{
    const char *spec = found->spec ? found->spec : found->end;
    for (cb_link_text link = {0}; next_link(spec, &link);) {
        for (cb_pair_text pair = {0}; cb_next_pair(&link, &pair);) {
            if (pair.separator >= found->end && has_key(&pair, key)) {
                *found = (cb_spec_pair){pair.separator, pair.value, pair.end, spec};
                return true;
            }
        }
    }
    return false;
}

/* ---- Tables ---- */

static const cb_culler_table *copy_keys(const cb_culler_table *table, cb_pool *pool)
{
    cb_culler_table *copy = cb_pool_array(pool, 1, sizeof *copy);
    cb_option *options = cb_pool_array(pool, CB_MAX_NAMES + 1, sizeof *options);
    const char **switches = (const char **)cb_pool_array(pool, CB_MAX_NAMES + 1, sizeof *switches);
    if (!copy || !options || !switches)
        return NULL;
    for (size_t i = 0; i < CB_MAX_NAMES && table->options && table->options[i].key; i++)
        options[i].key = cb_pool_copy(pool, table->options[i].key);
    for (size_t i = 0; i < CB_MAX_NAMES && table->switches && table->switches[i]; i++)
        switches[i] = cb_pool_copy(pool, table->switches[i]);
    copy->options = options;
    copy->switches = switches;
    copy->switch_conditions = cb_pool_copy(pool, table->switch_conditions);
    return copy;
}

const cb_culler_table *cb_link_table(const cb_link_text *link, cb_pool *pool)
{
    const char *file = NULL;
    for (cb_pair_text pair = {0}; link->is_plugin && cb_next_pair(link, &pair);)
        file = has_key(&pair, "file") ? copy_span(pair.value, pair.end, pool) : file;
    if (!file)
        return link->table;
    void *library = NULL;
    cb_culler_table table;
    cb_error ignored;
    const char *blamed = cb_crash_blame(cb_pool_format(pool, "culler plugin:file=%s", file));
    const cb_culler_table *copy =
        cb_plugin_load(file, &library, &table, &ignored) ? copy_keys(&table, pool) : NULL;
    if (library)
        cb_hosted_get("a plug-in", NULL)->close_library(library);
    cb_crash_blame(blamed);
    return copy;
}

bool cb_table_has_key(const cb_culler_table *table, const char *key)
{
    for (const cb_option *option = table->options; option && option->key; option++)
        if (strcmp(option->key, key) == 0)
            return true;
    return false;
}

static bool link_takes(const cb_link_text *link, const char *key, cb_pool *pool)
{
    if (strcmp(key, "isa") == 0 || (link->is_plugin && strcmp(key, "file") == 0))
        return true;
    const cb_culler_table *table = cb_link_table(link, pool);
    return !table || cb_table_has_key(table, key);
}

bool cb_spec_takes(const char *spec, const char *key, cb_pool *pool)
{
    for (cb_link_text link = {0}; next_link(spec, &link);)
        if (link_takes(&link, key, pool))
            return true;
    return false;
}

const char *cb_spec_with(const char *spec, const char *key, const char *value, cb_pool *pool)
{
    const char *text = "";
    bool set = false;
    for (cb_link_text link = {0}; next_link(spec, &link);) {
        text = cb_pool_format(pool, "%s%s%s", text, link.start == spec ? "" : "+",
                              copy_span(link.start, link.end, pool));
        if (link_takes(&link, key, pool) || (!*link.end && !set)) {
            text = cb_pool_format(pool, "%s%c%s=%s", text, *link.name_end == ':' ? ',' : ':', key,
                                  value);
            set = true;
        }
    }
    return text;
}

/* ---- Lists of specs ---- */

static bool starts_with_culler(const char *text, cb_pool *pool)
{
    cb_link_text link = {0};
    next_link(copy_span(text, text + strcspn(text, ","), pool), &link);
    return link.table || link.is_plugin;
}

static bool ends_spec(const char *spec, const char *comma, cb_pool *pool)
{
    for (cb_link_text link = {0}; next_link(spec, &link);) {
        /* Among names, what follows can only be meant as one, even if it is misspelt. */
        if (comma >= link.start && comma < link.name_end)
            return true;
        for (cb_pair_text pair = {0}; cb_next_pair(&link, &pair);)
            if (comma > pair.separator && comma < pair.end &&
                (has_key(&pair, "label") ||
                 (has_key(&pair, "file") && cb_path_exists(copy_span(pair.value, pair.end, pool)))))
                return false;
    }
    return starts_with_culler(comma + 1 + strspn(comma + 1, " "), pool);
}

const char *cb_spec_list_next(const char **list, cb_pool *pool)
{
    const char *spec = *list;
    const char *comma = strchr(spec, ',');
    while (comma && !ends_spec(spec, comma, pool))
        comma = strchr(comma + 1, ',');
    *list = comma ? comma + 1 + strspn(comma + 1, " ") : NULL;
    return comma ? copy_span(spec, comma, pool) : spec;
}
