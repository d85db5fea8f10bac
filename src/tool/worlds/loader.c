#include "tool/worlds/loader.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "tool/system/file.h"
#include "tool/system/memory.h"
#include "tool/text/text.h"

/* ---- Options ---- */

static bool parse_point(const char *text, size_t count, int32_t point[3])
{
    return cb_args_integers(text, ',', count, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, point, NULL);
}

static bool parse_crop(const char *text, cb_block_box *crop, cb_error *error)
{
    const char *colon = strchrnul(text, ':');
    char first[128];
    int32_t min[3], max[3];
    snprintf(first, sizeof first, "%.*s", (int)(colon - text), text);
    const size_t count = parse_point(first, 2, min) ? 2 : 3;
    if (!*colon || !parse_point(first, count, min) || !parse_point(colon + 1, count, max))
        return cb_fail(error, CB_ERR_USAGE,
                       "--crop: expected X0,Z0:X1,Z1 or X0,Y0,Z0:X1,Y1,Z1, in whole blocks within "
                       "%d of zero, not \"%s\"",
                       CB_MAX_COORDINATE, text);
    for (size_t i = 0; i < count; i++) {
        const size_t axis = count == 2 ? 2 * i : i;
        if (min[i] >= max[i])
            return cb_fail(error, CB_ERR_USAGE, "--crop: %c from %d up to %d holds no blocks",
                           "xyz"[axis], min[i], max[i]);
        crop->min[axis] = min[i];
        crop->max[axis] = max[i];
    }
    return true;
}

static bool parse_axes(const char *text, int axes[3], cb_error *error)
{
    static const char *const orders[] = {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
    size_t index;
    if (!cb_choose("order", text, orders, CB_COUNT_OF(orders), CB_ERR_USAGE, &index, error))
        return cb_fail_in(error, "--axes");
    for (int i = 0; i < 3; i++)
        axes[i] = orders[index][i] - 'x';
    return true;
}

static bool read_rules(const char *path, cb_loader *loader, cb_error *error)
{
    cb_bytes bytes;
    loader->rules_file = cb_new_copy(path);
    if (!cb_file_read(path, CB_MAX_RULES_FILE, &bytes, error))
        return false;
    const bool ok = cb_rules_parse(&loader->rules, bytes.data, bytes.size, error);
    cb_bytes_free(&bytes);
    return ok ? true : cb_fail_in(error, "%s", path);
}

bool cb_loader_init(cb_loader *loader, const cb_import_options *options, cb_error *error)
{
    *loader = (cb_loader){
        .world = cb_need_block(cb_world_create()),
        .report.unknown_class = CB_CLEAR,
        .crop = {{INT32_MIN, INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX, INT32_MAX}},
        .axes = {0, 1, 2},
    };
    if (!options)
        return true;
    loader->skip_damaged = options->skip_damaged;
    loader->keep_unfinished = options->keep_unfinished;
    loader->skip_unfinished = options->skip_unfinished;
    if (options->keep_unfinished && options->skip_unfinished)
        return cb_fail(error, CB_ERR_USAGE,
                       "--keep-unfinished and --skip-unfinished cannot both be given");
    const char *origin = options->origin;
    if (origin && !parse_point(origin, 3, loader->origin))
        return cb_fail(error, CB_ERR_USAGE,
                       "--origin: expected X,Y,Z, in whole blocks within %d of zero, not \"%s\"",
                       CB_MAX_COORDINATE, origin);
    return (!options->crop || parse_crop(options->crop, &loader->crop, error)) &&
           (!options->axes || parse_axes(options->axes, loader->axes, error)) &&
           (!options->blocks || read_rules(options->blocks, loader, error));
}

void cb_loader_free(cb_loader *loader)
{
    for (size_t i = 0; i < CB_COUNT_OF(loader->packed); i++)
        cb_chunk_release(loader->packed[i].chunk);
    cb_world_destroy(loader->world);
    cb_rules_free(&loader->rules);
    free(loader->rules_file);
    cb_column_set_free(&loader->done);
    cb_import_report_free(&loader->report);
}

/* ---- Names ---- */

bool cb_name_copy(char name[CB_MAX_BLOCK_NAME + 1], const void *bytes, size_t size, cb_error *error)
{
    if (size == 0 || size > CB_MAX_BLOCK_NAME)
        return cb_fail(error, CB_ERR_INPUT, "a block's name has %zu bytes; expected 1 to %d", size,
                       CB_MAX_BLOCK_NAME);
    memcpy(name, bytes, size);
    name[size] = '\0';
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)name[i] < ' ' || name[i] == 0x7f)
            return cb_fail(error, CB_ERR_INPUT, "a block's name holds a control character");
    return true;
}

static int compare_listed(const void *name, const void *entry)
{
    return strcmp(name, *(const char *const *)entry);
}

bool cb_name_listed(const char *name, const char *const *names, size_t count)
{
    return bsearch(name, names, count, sizeof *names, compare_listed) != NULL;
}

