/* The .cbw world format, which docs/cbw.md specifies. */
#ifndef CB_WORLDS_OWN_CBW_H
#define CB_WORLDS_OWN_CBW_H

#include "tool/system/file.h"
#include "tool/worlds/world.h"

#define CB_MAX_CBW_FILE ((size_t)1 << 30) /* bytes */

/* Whether the data starts as a .cbw file does, or is the start of that. */
bool cb_cbw_detect(const uint8_t *data, size_t size);

/* NULL on failure. Messages give the byte; the caller adds the file. */
cb_world *cb_cbw_decode(const uint8_t *data, size_t size, cb_error *error);

/* Worlds with the same contents give the same bytes. The caller frees *bytes. */
bool cb_cbw_encode(const cb_world *world, cb_bytes *bytes, cb_error *error);

#endif
