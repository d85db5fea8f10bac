#include "tool/score/tally.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/node.h"
#include "base/regions.h"
#include "base/vector.h"
#include "tool/system/memory.h"

/* The sets that a step puts chunks and units in. A unit is marked at its cb_unit_of. */
typedef enum mark_set {
    DRAWN_UNITS = 1,
    CASTER_UNITS = 2,
    CANDIDATE_UNITS = 4,
    VISIBLE_UNITS = 8,
    SWEPT_UNITS = 16,
    NEEDED_UNITS = 32,
    FLOORED_CHUNKS = 64,
} mark_set;

typedef struct cb_tally_chunk {
    cb_chunk_pos pos;
    uint32_t quads;
    uint8_t *unit; /* its marks */
} tally_chunk;

typedef struct tally_region {
    uint64_t drawable[8];
    uint64_t marked_step; /* Marks from an earlier step count as none. */
    uint8_t marks[CB_REGION_CHUNKS];
    uint16_t quads[CB_REGION_CHUNKS];
    uint16_t under[][CB_CHUNK_SIZE]; /* with floors: for each chunk, its quads under each height */
} tally_region;

static void count_by_height(uint16_t under[CB_CHUNK_SIZE], const cb_quad *quads, size_t count)
{
    uint16_t ending_at[CB_CHUNK_SIZE + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ending_at[quads[i].min[1] + quads[i].size[1]]++;
    for (int y = 0; y < CB_CHUNK_SIZE; y++)
        under[y] = (uint16_t)(ending_at[y] + (y > 0 ? under[y - 1] : 0));
}

static tally_region *add_region(cb_tally *tally, cb_chunk_pos pos)
{
    const size_t under = tally->floors ? CB_REGION_CHUNKS * sizeof(uint16_t[CB_CHUNK_SIZE]) : 0;
    return cb_need_block(
        cb_map_get_or_add(&tally->regions, cb_region_of(pos), sizeof(tally_region) + under));
}

static void refresh_chunk(cb_tally *tally, const cb_world *world, cb_chunk_pos pos)
{
    /* Every mesher covers exactly the visible faces, so a chunk has some if it has a quad. */
    const size_t quads = cb_mesh_chunk(world, pos, tally->mesher, tally->quads);
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    const bool drawable = quads > 0 || (chunk && chunk->has_entity);
    if (!drawable && !cb_map_get(&tally->regions, cb_region_of(pos)))
        return;
    tally_region *region = add_region(tally, pos);
    add_region(tally, cb_unit_of(tally->unit, pos));
    cb_region_set_bit(region->drawable, cb_region_slot(pos), drawable);
    region->quads[cb_region_slot(pos)] = (uint16_t)quads;
    if (tally->floors)
        count_by_height(region->under[cb_region_slot(pos)], tally->quads, quads);
}

static void follow_world(cb_tally *tally, const cb_step *step)
{
    if (!tally->quads)
        tally->quads = cb_new_unset(CB_MAX_QUADS * sizeof *tally->quads);
    for (size_t i = 0; i < step->changes->count; i++)
        refresh_chunk(tally, step->world, step->changes->items[i]);
}

/* Of the unit of a chunk that has been drawable. */
static uint8_t *marks_of(cb_tally *tally, cb_chunk_pos pos)
{
    pos = cb_unit_of(tally->unit, pos);
    tally_region *region = cb_map_get(&tally->regions, cb_region_of(pos));
    assert(region);
    if (region->marked_step != tally->steps)
        memset(region->marks, 0, sizeof region->marks);
    region->marked_step = tally->steps;
    return &region->marks[cb_region_slot(pos)];
}

/* Returns whether the mark is new. */
static bool add_mark(uint8_t *marks, mark_set set)
{
    const bool is_new = !(*marks & set);
    *marks |= set;
    return is_new;
}

/* NULL unless the chunk is drawable and in range. */
static const tally_region *region_if_counted(const cb_tally *tally, const cb_camera *camera,
                                             cb_chunk_pos pos)
{
    const tally_region *region = cb_map_get(&tally->regions, cb_region_of(pos));
    return region && cb_region_bit(region->drawable, cb_region_slot(pos)) &&
                   cb_node_in_range(camera, pos)
               ? region
               : NULL;
}

/* Lists those of a culler's chunks that are drawable, and marks and counts their units. */
static void list_kept(cb_tally *tally, const cb_camera *camera, const cb_cull_result *kept,
                      mark_set set, cb_pos_list *list, size_t *units)
{
    list->count = *units = 0;
    for (size_t i = 0; i < kept->count; i++) {
        if (!region_if_counted(tally, camera, kept->chunks[i]))
            continue;
        *units += add_mark(marks_of(tally, kept->chunks[i]), set);
        cb_pos_list_add(list, kept->chunks[i]);
    }
    cb_pos_list_sort(list);
}

static void list_in_range(cb_tally *tally, const cb_frusta *frusta)
{
    tally->in_range_count = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&tally->regions, entry));) {
        const tally_region *region = entry->value;
        const cb_chunk_pos corner = {8 * entry->pos.x, 8 * entry->pos.y, 8 * entry->pos.z};
        uint64_t mask[8];
        memcpy(mask, region->drawable, sizeof mask);
        if (!cb_frustum_clip_region(&frusta->levels[cb_node_level(corner)], 0,
                                    cb_node_place(corner), mask))
            continue;
        CB_GROW(tally->in_range, tally->in_range_capacity,
                tally->in_range_count + CB_REGION_CHUNKS);
        for (int y = 0; y < 8; y++) {
            for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
                const int slot = 64 * y + __builtin_ctzll(bits);
                const cb_chunk_pos pos = cb_slot_pos(corner, slot);
                tally->in_range[tally->in_range_count++] =
                    (tally_chunk){pos, region->quads[slot], marks_of(tally, pos)};
            }
        }
    }
}

