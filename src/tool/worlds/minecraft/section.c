#include "tool/worlds/minecraft/section.h"

#include <string.h>

#include "base/array.h"
#include "tool/text/text.h"
#include "tool/worlds/minecraft/states.h"

enum { FIRST_PADDED_VERSION = 2529, MIN_BITS = 4, MAX_BITS = 12 };
enum { NO_BLOCK = CB_MAX_BLOCK_KINDS }; /* one past the last number that a block can have */

static const char *const keys[CB_SECTION_KEYS] = {
    "Y",   "block_states", "Palette",    "BlockStates", "Blocks",   "Data",
    "Add", "Add2",         "BlocksB2Hi", "BlocksB3",    "Blocks16", "Data16",
};
enum {
    Y,
    BLOCK_STATES,
    PALETTE, /* of names from 1.13; of numeric states in JustEnoughIDs and RoughlyEnoughIDs */
    INDICES,
    IDS,
    DATA,
    ID_BITS_8,
    ID_BITS_12,      /* NotEnoughIDs for 1.12 */
    ID_BITS_12_ALSO, /* EndlessIDs */
    ID_BITS_16,      /* EndlessIDs */
    WIDE_IDS,        /* NotEnoughIDs for 1.7 to 1.10, which may also keep a lossy Blocks */
    WIDE_DATA,       /* NotEnoughIDs as in GT New Horizons */
};

/* ---- Numeric ids ---- */

static uint32_t nibble(const uint8_t *array, size_t i)
{
    return array[i / 2] >> (i % 2 * 4) & 15;
}

/* Puts an array's values, if the section has it, at bit `shift` of each state. */
static bool merge(const cb_section *section, int key, unsigned bits, unsigned shift,
                  uint32_t *restrict states, cb_error *error)
{
    const cb_nbt array = section->tags[key];
    const size_t size = (size_t)CB_CHUNK_BLOCKS * bits / 8;
    if (!array.type)
        return true;
    if (array.type != CB_NBT_BYTES || array.count != size)
        return cb_fail(error, CB_ERR_INPUT, "expected %zu bytes in %s", size, keys[key]);
    if (bits == 4) {
        for (size_t i = 0; i < CB_CHUNK_BLOCKS / 2; i++) {
            states[2 * i] |= (uint32_t)(array.data[i] & 15) << shift;
            states[2 * i + 1] |= (uint32_t)(array.data[i] >> 4) << shift;
        }
    } else if (bits == 8) {
        for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++)
            states[i] |= (uint32_t)array.data[i] << shift;
    } else {
        /* Only the low four bits of data bear on a class. */
        const uint32_t mask = key == WIDE_DATA ? 15 : 0xffff;
        for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++)
            states[i] |= (cb_u16be(array.data + 2 * i) & mask) << shift;
    }
    return true;
}

/* Blocks and Data are then the upper eight and lower four bits of an index. */
static bool look_up_states(cb_nbt palette, uint32_t *states, cb_error *error)
{
    for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++) {
        if (states[i] >= palette.count)
            return cb_fail(error, CB_ERR_INPUT, "index %u is outside a palette of %zu entries",
                           (unsigned)states[i], palette.count);
        states[i] = cb_u32be(palette.data + (size_t)4 * states[i]);
    }
    return true;
}

/* A state is an id times 16, plus four bits of data. `states` starts as zeroes. */
static bool read_states(const cb_section *section, uint32_t *states, cb_error *error)
{
    const cb_nbt *tags = section->tags;
    if (!(tags[WIDE_DATA].type ? merge(section, WIDE_DATA, 16, 0, states, error)
                               : merge(section, DATA, 4, 0, states, error)))
        return false;
    if (tags[WIDE_IDS].type)
        return merge(section, WIDE_IDS, 16, 4, states, error);
    if (!merge(section, IDS, 8, 4, states, error))
        return false;
    if (tags[PALETTE].type)
        return look_up_states(tags[PALETTE], states, error);
    return merge(section, ID_BITS_8, 4, 12, states, error) &&
           merge(section, ID_BITS_12, 4, 16, states, error) &&
           merge(section, ID_BITS_12_ALSO, 4, 16, states, error) &&
           merge(section, ID_BITS_16, 8, 20, states, error);
}

static bool name_states(const cb_section_reader *reader, const uint32_t *states, cb_block *blocks,
                        cb_error *error)
{
    struct {
        uint32_t state;
        cb_block block;
    } seen[251] = {0}; /* state 0 is air, so this starts out true */
    for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++) {
        const size_t slot = states[i] % CB_COUNT_OF(seen);
        if (seen[slot].state != states[i] &&
            !cb_id_table_block(reader->ids, reader->loader, reader->id_version, states[i],
                               &seen[slot].block, error))
            return false;
        seen[slot].state = states[i];
        blocks[i] = seen[slot].block;
    }
    return true;
}

