#ifndef CB_TESTS_WRITE_FILE_H
#define CB_TESTS_WRITE_FILE_H

#include "tool/system/file.h"

/* A set of one output. */
static inline bool write_file(const char *path, const void *data, size_t size, cb_error *error)
{
    FILE *stream;
    cb_output_open(path, &stream, error);
    if (!stream)
        return false;
    fwrite(data, 1, size, stream);
    return cb_outputs_commit(error);
}

#endif
