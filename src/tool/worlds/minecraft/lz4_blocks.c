/* Blocks, each after a header of "LZ4Block", a method, two sizes and a sum. */
#include "tool/worlds/minecraft/lz4_blocks.h"

#include <lz4.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "tool/system/reader.h"
#include "tool/worlds/loader.h"

enum { HEADER_SIZE = 21, STORED = 0x10, COMPRESSED = 0x20, SUM_BITS = 0x0fffffff };
#define SUM_SEED 0x9747b28cU

static bool decode_block(const uint8_t *header, cb_reader *reader, cb_bytes *out, cb_error *error)
{
    const unsigned method = header[8] & 0xf0;
    const uint32_t packed_size = cb_u32le(header + 9);
    const uint32_t size = cb_u32le(header + 13);
    const uint8_t *packed;
    if (packed_size > INT32_MAX || !cb_read_bytes(reader, packed_size, &packed))
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block is truncated");
    /* LZ4 cannot shrink data by more than 255 times. */
    if (size / 255 > packed_size)
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block claims an impossible size, %u", size);
    if (size > CB_MAX_INFLATED_CHUNK - out->size)
        return cb_fail(error, CB_ERR_LIMIT, "inflates to more than the limit of %zu bytes",
                       CB_MAX_INFLATED_CHUNK);
    if (!CB_RESERVE(out->data, out->capacity, out->size + size))
        return cb_fail_memory(error);
    uint8_t *target = out->data + out->size;
    if (method == STORED && packed_size == size)
        memcpy(target, packed, size);
    else if (method != COMPRESSED || LZ4_decompress_safe((const char *)packed, (char *)target,
                                                         (int)packed_size, (int)size) != (int)size)
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block is corrupt");
    /* Zero is taken as no sum. */
    const uint32_t sum = cb_u32le(header + 17);
    if (sum && ((sum ^ XXH32(target, size, SUM_SEED)) & SUM_BITS))
        return cb_fail(error, CB_ERR_INPUT, "an LZ4 block fails its checksum");
    out->size += size;
    return true;
}

bool cb_lz4_blocks_decode(const uint8_t *data, size_t size, cb_bytes *out, cb_error *error)
{
    cb_reader reader = {data, size, 0};
    out->size = 0;
    /* An empty block ends the stream. If that is missing, the NBT shows whether anything else is.
     */
    for (const uint8_t *header; cb_read_bytes(&reader, HEADER_SIZE, &header);) {
        if (memcmp(header, "LZ4Block", 8) != 0)
            return cb_fail(error, CB_ERR_INPUT, "expected \"LZ4Block\" after %zu bytes",
                           reader.offset - HEADER_SIZE);
        if (cb_u32le(header + 13) == 0)
            break;
        if (!decode_block(header, &reader, out, error))
            return false;
    }
    return true;
}
