/* A culler in the style of Godot's: Embree casts rays at the occluders to fill a small depth
 * buffer, and boxes are tested against that. A gap that no ray passes through is lost, so it is
 * lossy.
 *
 * Godot keeps one scene of all occluders. Here each chunk has its own, cast at from front to back,
 * so an edit rebuilds one chunk and hidden chunks cost no rays. */
#include <stdlib.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/error.h"
#include "depth.h"
#include "lib/cull/store.h"

enum { OPTION_WIDTH, OPTION_HEIGHT, OPTION_MARGIN };
static const cb_option options[] = {
    {"width", CB_OPTION_INTEGER, "128", "rays across, rounded up to a multiple of 4", 4, 4096,
     NULL},
    {"height", CB_OPTION_INTEGER, "72", "rays down, rounded up to a multiple of 4", 4, 4096, NULL},
    {"margin", CB_OPTION_REAL, "0.5", "pixels added round a box before it is tested", 0, 16, NULL},
    {0},
};

enum { STAGE_GATHER, STAGE_CAST };
static const char *const stages[] = {"gather", "cast", NULL};
static const char *const counters[] = {"chunks_tested", "rays_cast", NULL};
enum { COUNT_TESTED, COUNT_RAYS };

typedef struct culler {
    cb_store store;
    RTCDevice device;
    cb_depth depth;
    float margin;
    double eye[3];
    cb_chunk_pos *sorted;
    size_t sorted_capacity;
    float *picture;
} culler;

static void destroy(void *state)
{
    culler *self = state;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&self->store.regions, entry));) {
        const cb_region *region = entry->value;
        for (int slot = 0; slot < CB_REGION_CHUNKS; slot++)
            cb_occluder_release_scene(region->data[slot]);
    }
    cb_store_free(&self->store);
    if (self->device)
        rtcReleaseDevice(self->device);
    free(self->depth.tiles);
    free(self->sorted);
    free(self->picture);
    free(self);
}

static bool start(culler *self, const cb_option_value *values, cb_error *error)
{
    self->margin = (float)values[OPTION_MARGIN].number;
    self->depth.width = ((int32_t)values[OPTION_WIDTH].number + 3) & ~3;
    self->depth.height = ((int32_t)values[OPTION_HEIGHT].number + 3) & ~3;
    self->depth.tiles = calloc((size_t)self->depth.width * self->depth.height / CB_TILE_RAYS,
                               sizeof *self->depth.tiles);
    if (!self->depth.tiles)
        return cb_fail_memory(error);
    /* One thread, like the cullers it is compared with, and the widest vectors that there are. */
    self->device = rtcNewDevice("threads=1,frequency_level=simd512");
    return self->device || cb_fail(error, CB_ERR_UNSUPPORTED, "Embree did not start (its error %d)",
                                   (int)rtcGetDeviceError(NULL));
}

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    culler *self = calloc(1, sizeof *self);
    if (self ? start(self, setup->values, error) : cb_fail_memory(error))
        return self;
    if (self)
        destroy(self);
    return NULL;
}

static void describe(const void *state, cb_culler_traits *traits)
{
    (void)state;
    traits->lossy = true;
    traits->isa = CB_ISA_AUTO; /* Embree chooses */
}

static bool prepare(const void *state, const cb_snapshot *snapshot, void **data)
{
    const culler *self = state;
    *data = snapshot->has_faces ? cb_occluder_create(self->device, snapshot) : NULL;
    return *data || !snapshot->has_faces;
}

static void discard(const void *state, void *data)
{
    (void)state;
    cb_occluder_release_scene(data);
    free(data);
}

static cb_occluder *occluder_at(const culler *self, cb_chunk_pos pos)
{
    const cb_region *region = cb_store_region(&self->store, pos);
    return region ? region->data[cb_region_slot(pos)] : NULL;
}

static bool commit(void *state, cb_chunk_pos pos, void *data, bool drawable)
{
    culler *self = state;
    cb_occluder_release_scene(occluder_at(self, pos));
    /* The store would free the data on failure without its scene, so the place is made first. */
    if (CB_RESERVE(self->sorted, self->sorted_capacity, self->store.count + 1) &&
        cb_store_invalidate(self, pos, false))
        return cb_store_commit(self, pos, data, drawable);
    discard(self, data);
    return false;
}

static bool invalidate(void *state, cb_chunk_pos pos, bool still_hides)
{
    culler *self = state;
    cb_occluder *old = occluder_at(self, pos);
    if (old)
        old->drawn = CB_WHOLE_CHUNK;
    if (!still_hides)
        cb_occluder_release_scene(old);
    return CB_RESERVE(self->sorted, self->sorted_capacity, self->store.count + 1) &&
           cb_store_invalidate(self, pos, still_hides);
}

