/* Reading a public struct that starts with its size, from a caller built for any release. */
#ifndef CB_BASE_SIZED_H
#define CB_BASE_SIZED_H

#include <string.h>

#include "base/error.h"

/* Copies `theirs` into `ours`. Members that the caller's release lacked become zero, and those of a
 * later release than this must be zero. `least` is where the last member of the first release ends.
 */
static inline bool cb_read_sized(void *ours, size_t size, size_t least, const void *theirs,
                                 const char *type, cb_error *error)
{
    memset(ours, 0, size);
    if (!theirs)
        return cb_fail(error, CB_ERR_USAGE, "the %s is NULL", type);
    uint32_t given;
    memcpy(&given, theirs, sizeof given);
    if (given < least || given > 4096)
        return cb_fail(error, CB_ERR_USAGE, "%s.size is %u; set it to sizeof(%s)", type,
                       (unsigned)given, type);
    for (size_t at = size; at < given; at++)
        if (((const uint8_t *)theirs)[at])
            return cb_fail(error, CB_ERR_UNSUPPORTED,
                           "the %s sets members that only a later release of cullbench has", type);
    memcpy(ours, theirs, given < size ? given : size);
    return true;
}

/* `last` is the last member that `type` had when it was first released. */
#define CB_READ_SIZED(type, last, ours, theirs, error)                                            \
    cb_read_sized(ours, sizeof(type), offsetof(type, last) + sizeof((ours)->last), theirs, #type, \
                  error)

#endif
