#include "tool/worlds/archive.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/build_info.h"
#include "tool/system/magic.h"
#include "tool/system/memory.h"

#if CB_HAVE_ARCHIVES
#include <zip.h>
#endif

typedef struct member {
    char *name;
    uint64_t index, size;
} member;

struct cb_archive {
    struct zip *zip;
    member *members; /* the files, by name */
    size_t count, capacity;
};

bool cb_archive_detect(const uint8_t *data, size_t size)
{
    return size >= 4 && (memcmp(data, "PK\3\4", 4) == 0 || memcmp(data, "PK\5\6", 4) == 0);
}

/* ---- Names ---- */

/* The first member whose name does not sort before `name`. */
static size_t lower_bound(const cb_archive *archive, const char *name)
{
    size_t low = 0;
    for (size_t high = archive->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(archive->members[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const member *find_member(const cb_archive *archive, const char *name)
{
    const size_t at = lower_bound(archive, name);
    const bool found = at < archive->count && strcmp(archive->members[at].name, name) == 0;
    return found ? &archive->members[at] : NULL;
}

bool cb_archive_has_file(const cb_archive *archive, const char *name)
{
    return find_member(archive, name) != NULL;
}

/* Members of one subfolder are neighbours, so only the last name can be a repeat. */
static void list_once(cb_listing *listing, const char *name, size_t length)
{
    const char *last = listing->count ? listing->names[listing->count - 1] : "";
    if (length == 0 || (strlen(last) == length && memcmp(last, name, length) == 0))
        return;
    CB_GROW(listing->names, listing->capacity, listing->count + 1);
    listing->names[listing->count++] = cb_need_block(strndup(name, length));
}

void cb_archive_list(const cb_archive *archive, const char *folder, cb_listing *listing)
{
    const size_t length = folder[0] ? strlen(folder) + 1 : 0;
    char *prefix = cb_new_unset(length + 1);
    snprintf(prefix, length + 1, "%s/", folder);
    for (size_t i = lower_bound(archive, prefix); i < archive->count; i++) {
        const char *name = archive->members[i].name;
        if (strncmp(name, prefix, length) != 0)
            break;
        list_once(listing, name + length, strcspn(name + length, "/"));
    }
    free(prefix);
}

/* ---- libzip ---- */

#if CB_HAVE_ARCHIVES

static bool fail_zip(zip_error_t *cause, cb_error *error)
{
    switch (zip_error_code_zip(cause)) {
    case ZIP_ER_MEMORY:
        return cb_fail_memory(error);
    case ZIP_ER_NOZIP:
        return cb_fail(error, CB_ERR_INPUT,
                       "the zip archive is truncated or damaged: it has no directory at its end");
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_ENCRNOTSUPP:
        return cb_fail(error, CB_ERR_UNSUPPORTED, "is encrypted; unpack the zip archive first");
    case ZIP_ER_COMPNOTSUPP:
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "is packed by a method that libzip lacks; unpack the zip archive first");
    case ZIP_ER_CRC:
    case ZIP_ER_ZLIB:
        return cb_fail(error, CB_ERR_INPUT,
                       "the zip archive is damaged: the data does not match its checksum");
    default:
        return cb_fail(error, CB_ERR_INPUT, "the zip archive is damaged (%s)",
                       zip_error_strerror(cause));
    }
}

/* Some programs on Windows write "\", and others start every name with "./" or "/". A name with
 * ".." in it is left out, since it leads outside the archive. */
static void add_member(cb_archive *archive, const zip_stat_t *entry)
{
    char *name = cb_new_copy(entry->name);
    CB_GROW(archive->members, archive->capacity, archive->count + 1);
    size_t length = 0;
    bool is_file = false;
    for (const char *part = entry->name;; part++) {
        const size_t size = strcspn(part, "/\\");
        const bool dots = strspn(part, ".") >= size && size <= 2;
        is_file = !dots;
        if (dots && size == 2)
            break;
        if (!dots) {
            if (length > 0)
                name[length++] = '/';
            memcpy(name + length, part, size);
            length += size;
        }
        part += size;
        if (!*part)
            break;
    }
    name[length] = '\0';
    if (is_file)
        archive->members[archive->count++] = (member){name, entry->index, entry->size};
    else
        free(name);
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const member *)a)->name, ((const member *)b)->name);
}

