/* From a link's options as text to checked values. */
#ifndef CB_CULL_OPTIONS_H
#define CB_CULL_OPTIONS_H

#include "base/heap.h"

/* Reads `length` bytes of KEY=VALUE,... Of two values for a key the later wins. `isa` and `label`
 * are keys of every culler; the second is for the tool, and is ignored. *values gets one block from
 * the heap, to be freed even after a failure. */
bool cb_options_read(const cb_option *options, const char *text, size_t length, cb_heap *heap,
                     cb_option_value **values, cb_isa *isa, cb_error *error);

#endif
