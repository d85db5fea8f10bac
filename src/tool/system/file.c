#include "tool/system/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/magic.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

static bool same_id(cb_file_id a, cb_file_id b)
{
    return a.device == b.device && a.number == b.number;
}

bool cb_path_exists(const char *path)
{
    cb_file_status status;
    return cb_file_stat(path, &status);
}

bool cb_path_is_folder(const char *path)
{
    cb_file_status status;
    return cb_file_stat(path, &status) && status.kind == CB_FILE_FOLDER;
}

bool cb_path_is_file(const char *path)
{
    cb_file_status status;
    return cb_file_stat(path, &status) && status.kind == CB_FILE_ORDINARY;
}

bool cb_file_same(const char *a, const char *b)
{
    cb_file_status first;
    cb_file_status second;
    return cb_file_stat(a, &first) && cb_file_stat(b, &second) && same_id(first.id, second.id);
}

/* ---- Protected files ---- */

static struct {
    cb_file_id *ids;
    size_t count, capacity;
} inputs;

/* inputs.count if it is not there. */
static size_t find_input(cb_file_id id)
{
    size_t i = 0;
    while (i < inputs.count && !same_id(inputs.ids[i], id))
        i++;
    return i;
}

void cb_file_protect(const char *path)
{
    cb_file_status status;
    if (cb_file_stat(path, &status) && status.kind == CB_FILE_ORDINARY &&
        find_input(status.id) == inputs.count) {
        CB_GROW(inputs.ids, inputs.capacity, inputs.count + 1);
        inputs.ids[inputs.count++] = status.id;
    }
}

void cb_file_unprotect(const char *path)
{
    cb_file_status status;
    const size_t at = cb_file_stat(path, &status) ? find_input(status.id) : inputs.count;
    if (at < inputs.count)
        inputs.ids[at] = inputs.ids[--inputs.count];
}

bool cb_file_is_protected(const char *path)
{
    cb_file_status status;
    return cb_file_stat(path, &status) && find_input(status.id) < inputs.count;
}

/* ---- Reading ---- */

void cb_bytes_free(cb_bytes *bytes)
{
    free(bytes->data);
    *bytes = (cb_bytes){0};
}

static bool fail_too_large(size_t max_size, cb_error *error)
{
    return cb_fail(error, CB_ERR_LIMIT, "larger than the limit of %zu bytes for such a file",
                   max_size);
}

static bool read_to_end(FILE *file, uint64_t expected, size_t max_size, cb_bytes *bytes,
                        cb_error *error)
{
    if (expected > max_size)
        return fail_too_large(max_size, error);
    do {
        /* One spare byte lets the read that finds the end fit, and then holds the zero. */
        if (!CB_RESERVE(bytes->data, bytes->capacity, CB_MAX(expected, bytes->size) + 1))
            return cb_fail_memory(error);
        bytes->size += fread(bytes->data + bytes->size, 1, bytes->capacity - bytes->size, file);
        if (ferror(file))
            return cb_fail(error, CB_ERR_IO, "cannot read: %s", strerror(errno));
        if (bytes->size > max_size)
            return fail_too_large(max_size, error);
    } while (bytes->size == bytes->capacity);
    bytes->data[bytes->size] = 0;
    return cb_magic_check(bytes->data, bytes->size, error);
}

bool cb_file_read(const char *path, size_t max_size, cb_bytes *bytes, cb_error *error)
{
    *bytes = (cb_bytes){0};
    cb_file_status status;
    const bool found = cb_file_stat(path, &status);
    if (found && status.kind == CB_FILE_FOLDER)
        return cb_fail(error, CB_ERR_IO, "%s: is a folder, not a file", path);
    FILE *file = found ? cb_native_open(path) : NULL;
    if (!file)
        return cb_fail(error, CB_ERR_IO, "%s: cannot open: %s", path, strerror(errno));
    const uint64_t expected = status.kind == CB_FILE_ORDINARY ? status.size : 0;
    const bool ok = read_to_end(file, expected, max_size, bytes, error);
    fclose(file);
    if (!ok) {
        cb_bytes_free(bytes);
        return cb_fail_in(error, "%s", path);
    }
    cb_file_protect(path);
    return true;
}

bool cb_file_check(const char *path, cb_error *error)
{
    char head[CB_MAGIC_BYTES];
    FILE *file = cb_file_open(path);
    if (!file)
        return true;
    const size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return cb_magic_check(head, size, error) || cb_fail_in(error, "%s", path);
}