static void remove_chunk(void *state, cb_chunk_pos pos)
{
    cb_occluder_release_scene(occluder_at(state, pos));
    cb_store_remove(state, pos);
}

static int steps_between(cb_chunk_pos a, cb_chunk_pos b)
{
    return abs(a.x - b.x) + abs(a.y - b.y) + abs(a.z - b.z);
}

/* Along any ray the count of steps from the eye's chunk only rises. */
static void sort_front_to_back(const cb_camera *camera, const cb_cull_result *from,
                               cb_chunk_pos *to)
{
    uint32_t starts[3 * CB_MAX_DISTANCE + 2] = {0};
    for (size_t i = 0; i < from->count; i++)
        starts[steps_between(from->chunks[i], camera->chunk) + 1]++;
    for (int steps = 0; steps < 3 * camera->distance; steps++)
        starts[steps + 1] += starts[steps];
    for (size_t i = 0; i < from->count; i++)
        to[starts[steps_between(from->chunks[i], camera->chunk)]++] = from->chunks[i];
}

static cb_eye_box box_at(const float corner[3], cb_extent extent)
{
    cb_eye_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = corner[axis] + (float)extent.min[axis];
        box.max[axis] = corner[axis] + (float)extent.max[axis];
    }
    return box;
}

static void cull(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    culler *self = state;
    const cb_camera *camera = request->camera;
    const uint64_t start_ns = request->now_ns();
    cb_store_keep_candidates(&self->store, camera, result);
    sort_front_to_back(camera, result, self->sorted);
    const size_t candidates = result->count;
    const uint64_t gathered_ns = request->now_ns();

    double eye[3];
    cb_camera_local_eye(camera, eye);
    cb_depth_clear(&self->depth, camera);
    result->count = 0;
    for (size_t i = 0; i < candidates; i++) {
        const cb_chunk_pos pos = self->sorted[i];
        const float corner[3] = {(float)(16.0 * (pos.x - camera->chunk.x) - eye[0]),
                                 (float)(16.0 * (pos.y - camera->chunk.y) - eye[1]),
                                 (float)(16.0 * (pos.z - camera->chunk.z) - eye[2])};
        const cb_occluder *chunk = occluder_at(self, pos);
        if (!cb_already_dropped(request, pos)) {
            const cb_eye_box drawn = box_at(corner, chunk ? chunk->drawn : CB_WHOLE_CHUNK);
            result->counters[COUNT_TESTED]++;
            if (!cb_depth_shows(&self->depth, &drawn, self->margin))
                continue;
            result->chunks[result->count++] = pos;
        }
        if (chunk && chunk->scene) {
            const cb_eye_box solid = box_at(corner, chunk->solid);
            result->counters[COUNT_RAYS] +=
                cb_depth_cast(&self->depth, chunk->scene, corner, &solid);
        }
    }
    for (int axis = 0; axis < 3; axis++)
        self->eye[axis] = camera->eye[axis];
    result->stage_ns[STAGE_GATHER] = gathered_ns - start_ns;
    result->stage_ns[STAGE_CAST] = request->now_ns() - gathered_ns;
}

static void test_boxes(const void *state, const cb_box *boxes, size_t count, uint8_t *visible)
{
    const culler *self = state;
    for (size_t i = 0; i < count; i++) {
        cb_eye_box box;
        bool finite = true;
        for (int axis = 0; axis < 3; axis++) {
            const double low = boxes[i].min[axis] - self->eye[axis];
            const double high = boxes[i].max[axis] - self->eye[axis];
            finite = finite && low > -1e6 && low <= high && high < 1e6;
            box.min[axis] = finite ? (float)low : 0;
            box.max[axis] = finite ? (float)high : 0;
        }
        if (visible[i] && finite && !cb_depth_shows(&self->depth, &box, self->margin))
            visible[i] = 0;
    }
}

static bool debug(void *state, cb_culler_debug *out)
{
    culler *self = state;
    if (!self->picture)
        self->picture = calloc((size_t)self->depth.width * self->depth.height, sizeof(float));
    if (!self->picture)
        return false;
    cb_depth_copy(&self->depth, self->picture);
    *out = (cb_culler_debug){
        .depth = self->picture, .width_px = self->depth.width, .height_px = self->depth.height};
    return true;
}

const cb_culler_table *cullbench_plugin(void)
{
    static const cb_culler_table table = {
        .size = sizeof(cb_culler_table),
        .version = CB_TABLE_VERSION,
        .name = "embree",
        .summary = "lossy: casts rays into a small depth buffer, as Godot does",
        .options = options,
        .stages = stages,
        .counters = counters,
        .create = create,
        .destroy = destroy,
        .describe = describe,
        .prepare = prepare,
        .discard = discard,
        .commit = commit,
        .invalidate = invalidate,
        .remove = remove_chunk,
        .cull = cull,
        .test_boxes = test_boxes,
        .debug = debug,
    };
    return &table;
}
