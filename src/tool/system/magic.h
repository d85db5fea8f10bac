/* Telling from its first bytes what a file is, for messages about one that was not expected. */
#ifndef CB_SYSTEM_MAGIC_H
#define CB_SYSTEM_MAGIC_H

#include "cullbench.h"

#define CB_MAGIC_BYTES 512 /* no more are looked at */

/* A phrase such as "a PNG picture", or NULL. */
const char *cb_magic_name(const void *bytes, size_t size);

/* Refuses what a checkout or a download leaves in a file's place, such as a Git LFS pointer. The
 * status is CB_ERR_IO, since the file is absent and not damaged. The message gives no file name. */
bool cb_magic_check(const void *bytes, size_t size, cb_error *error);

#endif