bool cb_loader_state(cb_loader *loader, const char *name, const char *states, cb_block_class usual,
                     cb_block *block, cb_error *error)
{
    const bool is_empty = cb_name_is_empty_space(name);
    const cb_block_rule *rule = is_empty ? NULL : cb_rules_match(&loader->rules, name, states);
    return cb_world_name_block(loader->world, name,
                               is_empty ? CB_AIR
                               : rule   ? rule->block_class
                                        : usual,
                               block, error);
}

bool cb_loader_block(cb_loader *loader, const char *name, cb_block_class usual, cb_block *block,
                     cb_error *error)
{
    return cb_loader_state(loader, name, NULL, usual, block, error);
}

/* A table may serve many worlds, so a rule for a block that this one lacks is only worth a note. */
static void note_idle_rules(cb_loader *loader)
{
    const cb_block_rule *first = NULL;
    size_t idle = 0, unmatched = 0;
    for (size_t i = 0; i < loader->rules.count; i++) {
        const cb_block_rule *rule = &loader->rules.items[i];
        unmatched += !rule->matched;
        if (rule->matched || rule->from_game)
            continue;
        idle++;
        first = first && first->order < rule->order ? first : rule;
    }
    loader->report.table_unused = unmatched > 0 && unmatched == loader->rules.count;
    if (first && !loader->report.table_unused)
        cb_import_report_note(&loader->report,
                              "%zu of the rules in %s matched no block, the first on line %zu: %s",
                              idle, loader->rules_file, first->line, first->name);
}

bool cb_loader_finish(cb_loader *loader, cb_error *error)
{
    const cb_block_table *table = &loader->world->blocks;
    bool *unknown = cb_new(table->count, sizeof *unknown);
    bool any_unknown = false, is_newer = false; /* than our table of Minecraft's blocks */
    for (size_t block = 1; block < table->count; block++) {
        const char *name = table->kinds[block].name;
        const bool is_strange = loader->knows && !loader->knows(name);
        is_newer |= is_strange && strncmp(name, "minecraft:", 10) == 0;
        unknown[block] = is_strange && !cb_rules_match(&loader->rules, name, NULL);
        any_unknown |= unknown[block];
    }
    note_idle_rules(loader);
    const bool ok = cb_rules_check(&loader->rules, is_newer ? NULL : loader->knows, error) ||
                    cb_fail_in(error, "%s", loader->rules_file);
    if (ok && any_unknown)
        cb_census_take(&loader->report.unknown, loader->world, unknown);
    free(unknown);
    for (const cb_map_entry *entry = NULL;
         any_unknown && (entry = cb_map_next(&loader->world->chunks, entry));) {
        const cb_chunk *chunk = entry->value;
        loader->report.drawn_blocks += (uint64_t)chunk->opaque_count + chunk->clear_count;
    }
    return ok;
}

/* ---- Chunks ---- */

static bool overlaps(const cb_loader *loader, int axis, int64_t chunk, int64_t width)
{
    const int32_t min = loader->crop.min[axis];
    /* With no crop, what lies beyond every limit is wanted too, so that it gets its error. */
    return min == INT32_MIN || (chunk * 16 < loader->crop.max[axis] && (chunk + width) * 16 > min);
}

bool cb_loader_wants_region(const cb_loader *loader, int32_t x, int32_t z)
{
    enum { WIDTH = CB_REGION_WIDTH };
    return overlaps(loader, 0, (int64_t)x * WIDTH, WIDTH) &&
           overlaps(loader, 2, (int64_t)z * WIDTH, WIDTH) &&
           (!loader->wanted || cb_column_set_has_region(loader->wanted, x * WIDTH, z * WIDTH));
}

bool cb_loader_wants_column(const cb_loader *loader, int32_t x, int32_t z)
{
    return overlaps(loader, 0, x, 1) && overlaps(loader, 2, z, 1) &&
           (!loader->wanted || cb_column_set_has(loader->wanted, x, z)) &&
           !cb_column_set_has(&loader->done, x, z);
}

bool cb_loader_wants_chunk(const cb_loader *loader, cb_chunk_pos pos)
{
    return overlaps(loader, 1, pos.y, 1) && cb_loader_wants_column(loader, pos.x, pos.z);
}

/* Sets bit i of inside[axis] if the crop takes in that coordinate. True if it takes in all. */
static bool find_inside(const cb_block_box *crop, cb_chunk_pos pos, unsigned inside[3])
{
    const int64_t base[3] = {(int64_t)pos.x * 16, (int64_t)pos.y * 16, (int64_t)pos.z * 16};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t first = CB_MIN(CB_MAX(crop->min[axis] - base[axis], 0), 16);
        const int64_t end = CB_MIN(CB_MAX(crop->max[axis] - base[axis], 0), 16);
        inside[axis] = crop->min[axis] == INT32_MIN ? 0xffff : (1U << end) - (1U << first);
    }
    return (inside[0] & inside[1] & inside[2]) == 0xffff;
}

