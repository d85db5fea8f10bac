/* Telling from its first bytes what a file is, for messages about one that was not expected. */
#ifndef CB_SYSTEM_MAGIC_H
#define CB_SYSTEM_MAGIC_H

#include "cullbench.h"

#define CB_MAGIC_BYTES 512 /* no more are looked at */
#define CB_SAVE_AS_UTF8 \
    "save it as UTF-8 (\"CSV UTF-8\" in a spreadsheet, -Encoding utf8 in PowerShell)"

/* A phrase such as "a PNG picture", or NULL. */
const char *cb_magic_name(const void *bytes, size_t size);

/* Refuses what a checkout or a download leaves in a file's place, such as a Git LFS pointer. The
 * status is CB_ERR_IO, so that it is never skipped as damage. The message gives no file name. */
bool cb_magic_check(const void *bytes, size_t size, cb_error *error);

#endif
