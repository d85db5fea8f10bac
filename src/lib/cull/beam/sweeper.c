#include "lib/cull/beam/sweeper.h"

#include <math.h>

#include "base/node.h"

#define EVERYWHERE (16 * (CB_MAX_DISTANCE + 1))

const cb_beam_preset cb_beam_presets[3] = {
    {
        .skyline = {.resolution = 96,
                    .wall_doublings = 0,
                    .widest = CB_SKYLINE_WIDEST,
                    .fine_walls = 4,
                    .leak_steps = 16},
        .grid = {.resolution = 64,
                 .ground = {.twice_within = 0, .once_within = 8, .half_within = 24},
                 .walls = {.twice_within = 0, .once_within = 24, .half_within = 64},
                 .buildings = {.twice_within = 0, .once_within = 24, .half_within = 64},
                 .building_resolution = 64},
    },
    {
        .skyline = {.resolution = 128,
                    .wall_doublings = 1,
                    .widest = CB_SKYLINE_WIDEST,
                    .fine_walls = 0.5F,
                    .leak_steps = 64},
        .grid = {.resolution = 128,
                 .ground = {.twice_within = 0, .once_within = 16, .half_within = 48},
                 .walls = {.twice_within = 8, .once_within = 96, .half_within = 192},
                 .buildings = {.twice_within = 8,
                               .once_within = EVERYWHERE,
                               .half_within = EVERYWHERE},
                 .building_resolution = 256,
                 .building_footprint = 0.5},
    },
    {
        .skyline = {.resolution = 384,
                    .wall_doublings = 1,
                    .widest = 0.4F,
                    .fine_walls = 0,
                    .leak_steps = 256},
        .grid = {.resolution = 256,
                 .ground = {.twice_within = 32, .once_within = 256, .half_within = EVERYWHERE},
                 .walls = {.twice_within = 256,
                           .once_within = EVERYWHERE,
                           .half_within = EVERYWHERE},
                 .buildings = {.twice_within = 256,
                               .once_within = EVERYWHERE,
                               .half_within = EVERYWHERE},
                 .building_resolution = 512,
                 .building_footprint = 0.5},
    },
};

/* A grid is most of a sweeper's memory, and coarse nodes are seldom a roof over the eye. */
static bool has_grid(const cb_beam_sweeper *sweeper)
{
    return sweeper->pass.scene->level == 0;
}

static void lay_out(cb_beam_sweeper *sweeper)
{
    const cb_beam_scene *scene = sweeper->pass.scene;
    sweeper->arena.used = 0;
    cb_skyline_lay_out(&sweeper->skyline, scene->preset->skyline, scene->max_distance,
                       &sweeper->arena);
    if (has_grid(sweeper))
        cb_beam_grid_lay_out(&sweeper->grid, scene->preset->grid, scene->max_distance,
                             &sweeper->arena);
}

bool cb_beam_sweeper_init(cb_beam_sweeper *sweeper, const cb_beam_scene *scene)
{
    *sweeper = (cb_beam_sweeper){.pass = {.scene = scene}};
    lay_out(sweeper);
    sweeper->arena.block = cb_alloc_exact(cb_store_heap(&scene->store), sweeper->arena.used, 64);
    if (!sweeper->arena.block)
        return false;
    memset(sweeper->arena.block, 0, sweeper->arena.used);
    lay_out(sweeper);
    return true;
}

bool cb_beam_sweeper_fit(cb_beam_sweeper *sweeper)
{
    cb_beam_pass *pass = &sweeper->pass;
    const cb_store *store = &pass->scene->store;
    return cb_beam_marks_fit(&pass->marks, cb_store_heap(store), store->regions.count) &&
           CB_HEAP_RESERVE(cb_store_heap(store), sweeper->skyline.sights,
                           sweeper->skyline.sight_capacity, pass->scene->stacks.count);
}

void cb_beam_sweeper_free(cb_beam_sweeper *sweeper)
{
    cb_heap *heap = cb_store_heap(&sweeper->pass.scene->store);
    cb_beam_marks_free(&sweeper->pass.marks, heap);
    cb_free(heap, sweeper->skyline.sights);
    if (sweeper->arena.block)
        cb_free_exact(heap, sweeper->arena.block, sweeper->arena.used);
}

