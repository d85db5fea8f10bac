/* Sponge .schem and Litematica .litematic files. */
#include "tool/worlds/formats.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/system/memory.h"
#include "tool/worlds/minecraft/states.h"
#include "tool/worlds/placer.h"

/* Both formats hold boxes of palette indices, ordered y, z, x. */
typedef struct volume {
    int64_t min[3], size[3];
    uint64_t count;
    uint32_t *palette; /* a block plus one; 0 where the palette has a gap */
    size_t palette_size;
    cb_reader indices;
    unsigned bits; /* 0 for varints */
} volume;

/* `used` is the volume of the boxes so far. */
static bool measure(volume *self, uint64_t *used, cb_error *error)
{
    if (!cb_placer_check_box(self->min, self->size, error))
        return false;
    const bool flat = !self->size[0] || !self->size[1] || !self->size[2];
    self->count = flat ? 0 : (uint64_t)(self->size[0] * self->size[1] * self->size[2]);
    *used += self->count;
    if (*used > CB_MAX_SCHEMATIC_BLOCKS)
        return cb_fail(error, CB_ERR_LIMIT, "a volume of %" PRIu64 " blocks; the limit is %" PRIu64,
                       *used, CB_MAX_SCHEMATIC_BLOCKS);
    return true;
}

static bool make_palette(volume *self, size_t size, cb_error *error)
{
    if (size > CB_MAX_SCHEMATIC_PALETTE)
        return cb_fail(error, CB_ERR_LIMIT, "a palette of %zu entries; the limit is %d", size,
                       CB_MAX_SCHEMATIC_PALETTE);
    self->palette = cb_new(size + 1, sizeof *self->palette);
    self->palette_size = size;
    return true;
}

static bool set_entry(cb_loader *loader, volume *self, size_t index, cb_nbt state, cb_error *error)
{
    cb_block block;
    if (!cb_minecraft_state(loader, state, &block, error))
        return cb_fail_in(error, "palette entry %zu", index);
    self->palette[index] = block + 1U;
    return true;
}

static bool paint(cb_placer *placer, volume *self, cb_error *error)
{
    int64_t at[3] = {0};
    for (uint64_t i = 0; i < self->count; i++) {
        uint32_t index;
        if (self->bits)
            index = cb_spanning_index(self->indices.data, i, self->bits);
        else if (!cb_read_varint(&self->indices, &index))
            return cb_fail(error, CB_ERR_INPUT,
                           "the block data stops after %" PRIu64 " of %" PRIu64 " blocks", i,
                           self->count);
        if (index >= self->palette_size || !self->palette[index])
            return cb_fail(error, CB_ERR_INPUT,
                           "block %" PRIu64 " has index %u, which the palette lacks", i, index);
        if (!cb_placer_set(placer, (int32_t)(self->min[0] + at[0]), (int32_t)(self->min[1] + at[1]),
                           (int32_t)(self->min[2] + at[2]), (cb_block)(self->palette[index] - 1),
                           error))
            return false;
        if (++at[0] < self->size[0])
            continue;
        at[0] = 0;
        if (++at[2] == self->size[2]) {
            at[2] = 0;
            at[1]++;
        }
    }
    return true;
}

/* ---- Sponge ---- */

static bool read_sponge_palette(cb_loader *loader, cb_nbt palette, volume *self, cb_error *error)
{
    size_t size = 0;
    cb_nbt name;
    cb_nbt tag;
    int32_t index = 0;
    for (cb_nbt rest = palette; cb_nbt_next(&rest, &name, &tag);) {
        if (!cb_nbt_int(tag, &index) || index < 0)
            return cb_fail(error, CB_ERR_INPUT,
                           "Palette: expected an index of 0 or more for each name");
        size = CB_MAX(size, (size_t)index + 1);
    }
    if (!make_palette(self, size, error))
        return false;
    while (cb_nbt_next(&palette, &name, &tag) && cb_nbt_int(tag, &index))
        if (!set_entry(loader, self, (size_t)index, name, error))
            return false;
    return true;
}

