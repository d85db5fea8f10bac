#include "tool/results/results.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "tool/system/memory.h"

const char *const cb_column_lists[CB_COLUMN_KINDS] = {"stages", "counters", "timers", "updates",
                                                      "scores"};
const char *const cb_view_part_names[CB_VIEW_PARTS] = {"distance", "fov", "screen", "lod"};

const cb_column *cb_run_column(const cb_run *run, const char *name)
{
    for (size_t i = 0; i < run->column_count; i++)
        if (strcmp(run->columns[i].name, name) == 0)
            return &run->columns[i];
    return NULL;
}

void cb_run_free(cb_run *run)
{
    cb_pool_free(&run->pool);
    *run = (cb_run){0};
}

/* The slot that holds this run, or the empty one where it would go. */
static size_t *slot_of(const cb_results *results, const char *scene, const char *config)
{
    uint64_t at = XXH3_64bits_withSeed(config, strlen(config), XXH3_64bits(scene, strlen(scene)));
    for (;; at++) {
        size_t *slot = &results->slots[at % results->slot_count];
        if (*slot == 0)
            return slot;
        const cb_run *run = &results->runs[*slot - 1];
        if (strcmp(run->scene, scene) == 0 && strcmp(run->config, config) == 0)
            return slot;
    }
}

static void index_runs(cb_results *results, size_t first)
{
    if (first == 0)
        memset(results->slots, 0, results->slot_count * sizeof *results->slots);
    for (size_t i = first; i < results->count; i++) {
        size_t *slot = slot_of(results, results->runs[i].scene, results->runs[i].config);
        *slot = *slot ? *slot : i + 1;
    }
}

void cb_results_add(cb_results *results, cb_run *run)
{
    const size_t slot_count = results->slot_count;
    CB_GROW(results->runs, results->capacity, results->count + 1);
    CB_GROW(results->slots, results->slot_count, 2 * results->capacity);
    results->runs[results->count++] = *run;
    *run = (cb_run){0};
    index_runs(results, results->slot_count == slot_count ? results->count - 1 : 0);
}

const cb_run *cb_results_find(const cb_results *results, const char *scene, const char *config)
{
    const size_t slot = results->slots ? *slot_of(results, scene, config) : 0;
    return slot ? &results->runs[slot - 1] : NULL;
}

static int compare_orders(const void *a, const void *b)
{
    const size_t x = ((const cb_run *)a)->order;
    const size_t y = ((const cb_run *)b)->order;
    return (x > y) - (x < y);
}

void cb_results_sort(cb_results *results)
{
    if (results->count == 0)
        return;
    qsort(results->runs, results->count, sizeof *results->runs, compare_orders);
    index_runs(results, 0);
}

void cb_results_free(cb_results *results)
{
    for (size_t i = 0; i < results->count; i++)
        cb_run_free(&results->runs[i]);
    free(results->runs);
    free(results->slots);
    *results = (cb_results){0};
}