static void crop_blocks(const cb_block_box *crop, cb_chunk_pos pos, cb_block *blocks)
{
    unsigned inside[3];
    if (find_inside(crop, pos, inside))
        return;
    for (unsigned i = 0; i < CB_CHUNK_BLOCKS; i++)
        if (!(inside[0] >> (i & 15) & inside[1] >> (i >> 8) & inside[2] >> (i >> 4 & 15) & 1))
            blocks[i] = 0;
}

cb_chunk *cb_loader_pack(cb_loader *loader, cb_chunk_pos pos, cb_block blocks[CB_CHUNK_BLOCKS],
                         bool has_entity)
{
    crop_blocks(&loader->crop, pos, blocks);
    const XXH128_hash_t key =
        XXH3_128bits_withSeed(blocks, CB_CHUNK_BLOCKS * sizeof *blocks, has_entity);
    cb_packed_chunk *slot = &loader->packed[key.low64 % CB_COUNT_OF(loader->packed)];
    if (!slot->chunk || slot->key[0] != key.low64 || slot->key[1] != key.high64) {
        cb_chunk_release(slot->chunk);
        *slot = (cb_packed_chunk){{key.low64, key.high64},
                                  cb_chunk_create(&loader->world->blocks, blocks, has_entity)};
    }
    return cb_chunk_retain(slot->chunk);
}

bool cb_loader_put(cb_loader *loader, cb_chunk_pos pos, cb_block blocks[CB_CHUNK_BLOCKS],
                   bool has_entity, cb_error *error)
{
    cb_chunk *chunk = cb_loader_pack(loader, pos, blocks, has_entity);
    return chunk ? cb_world_put_chunk(loader->world, pos, chunk, error) : cb_fail_memory(error);
}

/* Chunks that were shared, and are cropped alike, stay shared. */
static bool copy_chunks(cb_loader *loader, const cb_world *world, const cb_pos_list *list,
                        const cb_block *renumbered, cb_error *error)
{
    struct {
        const cb_chunk *from, *to; /* the new world keeps `to` alive */
        unsigned inside[3];
    } recent[256] = {0};
    for (size_t k = 0; k < list->count; k++) {
        const cb_chunk_pos pos = list->items[k];
        if (!cb_loader_wants_chunk(loader, pos))
            continue;
        const cb_chunk *chunk = cb_world_chunk(world, pos);
        const size_t slot = cb_chunk_cache_slot(chunk, CB_COUNT_OF(recent));
        unsigned inside[3];
        find_inside(&loader->crop, pos, inside);
        if (recent[slot].from == chunk && memcmp(recent[slot].inside, inside, sizeof inside) == 0) {
            if (!cb_world_put_chunk(loader->world, pos, cb_chunk_retain(recent[slot].to), error))
                return false;
            continue;
        }
        cb_block blocks[CB_CHUNK_BLOCKS];
        cb_chunk_unpack(chunk, blocks);
        for (size_t i = 0; i < CB_CHUNK_BLOCKS; i++)
            blocks[i] = renumbered[blocks[i]];
        if (!cb_loader_put(loader, pos, blocks, chunk->has_entity, error))
            return false;
        recent[slot].from = chunk;
        recent[slot].to = cb_world_chunk(loader->world, pos);
        memcpy(recent[slot].inside, inside, sizeof inside);
    }
    return true;
}

bool cb_loader_copy(cb_loader *loader, const cb_world *world, cb_error *error)
{
    const cb_block_table *table = &world->blocks;
    cb_block *renumbered = cb_new(table->count, sizeof *renumbered);
    cb_pos_list list = {0};
    bool ok = cb_world_list(world, &list, error);
    for (size_t i = 0; ok && i < table->count; i++)
        ok = cb_loader_block(loader, table->kinds[i].name, table->kinds[i].block_class,
                             &renumbered[i], error);
    ok = ok && copy_chunks(loader, world, &list, renumbered, error);
    cb_pos_list_free(&list);
    free(renumbered);
    return ok;
}

bool cb_loader_skip(cb_loader *loader, cb_error *error)
{
    if (error->status != CB_ERR_INPUT)
        return false;
    if (!loader->skip_damaged)
        return cb_fail(error, CB_ERR_INPUT, "%s; --skip-damaged loads the rest", error->message);
    cb_import_report *report = &loader->report;
    if (report->damaged < CB_DAMAGE_NOTES)
        report->damage[report->damaged] = cb_new_copy(error->message);
    report->damaged++;
    return true;
}

bool cb_loader_skip_unplaced(cb_loader *loader, cb_error *error)
{
    const bool reported = loader->is_later_pass && loader->skip_damaged;
    return (reported && error->status == CB_ERR_INPUT) || cb_loader_skip(loader, error);
}
