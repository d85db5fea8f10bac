#include "tool/score/tally.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/frustum.h"
#include "base/regions.h"
#include "base/vector.h"

typedef struct tally_region {
    uint64_t drawable[8];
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

static bool refresh_chunk(cb_tally *tally, const cb_world *world, cb_chunk_pos pos)
{
    /* Every mesher covers exactly the visible faces, so a chunk has some if it has a quad. */
    const size_t quads = cb_mesh_chunk(world, pos, tally->mesher, tally->quads);
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    const bool drawable = quads > 0 || (chunk && chunk->has_entity);
    tally_region *region = cb_map_get(&tally->regions, cb_region_of(pos));
    if (!region && !drawable)
        return true;
    if (!region) {
        region = calloc(1, sizeof *region +
                               (tally->floors ? CB_REGION_CHUNKS * sizeof *region->under : 0));
        if (!region || !cb_map_put(&tally->regions, cb_region_of(pos), region)) {
            free(region);
            return false;
        }
    }
    cb_region_set_bit(region->drawable, cb_region_slot(pos), drawable);
    region->quads[cb_region_slot(pos)] = (uint16_t)quads;
    if (tally->floors)
        count_by_height(region->under[cb_region_slot(pos)], tally->quads, quads);
    return true;
}

static bool follow_world(cb_tally *tally, const cb_step *step)
{
    if (!tally->quads && !(tally->quads = malloc(CB_MAX_QUADS * sizeof *tally->quads)))
        return false;
    for (size_t i = 0; i < step->changes->count; i++)
        if (!refresh_chunk(tally, step->world, step->changes->items[i]))
            return false;
    return true;
}

/* Marks run z fastest, then y, then x, so reading them in order sorts the chunks. */
static size_t mark_of(const cb_camera *camera, cb_chunk_pos pos)
{
    const int32_t d = camera->distance;
    const int32_t side = 2 * d + 1;
    const int32_t row = (pos.x - camera->chunk.x + d) * side + (pos.y - camera->chunk.y + d);
    const int32_t mark = row * side + (pos.z - camera->chunk.z + d);
    return (size_t)mark;
}

static cb_chunk_pos chunk_of_mark(const cb_camera *camera, int32_t mark)
{
    const int32_t d = camera->distance;
    const int32_t side = 2 * d + 1;
    return (cb_chunk_pos){camera->chunk.x - d + mark / side / side,
                          camera->chunk.y - d + mark / side % side,
                          camera->chunk.z - d + mark % side};
}

/* A unit is marked at its lowest chunk in range. */
static size_t mark_of_unit(const cb_tally *tally, const cb_camera *camera, cb_chunk_pos pos)
{
    const cb_chunk_pos low = chunk_of_mark(camera, 0);
    if (tally->unit == CB_UNIT_32)
        pos = (cb_chunk_pos){CB_MAX(pos.x & ~1, low.x), CB_MAX(pos.y & ~1, low.y),
                             CB_MAX(pos.z & ~1, low.z)};
    else if (tally->unit == CB_UNIT_COLUMN)
        pos.y = low.y;
    return mark_of(camera, pos);
}

/* Each set of chunks is followed by the set of their units. */
typedef enum mark_set {
    DRAWN_CHUNKS,
    DRAWN_UNITS,
    CASTER_CHUNKS,
    CASTER_UNITS,
    CANDIDATE_UNITS,
    VISIBLE_UNITS,
    SWEPT_UNITS,
    NEEDED_UNITS,
    FLOORED_CHUNKS,
    SETS,
} mark_set;

static bool is_marked(const cb_tally *tally, mark_set set, size_t mark)
{
    return tally->marks[set * tally->set_words + mark / 64] >> (mark % 64) & 1;
}

/* Returns whether the mark is new. */
static bool add_mark(cb_tally *tally, mark_set set, size_t mark)
{
    const bool is_new = !is_marked(tally, set, mark);
    tally->marks[set * tally->set_words + mark / 64] |= (uint64_t)1 << (mark % 64);
    return is_new;
}

static bool clear_marks(cb_tally *tally, const cb_camera *camera)
{
    const size_t side = 2 * (size_t)camera->distance + 1;
    tally->set_words = side * side * side / 64 + 1;
    if (!CB_RESERVE(tally->marks, tally->mark_capacity, SETS * tally->set_words))
        return false;
    memset(tally->marks, 0, SETS * tally->set_words * sizeof *tally->marks);
    return true;
}

/* Marks and lists those of a culler's chunks that are drawable, and counts their units. */
static bool list_kept(cb_tally *tally, const cb_camera *camera, const cb_cull_result *kept,
                      mark_set set, cb_pos_list *list, size_t *units)
{
    list->count = *units = 0;
    for (size_t i = 0; i < kept->count; i++) {
        const cb_chunk_pos pos = kept->chunks[i];
        const tally_region *region = cb_map_get(&tally->regions, cb_region_of(pos));
        if (!region || !cb_region_bit(region->drawable, cb_region_slot(pos)) ||
            !cb_in_range(camera, pos))
            continue;
        add_mark(tally, set, mark_of(camera, pos));
        *units += add_mark(tally, set + 1, mark_of_unit(tally, camera, pos));
    }
    for (size_t word = 0; word < tally->set_words; word++) {
        for (uint64_t bits = tally->marks[set * tally->set_words + word]; bits; bits &= bits - 1) {
            const int32_t mark = (int32_t)word * 64 + __builtin_ctzll(bits);
            if (!cb_pos_list_push(list, chunk_of_mark(camera, mark)))
                return false;
        }
    }
    return true;
}

/* Visits the chunks in range that have a visible face or an entity. */
typedef struct chunk_walk {
    const cb_camera *camera;
    cb_region_walk regions;
    const tally_region *region;
    int slot;
    cb_chunk_pos pos;
    size_t quads;
} chunk_walk;

static chunk_walk walk_chunks(const cb_tally *tally, const cb_camera *camera)
{
    return (chunk_walk){camera, cb_regions_in_range(&tally->regions, camera),
                        .slot = CB_REGION_CHUNKS};
}

static bool next_chunk(chunk_walk *walk)
{
    for (;;) {
        if (++walk->slot >= CB_REGION_CHUNKS) {
            if (!(walk->region = cb_region_walk_next(&walk->regions)))
                return false;
            walk->slot = 0;
        }
        if (!cb_region_bit(walk->region->drawable, walk->slot))
            continue;
        walk->pos = cb_slot_pos(walk->regions.corner, walk->slot);
        walk->quads = walk->region->quads[walk->slot];
        if (cb_in_range(walk->camera, walk->pos))
            return true;
    }
}

static bool list_candidates(cb_tally *tally, const cb_camera *camera)
{
    cb_frustum frustum;
    cb_frustum_init(&frustum, camera);
    tally->candidates.count = tally->candidate_units = tally->culled = 0;
    for (chunk_walk walk = walk_chunks(tally, camera); next_chunk(&walk);) {
        if (!cb_frustum_has_chunk(&frustum, walk.pos))
            continue;
        if (!cb_pos_list_push(&tally->candidates, walk.pos))
            return false;
        const size_t unit = mark_of_unit(tally, camera, walk.pos);
        if (add_mark(tally, CANDIDATE_UNITS, unit)) {
            tally->candidate_units++;
            tally->culled += !is_marked(tally, DRAWN_UNITS, unit);
        }
    }
    return true;
}

static bool count_casters(cb_tally *tally, const cb_step *step)
{
    const cb_camera *camera = &step->camera;
    size_t units;
    if (!list_kept(tally, camera, step->casters, CASTER_CHUNKS, &tally->casters, &units))
        return false;
    cb_sun sun = {.from_depth = -INFINITY, .to_depth = INFINITY};
    memcpy(sun.toward, step->sun, sizeof sun.toward);
    cb_normalise(sun.toward); /* as the library does, so that a chunk that just touches agrees */
    cb_volume volume;
    cb_volume_of_casters(&volume, camera, &sun);
    cb_frustum swept;
    cb_frustum_of_volume(&swept, camera, &volume);
    tally->shadow.drawn = units;
    tally->shadow.candidates = 0;
    for (chunk_walk walk = walk_chunks(tally, camera); next_chunk(&walk);)
        if (cb_frustum_has_chunk(&swept, walk.pos))
            tally->shadow.candidates +=
                add_mark(tally, SWEPT_UNITS, mark_of_unit(tally, camera, walk.pos));
    return true;
}

static void count_under_floors(cb_tally *tally, const cb_step *step)
{
    tally->under_floors = tally->candidates_under_floors = 0;
    for (size_t i = 0; tally->floors && step->floors && i < step->result->count; i++) {
        const cb_chunk_pos pos = step->result->chunks[i];
        const tally_region *region = cb_map_get(&tally->regions, cb_region_of(pos));
        const size_t mark = mark_of(&step->camera, pos);
        if (!region || !cb_in_range(&step->camera, pos) || !add_mark(tally, FLOORED_CHUNKS, mark))
            continue;
        const uint16_t quads = region->under[cb_region_slot(pos)][CB_MIN(step->floors[i], 15)];
        tally->under_floors += quads;
        tally->candidates_under_floors += is_marked(tally, CANDIDATE_UNITS, mark) ? quads : 0;
    }
}

static void count_quads(cb_tally *tally, const cb_camera *camera)
{
    tally->candidate_quads = tally->drawn_quads = tally->culled_quads = 0;
    tally->hidden_quads = tally->hidden_culled_quads = 0;
    for (chunk_walk walk = walk_chunks(tally, camera); next_chunk(&walk);) {
        const size_t unit = mark_of_unit(tally, camera, walk.pos);
        const bool drawn = is_marked(tally, DRAWN_UNITS, unit);
        const bool candidate = is_marked(tally, CANDIDATE_UNITS, unit);
        const bool hidden = candidate && !is_marked(tally, VISIBLE_UNITS, unit);
        tally->drawn_quads += drawn ? walk.quads : 0;
        tally->candidate_quads += candidate ? walk.quads : 0;
        tally->culled_quads += candidate && !drawn ? walk.quads : 0;
        tally->hidden_quads += hidden ? walk.quads : 0;
        tally->hidden_culled_quads += hidden && !drawn ? walk.quads : 0;
    }
    tally->drawn_quads -= tally->under_floors;
    tally->culled_quads += tally->candidates_under_floors;
}

static bool hash_drawn(cb_tally *tally)
{
    const size_t size = tally->drawn.count * 3 * sizeof(int32_t);
    if (!CB_RESERVE(tally->bytes, tally->byte_capacity, size + 1))
        return false;
    uint8_t *out = tally->bytes;
    for (size_t i = 0; i < tally->drawn.count; i++) {
        const cb_chunk_pos pos = tally->drawn.items[i];
        const uint32_t coordinates[3] = {(uint32_t)pos.x, (uint32_t)pos.y, (uint32_t)pos.z};
        for (int axis = 0; axis < 3; axis++)
            for (int shift = 0; shift < 32; shift += 8)
                *out++ = (uint8_t)(coordinates[axis] >> shift);
    }
    tally->visible_hash = XXH3_64bits(tally->bytes, size);
    return true;
}

bool cb_tally_take(cb_tally *tally, const cb_step *step, cb_error *error)
{
    if (!follow_world(tally, step) || !clear_marks(tally, &step->camera) ||
        !list_kept(tally, &step->camera, step->result, DRAWN_CHUNKS, &tally->drawn,
                   &tally->drawn_units) ||
        (step->sun && !count_casters(tally, step)) || !list_candidates(tally, &step->camera) ||
        !hash_drawn(tally))
        return cb_fail_memory(error);
    count_under_floors(tally, step);
    count_quads(tally, &step->camera);
    return true;
}

/* Marks the units of chunks that a ray caster found, and lists those that are not in `kept`, each
 * by its first chunk's index. Returns how many units there are. */
static size_t find_missing(cb_tally *tally, const cb_camera *camera, const cb_pos_list *found,
                           mark_set set, mark_set kept, size_t *missing, size_t *missing_count)
{
    size_t units = 0;
    *missing_count = 0;
    for (size_t i = 0; i < found->count; i++) {
        assert(cb_in_range(camera, found->items[i]));
        const size_t unit = mark_of_unit(tally, camera, found->items[i]);
        if (!add_mark(tally, set, unit))
            continue;
        units++;
        if (!is_marked(tally, kept, unit))
            missing[(*missing_count)++] = i;
    }
    return units;
}

bool cb_tally_take_truth(cb_tally *tally, const cb_step *step, const cb_pos_list *seen,
                         cb_error *error)
{
    if (!CB_RESERVE(tally->false_culls, tally->false_cull_capacity, seen->count + 1))
        return cb_fail_memory(error);
    tally->visible_units = find_missing(tally, &step->camera, seen, VISIBLE_UNITS, DRAWN_UNITS,
                                        tally->false_culls, &tally->false_cull_count);
    count_quads(tally, &step->camera);
    return true;
}

bool cb_tally_take_needed(cb_tally *tally, const cb_step *step, const cb_pos_list *needed,
                          cb_error *error)
{
    if (!CB_RESERVE(tally->false_casters, tally->false_caster_capacity, needed->count + 1))
        return cb_fail_memory(error);
    size_t lost;
    tally->shadow.needed = find_missing(tally, &step->camera, needed, NEEDED_UNITS, CASTER_UNITS,
                                        tally->false_casters, &lost);
    tally->shadow.lost = lost;
    return true;
}

void cb_tally_free(cb_tally *tally)
{
    cb_pos_list_free(&tally->drawn);
    cb_pos_list_free(&tally->candidates);
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&tally->regions, &cursor));)
        free(entry->value);
    cb_map_free(&tally->regions);
    free(tally->quads);
    free(tally->false_culls);
    cb_pos_list_free(&tally->casters);
    free(tally->false_casters);
    free(tally->marks);
    free(tally->bytes);
    *tally = (cb_tally){0};
}
