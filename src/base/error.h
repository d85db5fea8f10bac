/* Filling in a cb_error. A message gives the file, the place and the cause, with no full stop. */
#ifndef CB_BASE_ERROR_H
#define CB_BASE_ERROR_H

#include "base/compiler.h"
#include "cullbench.h"

/* `error` may be NULL in both. */
void cb_error_set(cb_error *error, cb_status status, const char *format, ...) CB_PRINTF(3, 4);
/* Puts "PLACE: " before the message, as an error passes up to a caller that knows more. */
void cb_error_prefix(cb_error *error, const char *format, ...) CB_PRINTF(2, 3);

/* The same as expressions that are false, for `return cb_fail(...)`. They are macros so that
 * static analysis sees the value. */
#define cb_fail(...) (cb_error_set(__VA_ARGS__), false)
#define cb_fail_in(...) (cb_error_prefix(__VA_ARGS__), false)
#define cb_fail_null(...) (cb_error_set(__VA_ARGS__), NULL) /* where a pointer is returned */
#define cb_fail_memory(error) cb_fail(error, CB_ERR_MEMORY, "out of memory")
#define cb_fail_null_memory(error) ((void)cb_fail_memory(error), NULL)

#endif
