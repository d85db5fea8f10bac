/* Opening a scene from a spec or from links, and closing it. */
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "base/pairs.h"
#include "base/sized.h"
#include "base/table.h"
#include "base/words.h"
#include "lib/cull/registry.h"
#include "lib/scene/scene.h"

/* ---- From a link's options as text to checked values ---- */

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

/* Reads `length` bytes of KEY=VALUE,... Of two values for a key the later wins. `isa` and `label`
 * are keys of every culler; the second is for the tool, and is ignored. *values gets one block from
 * the heap, to be freed even after a failure. */
static bool read_options(const cb_option *options, const char *text, size_t length, cb_heap *heap,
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

/* ---- Links ---- */

const cb_culler_table *const *cb_built_in_cullers(void)
{
#ifdef CULLBENCH_BEAM_ONLY
    static const cb_culler_table *const TABLES[] = {&cb_beam_table, NULL};
#else
    static const cb_culler_table *const TABLES[] = {
        &cb_frustum_table, &cb_raster_table, &cb_beam_table, &cb_graph_table, &cb_grid_table, NULL,
    };
#endif
    return TABLES;
}

static bool is_built_in(const cb_culler_table *table)
{
    const cb_culler_table *const *each = cb_built_in_cullers();
    while (*each && *each != table)
        each++;
    return *each != NULL;
}

static uint64_t no_clock(void)
{
    return 0;
}

static void run_job_here(void *user, cb_job *job)
{
    (void)user;
    cb_job_run(job);
}

/* Adds a link's names to the culler's, noting where each went. Returns how many it has. */
static size_t merge_names(const char *const *own, uint16_t *slots, const char **all, size_t *total)
{
    size_t count = 0;
    for (; own && own[count]; count++) {
        size_t slot = 0;
        while (slot < *total && strcmp(all[slot], own[count]) != 0)
            slot++;
        if (slot == *total)
            all[(*total)++] = own[count];
        slots[count] = (uint16_t)slot;
    }
    return count;
}

/* Only the first `length` bytes of the link's options are read. */
static bool add_link(cb_scene *scene, const cb_scene_setup *setup, cb_link given, size_t length,
                     cb_error *error)
{
    cb_culler_info *info = &scene->info;
    if (info->link_count == CB_MAX_CHAIN)
        return cb_fail(error, CB_ERR_USAGE, "a chain holds at most %d cullers", CB_MAX_CHAIN);
    cb_culler_link *link = &info->links[info->link_count];
    cb_link_state *state = &scene->states[info->link_count++];
    const cb_culler_table *table = link->table = &state->table;
    if (!cb_table_read(&state->table, given.table, error))
        return cb_fail_in(error, "link %zu", info->link_count);

    cb_culler_setup own = {
        .max_distance = scene->max_distance,
        .host = is_built_in(given.table) ? scene->heap : given.host,
        .run_job = setup->run_job ? setup->run_job : run_job_here,
        .user = setup->user,
        .bounds = setup->bounds,
    };
    if (!read_options(table->options, given.options ? given.options : "", length, scene->heap,
                      &state->values, &own.isa, error))
        return cb_fail_in(error, "culler %s", table->name);
    own.values = link->values = state->values;
    cb_error cause = {CB_ERR_INPUT, "it could not be created"};
    state->self = table->create(&own, &cause);
    if (!state->self)
        return cb_fail(error, cause.status, "culler %s: %s", table->name, cause.message);

    if (table->by_level) {
        scene->level_link = info->link_count - 1;
        scene->level_setup = own;
        scene->level_setup.bounds = NULL;
    }
    link->traits =
        (cb_culler_traits){.isa = CB_ISA_SCALAR, .ignores_borders = is_built_in(given.table)};
    if (table->describe)
        table->describe(state->self, &link->traits);
    info->lossy |= link->traits.lossy;
    info->background |= link->traits.background;
    state->stage_count =
        merge_names(table->stages, state->stage_slots, info->stages, &info->stage_count);
    state->counter_count =
        merge_names(table->counters, state->counter_slots, info->counters, &info->counter_count);
    return true;
}

static const cb_culler_table *find_table(const char *text, size_t length, cb_error *error)
{
    char name[64] = "";
    memcpy(name, text, length < sizeof name ? length : sizeof name - 1);
    const cb_culler_table *const *tables = cb_built_in_cullers();
    const char *names[CB_MAX_NAMES];
    size_t count = 0;
    for (; tables[count]; count++) {
        names[count] = tables[count]->name;
        if (strcmp(name, names[count]) == 0)
            return tables[count];
    }
    if (strcmp(name, "plugin") == 0)
        cb_error_set(error, CB_ERR_UNSUPPORTED,
                     "a spec cannot load a plug-in; give its table in cb_scene_setup.links");
    else
        cb_error_unknown(error, CB_ERR_USAGE, "culler", name, names, count);
    return NULL;
}

/* A spec is NAME[:KEY=VALUE,...], or several of those joined by '+'. */
static bool add_spec(cb_scene *scene, const cb_scene_setup *setup, cb_error *error)
{
    for (const char *text = setup->spec ? setup->spec : "beam";; text++) {
        const size_t name_length = strcspn(text, ":+");
        const cb_link link = {.table = find_table(text, name_length, error),
                              .options = text + name_length + (text[name_length] == ':')};
        const size_t length = strcspn(link.options, "+");
        if (!link.table || !add_link(scene, setup, link, length, error))
            return false;
        text = link.options + length;
        if (!*text)
            return true;
    }
}

static bool start(cb_scene *scene, const cb_scene_setup *setup, cb_error *error)
{
    if (!cb_distance_check(setup->max_distance, error))
        return false;
    scene->trusts_borders = setup->trusts_borders;
    scene->camera_distance = setup->max_distance;
    scene->max_distance = CB_MIN(setup->max_distance, CB_MAX_DISTANCE);
    scene->levels[0] = scene;
    scene->level_link = CB_MAX_CHAIN;
    scene->now_ns = setup->now_ns ? setup->now_ns : no_clock;
    scene->info.stages = scene->stages;
    scene->info.counters = scene->counters;
    if (!setup->links || setup->link_count == 0)
        return add_spec(scene, setup, error);
    for (size_t i = 0; i < setup->link_count; i++) {
        const cb_link link = setup->links[i];
        if (!add_link(scene, setup, link, link.options ? strlen(link.options) : 0, error))
            return false;
    }
    return true;
}

cb_scene *cb_scene_create(const cb_scene_setup *setup, cb_error *error)
{
    cb_scene_setup own;
    if (!CB_READ_SIZED(cb_scene_setup, user, &own, setup, error))
        return NULL;
    if (!own.allocate != !own.release)
        return cb_fail_null(error, CB_ERR_USAGE, "give both allocate and release, or neither");
    /* The scene holds the heap that it came from, so that starts and ends as a local copy. */
    cb_heap heap = {.allocate = own.allocate, .release = own.release, .user = own.user};
    cb_scene *scene = cb_alloc_zeroed(&heap, 1, sizeof *scene);
    if (!scene)
        return cb_fail_null_memory(error);
    memcpy(&scene->own_heap, &heap, sizeof heap);
    scene->heap = scene->held.regions.heap = &scene->own_heap;
    scene->overhangs.boxes.heap = scene->overhangs.cluster_at.heap = scene->heap;
    if (start(scene, &own, error))
        return scene;
    cb_scene_destroy(scene);
    return NULL;
}

void cb_scene_destroy(cb_scene *scene)
{
    if (!scene)
        return;
    while (scene->readers)
        cb_view_destroy((cb_view *)scene->readers);
    cb_scene_end(scene);
    for (size_t i = 0; i < scene->info.link_count; i++)
        cb_free(scene->heap, scene->states[i].values);
    cb_heap heap;
    memcpy(&heap, scene->heap, sizeof heap);
    cb_free(&heap, scene);
}
