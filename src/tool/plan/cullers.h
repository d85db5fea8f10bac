/* The cullers that a spec can name: the library's, the tool's own, and those that are loaded. */
#ifndef CB_PLAN_CULLERS_H
#define CB_PLAN_CULLERS_H

#include "cullbench.h"

/* The tool's own need its later layers (the ray caster, the renderer), so the program registers
 * them as it starts. `tables` ends with NULL, and one that is already registered is skipped. */
void cb_cullers_register(const cb_culler_table *const *tables);
/* Counts through the library's and then the tool's. NULL at the end. */
const cb_culler_table *cb_culler_at(size_t index);
bool cb_culler_is_built_in(const cb_culler_table *table);

/* A name in a spec whose table comes from outside, as in plugin:file=./mine.so. */
typedef struct cb_table_loader {
    const char *name;
    const char *key;     /* whose value says what to load */
    const char *example; /* of that value */
    /* The table, and all that it points to, lasts until the program ends. For the main thread. */
    const cb_culler_table *(*load)(const char *value, cb_error *error);
    bool gets_host; /* its `create` is given the cb_adapter_host */
} cb_table_loader;

/* Adds the one that needs the tool's later layers. */
void cb_table_loader_register(const cb_table_loader *loader);
/* Counts through that of plug-ins and then that one. NULL at the end. */
const cb_table_loader *cb_table_loader_at(size_t index);

#endif
