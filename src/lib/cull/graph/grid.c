/* Grid-based visibility (Goldstein, Walmsley, Bibliowicz, Tessier, Breslav and Khan, "Path Counting
 * for Grid-Based Navigation", 2022). A chunk's visibility is the share of the shortest paths to it
 * that joined sides let through. That is an estimate, so this culler is lossy. */
#include <stdlib.h>

#include "base/array.h"
#include "lib/cull/graph/atlas.h"
#include "lib/cull/registry.h"

static const cb_option options[] = {
    {.key = "threshold",
     .type = CB_OPTION_REAL,
     .fallback = "0.5",
     .help = "the share of paths that must get through; higher culls more and loses more",
     .min = 0,
     .max = 1},
    {0},
};

static const char *const counters[] = {"chunks_weighed", NULL};

typedef struct grid {
    cb_atlas atlas;
    double threshold;
} grid;

typedef struct grid_view {
    const cb_atlas *atlas;
    double threshold;
    int32_t side;
    /* The visibility passed on along y by the last layer, and along z by the last row. */
    double *passed_y, *passed_z;
    uint64_t *kept; /* by cb_range_index */
} grid_view;

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    grid *self = cb_atlas_create(setup, sizeof *self, error);
    if (self)
        self->threshold = setup->values[0].number;
    return self;
}

static void destroy_view(void *state)
{
    grid_view *self = state;
    cb_heap *heap = cb_store_heap(&self->atlas->store);
    cb_free(heap, self->passed_y);
    cb_free(heap, self->passed_z);
    cb_free(heap, self->kept);
    cb_free(heap, self);
}

static void *create_view(const void *state, cb_error *error)
{
    (void)error;
    const grid *culler = state;
    cb_heap *heap = cb_store_heap(&culler->atlas.store);
    grid_view *self = cb_alloc(heap, sizeof *self);
    if (!self)
        return NULL;
    const size_t side = (size_t)culler->atlas.store.max_distance + 1, range = 2 * side - 1;
    *self = (grid_view){
        .atlas = &culler->atlas,
        .threshold = culler->threshold,
        .side = (int32_t)side,
        .passed_y = cb_alloc_zeroed(heap, side * side, sizeof(double)),
        .passed_z = cb_alloc_zeroed(heap, side, sizeof(double)),
        .kept = cb_alloc_zeroed(heap, range * range * range / 64 + 1, sizeof(uint64_t)),
    };
    if (self->passed_y && self->passed_z && self->kept)
        return self;
    destroy_view(self);
    return NULL;
}

static void describe(const void *state, cb_culler_traits *traits)
{
    (void)state;
    traits->lossy = true;
}

typedef struct weighing {
    const cb_camera *camera;
    cb_octant octant;
    unsigned eye_exits; /* a bit for each axis */
    int32_t extent[3];  /* the steps to the octant's farthest candidates; -1 if it has none */
} weighing;

static void weigh_row(grid_view *self, const weighing *w, int32_t y, int32_t z)
{
    const cb_chunk_pos centre = w->camera->chunk;
    const int32_t *step = w->octant.step;
    const cb_atlas_region *region = NULL;
    int32_t region_x = 0;
    double *passed_y = &self->passed_y[z * self->side], *passed_z = self->passed_z, passed_x = 0;
    for (int32_t x = 0; x <= w->extent[0]; x++) {
        const cb_chunk_pos pos = {centre.x + step[0] * x, centre.y + step[1] * y,
                                  centre.z + step[2] * z};
        /* On a plane through the eye the weight is zero, which cancels what is left over there. */
        const double terms[3] = {x * passed_x, y * passed_y[x], z * passed_z[x]};
        const unsigned entries = (terms[0] > 0) | (terms[1] > 0) << 1 | (terms[2] > 0) << 2;
        double visibility = x + y + z == 0;
        unsigned exits = x + y + z == 0 ? w->eye_exits : 0;
        if (entries) {
            if (!region || region_x != pos.x >> 3)
                region = cb_atlas_region_of(self->atlas, pos);
            region_x = pos.x >> 3;
            const uint64_t barred = region->barred[cb_region_slot(pos)];
            visibility = (terms[0] + terms[1] + terms[2]) / (x + y + z);
            exits = barred ? cb_octant_exits(&w->octant, barred, entries) : 7;
        }
        passed_x = exits & 1 ? visibility : 0;
        passed_y[x] = exits & 2 ? visibility : 0;
        passed_z[x] = exits & 4 ? visibility : 0;
        const size_t index = cb_range_index(w->camera, pos);
        const uint64_t bit = (uint64_t)1 << (index % 64);
        self->kept[index / 64] =
            (self->kept[index / 64] & ~bit) | (visibility >= self->threshold ? bit : 0);
    }
}

/* Paths are counted outside the frustum too, or chunks at the screen's edge would look hidden. So
 * each octant is weighed over the whole box from the eye to its candidates. */
static void find_extents(weighing octants[8], const cb_cull_request *request,
                         const cb_cull_result *result)
{
    const cb_chunk_pos centre = request->camera->chunk;
    for (int index = 0; index < 8; index++)
        octants[index] = (weighing){request->camera, cb_octant_of(index), 0, {-1, -1, -1}};
    for (size_t i = 0; i < result->count; i++) {
        const cb_chunk_pos pos = result->chunks[i];
        if (cb_already_dropped(request, pos))
            continue;
        const int32_t offset[3] = {pos.x - centre.x, pos.y - centre.y, pos.z - centre.z};
        weighing *w = &octants[(offset[0] < 0) | (offset[1] < 0) << 1 | (offset[2] < 0) << 2];
        for (int axis = 0; axis < 3; axis++)
            w->extent[axis] = CB_MAX(w->extent[axis], abs(offset[axis]));
    }
}

static void cull(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    grid_view *self = state;
    cb_atlas_start start;
    cb_store_keep_candidates(&self->atlas->store, request->camera, result);
    if (!cb_atlas_find_start(self->atlas, request->camera, &start))
        return;

    weighing octants[8];
    find_extents(octants, request, result);
    for (weighing *w = octants; w < octants + 8; w++) {
        w->eye_exits = cb_atlas_exits(&start, &w->octant);
        for (int32_t y = 0; y <= w->extent[1]; y++) {
            for (int32_t z = 0; z <= w->extent[2]; z++)
                weigh_row(self, w, y, z);
        }
        result->counters[0] +=
            (uint64_t)(w->extent[0] + 1) * (w->extent[1] + 1) * (w->extent[2] + 1);
    }

    size_t count = 0;
    for (size_t i = 0; i < result->count; i++) {
        const cb_chunk_pos pos = result->chunks[i];
        const size_t index = cb_range_index(request->camera, pos);
        result->chunks[count] = pos;
        count += (self->kept[index / 64] >> (index % 64) & 1) && !cb_already_dropped(request, pos);
    }
    result->count = count;
}

const cb_culler_table cb_grid_table = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .name = "grid",
    .summary = "lossy: counts the paths to each chunk that graph's joined sides let through",
    .options = options,
    .counters = counters,
    .create = create,
    .destroy = cb_atlas_destroy,
    .describe = describe,
    .prepare = cb_atlas_prepare,
    .discard = cb_store_discard,
    .commit = cb_atlas_commit,
    .invalidate = cb_atlas_invalidate,
    .remove = cb_atlas_remove,
    .cull = cull,
    .create_view = create_view,
    .destroy_view = destroy_view,
    .set_distance = cb_store_set_distance,
};
