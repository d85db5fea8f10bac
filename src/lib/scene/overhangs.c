#include "lib/scene/overhangs.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"

#define EACH_ROW UINT64_C(0x0101010101010101)

/* The overhangs of 8x8x8 chunks. A mask has a chunk in word y at bit z * 8 + x. The bounds below do
 * not shrink when a chunk is removed. */
typedef struct cb_overhang_cluster {
    cb_chunk_pos corner;
    size_t index;    /* in `clusters` */
    uint64_t change; /* the set's `changes` when this cluster last gained a box */
    uint64_t chunks[8];
    double reach;               /* how far a box can stick out of its chunk */
    double bottoms[8], tops[8]; /* of each layer's boxes */
} cluster;

/* What a view or a shadow knows of one cluster. */
typedef struct cb_overhang_note {
    uint64_t change, round; /* the masks below mean nothing unless both are the current ones */
    uint64_t hidden[8], shown[8];
    uint64_t wanted[8]; /* by the search under way */
} note;

static uint64_t bit_of(cb_chunk_pos pos)
{
    return (uint64_t)1 << ((pos.z & 7) << 3 | (pos.x & 7));
}

static cb_chunk_pos chunk_of_bit(const cluster *part, int y, int bit)
{
    return (cb_chunk_pos){part->corner.x + (bit & 7), part->corner.y + y,
                          part->corner.z + (bit >> 3)};
}

/* ---- The set ---- */

static cluster *add_cluster(cb_overhangs *self, cb_chunk_pos pos)
{
    cb_heap *heap = self->boxes.heap;
    const size_t index = self->cluster_at.count;
    cluster *added = cb_alloc(heap, sizeof *added);
    if (!added || !CB_HEAP_RESERVE(heap, self->clusters, self->cluster_capacity, index + 1) ||
        !cb_map_put(&self->cluster_at, cb_region_of(pos), added)) {
        cb_free(heap, added);
        return NULL;
    }
    *added = (cluster){.corner = {pos.x & ~7, pos.y & ~7, pos.z & ~7}, .index = index};
    return self->clusters[index] = added;
}

bool cb_overhangs_add(cb_overhangs *self, cb_chunk_pos pos, const cb_box *box)
{
    cluster *part = cb_map_get(&self->cluster_at, cb_region_of(pos));
    cb_box *copy = cb_alloc(self->boxes.heap, sizeof *copy);
    if (!copy || !cb_map_put(&self->boxes, pos, copy)) {
        cb_free(self->boxes.heap, copy);
        return false;
    }
    *copy = *box;
    if (!part && !(part = add_cluster(self, pos)))
        return false;
    const int y = pos.y & 7;
    part->bottoms[y] = part->chunks[y] ? fmin(part->bottoms[y], box->min[1]) : box->min[1];
    part->tops[y] = part->chunks[y] ? fmax(part->tops[y], box->max[1]) : box->max[1];
    part->chunks[y] |= bit_of(pos);
    self->levels |= (uint64_t)1 << (pos.y & 63);
    const cb_box own = cb_chunk_box(pos);
    for (int axis = 0; axis < 3; axis++)
        part->reach =
            fmax(part->reach, fmax(own.min[axis] - box->min[axis], box->max[axis] - own.max[axis]));
    part->change = ++self->changes;
    return true;
}

void cb_overhangs_remove(cb_overhangs *self, cb_chunk_pos pos)
{
    cb_free(self->boxes.heap, cb_map_remove(&self->boxes, pos));
    cluster *part = cb_map_get(&self->cluster_at, cb_region_of(pos));
    if (!part)
        return;
    part->chunks[pos.y & 7] &= ~bit_of(pos);
    for (int y = 0; y < 8; y++)
        if (part->chunks[y])
            return;
    cb_map_remove(&self->cluster_at, cb_region_of(pos));
    cluster *last = self->clusters[self->cluster_at.count];
    self->clusters[last->index = part->index] = last;
    cb_free(self->boxes.heap, part);
}

void cb_overhangs_free(cb_overhangs *self)
{
    cb_heap *heap = self->boxes.heap;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&self->boxes, entry));)
        cb_free(heap, entry->value);
    for (size_t i = 0; i < self->cluster_at.count; i++)
        cb_free(heap, self->clusters[i]);
    cb_map_free(&self->boxes);
    cb_map_free(&self->cluster_at);
    cb_free(heap, self->clusters);
    self->clusters = NULL;
    self->cluster_capacity = 0;
}

bool cb_overhang_notes_fit(cb_overhang_notes *notes, const cb_overhangs *self)
{
    const size_t before = notes->capacity;
    if (!CB_HEAP_RESERVE(self->boxes.heap, notes->clusters, notes->capacity,
                         self->cluster_at.count))
        return false;
    for (size_t i = before; i < notes->capacity; i++)
        notes->clusters[i].change = 0;
    return true;
}

/* ---- Searching ---- */

/* Finds the cluster's chunks in range whose boxes may meet the volume, and are not known to be
 * hidden. Returns whether there are any. */
