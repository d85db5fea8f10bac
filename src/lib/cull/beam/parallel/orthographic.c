/* Culling for an orthographic camera: every beam on the screen is wanted, from the near plane on.
 */
#include "base/array.h"
#include "lib/cull/beam/parallel/sweep.h"

#define MOST_BOX_TILES 256                   /* a box over more than this counts as visible */
#define MOST_TILES (4 * CB_MAX_DISTANCE + 4) /* as from cb_sweep_tiles */

/* A plane in terms of a beam's number and its depth, at the beam's lowest corner. */
static cb_sweep_plane plane_over_beams(const cb_parallel *sweep, const cb_plane *plane)
{
    cb_sweep_plane own = cb_sweep_plane_of(sweep, plane);
    for (int i = 0; i < 2; i++) {
        own.constant += own.along[i] * sweep->origin[i];
        own.along[CB_W] += own.along[i] * sweep->slope[i];
    }
    return own;
}

/* The sides of the screen lie along the rays, so depth has no part in them. */
static uint64_t beams_on_screen(const cb_sweep_plane sides[4], const int32_t tile[2])
{
    uint64_t beams = UINT64_MAX;
    for (int side = 0; side < 4 && beams; side++) {
        const double *along = sides[side].along;
        double at = sides[side].constant + CB_SWEEP_MARGIN;
        for (int i = 0; i < 2; i++)
            at += along[i] * CB_CELLS * tile[i] + CB_MAX(along[i], 0);
        beams &= cb_sweep_half_plane(at, along[CB_U], along[CB_V]);
    }
    return beams;
}

/* Gives each tile of a row the depths of the regions that it passes through, if there are any. */
static void find_depths(const cb_parallel *sweep, int32_t row, cb_sweep_span depths[MOST_TILES])
{
    for (int32_t i = 0; i < sweep->tiles; i++)
        depths[i] = (cb_sweep_span){INT32_MAX, -1};
    for (size_t k = 0; k < sweep->region_count; k++) {
        const cb_sweep_span *bounds = sweep->regions[k].bounds;
        if (row < bounds[CB_V].first || row > bounds[CB_V].last)
            continue;
        for (int32_t i = bounds[CB_U].first; i <= bounds[CB_U].last; i++) {
            depths[i].first = CB_MIN(depths[i].first, bounds[CB_W].first);
            depths[i].last = CB_MAX(depths[i].last, bounds[CB_W].last);
        }
    }
}

void cb_parallel_cull(cb_parallel *sweep, const cb_camera *camera, cb_cull_result *result)
{
    cb_volume volume;
    cb_volume_of_camera(&volume, camera);
    cb_sweep_begin(sweep, camera, camera->forward, &volume);
    sweep->start = plane_over_beams(sweep, &volume.planes[CB_FRUSTUM_PLANES - 1]);
    sweep->has_start = true;
    if (sweep->region_count == 0)
        return;
    cb_sweep_plane sides[4];
    for (int side = 0; side < 4; side++)
        sides[side] = plane_over_beams(sweep, &volume.planes[side]);

    cb_sweep_span over[2];
    for (int i = 0; i < 2; i++)
        cb_sweep_beams_over(sweep, &sweep->content, i, &over[i]);
    cb_march march;
    cb_march_init(&march, sweep, result);
    int32_t tile[2];
    for (tile[CB_V] = over[CB_V].first >> 3; tile[CB_V] <= over[CB_V].last >> 3; tile[CB_V]++) {
        cb_sweep_span depths[MOST_TILES];
        find_depths(sweep, tile[CB_V], depths);
        for (tile[CB_U] = over[CB_U].first >> 3; tile[CB_U] <= over[CB_U].last >> 3; tile[CB_U]++) {
            march.depths = depths[tile[CB_U]];
            const uint64_t beams = march.depths.last < 0 ? 0 : beams_on_screen(sides, tile);
            if (beams)
                cb_march_tile(&march, tile, beams, INT32_MAX);
        }
    }
}

static bool may_see_box(cb_march *march, const cb_box *world_box)
{
    const cb_box box = cb_sweep_box(march->sweep, world_box, 0);
    cb_sweep_span over[2];
    int32_t tiles = 1;
    for (int i = 0; i < 2; i++) {
        cb_sweep_beams_over(march->sweep, &box, i, &over[i]);
        tiles *= (over[i].last >> 3) - (over[i].first >> 3) + 1;
    }
    if (tiles > MOST_BOX_TILES)
        return true;
    int32_t tile[2];
    for (tile[CB_V] = over[CB_V].first >> 3; tile[CB_V] <= over[CB_V].last >> 3; tile[CB_V]++)
        for (tile[CB_U] = over[CB_U].first >> 3; tile[CB_U] <= over[CB_U].last >> 3; tile[CB_U]++)
            if (cb_march_gets_to(march, tile, cb_sweep_rectangle(over, tile), &box))
                return true;
    return false;
}

void cb_parallel_test_boxes(const cb_parallel *sweep, const cb_box *boxes, size_t count,
                            uint8_t *visible)
{
    cb_march march;
    cb_march_init(&march, sweep, NULL);
    for (size_t i = 0; i < count; i++)
        visible[i] = visible[i] && may_see_box(&march, &boxes[i]);
}