static bool read_sponge(cb_placer *placer, cb_nbt root, cb_error *error)
{
    static const char *const sides[] = {"Width", "Height", "Length"};
    volume self = {0};
    for (int axis = 0; axis < 3; axis++) {
        const cb_nbt tag = cb_nbt_get(root, sides[axis]);
        int32_t size;
        if (!cb_nbt_int(tag, &size) || (size < 0 && tag.type != CB_NBT_SHORT))
            return cb_fail(error, CB_ERR_INPUT, "%s: expected a size in blocks", sides[axis]);
        self.size[axis] = size < 0 ? size + 65536 : size; /* the shorts are unsigned */
    }
    uint64_t used = 0;
    if (!measure(&self, &used, error))
        return false;
    int32_t version = 0;
    cb_nbt_int(cb_nbt_get(root, "Version"), &version);
    if (version > 3)
        return cb_fail(error, CB_ERR_INPUT, "Sponge schematic version %d; versions 1 to 3 are read",
                       version);
    const cb_nbt nested = cb_nbt_get(root, "Blocks");
    if (version == 3 && !nested.type && !cb_nbt_get(root, "BlockData").type)
        return true; /* it holds only biomes or entities */
    const cb_nbt palette = cb_nbt_get(nested.type ? nested : root, "Palette");
    const cb_nbt data = nested.type ? cb_nbt_get(nested, "Data") : cb_nbt_get(root, "BlockData");
    if (palette.type != CB_NBT_COMPOUND || data.type != CB_NBT_BYTES)
        return cb_fail(error, CB_ERR_INPUT, "expected a Palette and an array of block data");
    self.indices = (cb_reader){data.data, data.size, 0};
    bool ok =
        read_sponge_palette(placer->loader, palette, &self, error) && paint(placer, &self, error);
    if (ok && cb_reader_left(&self.indices))
        ok = cb_fail(error, CB_ERR_INPUT, "the block data goes on past its %" PRIu64 " blocks",
                     self.count);
    free(self.palette);
    return ok;
}

/* ---- Litematica ---- */

static bool read_extent(cb_nbt region, volume *self, cb_error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    const cb_nbt positions = cb_nbt_get(region, "Position");
    const cb_nbt sizes = cb_nbt_get(region, "Size");
    for (int axis = 0; axis < 3; axis++) {
        int32_t position;
        int32_t size;
        if (!cb_nbt_int(cb_nbt_get(positions, axes[axis]), &position) ||
            !cb_nbt_int(cb_nbt_get(sizes, axes[axis]), &size))
            return cb_fail(error, CB_ERR_INPUT, "expected a Position and a Size, with x, y and z");
        /* A negative size runs back from the position, but the blocks are still stored upwards. */
        self->min[axis] = size < 0 ? (int64_t)position + size + 1 : position;
        self->size[axis] = size < 0 ? -(int64_t)size : size;
    }
    return true;
}

static bool read_region(cb_placer *placer, cb_nbt region, uint64_t *used, cb_error *error)
{
    volume self = {0};
    if (!read_extent(region, &self, error) || !measure(&self, used, error))
        return false;
    cb_nbt palette = cb_nbt_get(region, "BlockStatePalette");
    const cb_nbt longs = cb_nbt_get(region, "BlockStates");
    if (palette.type != CB_NBT_LIST || longs.type != CB_NBT_LONGS)
        return cb_fail(error, CB_ERR_INPUT, "expected a BlockStatePalette and BlockStates");
    self.bits = cb_palette_bits(palette.count, 2);
    self.indices = (cb_reader){longs.data, longs.size, 0};
    const uint64_t needed = (self.count * self.bits + 63) / 64;
    if (longs.count < needed)
        return cb_fail(error, CB_ERR_INPUT,
                       "BlockStates has %zu longs, but its size needs %" PRIu64, longs.count,
                       needed);
    bool ok = make_palette(&self, palette.count, error);
    cb_nbt entry;
    for (size_t i = 0; ok && cb_nbt_next(&palette, NULL, &entry); i++)
        ok = set_entry(placer->loader, &self, i, entry, error);
    ok = ok && paint(placer, &self, error);
    free(self.palette);
    return ok;
}

static bool read_litematic(cb_placer *placer, cb_nbt regions, cb_error *error)
{
    uint64_t used = 0;
    cb_nbt region;
    for (size_t number = 1; cb_nbt_next(&regions, NULL, &region); number++)
        if (!read_region(placer, region, &used, error))
            return cb_fail_in(error, "region %zu", number);
    return true;
}

/* ---- Telling them apart ---- */

static bool read_root(cb_placer *placer, cb_nbt root, cb_error *error)
{
    cb_import_report *report = &placer->loader->report;
    const cb_nbt regions = cb_nbt_get(root, "Regions");
    if (regions.type == CB_NBT_COMPOUND) {
        report->format = "litematic";
        return read_litematic(placer, regions, error);
    }
    const cb_nbt inner = cb_nbt_get(root, "Schematic");
    if (inner.type == CB_NBT_COMPOUND)
        root = inner;
    if (cb_nbt_get(root, "Blocks").type == CB_NBT_BYTES)
        return cb_fail(error, CB_ERR_INPUT,
                       "an MCEdit schematic, which is not read; save it again as .schem");
    if (!cb_nbt_get(root, "Width").type)
        return cb_fail(error, CB_ERR_INPUT,
                       "holds NBT, but is neither a Sponge .schem nor a .litematic");
    report->format = "schem";
    return read_sponge(placer, root, error);
}

bool cb_schematic_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    cb_bytes inflated = {0};
    cb_placer placer = {.loader = loader};
    cb_nbt root;
    const bool ok = cb_nbt_parse_file(data, size, CB_MAX_INFLATED_FILE, &inflated, &root, error) &&
                    read_root(&placer, root, error);
    cb_bytes_free(&inflated);
    return cb_placer_close(&placer, ok, error);
}
