#include "tool/worlds/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/array.h"
#include "base/error.h"

/* Past this, the rest is measured before any more memory is taken for it. */
#define UNMEASURED_SIZE ((size_t)1 << 25)
enum { FIRST_SIZE = 1 << 16, ANY_HEADER = 32 };

static bool check_step(const z_stream *stream, int result, size_t max_size, cb_error *error)
{
    if (stream->total_out > max_size)
        return cb_fail(error, CB_ERR_LIMIT, "inflates to more than the limit of %zu bytes",
                       max_size);
    if (result == Z_MEM_ERROR)
        return cb_fail_memory(error);
    if (result == Z_BUF_ERROR)
        return cb_fail(error, CB_ERR_INPUT, "the compressed data is truncated after %lu bytes",
                       stream->total_in);
    if (result != Z_OK && result != Z_STREAM_END)
        return cb_fail(error, CB_ERR_INPUT, "the compressed data is corrupt within %lu bytes (%s)",
                       stream->total_in, stream->msg ? stream->msg : "it needs a dictionary");
    return true;
}

static bool measure(z_stream *stream, size_t max_size, size_t *size, cb_error *error)
{
    z_stream copy;
    if (inflateCopy(&copy, stream) != Z_OK)
        return cb_fail_memory(error);
    uint8_t scratch[1 << 17];
    bool ok = true;
    for (int result = Z_OK; ok && result != Z_STREAM_END;) {
        copy.next_out = scratch;
        copy.avail_out = sizeof scratch;
        result = inflate(&copy, Z_NO_FLUSH);
        ok = check_step(&copy, result, max_size, error);
    }
    *size = copy.total_out;
    inflateEnd(&copy);
    return ok;
}

static bool inflate_all(z_stream *stream, size_t max_size, cb_bytes *out, cb_error *error)
{
    for (int result = Z_OK; result != Z_STREAM_END;) {
        if (out->size == out->capacity) {
            size_t size = CB_MAX(out->size, FIRST_SIZE - 1);
            if (size >= UNMEASURED_SIZE && !measure(stream, max_size, &size, error))
                return false;
            if (!CB_RESERVE(out->data, out->capacity, size + 1))
                return cb_fail_memory(error);
        }
        stream->next_out = out->data + out->size;
        stream->avail_out = (uInt)(out->capacity - out->size);
        result = inflate(stream, Z_NO_FLUSH);
        out->size = stream->total_out;
        if (!check_step(stream, result, max_size, error))
            return false;
    }
    return true;
}

bool cb_inflate(cb_reader *in, size_t max_size, cb_bytes *out, cb_error *error)
{
    z_stream stream = {.next_in = in->data + in->offset,
                       .avail_in = (uInt)CB_MIN(cb_reader_left(in), UINT32_MAX)};
    out->size = 0;
    if (inflateInit2(&stream, MAX_WBITS + ANY_HEADER) != Z_OK)
        return cb_fail_memory(error);
    const bool ok = inflate_all(&stream, max_size, out, error);
    in->offset += stream.total_in;
    inflateEnd(&stream);
    return ok;
}

bool cb_inflate_exactly(const cb_reader *in, uint8_t *out, uint32_t size)
{
    z_stream stream = {.next_in = in->data + in->offset,
                       .avail_in = (uInt)CB_MIN(cb_reader_left(in), UINT32_MAX),
                       .next_out = out,
                       .avail_out = size};
    const int result = inflateInit(&stream) == Z_OK ? inflate(&stream, Z_SYNC_FLUSH) : Z_MEM_ERROR;
    inflateEnd(&stream);
    return (result == Z_OK || result == Z_STREAM_END) && stream.avail_out == 0;
}