/* Rays enter layer k having touched no stack further than k + 1 from the eye's, so this is the last
 * layer that a lead may be asked about. */
static int32_t last_layer(const cb_beam_lead *lead)
{
    return lead->reach - CB_SKYLINE_OVERLAP;
}

static void list_finer_skylines(cb_beam_sweeper *sweeper)
{
    cb_skyline *skyline = &sweeper->skyline;
    skyline->finer_count = 0;
    for (const cb_beam_lead *lead = &sweeper->lead; lead->sweeper; lead = &lead->sweeper->lead)
        if (lead->sweeper->used_skyline && last_layer(lead) > 0)
            skyline->finer[skyline->finer_count++] = (cb_finer_skyline){
                .faces = lead->sweeper->skyline.faces,
                .eye = lead->sweeper->rays.camera.chunk,
                .scale = 1 << (sweeper->pass.scene->level - lead->sweeper->pass.scene->level),
                .last_row = last_layer(lead)};
}

void cb_beam_sweep(cb_beam_sweeper *sweeper, const cb_beam_rays *rays,
                   const cb_cull_request *request, cb_cull_result *result)
{
    cb_beam_pass *pass = &sweeper->pass;
    const uint64_t start_ns = request->now_ns();
    sweeper->rays = *rays;
    sweeper->sweeps++;
    list_finer_skylines(sweeper);
    pass->kept = result->chunks;
    pass->floors = result->floors;
    pass->counters = result->counters;
    cb_beam_pass_start(pass, &sweeper->rays, request);
    sweeper->used_skyline = cb_skyline_applies(pass) && cb_skyline_sweep(&sweeper->skyline, pass);
    const uint64_t middle_ns = request->now_ns();
    result->stage_ns[CB_BEAM_SKYLINE_STAGE] += middle_ns - start_ns;
    if (!sweeper->used_skyline && has_grid(sweeper)) {
        cb_beam_grid_sweep(&sweeper->grid, pass);
        result->stage_ns[CB_BEAM_GRID_STAGE] += request->now_ns() - middle_ns;
    }
    result->count = pass->kept_count;
    result->has_floors = sweeper->used_skyline && result->floors;
    if (!sweeper->used_skyline && !has_grid(sweeper))
        cb_store_keep_in_frustum(&pass->scene->store, &rays->camera, &pass->frustum, result);
}

void cb_beam_drop_behind_finer(const cb_beam_sweeper *sweeper, const cb_camera *camera,
                               cb_cull_result *result)
{
    for (const cb_beam_lead *lead = &sweeper->lead; lead->sweeper; lead = &lead->sweeper->lead) {
        const cb_beam_sweeper *finer = lead->sweeper;
        if (sweeper->used_skyline && finer->used_skyline)
            continue;
        const double scale = 1 << (sweeper->pass.scene->level - finer->pass.scene->level);
        size_t kept = 0;
        for (size_t i = 0; i < result->count; i++) {
            cb_box box = cb_chunk_box(result->chunks[i]);
            if (cb_camera_draw_in(camera, 16 * last_layer(lead) / scale, &box)) {
                box = cb_box_scaled(box, scale);
                if (!cb_beam_sees_box(finer, &box))
                    continue;
            }
            if (result->has_floors)
                result->floors[kept] = result->floors[i];
            result->chunks[kept++] = result->chunks[i];
        }
        result->count = kept;
    }
}

bool cb_beam_sees_box(const cb_beam_sweeper *sweeper, const cb_box *box)
{
    return sweeper->used_skyline ? cb_skyline_sees_box(&sweeper->skyline, &sweeper->pass, box)
                                 : !has_grid(sweeper) || cb_beam_grid_sees_box(&sweeper->grid, box);
}

float cb_beam_depth(const cb_beam_sweeper *sweeper, const double ray[3])
{
    if (!sweeper->used_skyline && !has_grid(sweeper))
        return INFINITY;
    return sweeper->used_skyline ? cb_skyline_depth(&sweeper->skyline, &sweeper->pass, ray)
                                 : cb_beam_grid_depth(&sweeper->grid, ray);
}
