/* Reading bytes with bounds checks. A read that does not fit returns false and moves nothing. */
#ifndef CB_SYSTEM_READER_H
#define CB_SYSTEM_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cb_reader {
    const uint8_t *data;
    size_t size, offset;
} cb_reader;

/* Unchecked loads, for bytes that cb_read_bytes has handed out. */
static inline uint16_t cb_u16le(const uint8_t *p)
{
    return (uint16_t)(p[0] | p[1] << 8);
}

static inline uint32_t cb_u32le(const uint8_t *p)
{
    return cb_u16le(p) | (uint32_t)cb_u16le(p + 2) << 16;
}

static inline uint64_t cb_u64le(const uint8_t *p)
{
    return cb_u32le(p) | (uint64_t)cb_u32le(p + 4) << 32;
}

static inline uint16_t cb_u16be(const uint8_t *p)
{
    return (uint16_t)(p[0] << 8 | p[1]);
}

static inline uint32_t cb_u32be(const uint8_t *p)
{
    return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

static inline uint64_t cb_u64be(const uint8_t *p)
{
    return (uint64_t)cb_u32be(p) << 32 | cb_u32be(p + 4);
}

static inline size_t cb_reader_left(const cb_reader *reader)
{
    return reader->size - reader->offset;
}

static inline bool cb_read_skip(cb_reader *reader, uint64_t count)
{
    if (count > cb_reader_left(reader))
        return false;
    reader->offset += count;
    return true;
}

/* Points *bytes into the reader's data. */
static inline bool cb_read_bytes(cb_reader *reader, uint64_t count, const uint8_t **bytes)
{
    if (!cb_read_skip(reader, count))
        return false;
    *bytes = reader->data + (reader->offset - count);
    return true;
}

static inline bool cb_read_u8(cb_reader *reader, uint8_t *value)
{
    if (reader->offset == reader->size)
        return false;
    *value = reader->data[reader->offset++];
    return true;
}

/* Defines cb_read_u16le(reader, &value) and its like. */
#define CB_DEFINE_READ(name, bits)                                              \
    static inline bool cb_read_##name(cb_reader *reader, uint##bits##_t *value) \
    {                                                                           \
        const uint8_t *bytes;                                                   \
        if (!cb_read_bytes(reader, sizeof *value, &bytes))                      \
            return false;                                                       \
        *value = cb_##name(bytes);                                              \
        return true;                                                            \
    }
CB_DEFINE_READ(u32le, 32)
CB_DEFINE_READ(u64le, 64)
CB_DEFINE_READ(u16be, 16)
CB_DEFINE_READ(u32be, 32)
CB_DEFINE_READ(u64be, 64)
#undef CB_DEFINE_READ

/* Unsigned LEB128. Also false if the value needs more than 32 bits. */
static inline bool cb_read_varint(cb_reader *reader, uint32_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < 5 && i < cb_reader_left(reader); i++) {
        const uint8_t byte = reader->data[reader->offset + i];
        sum |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            if (sum > UINT32_MAX)
                return false;
            reader->offset += i + 1;
            *value = (uint32_t)sum;
            return true;
        }
    }
    return false;
}

#endif
