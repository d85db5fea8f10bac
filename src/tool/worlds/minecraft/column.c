#include "tool/worlds/minecraft/column.h"

#include <string.h>

#include "base/array.h"
#include "tool/worlds/minecraft/section.h"

enum { MAX_SECTIONS = 512 };

enum {
    VERSION,
    LEVEL,
    X_POS,
    Z_POS,
    STATUS,
    NEW_STATUS,
    POPULATED,
    LIT,
    HEIGHTS,
    CONVERTED,
    RETROGEN,
    SECTIONS,
    NEW_SECTIONS,
    FLAT_IDS,
    FLAT_DATA,
    KEYS
};
static const char *const keys[KEYS] = {
    [VERSION] = "DataVersion",
    [LEVEL] = "Level",
    [X_POS] = "xPos",
    [Z_POS] = "zPos",
    [STATUS] = "Status",
    [NEW_STATUS] = "status",
    [POPULATED] = "TerrainPopulated",
    [LIT] = "LightPopulated",
    [HEIGHTS] = "HeightMap",
    [CONVERTED] = "hasLegacyStructureData",
    [RETROGEN] = "below_zero_retrogen",
    [SECTIONS] = "Sections",
    [NEW_SECTIONS] = "sections",
    [FLAT_IDS] = "Blocks",
    [FLAT_DATA] = "Data",
};

typedef struct column {
    cb_section_reader sections;
    int32_t x, z;
    /* Held back until the whole column has been read. */
    cb_chunk *chunks[MAX_SECTIONS];
    int32_t heights[MAX_SECTIONS];
    size_t count;
} column;

/* ---- Status ---- */

/* How far generation has come, as far as it matters here. */
typedef enum stage { BARE, DECORATED, SPAWNED, FULL } stage;

static stage stage_of(cb_nbt status)
{
    static const struct {
        const char *name;
        stage reached;
    } statuses[] = {
        {"full", FULL},         {"fullchunk", FULL},       {"postprocessed", FULL},
        {"spawn", SPAWNED},     {"mobs_spawned", SPAWNED}, {"heightmaps", SPAWNED},
        {"finalized", SPAWNED}, {"features", DECORATED},   {"decorated", DECORATED},
        {"light", DECORATED},   {"lighted", DECORATED},    {"initialize_light", DECORATED},
    };
    enum { PREFIX = sizeof "minecraft:" - 1 };
    if (status.size > PREFIX && memcmp(status.data, "minecraft:", PREFIX) == 0) {
        status.data += PREFIX;
        status.size -= PREFIX;
    }
    for (size_t i = 0; i < CB_COUNT_OF(statuses); i++)
        if (cb_nbt_is(status, statuses[i].name))
            return statuses[i].reached;
    return BARE;
}

/* The upgrades are as in PaperMC/DataConverter. V1466 turns a populated column from before 1.13
 * into "mobs_spawned", or "decorated" if it was unlit, and marks it; V1911 renames those; and it
 * becomes "full" only when a player comes near. V2832 sets a column that is to be extended below
 * zero back to "empty", and keeps its status in target_status, with "heightmaps" for "full". */
static bool is_finished(const cb_nbt *tags)
{
    const cb_nbt status = tags[STATUS].type ? tags[STATUS] : tags[NEW_STATUS];
    int32_t populated = 1, converted = 0;
    if (!status.type && !tags[RETROGEN].type)
        return !cb_nbt_int(tags[POPULATED], &populated) || populated;
    cb_nbt_int(tags[CONVERTED], &converted);
    const stage target = stage_of(cb_nbt_get(tags[RETROGEN], "target_status"));
    const stage now = stage_of(status);
    return now == FULL || target >= SPAWNED || (converted && CB_MAX(now, target) >= DECORATED);
}

/* ---- Blocks ---- */

/* As in the game, a later section replaces an earlier one at the same height. */
static bool hold(column *self, int32_t y, cb_block *blocks, cb_error *error)
{
    const cb_chunk_pos pos = {self->x, y, self->z};
    cb_chunk *chunk = cb_loader_pack(self->sections.loader, pos, blocks, false);
    if (!chunk)
        return cb_fail_memory(error);
    size_t at = 0;
    while (at < self->count && self->heights[at] != y)
        at++;
    if (at < self->count)
        cb_chunk_release(self->chunks[at]);
    else
        self->count++;
    self->heights[at] = y;
    self->chunks[at] = chunk;
    return true;
}

static bool is_wanted(const column *self, int32_t y)
{
    return cb_loader_wants_chunk(self->sections.loader, (cb_chunk_pos){self->x, y, self->z});
}

static bool read_sections(column *self, cb_nbt list, cb_error *error)
{
    if (list.type && (list.type != CB_NBT_LIST || list.count > MAX_SECTIONS))
        return cb_fail(error, CB_ERR_INPUT, "expected a list of at most %d sections", MAX_SECTIONS);
    for (cb_nbt compound; cb_nbt_next(&list, NULL, &compound);) {
        cb_section section;
        cb_block blocks[CB_CHUNK_BLOCKS];
        if (!cb_section_open(&section, compound, error))
            return false;
        if (!section.has_blocks || !is_wanted(self, section.y))
            continue;
        if (!cb_section_read(&self->sections, &section, blocks, error))
            return cb_fail_in(error, "section %d", section.y);
        if (!hold(self, section.y, blocks, error))
            return false;
    }
    return true;
}

