#include "base/table.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"

/* Version 1 as first released. Members added later are optional. */
#define LEAST_TABLE_SIZE (offsetof(cb_culler_table, debug) + sizeof(void (*)(void)))

/* Names become keys and columns. */
static bool check_name(const char *what, const char *name, size_t index, cb_error *error)
{
    if (index >= CB_MAX_NAMES)
        return cb_fail(error, CB_ERR_LIMIT, "its table has over %d %ss", CB_MAX_NAMES, what);
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    if (name[0] < 'a' || name[0] > 'z' || name[length] || length > 48)
        return cb_fail(error, CB_ERR_INPUT,
                       "its %s is named \"%s\"; expected up to 48 lower-case letters, digits, - "
                       "and _, starting with a letter",
                       what, name);
    return true;
}

static bool check_names(const char *what, const char *const *names, cb_error *error)
{
    for (size_t i = 0; names && names[i]; i++)
        if (!check_name(what, names[i], i, error))
            return false;
    return true;
}

static bool check_switches(const cb_culler_table *table, cb_error *error)
{
    for (const char *const *name = table->switches; name && *name; name++) {
        const cb_option *option = table->options;
        while (option && option->key && strcmp(option->key, *name) != 0)
            option++;
        if (!option || !option->key || option->type != CB_OPTION_SWITCH)
            return cb_fail(error, CB_ERR_INPUT,
                           "its switch \"%s\" is not one of its options of type CB_OPTION_SWITCH",
                           *name);
    }
    return true;
}

static bool check_table(const cb_culler_table *table, cb_error *error)
{
    const struct {
        const char *name;
        bool present;
    } required[] = {
        {"name", table->name != NULL},       {"create", table->create != NULL},
        {"destroy", table->destroy != NULL}, {"prepare", table->prepare != NULL},
        {"discard", table->discard != NULL}, {"commit", table->commit != NULL},
        {"remove", table->remove != NULL},   {"invalidate", table->invalidate != NULL},
        {"cull", table->cull != NULL},
    };
    for (size_t i = 0; i < CB_COUNT_OF(required); i++)
        if (!required[i].present)
            return cb_fail(error, CB_ERR_INPUT, "its table has no %s", required[i].name);
    for (size_t i = 0; table->options && table->options[i].key; i++) {
        const cb_option *option = &table->options[i];
        if (!check_name("option", option->key, i, error))
            return false;
        if (option->type == CB_OPTION_CHOICE && !option->choices)
            return cb_fail(error, CB_ERR_INPUT, "its option %s has no choices", option->key);
    }
    if (!table->create_view != !table->destroy_view)
        return cb_fail(error, CB_ERR_INPUT,
                       "its table needs both create_view and destroy_view, or neither");
    return check_switches(table, error) && check_names("stage", table->stages, error) &&
           check_names("counter", table->counters, error);
}

bool cb_table_read(cb_culler_table *table, const cb_culler_table *theirs, cb_error *error)
{
    if (!theirs)
        return cb_fail(error, CB_ERR_INPUT, "it has no table");
    if (theirs->version < 1 || theirs->version > CB_TABLE_VERSION)
        return cb_fail(error, CB_ERR_INPUT, "its table is version %u; this build loads 1 to %d",
                       (unsigned)theirs->version, CB_TABLE_VERSION);
    if (theirs->size < LEAST_TABLE_SIZE)
        return cb_fail(error, CB_ERR_INPUT, "its table's size is %u bytes; expected at least %zu",
                       (unsigned)theirs->size, LEAST_TABLE_SIZE);
    *table = (cb_culler_table){0};
    memcpy(table, theirs, CB_MIN(theirs->size, sizeof *table));
    if (table->version == 1 && (table->camera_kinds || table->cull_casters || table->cull_region))
        return cb_fail(
            error, CB_ERR_INPUT,
            "its table is version 1, and has camera_kinds, a shadow pass or cull_region, "
            "which have changed since; rebuild it with this cullbench.h");
    return check_table(table, error);
}
