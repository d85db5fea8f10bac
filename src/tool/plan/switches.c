#include "tool/plan/switches.h"

#include <stdio.h>
#include <string.h>

#include "tool/plan/spec_text.h"
#include "tool/text/text.h"

#define WORD_SIZE 128 /* longer than any key */

static void add_name(cb_switches *switches, const char *name)
{
    for (int i = 0; i < switches->count; i++)
        if (strcmp(switches->names[i], name) == 0)
            return;
    if (switches->count < CB_MAX_SWITCHES)
        switches->names[switches->count++] = name;
}

cb_switches cb_switches_built_in(void)
{
    cb_switches switches = {0};
    const cb_culler_table *table;
    for (size_t i = 0; (table = cb_culler_at(i)); i++)
        for (const char *const *name = table->switches; name && *name; name++)
            add_name(&switches, *name);
    return switches;
}

const char *cb_switch_help(const char *name)
{
    const cb_culler_table *table;
    for (size_t i = 0; (table = cb_culler_at(i)); i++)
        for (const cb_option *option = table->options; table->switches && option->key; option++)
            if (strcmp(option->key, name) == 0)
                return option->help;
    return "";
}

static void add_link(cb_switches *switches, const cb_link_text *link, cb_pool *pool)
{
    const cb_culler_table *table = cb_link_table(link, pool, NULL);
    if (table && table->switches && table->switches[0]) {
        for (const char *const *name = table->switches; *name; name++)
            add_name(switches, *name);
        return;
    }
    /* A link that cannot be read gets them too, so that the user hears why it cannot. */
    bool borrows = !table;
    const cb_switches built_in = cb_switches_built_in();
    for (int i = 0; table && link->loader && i < built_in.count; i++)
        borrows |= cb_table_has_key(table, built_in.names[i]);
    for (int i = 0; borrows && i < built_in.count; i++)
        add_name(switches, built_in.names[i]);
}

void cb_switches_add(cb_switches *switches, const char *spec, cb_pool *pool)
{
    for (cb_link_text link = {0}; cb_next_link(spec, &link);)
        add_link(switches, &link, pool);
}

cb_switches cb_switches_of(const char *spec, cb_pool *pool)
{
    cb_switches switches = {0};
    cb_switches_add(&switches, spec, pool);
    return switches;
}

/* ---- The value of --opts ---- */

/* Copies out the first word of a list, and moves *list to the next, or to NULL. */
static const char *next_word(const char **list, char word[WORD_SIZE])
{
    const size_t length = strcspn(*list, ",");
    snprintf(word, WORD_SIZE, "%.*s", (int)length, *list);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return cb_text_trim(word);
}

bool cb_switches_check(const cb_switches *switches, const char *opts, cb_error *error)
{
    const char *names[CB_MAX_SWITCHES + 2];
    size_t count = 0;
    for (int i = 0; i < switches->count; i++)
        names[count++] = switches->names[i];
    names[count++] = "all";
    names[count++] = "none";
    char word[WORD_SIZE];
    for (size_t index; opts;)
        if (!cb_choose("switch", next_word(&opts, word), names, count, CB_ERR_USAGE, &index, error))
            return false;
    return true;
}

uint64_t cb_switches_off(const cb_switches *switches, const char *opts)
{
    uint64_t off = opts ? cb_switches_all(switches) : 0;
    for (char buffer[WORD_SIZE]; opts;) {
        const char *word = next_word(&opts, buffer);
        for (int i = 0; i < switches->count; i++)
            if (cb_text_same(word, "all") || cb_text_same(word, switches->names[i]))
                off &= ~((uint64_t)1 << i);
    }
    return off;
}

const char *cb_switches_format(const cb_switches *switches, uint64_t off, cb_pool *pool)
{
    if (off == 0 || off == cb_switches_all(switches))
        return off ? "none" : "all";
    const char *text = "";
    for (int i = 0; i < switches->count; i++)
        if (!(off >> i & 1))
            text = cb_pool_format(pool, "%s%s%s", text, *text ? "," : "", switches->names[i]);
    return text;
}

/* ---- Conditions ---- */

static const char *add_conditions(const char *spec, const char *conditions, cb_pool *pool)
{
    const char *end = conditions + strlen(conditions);
    for (cb_pair_text pair = {0}; cb_next_pair(conditions, end, &pair) && pair.value;) {
        const char *key = cb_pool_format(pool, "%.*s", (int)(pair.value - 1 - pair.key), pair.key);
        const char *value = cb_pool_format(pool, "%.*s", (int)(pair.end - pair.value), pair.value);
        if (!cb_spec_next_pair(&(cb_spec_pair){.end = spec}, key))
            spec = cb_spec_with(spec, key, value, pool);
    }
    return spec;
}

const char *cb_spec_with_conditions(const char *spec, cb_pool *pool)
{
    const char *held = spec;
    for (cb_link_text link = {0}; cb_next_link(spec, &link);) {
        const cb_culler_table *table = cb_link_table(&link, pool, NULL);
        if (table && table->switch_conditions)
            held = add_conditions(held, table->switch_conditions, pool);
    }
    return held;
}
