/* The gate's own readers: the tolerances file, and a worker's answers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/only.h"
#include "tool/gate/worker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_tolerances(const uint8_t *data, size_t size)
{
    cb_error error;
    cJSON *tolerances = cb_tolerances_parse(data, size, &error);
    if (!tolerances)
        return;
    const cb_tolerance tolerance =
        cb_tolerance_for(tolerances, "cave", "ms_p50", CB_EVERY_TIME, (cb_tolerance){0});
    if (!(cb_tolerance_at(tolerance, 1) >= 0))
        abort();
    cb_pool pool = {0};
    const cb_names unused = cb_unused_tolerances(tolerances, &(cb_results){0}, &pool);
    for (size_t i = 0; i < unused.count; i++)
        if (!unused.items[i][0])
            abort();
    cb_pool_free(&pool);
    cJSON_Delete(tolerances);
}

static void read_answers(const uint8_t *data, size_t size)
{
    char *greeting = strndup((const char *)data, size);
    char *times = strndup((const char *)data, size);
    cb_worker_inputs inputs;
    double ms[2];
    if (greeting)
        cb_worker_parse_greeting(greeting, &inputs);
    if (times && cb_worker_parse_times(times, 2, ms) && !(isfinite(ms[1]) && ms[1] >= 0))
        abort();
    free(greeting);
    free(times);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"tolerances", "worker", NULL};
    if (is_fuzzed(names, 0))
        read_tolerances(data, size);
    if (is_fuzzed(names, 1))
        read_answers(data, size);
    return 0;
}