static bool open_zip(cb_archive *archive, const uint8_t *data, size_t size, cb_error *error)
{
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(data, size, 0, &cause);
    archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    const bool opened = archive->zip || fail_zip(&cause, error);
    zip_error_fini(&cause);
    if (!opened) {
        zip_source_free(source);
        return false;
    }
    const zip_int64_t count = zip_get_num_entries(archive->zip, 0);
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t entry;
        if (zip_stat_index(archive->zip, (zip_uint64_t)i, 0, &entry) != 0)
            return fail_zip(zip_get_error(archive->zip), error);
        add_member(archive, &entry);
    }
    if (archive->count > 1)
        qsort(archive->members, archive->count, sizeof(member), compare_members);
    return true;
}

static void close_zip(cb_archive *archive)
{
    if (archive->zip)
        zip_discard(archive->zip);
}

/* Inflates `size` bytes into `data`, or else `out`. libzip tests the checksum once it is asked for
 * more than there is, so a whole member is read one step further. */
static bool unpack(cb_archive *archive, const member *file, uint64_t size, uint8_t *data, FILE *out,
                   cb_error *error)
{
    zip_file_t *stream = zip_fopen_index(archive->zip, file->index, 0);
    if (!stream)
        return fail_zip(zip_get_error(archive->zip), error);
    uint8_t scratch[1 << 15];
    uint64_t done = 0;
    zip_int64_t count = 1;
    while (done < size && count > 0) {
        count = data ? zip_fread(stream, data + done, size - done)
                     : zip_fread(stream, scratch, CB_MIN(size - done, sizeof scratch));
        if (count > 0 && !data)
            fwrite(scratch, 1, (size_t)count, out);
        done += (uint64_t)CB_MAX(count, 0);
    }
    if (count >= 0)
        count = size == file->size ? zip_fread(stream, scratch, 1) : 0;
    bool ok = count >= 0 || fail_zip(zip_file_get_error(stream), error);
    if (ok && (count > 0 || done < size))
        ok = cb_fail(error, CB_ERR_INPUT,
                     "the zip archive is damaged: the data does not match its size and checksum");
    zip_fclose(stream);
    return ok;
}

#else

static bool fail_missing(cb_error *error)
{
    return cb_fail(error, CB_ERR_UNSUPPORTED,
                   "this build cannot read zip archives; install libzip-dev and build it again, or "
                   "unpack the archive");
}

#define open_zip(archive, data, size, error) ((void)(data), (void)(size), fail_missing(error))
#define close_zip(archive) ((void)0)
#define unpack(archive, file, size, data, out, error) ((void)(out), fail_missing(error))

#endif

/* ---- Archives ---- */

cb_archive *cb_archive_open(const uint8_t *data, size_t size, cb_error *error)
{
    cb_archive *archive = cb_new(1, sizeof *archive);
    if (open_zip(archive, data, size, error))
        return archive;
    cb_archive_close(archive);
    return NULL;
}

void cb_archive_close(cb_archive *archive)
{
    if (!archive)
        return;
    close_zip(archive);
    for (size_t i = 0; i < archive->count; i++)
        free(archive->members[i].name);
    free(archive->members);
    free(archive);
}

static const member *find_within(const cb_archive *archive, const char *name, uint64_t max_size,
                                 cb_error *error)
{
    const member *file = find_member(archive, name);
    if (!file)
        cb_error_set(error, CB_ERR_INPUT, "is not in the zip archive");
    else if (file->size > max_size)
        cb_error_set(error, CB_ERR_LIMIT, "inflates to more than the limit of %" PRIu64 " bytes",
                     max_size);
    else
        return file;
    return NULL;
}

static bool read_bytes(cb_archive *archive, const member *file, size_t size, cb_bytes *bytes,
                       cb_error *error)
{
    (void)archive, (void)file; /* without libzip */
    uint8_t *data = malloc(size + 1);
    if (!data)
        return cb_fail_memory(error);
    if (!unpack(archive, file, size, data, NULL, error) || !cb_magic_check(data, size, error)) {
        free(data);
        return false;
    }
    data[size] = 0;
    *bytes = (cb_bytes){data, size, size + 1};
    return true;
}

bool cb_archive_read(cb_archive *archive, const char *name, size_t max_size, cb_bytes *bytes,
                     cb_error *error)
{
    const member *file = find_within(archive, name, max_size, error);
    return file && read_bytes(archive, file, (size_t)file->size, bytes, error);
}

bool cb_archive_read_head(cb_archive *archive, const char *name, size_t size, cb_bytes *bytes,
                          cb_error *error)
{
    const member *file = find_within(archive, name, UINT64_MAX, error);
    return file && read_bytes(archive, file, (size_t)CB_MIN(size, file->size), bytes, error);
}

bool cb_archive_extract(cb_archive *archive, const char *name, FILE *out, cb_error *error)
{
    const member *file = find_within(archive, name, CB_MAX_EXTRACTED_FILE, error);
    return file && unpack(archive, file, file->size, NULL, out, error);
}