bool cb_section_read_slice(const cb_section_reader *reader, cb_nbt ids, cb_nbt data, size_t y,
                           cb_block *blocks, cb_error *error)
{
    const size_t height = ids.count / 256;
    uint32_t states[CB_CHUNK_BLOCKS];
    for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++) {
        const size_t at = ((i % 16) * 16 + i / 16 % 16) * height + y * 16 + i / 256;
        states[i] = (uint32_t)ids.data[at] << 4 | (data.type ? nibble(data.data, at) : 0);
    }
    return name_states(reader, states, blocks, error);
}

/* ---- Palettes ---- */

static size_t longs_for(unsigned bits, bool spanning)
{
    const size_t per_long = 64 / bits;
    return spanning ? (size_t)bits * CB_CHUNK_BLOCKS / 64
                    : (CB_CHUNK_BLOCKS + per_long - 1) / per_long;
}

/* Called with a constant for the commonest widths, so that the inner loop unrolls. */
static inline void unpack_padded(const uint8_t *longs, unsigned bits, const cb_block *palette,
                                 cb_block *restrict blocks)
{
    const size_t per_long = 64 / bits;
    const uint64_t mask = ((uint64_t)1 << bits) - 1;
    size_t i = 0;
    for (; i + per_long <= CB_CHUNK_BLOCKS; i += per_long, longs += 8) {
        const uint64_t word = cb_u64be(longs);
        for (size_t k = 0; k < per_long; k++)
            blocks[i + k] = palette[word >> (k * bits) & mask];
    }
    for (size_t k = 0; i + k < CB_CHUNK_BLOCKS; k++)
        blocks[i + k] = palette[cb_u64be(longs) >> (k * bits) & mask];
}

/* Most sections have four bits an index, so one byte looks up two blocks. */
static void unpack_nibbles(const uint8_t *longs, const cb_block *palette, cb_block *restrict blocks)
{
    cb_block pairs[256][2];
    for (size_t byte = 0; byte < 256; byte++) {
        pairs[byte][0] = palette[byte % 16];
        pairs[byte][1] = palette[byte / 16];
    }
    for (size_t i = 0; i < CB_CHUNK_BLOCKS; i += 16, longs += 8)
        for (size_t k = 0; k < 8; k++)
            memcpy(&blocks[i + 2 * k], pairs[longs[7 - k]], sizeof pairs[0]);
}

/* `palette` has room for any index of MAX_BITS. */
static bool unpack(int32_t version, cb_block *palette, size_t entries, cb_nbt longs,
                   cb_block *blocks, cb_error *error)
{
    const unsigned least = cb_palette_bits(entries, MIN_BITS);
    const bool spanning =
        version ? version < FIRST_PADDED_VERSION : longs.count == longs_for(least, true);
    /* A palette that has shrunk can leave indices wider than it needs. */
    unsigned bits = least;
    while (bits < MAX_BITS && longs_for(bits, spanning) < longs.count)
        bits++;
    if (longs.type != CB_NBT_LONGS || longs.count != longs_for(bits, spanning))
        return cb_fail(error, CB_ERR_INPUT,
                       "a palette of %zu entries needs %zu longs of indices, not %zu", entries,
                       longs_for(least, spanning), longs.type == CB_NBT_LONGS ? longs.count : 0);
    for (size_t i = entries; i < (size_t)1 << bits; i++)
        palette[i] = NO_BLOCK;

    if (bits == 4) {
        unpack_nibbles(longs.data, palette, blocks);
    } else if (spanning) {
        for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = palette[cb_spanning_index(longs.data, i, bits)];
    } else if (bits == 5) {
        unpack_padded(longs.data, 5, palette, blocks);
    } else {
        unpack_padded(longs.data, bits, palette, blocks);
    }
    uint16_t strays = 0;
    for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++)
        strays += blocks[i] == NO_BLOCK;
    if (strays)
        return cb_fail(error, CB_ERR_INPUT, "%d indices are outside a palette of %zu entries",
                       strays, entries);
    return true;
}

static bool read_paletted(const cb_section_reader *self, cb_nbt list, cb_nbt longs,
                          cb_block *blocks, cb_error *error)
{
    cb_block palette[1 << MAX_BITS];
    if (list.type != CB_NBT_LIST || list.count == 0 || list.count > CB_COUNT_OF(palette))
        return cb_fail(error, CB_ERR_INPUT, "expected a palette: a list of 1 to 4096 entries");
    size_t count = 0;
    for (cb_nbt entry; cb_nbt_next(&list, NULL, &entry); count++)
        if (!cb_minecraft_state(self->loader, entry, &palette[count], error))
            return false;
    if (count != 1 || longs.count > 0)
        return unpack(self->data_version, palette, count, longs, blocks, error);
    for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++)
        blocks[i] = palette[0];
    return true;
}

