#include "tool/plan/spec_text.h"

#include <string.h>

#include "base/table.h"
#include "base/words.h"
#include "tool/system/file.h"
#include "tool/system/program.h"

static const char *copy_span(const char *start, const char *end, cb_pool *pool)
{
    return cb_pool_format(pool, "%.*s", (int)(end - start), start);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

/* Reads the name that starts a link, and returns whether it is a culler's. */
static bool read_name(const char *text, cb_link_text *link)
{
    const size_t length = strcspn(text, ":+");
    const char *end = text + length;
    *link = (cb_link_text){text, end, end + (*end == ':'), end, NULL, NULL};
    for (size_t i = 0; (link->table = cb_culler_at(i)); i++)
        if (is_word(text, length, link->table->name))
            return true;
    for (size_t i = 0; (link->loader = cb_table_loader_at(i)); i++)
        if (is_word(text, length, link->loader->name))
            return true;
    return false;
}

bool cb_next_link(const char *spec, cb_link_text *link)
{
    if (link->end && !*link->end)
        return false;
    read_name(link->end ? link->end + 1 : spec, link);
    cb_link_text next;
    if (*link->end == ':')
        while (*link->end && !(*link->end == '+' && read_name(link->end + 1, &next)))
            link->end++;
    return true;
}

const char *cb_link_value(const cb_link_text *link, const char *key, cb_pool *pool)
{
    const char *value = NULL;
    for (cb_pair_text pair = {0}; cb_next_pair(link->pairs, link->end, &pair);)
        if (cb_pair_has_key(&pair, key))
            value = copy_span(pair.value, pair.end, pool);
    return value;
}

bool cb_pair_names_file(const cb_link_text *link, const cb_pair_text *pair)
{
    return cb_pair_has_key(pair, "file") ||
           (link->loader && cb_pair_has_key(pair, link->loader->key));
}

bool cb_spec_next_pair(cb_spec_pair *found, const char *key)
{
    const char *spec = found->spec ? found->spec : found->end;
    for (cb_link_text link = {0}; cb_next_link(spec, &link);) {
        const char *separator = link.name_end;
        for (cb_pair_text pair = {0}; cb_next_pair(link.pairs, link.end, &pair);) {
            if (separator >= found->end && cb_pair_has_key(&pair, key)) {
                *found = (cb_spec_pair){separator, pair.value, pair.end, spec};
                return true;
            }
            separator = pair.end;
        }
    }
    return false;
}

/* ---- Tables ---- */

static bool load_table(const cb_link_text *link, cb_culler_table *table, cb_pool *pool,
                       cb_error *error)
{
    const cb_table_loader *loader = link->loader;
    const char *value = cb_link_value(link, loader->key, pool);
    if (!value)
        return cb_fail(error, CB_ERR_USAGE, "it needs %s=, as in %s:%s=%s", loader->key,
                       loader->name, loader->key, loader->example);
    const char *blamed =
        cb_crash_blame(cb_pool_format(pool, "culler %s", copy_span(link->start, link->end, pool)));
    const cb_culler_table *theirs = loader->load(value, error);
    const bool ok =
        theirs && (cb_table_read(table, theirs, error) || cb_fail_in(error, "%s", value));
    cb_crash_blame(blamed);
    return ok;
}

const cb_culler_table *cb_link_table(const cb_link_text *link, cb_pool *pool, cb_error *error)
{
    if (link->loader) {
        cb_culler_table *table = cb_pool_array(pool, 1, sizeof *table);
        if (load_table(link, table, pool, error))
            return table;
        cb_error_prefix(error, "culler %s", link->loader->name);
    } else if (!link->table) {
        const char *names[CB_MAX_NAMES];
        size_t count = 0;
        for (; cb_culler_at(count); count++)
            names[count] = cb_culler_at(count)->name;
        for (size_t i = 0; cb_table_loader_at(i); i++)
            names[count++] = cb_table_loader_at(i)->name;
        cb_error_unknown(error, CB_ERR_USAGE, "culler",
                         copy_span(link->start, link->name_end, pool), names, count);
    }
    return link->table;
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
    if (strcmp(key, "isa") == 0 || (link->loader && strcmp(key, link->loader->key) == 0))
        return true;
    const cb_culler_table *table = cb_link_table(link, pool, NULL);
    return !table || cb_table_has_key(table, key);
}

bool cb_spec_takes(const char *spec, const char *key, cb_pool *pool)
{
    for (cb_link_text link = {0}; cb_next_link(spec, &link);)
        if (link_takes(&link, key, pool))
            return true;
    return false;
}

const char *cb_spec_with(const char *spec, const char *key, const char *value, cb_pool *pool)
{
    const char *text = "";
    bool set = false;
    for (cb_link_text link = {0}; cb_next_link(spec, &link);) {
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
    cb_next_link(copy_span(text, text + strcspn(text, ","), pool), &link);
    return link.table || link.loader;
}

static bool ends_spec(const char *spec, const char *comma, cb_pool *pool)
{
    for (cb_link_text link = {0}; cb_next_link(spec, &link);) {
        /* Among names, what follows can only be meant as one, even if it is misspelt. */
        if (comma >= link.start && comma < link.name_end)
            return true;
        for (cb_pair_text pair = {0}; cb_next_pair(link.pairs, link.end, &pair);)
            if (comma >= pair.key && comma < pair.end &&
                (cb_pair_has_key(&pair, "label") ||
                 (cb_pair_names_file(&link, &pair) &&
                  cb_path_exists(copy_span(pair.value, pair.end, pool)))))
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
