#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cb_error_set(cb_error *error, cb_status status, const char *format, ...)
{
    if (!error)
        return;
    /* Through a copy, so that an argument may be the old message. */
    cb_error fresh = {.status = status};
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *error = fresh;
}

void cb_error_prefix(cb_error *error, const char *format, ...)
{
    if (!error)
        return;
    char place[sizeof error->message / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(place, sizeof place, format, args);
    va_end(args);
    cb_error_set(error, error->status, "%s: %s", place, error->message);
}