/* ---- Layouts ---- */

static bool starts_with(cb_nbt name, size_t at, const char *lower_case)
{
    for (; *lower_case; lower_case++, at++)
        if (at >= name.size || cb_ascii_lower((char)name.data[at]) != *lower_case)
            return false;
    return true;
}

static bool mentions(cb_nbt name, const char *lower_case)
{
    for (size_t at = 0; at < name.size; at++)
        if (starts_with(name, at, lower_case))
            return true;
    return false;
}

/* Mods add tags of their own. Beside blocks that are understood, only one named like more bits of
 * them is a danger; in a section without any, so is whatever is large enough to hold some. */
static bool may_hold_blocks(cb_nbt name, cb_nbt tag, bool has_blocks)
{
    if (tag.type <= CB_NBT_DOUBLE || mentions(name, "light") || mentions(name, "biome"))
        return false;
    if (has_blocks)
        return tag.size >= CB_CHUNK_BLOCKS / 2 &&
               (starts_with(name, 0, "blocks") || starts_with(name, 0, "add"));
    return tag.size >= CB_CHUNK_BLOCKS / 16 || mentions(name, "block") || mentions(name, "palette");
}

static bool fail_layout(cb_nbt name, cb_error *error)
{
    char text[41] = {0};
    for (size_t i = 0; i < CB_MIN(name.size, sizeof text - 1); i++)
        text[i] = name.data[i] >= ' ' && name.data[i] < 0x7f ? (char)name.data[i] : '?';
    return cb_fail(error, CB_ERR_INPUT, "is in a layout that is not known, with the tag \"%s\"",
                   text);
}

static int key_of(cb_nbt name)
{
    int key = 0;
    while (key < CB_SECTION_KEYS && !cb_nbt_is(name, keys[key]))
        key++;
    return key;
}

bool cb_section_open(cb_section *section, cb_nbt compound, cb_error *error)
{
    if (compound.type != CB_NBT_COMPOUND)
        return cb_fail(error, CB_ERR_INPUT, "a section is not a compound");
    *section = (cb_section){0};
    cb_nbt *tags = section->tags;
    cb_nbt suspects[2] = {0}; /* if it proves to have no blocks, and if it has */
    for (cb_nbt name, tag; cb_nbt_next(&compound, &name, &tag);) {
        const int key = key_of(name);
        if (key < CB_SECTION_KEYS)
            tags[key] = tag;
        if (!suspects[0].type && may_hold_blocks(name, tag, false))
            suspects[0] = name;
        if (key == CB_SECTION_KEYS && may_hold_blocks(name, tag, true))
            suspects[1] = name;
    }
    section->has_blocks = tags[BLOCK_STATES].type || tags[PALETTE].type || tags[INDICES].type ||
                          tags[IDS].type || tags[WIDE_IDS].type;
    const bool has_y = cb_nbt_int(tags[Y], &section->y);
    if (suspects[section->has_blocks].type) {
        fail_layout(suspects[section->has_blocks], error);
        return has_y ? cb_fail_in(error, "section %d", section->y) : cb_fail_in(error, "a section");
    }
    return has_y || !section->has_blocks || cb_fail(error, CB_ERR_INPUT, "a section has no Y");
}

bool cb_section_read(const cb_section_reader *reader, const cb_section *section, cb_block *blocks,
                     cb_error *error)
{
    const cb_nbt *tags = section->tags;
    if (tags[BLOCK_STATES].type) {
        static const char *const parts[] = {"palette", "data"};
        cb_nbt found[2];
        cb_nbt_pick(tags[BLOCK_STATES], parts, 2, found);
        return read_paletted(reader, found[0], found[1], blocks, error);
    }
    const bool has_id_palette = tags[PALETTE].type == CB_NBT_INTS && tags[IDS].type;
    if ((tags[PALETTE].type && !has_id_palette) || tags[INDICES].type)
        return read_paletted(reader, tags[PALETTE], tags[INDICES], blocks, error);
    /* Of the versions that wrote no DataVersion, only 1.7 had NotEnoughIDs. */
    cb_section_reader own = *reader;
    if (tags[WIDE_IDS].type && own.id_version == CB_VERSION_UNKNOWN)
        own.id_version = CB_VERSION_1_7;
    uint32_t states[CB_CHUNK_BLOCKS] = {0};
    return read_states(section, states, error) && name_states(&own, states, blocks, error);
}
