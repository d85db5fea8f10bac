/* The two things that need more than the C library: a thread for raster:async=on, and loading
 * plug-ins. lib/hosted has them. A build without it, such as the drop-in, refuses both. */
#ifndef CB_BASE_HOSTED_H
#define CB_BASE_HOSTED_H

#include "base/heap.h"

/* A thread that runs one job each time it is asked. */
typedef struct cb_background cb_background;

typedef struct cb_hosted {
    cb_background *(*create_background)(cb_heap *heap, void (*job)(void *context), void *context,
                                        cb_error *error);
    void (*destroy_background)(cb_background *background);
    /* From one of these to the other, whatever the job uses is the thread's. */
    void (*start_job)(cb_background *background);
    void (*wait_for_job)(cb_background *background);

    void *(*open_library)(const char *file, cb_error *error);
    void *(*find_symbol)(void *library, const char *name); /* NULL if it has none */
    void (*close_library)(void *library);
} cb_hosted;

extern const cb_hosted cb_hosted_calls; /* only in a build with lib/hosted */

/* NULL in a build without it, with an error that says what `feature` needs. */
const cb_hosted *cb_hosted_get(const char *feature, cb_error *error);

#endif
