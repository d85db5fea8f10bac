#include "tool/results/instructions.h"

#define MAX_COUNT 1e18

static void put_functions(cb_json_writer *json, const char *key, const cb_profile *profile)
{
    cb_json_begin_object(json, key, CB_JSON_INDENTED);
    for (size_t i = 0; i < profile->function_count; i++)
        cb_json_put_real(json, profile->functions[i].name, profile->functions[i].count);
    cb_json_end_object(json);
}

void cb_instructions_write(cb_json_writer *json, const cb_instructions *counts)
{
    if (!counts->toolchain)
        return;
    cb_json_put_real(json, "instructions", counts->frame.total);
    cb_json_put_real(json, "prepare_instructions", counts->prepare.total);
    cb_json_put_string(json, "toolchain", counts->toolchain);
    put_functions(json, "functions", &counts->frame);
    put_functions(json, "prepare_functions", &counts->prepare);
}

static bool read_profile(cb_profile *profile, const cJSON *summary, const char *total_key,
                         const char *functions_key, cb_pool *pool, cb_error *error)
{
    const cJSON *functions;
    if (!cb_json_get_real(summary, total_key, CB_JSON_REQUIRED, 0, MAX_COUNT, &profile->total,
                          error) ||
        !cb_json_get_object(summary, functions_key, CB_JSON_REQUIRED, &functions, error))
        return false;
    profile->functions =
        cb_pool_array(pool, (size_t)cJSON_GetArraySize(functions), sizeof *profile->functions);
    for (const cJSON *item = functions->child; item && profile->functions; item = item->next) {
        cb_function_count *function = &profile->functions[profile->function_count++];
        function->name = cb_pool_copy(pool, item->string);
        if (!cb_json_as_real(item, 0, MAX_COUNT, &function->count, error))
            return false;
    }
    return cb_pool_check(pool, error);
}

bool cb_instructions_read(cb_instructions *counts, const cJSON *summary, cb_pool *pool,
                          cb_error *error)
{
    const char *toolchain;
    if (!cb_json_member(summary, "instructions"))
        return true;
    if (!cb_json_get_string(summary, "toolchain", CB_JSON_REQUIRED, &toolchain, error))
        return false;
    counts->toolchain = cb_pool_copy(pool, toolchain);
    return read_profile(&counts->frame, summary, "instructions", "functions", pool, error) &&
           read_profile(&counts->prepare, summary, "prepare_instructions", "prepare_functions",
                        pool, error);
}
