#include "tool/plan/cullers.h"

#include <assert.h>

#include "base/error.h"
#include "tool/system/file.h"
#include "tool/system/program.h"

#define MAX_REGISTERED 16

static const cb_culler_table *registered[MAX_REGISTERED + 1];

void cb_cullers_register(const cb_culler_table *const *tables)
{
    for (; *tables; tables++) {
        size_t at = 0;
        while (registered[at] && registered[at] != *tables)
            at++;
        assert(at < MAX_REGISTERED);
        registered[at] = *tables;
    }
}

const cb_culler_table *cb_culler_at(size_t index)
{
    const cb_culler_table *const *table = cb_built_in_cullers();
    for (; *table && index > 0; table++)
        index--;
    return *table ? *table : registered[index];
}

bool cb_culler_is_built_in(const cb_culler_table *table)
{
    const cb_culler_table *const *each = cb_built_in_cullers();
    while (*each && *each != table)
        each++;
    return *each != NULL;
}

static const cb_culler_table *load_plugin(const char *file, cb_error *error)
{
    void (*entry)(void);
    if (!cb_file_check(file, error) || !cb_library_find(file, "cullbench_plugin", &entry, error))
        return NULL;
    cb_file_protect(file);
    const cb_culler_table *table = ((const cb_culler_table *(*)(void))entry)();
    if (!table)
        cb_error_set(error, CB_ERR_INPUT, "%s: cullbench_plugin returned no table", file);
    return table;
}

static const cb_table_loader plugin_loader = {
    .name = "plugin", .key = "file", .example = "./mine.so", .load = load_plugin};
static const cb_table_loader *registered_loader;

void cb_table_loader_register(const cb_table_loader *loader)
{
    registered_loader = loader;
}

const cb_table_loader *cb_table_loader_at(size_t index)
{
    return index == 0 ? &plugin_loader : index == 1 ? registered_loader : NULL;
}
