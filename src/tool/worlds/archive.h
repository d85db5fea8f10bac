/* Reading a zip archive with libzip. Names have "/" between their parts, whatever wrote them.
 * Messages do not name the archive. */
#ifndef CB_WORLDS_ARCHIVE_H
#define CB_WORLDS_ARCHIVE_H

#include "tool/system/file.h"
#include "tool/system/folder.h"

#define CB_MAX_EXTRACTED_FILE ((uint64_t)1 << 36) /* bytes */

typedef struct cb_archive cb_archive;

/* Whether the bytes start as an archive does. */
bool cb_archive_detect(const uint8_t *data, size_t size);

/* Reads only the directory. The bytes must outlast the archive. In a build without libzip it fails,
 * naming the package. */
cb_archive *cb_archive_open(const uint8_t *data, size_t size, cb_error *error);
void cb_archive_close(cb_archive *archive);

bool cb_archive_has_file(const cb_archive *archive, const char *name);
/* Fills an empty listing with the files and folders in a folder, where "" is the top. */
void cb_archive_list(const cb_archive *archive, const char *folder, cb_listing *listing);

/* Each fills empty bytes, and leaves them empty on failure. A whole file is checked against its
 * checksum; a head, which is at most `size` bytes, is not. */
bool cb_archive_read(cb_archive *archive, const char *name, size_t max_size, cb_bytes *bytes,
                     cb_error *error);
bool cb_archive_read_head(cb_archive *archive, const char *name, size_t size, cb_bytes *bytes,
                          cb_error *error);
/* A failed write shows in ferror(out). */
bool cb_archive_extract(cb_archive *archive, const char *name, FILE *out, cb_error *error);

#endif