/* McRegion has one array for the column, which is 128 blocks high unless a mod made it more. */
static bool read_flat(column *self, cb_nbt ids, cb_nbt data, cb_error *error)
{
    const size_t count = ids.count / CB_CHUNK_BLOCKS;
    if (ids.type != CB_NBT_BYTES || ids.count % CB_CHUNK_BLOCKS || count > MAX_SECTIONS ||
        (data.type && (data.type != CB_NBT_BYTES || data.count != ids.count / 2)))
        return cb_fail(error, CB_ERR_INPUT,
                       "expected McRegion's 32768 bytes in Blocks, and 16384 in Data");
    for (size_t y = 0; y < count; y++) {
        cb_block blocks[CB_CHUNK_BLOCKS];
        if (is_wanted(self, (int32_t)y) &&
            !(cb_section_read_slice(&self->sections, ids, data, y, blocks, error) &&
              hold(self, (int32_t)y, blocks, error)))
            return false;
    }
    return true;
}

static bool read_blocks(column *self, const cb_nbt *tags, cb_error *error)
{
    const cb_nbt list = tags[NEW_SECTIONS].type ? tags[NEW_SECTIONS] : tags[SECTIONS];
    bool ok = tags[FLAT_IDS].type && !list.type
                  ? read_flat(self, tags[FLAT_IDS], tags[FLAT_DATA], error)
                  : read_sections(self, list, error);
    for (size_t i = 0; i < self->count; i++) {
        const cb_chunk_pos pos = {self->x, self->heights[i], self->z};
        if (ok)
            ok = cb_world_put_chunk(self->sections.loader->world, pos, self->chunks[i], error);
        else
            cb_chunk_release(self->chunks[i]);
    }
    return ok;
}

/* ---- Columns ---- */

/* LightPopulated came in 1.7. */
static int32_t own_version(const cb_nbt *tags, int32_t data_version)
{
    if (data_version > 0)
        return data_version;
    if (tags[FLAT_IDS].type)
        return CB_VERSION_1_1;
    return tags[HEIGHTS].type && !tags[LIT].type ? CB_VERSION_1_6 : CB_VERSION_UNKNOWN;
}

/* A column that names another slot of the same region is what a reader finds where the game has
 * just reused the sectors. One that names another region was moved there on purpose, with its file
 * or by an editor, and the game puts it where the slot says. */
static bool place(column *self, const cb_nbt *tags, const int32_t *slot, bool *relocated,
                  cb_error *error)
{
    const bool has_own = cb_nbt_int(tags[X_POS], &self->x) && cb_nbt_int(tags[Z_POS], &self->z);
    if (!slot)
        return has_own || cb_fail(error, CB_ERR_INPUT,
                                  "has no xPos and zPos, and the file is not named r.X.Z.mca");
    const uint32_t differing = (uint32_t)(self->x ^ slot[0]) | (uint32_t)(self->z ^ slot[1]);
    if (has_own && differing > 0 && differing < CB_REGION_WIDTH)
        return cb_fail(error, CB_ERR_INPUT,
                       "its data is that of chunk %d,%d, as in a file copied while the game was "
                       "saving it",
                       self->x, self->z);
    *relocated = has_own && differing > 0;
    self->x = slot[0];
    self->z = slot[1];
    return true;
}

bool cb_column_load(cb_column_reader *reader, const uint8_t *data, size_t size, const int32_t *slot,
                    cb_error *error)
{
    cb_loader *loader = reader->loader;
    cb_nbt root;
    cb_nbt tags[KEYS];
    if (!cb_nbt_parse(data, size, &root, error))
        return false;
    int32_t data_version = 0;
    cb_nbt_pick(root, keys, KEYS, tags);
    cb_nbt_int(tags[VERSION], &data_version);
    const bool has_level = tags[LEVEL].type == CB_NBT_COMPOUND;
    if (has_level)
        cb_nbt_pick(tags[LEVEL], keys, KEYS, tags);
    const bool finished = is_finished(tags);
    if (!has_level && !tags[NEW_SECTIONS].type && finished)
        return cb_fail(
            error, CB_ERR_INPUT,
            "has neither Level nor sections; the files in entities and poi hold no terrain");

    column self = {
        .sections = {loader, &reader->ids, data_version,
                     cb_id_table_version(&reader->ids, own_version(tags, data_version))}};
    bool relocated = false;
    if (!place(&self, tags, slot, &relocated, error))
        return false;
    if (!cb_loader_wants_column(loader, self.x, self.z))
        return true;
    const bool kept = finished || loader->keep_unfinished;
    if (kept && !read_blocks(&self, tags, error))
        return false;
    reader->relocated += relocated;
    loader->report.stored++;
    loader->report.unfinished += !finished;
    loader->report.left_out += !kept;
    return true;
}
