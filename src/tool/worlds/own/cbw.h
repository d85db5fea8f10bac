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

/* ---- What the decoder and the encoder share ---- */

#define CB_CBW_MAGIC "\211CBW\r\n\032\n"

enum { CB_CBW_VERSION = 1, CB_CBW_MAGIC_SIZE = 8, CB_CBW_SUM_SIZE = 8 };

/* Offsets in the header. */
enum {
    CB_CBW_AT_VERSION = 8,
    CB_CBW_AT_BLOCK_COUNT = 12,
    CB_CBW_AT_CHUNK_COUNT = 16,
    CB_CBW_AT_FILE_SIZE = 24,
    CB_CBW_AT_HEADER_SUM = 32,
    CB_CBW_HEADER_SIZE = 40,
};

/* A run's symbol is one of these, or CB_CBW_COPIES plus an index into the palette. A copy repeats
 * the blocks one row or one layer back, which is what makes terrain small. */
enum { CB_CBW_COPY_ROW, CB_CBW_COPY_LAYER, CB_CBW_COPIES };

static inline unsigned cb_cbw_copy_distance(unsigned symbol)
{
    return symbol == CB_CBW_COPY_ROW ? 16 : 256;
}

#endif
