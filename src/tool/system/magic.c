#include "tool/system/magic.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"

typedef struct magic {
    size_t offset;
    const char *bytes, *name;
    const char *remedy; /* only for what stands in for another file */
} magic;

#define DOWNLOAD "download the raw file"

static const magic magics[] = {
    {0, "version https://git-lfs", "a Git LFS pointer",
     "run \"git lfs pull\", or give actions/checkout \"lfs: true\""},
    {0, "/annex/objects/", "a git-annex pointer", "run \"git annex get\""},
    {0, "<!DOCTYPE html", "a web page", DOWNLOAD},
    {0, "<!doctype html", "a web page", DOWNLOAD},
    {0, "<html", "a web page", DOWNLOAD},
    {0, "\211CBW", "a .cbw world", NULL},
    {0, "VOX ", "a MagicaVoxel model", NULL},
    {0, "\223NUMPY", "a NumPy array", NULL},
    {0, "SQLite format 3", "an SQLite database", NULL},
    {0, "BLENDER", "a Blender project", NULL},
    {0, "PK\3\4", "a zip archive or a spreadsheet", NULL},
    {0, "\xd0\xcf\x11\xe0", "an Office document", NULL},
    {0, "7z\xbc\xaf", "a 7z archive", NULL},
    {0, "Rar!\x1a", "a RAR archive", NULL},
    {257, "ustar", "a tar archive", NULL},
    {0, "\x1f\x8b", "compressed with gzip", NULL},
    {0, "\3757zXZ", "compressed with xz", NULL},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd", NULL},
    {4, "1AY&SY", "compressed with bzip2", NULL},
    {0, "\x89PNG", "a PNG picture", NULL},
    {0, "\xff\xd8\xff", "a JPEG picture", NULL},
    {0, "%PDF-", "a PDF document", NULL},
    {0, "\177ELF", "a program", NULL},
    {0, "\xff\xfe", "UTF-16 text; " CB_SAVE_AS_UTF8, NULL},
    {0, "\xfe\xff", "UTF-16 text; " CB_SAVE_AS_UTF8, NULL},
};

static const magic *find(const char *bytes, size_t size)
{
    /* A web page may start with empty lines. */
    for (int line = 0; line < 16 && size > 0 && (*bytes == '\n' || *bytes == '\r'); line++)
        bytes++, size--;
    for (const magic *m = magics; m < magics + CB_COUNT_OF(magics); m++) {
        const size_t length = strlen(m->bytes);
        if (m->offset + length <= size && memcmp(bytes + m->offset, m->bytes, length) == 0)
            return m;
    }
    return NULL;
}

const char *cb_magic_name(const void *bytes, size_t size)
{
    const magic *found = find(bytes, size);
    return found ? found->name : NULL;
}

bool cb_magic_check(const void *bytes, size_t size, cb_error *error)
{
    const magic *found = find(bytes, size);
    return !found || !found->remedy ||
           cb_fail(error, CB_ERR_IO, "is %s, not the file itself; %s", found->name, found->remedy);
}
