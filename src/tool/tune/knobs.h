/* The settings that a search may try: each switch, choice and number that a culler's table declares
 * and that its spec leaves open. */
#ifndef CB_TUNE_KNOBS_H
#define CB_TUNE_KNOBS_H

#include "tool/text/pool.h"

#define CB_MAX_KNOBS 128
#define CB_MAX_KNOB_VALUES 255

typedef struct cb_knob {
    const char *key;
    size_t link; /* of a chain, from 0 */
    const char *values[CB_MAX_KNOB_VALUES];
    int count;
    int start;    /* the default, for which the spec leaves the key out */
    bool ordered; /* numbers, rising by about a fifth each; otherwise choices */
} cb_knob;

typedef struct cb_knobs {
    const char *spec;
    cb_knob *items;
    size_t count;
} cb_knobs;

/* For each knob, the index of a value. */
typedef struct cb_knob_values {
    uint8_t at[CB_MAX_KNOBS];
} cb_knob_values;

/* Loads the spec's plug-ins, to read their tables. The knobs are the pool's. */
bool cb_knobs_of(const char *spec, cb_knobs *knobs, cb_pool *pool, cb_error *error);

cb_knob_values cb_knobs_start(const cb_knobs *knobs);
/* The spec with a key for each value that is not the default. */
const char *cb_knobs_spec(const cb_knobs *knobs, const cb_knob_values *values, cb_pool *pool);

#endif