static void list_candidates(cb_tally *tally, const cb_camera *camera)
{
    cb_frusta frusta;
    cb_frusta_init(&frusta, camera);
    tally->candidates.count = tally->candidate_units = tally->culled = 0;
    list_in_range(tally, &frusta);
    for (size_t i = 0; i < tally->in_range_count; i++) {
        const tally_chunk *chunk = &tally->in_range[i];
        if (!cb_frusta_have_node(&frusta, chunk->pos))
            continue;
        cb_pos_list_add(&tally->candidates, chunk->pos);
        if (add_mark(chunk->unit, CANDIDATE_UNITS)) {
            tally->candidate_units++;
            tally->culled += !(*chunk->unit & DRAWN_UNITS);
        }
    }
}

static void count_casters(cb_tally *tally, const cb_step *step)
{
    const cb_camera *camera = &step->camera;
    size_t units;
    list_kept(tally, camera, step->casters, CASTER_UNITS, &tally->casters, &units);
    cb_sun sun = {.from_depth = -INFINITY, .to_depth = INFINITY};
    memcpy(sun.toward, step->sun, sizeof sun.toward);
    cb_normalise(sun.toward); /* as the library does, so that a chunk that just touches agrees */
    cb_volume volume;
    cb_volume_of_casters(&volume, camera, &sun);
    cb_frusta swept;
    cb_frusta_of_volume(&swept, camera, &volume);
    tally->shadow.drawn = units;
    tally->shadow.candidates = 0;
    for (size_t i = 0; i < tally->in_range_count; i++)
        if (cb_frusta_have_node(&swept, tally->in_range[i].pos))
            tally->shadow.candidates += add_mark(tally->in_range[i].unit, SWEPT_UNITS);
}

static void count_under_floors(cb_tally *tally, const cb_step *step)
{
    tally->under_floors = tally->candidates_under_floors = 0;
    for (size_t i = 0; tally->floors && step->floors && i < step->result->count; i++) {
        const cb_chunk_pos pos = step->result->chunks[i];
        const tally_region *region = region_if_counted(tally, &step->camera, pos);
        if (!region || !add_mark(marks_of(tally, pos), FLOORED_CHUNKS))
            continue;
        const uint16_t quads = region->under[cb_region_slot(pos)][CB_MIN(step->floors[i], 15)];
        tally->under_floors += quads;
        tally->candidates_under_floors += *marks_of(tally, pos) & CANDIDATE_UNITS ? quads : 0;
    }
}

