/* The instructions that a run executes, as --instructions counts them, and their JSON. */
#ifndef CB_RESULTS_INSTRUCTIONS_H
#define CB_RESULTS_INSTRUCTIONS_H

#include "tool/text/json.h"
#include "tool/text/pool.h"

typedef struct cb_function_count {
    const char *name;
    double count; /* its own, and those of what was inlined in it */
} cb_function_count;

typedef struct cb_profile {
    double total;
    cb_function_count *functions; /* the largest first; the smallest are left out */
    size_t function_count;
} cb_profile;

/* All zeroes for a run that was not counted. */
typedef struct cb_instructions {
    const char *toolchain; /* all else that decides the counts: compilers, C library and kernels */
    cb_profile frame;      /* the mean of a frame's timed span */
    cb_profile prepare;    /* the whole of a pass's loading, edits and streaming */
} cb_instructions;

/* The members of a run's summary. Nothing is written for a run that was not counted. */
void cb_instructions_write(cb_json_writer *json, const cb_instructions *counts);
bool cb_instructions_read(cb_instructions *counts, const cJSON *summary, cb_pool *pool,
                          cb_error *error);

#endif
