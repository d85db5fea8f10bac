/* zlib and gzip streams, with a limit on what comes out. */
#ifndef CB_WORLDS_INFLATE_H
#define CB_WORLDS_INFLATE_H

#include "tool/system/file.h"
#include "tool/system/reader.h"

/* Replaces the contents of `out`, reusing its memory, and moves the reader past the stream. Data
 * that passes the limit is refused without having been kept. */
bool cb_inflate(cb_reader *in, size_t max_size, cb_bytes *out, cb_error *error);
/* The first `size` bytes of a zlib stream that may lack its end. False if there are not as many. */
bool cb_inflate_exactly(const cb_reader *in, uint8_t *out, uint32_t size);

#endif