static void count_quads(cb_tally *tally)
{
    tally->candidate_quads = tally->drawn_quads = tally->culled_quads = 0;
    tally->hidden_quads = tally->hidden_culled_quads = 0;
    for (size_t i = 0; i < tally->in_range_count; i++) {
        const uint32_t quads = tally->in_range[i].quads, marks = *tally->in_range[i].unit;
        const bool drawn = marks & DRAWN_UNITS, candidate = marks & CANDIDATE_UNITS;
        const bool hidden = candidate && !(marks & VISIBLE_UNITS);
        tally->drawn_quads += drawn ? quads : 0;
        tally->candidate_quads += candidate ? quads : 0;
        tally->culled_quads += candidate && !drawn ? quads : 0;
        tally->hidden_quads += hidden ? quads : 0;
        tally->hidden_culled_quads += hidden && !drawn ? quads : 0;
    }
    tally->drawn_quads -= tally->under_floors;
    tally->culled_quads += tally->candidates_under_floors;
}

static void hash_drawn(cb_tally *tally)
{
    const size_t size = tally->drawn.count * 3 * sizeof(int32_t);
    CB_GROW(tally->bytes, tally->byte_capacity, size + 1);
    uint8_t *out = tally->bytes;
    for (size_t i = 0; i < tally->drawn.count; i++) {
        const cb_chunk_pos pos = tally->drawn.items[i];
        const uint32_t coordinates[3] = {(uint32_t)pos.x, (uint32_t)pos.y, (uint32_t)pos.z};
        for (int axis = 0; axis < 3; axis++)
            for (int shift = 0; shift < 32; shift += 8)
                *out++ = (uint8_t)(coordinates[axis] >> shift);
    }
    tally->visible_hash = XXH3_64bits(tally->bytes, size);
}

void cb_tally_take(cb_tally *tally, const cb_step *step)
{
    tally->steps++;
    follow_world(tally, step);
    list_kept(tally, &step->camera, step->result, DRAWN_UNITS, &tally->drawn, &tally->drawn_units);
    list_candidates(tally, &step->camera);
    if (step->sun)
        count_casters(tally, step);
    hash_drawn(tally);
    count_under_floors(tally, step);
    count_quads(tally);
}

/* Marks the units of chunks that a ray caster found, and lists those that are not in `kept`, each
 * by its first chunk's index. Returns how many units there are. */
static size_t find_missing(cb_tally *tally, const cb_pos_list *found, mark_set set, mark_set kept,
                           size_t *missing, size_t *missing_count)
{
    size_t units = 0;
    *missing_count = 0;
    for (size_t i = 0; i < found->count; i++) {
        uint8_t *unit = marks_of(tally, found->items[i]);
        if (!add_mark(unit, set))
            continue;
        units++;
        if (!(*unit & kept))
            missing[(*missing_count)++] = i;
    }
    return units;
}

void cb_tally_take_truth(cb_tally *tally, const cb_pos_list *seen)
{
    CB_GROW(tally->false_culls, tally->false_cull_capacity, seen->count + 1);
    tally->visible_units = find_missing(tally, seen, VISIBLE_UNITS, DRAWN_UNITS, tally->false_culls,
                                        &tally->false_cull_count);
    count_quads(tally);
}

void cb_tally_take_needed(cb_tally *tally, const cb_pos_list *needed)
{
    CB_GROW(tally->false_casters, tally->false_caster_capacity, needed->count + 1);
    size_t lost;
    tally->shadow.needed =
        find_missing(tally, needed, NEEDED_UNITS, CASTER_UNITS, tally->false_casters, &lost);
    tally->shadow.lost = lost;
}

void cb_tally_free(cb_tally *tally)
{
    cb_pos_list_free(&tally->drawn);
    cb_pos_list_free(&tally->candidates);
    cb_map_free_all(&tally->regions);
    free(tally->quads);
    free(tally->false_culls);
    cb_pos_list_free(&tally->casters);
    free(tally->false_casters);
    free(tally->in_range);
    free(tally->bytes);
    *tally = (cb_tally){0};
}