static bool find_wanted(const cluster *part, note *known, uint64_t round, cb_frustum *frustum)
{
    if (known->change != part->change || known->round != round)
        *known = (note){.change = part->change, .round = round};
    uint64_t any = 0;
    for (int y = 0; y < 8; y++)
        any |= known->wanted[y] = part->chunks[y] & ~known->hidden[y];
    if (!any)
        return false;
    int64_t biases[CB_VOLUME_PLANES];
    for (int i = 0; i < frustum->count; i++) {
        cb_frustum_plane *plane = &frustum->planes[i];
        const double steps = fabs((double)plane->step[0]) + fabs((double)plane->step[1]) +
                             fabs((double)plane->step[2]);
        biases[i] = plane->bias;
        plane->bias += (int64_t)(steps * part->reach / CB_CHUNK_SIZE) + 2;
    }
    any = cb_frustum_clip_region(frustum, frustum->count, part->corner, known->wanted);
    for (int i = 0; i < frustum->count; i++)
        frustum->planes[i].bias = biases[i];
    return any;
}

/* Chunks that the result has already need no test. They lose their floors, since a model may reach
 * above the floor from a block that is under it. */
static void visit_kept(const cb_overhangs *self, cb_overhang_notes *notes, cb_cull_result *result)
{
    cb_chunk_pos at = {INT32_MAX, 0, 0};
    const cluster *part = NULL;
    for (size_t i = 0; i < result->count; i++) {
        const cb_chunk_pos pos = result->chunks[i];
        if (!(self->levels >> (pos.y & 63) & 1))
            continue;
        if (!cb_pos_equal(at, cb_region_of(pos)))
            part = cb_map_get(&self->cluster_at, at = cb_region_of(pos));
        if (!part || !(part->chunks[pos.y & 7] & bit_of(pos)))
            continue;
        notes->clusters[part->index].wanted[pos.y & 7] &= ~bit_of(pos);
        if (result->has_floors)
            result->floors[i] = 0;
    }
}

/* Tests one box round some chunks of a layer, and if that may matter, each half of them.
 * NOLINTNEXTLINE(misc-no-recursion): 64 chunks are halved at most six times. */
static void test_chunks(const cb_overhangs *self, const cluster *part, note *known, int y,
                        uint64_t chunks, const cb_overhang_search *search)
{
    uint32_t columns = (uint32_t)(chunks | chunks >> 32);
    columns |= columns >> 16;
    columns = (columns | columns >> 8) & 0xff;
    const int x[2] = {cb_ctz32(columns), 31 - cb_clz32(columns)};
    const int z[2] = {cb_ctz64(chunks) >> 3, 7 - (cb_clz64(chunks) >> 3)};
    const bool is_one = !(chunks & (chunks - 1));
    const cb_box around = {{16.0 * (part->corner.x + x[0]) - part->reach, part->bottoms[y],
                            16.0 * (part->corner.z + z[0]) - part->reach},
                           {16.0 * (part->corner.x + x[1] + 1) + part->reach, part->tops[y],
                            16.0 * (part->corner.z + z[1] + 1) + part->reach}};
    if (!search->may_matter(
            search->context,
            is_one ? cb_map_get(&self->boxes, chunk_of_bit(part, y, cb_ctz64(chunks))) : &around)) {
        known->hidden[y] |= chunks;
    } else if (is_one) {
        known->shown[y] |= chunks;
    } else {
        const uint64_t half = x[1] - x[0] > z[1] - z[0]
                                  ? ((2U << (x[0] + x[1]) / 2) - 1) * EACH_ROW
                                  : ((uint64_t)256 << (z[0] + z[1]) / 2 * 8) - 1;
        test_chunks(self, part, known, y, chunks & half, search);
        test_chunks(self, part, known, y, chunks & ~half, search);
    }
}

void cb_overhangs_keep(const cb_overhangs *self, cb_overhang_notes *notes,
                       const cb_overhang_search *search, cb_cull_result *result)
{
    cb_frustum frustum;
    cb_frustum_of_volume(&frustum, search->camera, search->volume);
    bool any = false;
    for (size_t i = 0; i < self->cluster_at.count; i++)
        any |= find_wanted(self->clusters[i], &notes->clusters[i], notes->round, &frustum);
    if (any || result->has_floors)
        visit_kept(self, notes, result);
    for (size_t i = 0; any && i < self->cluster_at.count; i++) {
        const cluster *part = self->clusters[i];
        note *known = &notes->clusters[i];
        for (int y = 0; y < 8; y++) {
            if (known->wanted[y] & ~known->shown[y])
                test_chunks(self, part, known, y, known->wanted[y] & ~known->shown[y], search);
            for (uint64_t bits = known->wanted[y] & known->shown[y]; bits; bits &= bits - 1) {
                const cb_chunk_pos pos = chunk_of_bit(part, y, cb_ctz64(bits));
                if (!cb_volume_meets_box(search->volume, cb_map_get(&self->boxes, pos)))
                    continue;
                if (result->has_floors)
                    result->floors[result->count] = 0;
                result->chunks[result->count++] = pos;
            }
        }
    }
}
