#include "lib/cull/graph/search.h"

#include <math.h>

#include "base/array.h"
#include "lib/view/camera.h"
#include "lib/view/chunk_list.h"

bool cb_search_init(cb_search *frame, const cb_atlas *atlas, int32_t max_distance)
{
    *frame = (cb_search){.atlas = atlas, .span = 2 * max_distance / 8 + 2};
    const size_t count = (size_t)frame->span * frame->span * frame->span;
    frame->regions = cb_alloc_zeroed(cb_store_heap(&atlas->store), count, sizeof *frame->regions);
    frame->visited = cb_alloc_zeroed(cb_store_heap(&atlas->store), count, sizeof *frame->visited);
    return frame->regions && frame->visited;
}

void cb_search_free(cb_search *frame)
{
    cb_free(cb_store_heap(&frame->atlas->store), frame->regions);
    cb_free(cb_store_heap(&frame->atlas->store), frame->visited);
}

/* Every ray is a mix of the four through the screen's corners, so it shares any sign they share. */
static unsigned octants_in_view(const cb_camera *camera)
{
    static const unsigned backwards[3] = {0xaa, 0xcc, 0xf0};
    unsigned octants = 0xff;
    for (int axis = 0; axis < 3; axis++) {
        const double spread = fabs(camera->right[axis]) * camera->tan_half_x +
                              fabs(camera->up[axis]) * camera->tan_half_y + 1e-6;
        if (camera->forward[axis] > spread)
            octants &= ~backwards[axis];
        if (camera->forward[axis] < -spread)
            octants &= backwards[axis];
    }
    return octants;
}

bool cb_search_begin(cb_search *frame, const cb_camera *camera)
{
    while (frame->visited_count > 0)
        frame->visited[--frame->visited_count]->sides = NULL;
    if (!cb_atlas_find_start(frame->atlas, camera, &frame->start))
        return false;

    cb_frustum_init(&frame->frustum, camera);
    cb_camera_local_eye(camera, frame->eye);
    frame->octants = octants_in_view(camera);
    const int32_t centre[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    for (int axis = 0; axis < 3; axis++) {
        const int32_t *bounds = &frame->atlas->bounds[axis * 2], at = centre[axis];
        const bool empty = frame->atlas->on_bound[0] == 0;
        frame->centre[axis] = at;
        frame->min[axis] = empty ? at : CB_MAX(at - camera->distance, CB_MIN(at, bounds[0]));
        frame->max[axis] = empty ? at : CB_MIN(at + camera->distance, CB_MAX(at, bounds[1]));
    }
    const int slot = cb_region_slot(camera->chunk);
    cb_search_visit(frame, camera->chunk)->reached[slot / 64] = (uint64_t)1 << (slot % 64);
    return true;
}

void cb_search_load(cb_search *frame, cb_search_region *region, cb_chunk_pos pos)
{
    region->sides = cb_atlas_region_of(frame->atlas, pos);
    region->corner = (cb_chunk_pos){pos.x & ~7, pos.y & ~7, pos.z & ~7};
    for (int y = 0; y < 8; y++) {
        const int32_t at = region->corner.y + y;
        region->inside[y] = at >= frame->min[1] && at <= frame->max[1] ? UINT64_MAX : 0;
        region->reached[y] = 0;
    }
    /* The way from the eye to the near plane may lead through chunks that are behind that plane. */
    const int planes = frame->start.near_crosses ? CB_FRUSTUM_PLANES - 1 : CB_FRUSTUM_PLANES;
    cb_frustum_clip_region(&frame->frustum, planes, region->corner, region->inside);
    frame->visited[frame->visited_count++] = region;
}

void cb_search_collect(const cb_search *frame, const cb_cull_request *request,
                       cb_cull_result *result)
{
    for (size_t i = 0; i < frame->visited_count; i++) {
        const cb_search_region *region = frame->visited[i];
        uint64_t kept[8];
        for (int y = 0; y < 8; y++)
            kept[y] = region->reached[y] & region->sides->layers[y].drawable;
        cb_result_add_mask(result, region->corner, kept);
    }
    if (!frame->start.near_crosses && !request->dropped)
        return;
    size_t count = 0;
    for (size_t i = 0; i < result->count; i++) {
        const cb_chunk_pos pos = result->chunks[count] = result->chunks[i];
        count += !cb_already_dropped(request, pos) &&
                 (!frame->start.near_crosses || cb_frustum_has_chunk(&frame->frustum, pos));
    }
    result->count = count;
}

static bool was_reached(const cb_search *frame, cb_chunk_pos pos)
{
    const cb_search_region *region = cb_search_place(frame, pos);
    return region->sides && cb_region_bit(region->reached, cb_region_slot(pos));
}

bool cb_search_touches_box(const cb_search *frame, const cb_box *box)
{
    int32_t min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        const double low = floor((box->min[axis] - CB_SEARCH_SLACK) / CB_CHUNK_SIZE);
        const double high = floor((box->max[axis] + CB_SEARCH_SLACK) / CB_CHUNK_SIZE);
        /* Nothing is known of space that was not searched, or of a box that is not a box. */
        if (!(low >= frame->min[axis] && low <= high && high <= frame->max[axis]))
            return true;
        min[axis] = (int32_t)low;
        max[axis] = (int32_t)high;
    }
    for (int32_t y = min[1]; y <= max[1]; y++) {
        for (int32_t z = min[2]; z <= max[2]; z++) {
            for (int32_t x = min[0]; x <= max[0]; x++) {
                if (was_reached(frame, (cb_chunk_pos){x, y, z}))
                    return true;
            }
        }
    }
    return false;
}
