#include "tool/score/truth/truth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/error.h"
#include "tool/plan/range.h"
#include "tool/replay/thread_pool.h"
#include "tool/score/truth/cache.h"
#include "tool/score/truth/tiles.h"
#include "tool/system/machine.h"
#include "tool/system/memory.h"

#define SPARE_FACES 4096 /* chunks remembered beyond twice those in range */

#define MAX_THREADS 64
/* A narrower strip spends its time on faces that its neighbours handle too. */
#define MIN_STRIP_PX 48
/* Several to a thread, since some strips hold much more than others. */
#define STRIPS_PER_THREAD 2

struct cb_truth {
    cb_truth_options options;
    int thread_count;        /* with the caller's */
    cb_thread_pool *helpers; /* the others; NULL until a frame needs them */
    char *cache_folder;      /* NULL for no cache */
    cb_map known;            /* of cb_faces */
    cb_pos_list in_range, read;
    cb_target *targets;
    size_t target_count, target_capacity;
    cb_sightings answer;
    cb_pos_list chunks;
    cb_pixel *pixels;
    size_t pixel_capacity;
};

cb_truth *cb_truth_create(const cb_truth_options *options)
{
    cb_truth *truth = cb_new(1, sizeof *truth);
    truth->options = *options;
    truth->thread_count =
        CB_MIN(options->threads > 0 ? options->threads : cb_cpu_count(), MAX_THREADS);
    truth->cache_folder = options->cache ? cb_cache_folder() : NULL;
    return truth;
}

static void forget_faces(cb_truth *truth)
{
    cb_map_free_all(&truth->known);
    truth->known = (cb_map){0};
}

void cb_truth_destroy(cb_truth *truth)
{
    if (!truth)
        return;
    forget_faces(truth);
    cb_thread_pool_destroy(truth->helpers);
    cb_pos_list_free(&truth->in_range);
    cb_pos_list_free(&truth->read);
    cb_pos_list_free(&truth->chunks);
    free(truth->cache_folder);
    free(truth->targets);
    free(truth->answer.items);
    free(truth->pixels);
    free(truth);
}

/* The world's chunks within `margin` chunks of the cube that holds the range, or all its nodes. */
static void list_in_cube(const cb_world *world, const cb_camera *camera, int32_t margin,
                         cb_pos_list *list)
{
    cb_camera wider = *camera;
    wider.distance += margin;
    const cb_range range = cb_range_of(&wider);
    if (world->top_level > 0)
        cb_need(cb_world_list(world, list, NULL));
    else
        cb_range_difference(&world->chunks, &range, &(cb_range){0}, list);
}

/* Nodes that overlap have no order along a ray. */
static bool check_alone(const cb_world *world, cb_chunk_pos node, cb_error *error)
{
    for (cb_chunk_pos over = node; cb_node_level(over) < world->top_level;) {
        over = cb_node_parent(over);
        if (cb_world_chunk(world, over))
            return cb_fail(
                error, CB_ERR_UNSUPPORTED,
                "node %s lies within node %s, and the ray caster cannot take nodes that overlap",
                cb_name_node(node).text, cb_name_node(over).text);
    }
    return true;
}

static bool list_in_range(const cb_world *world, const cb_camera *camera, cb_pos_list *list,
                          cb_error *error)
{
    list_in_cube(world, camera, 0, list);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!cb_node_in_range(camera, list->items[i]))
            continue;
        if (!check_alone(world, list->items[i], error))
            return false;
        list->items[count++] = list->items[i];
    }
    list->count = count;
    return true;
}

static int compare_order(const void *a, const void *b)
{
    const cb_target *first = a, *second = b;
    return (first->order > second->order) - (first->order < second->order);
}

static void list_targets(cb_truth *truth, const cb_screen *screen, const cb_pos_list *chunks,
                         bool off_screen_too)
{
    const cb_camera *camera = screen->camera;
    CB_GROW(truth->targets, truth->target_capacity, chunks->count + 1);
    truth->target_count = 0;
    for (size_t i = 0; i < chunks->count; i++) {
        const cb_chunk_pos pos = chunks->items[i];
        const cb_chunk_pos lowest = cb_node_chunk(pos);
        const int32_t x = lowest.x - camera->chunk.x, y = lowest.y - camera->chunk.y,
                      z = lowest.z - camera->chunk.z, width = cb_node_width(pos);
        if (CB_MAX(abs(x), CB_MAX(abs(y), abs(z))) > CB_ORDER_REACH)
            continue;
        const int32_t min[3] = {x * CB_CHUNK_SIZE, y * CB_CHUNK_SIZE, z * CB_CHUNK_SIZE};
        const int32_t max[3] = {min[0] + width, min[1] + width, min[2] + width};
        cb_rect rect = {0, 0, camera->width_px - 1, camera->height_px - 1};
        if (!cb_screen_clip_to_box(screen, min, max, &rect)) {
            if (!off_screen_too)
                continue;
            rect = (cb_rect){0, 0, -1, -1};
        }
        truth->targets[truth->target_count++] = (cb_target){
            .pos = pos,
            .corner = {min[0], min[1], min[2]},
            .level = cb_node_level(pos),
            .order = cb_node_order(camera->chunk, screen->parallel ? camera->forward : NULL, pos),
            .rect = rect,
            .known = cb_map_get(&truth->known, pos),
            .pixel = CB_UNSEEN,
            .shaded_pixel = CB_UNSEEN,
        };
    }
    qsort(truth->targets, truth->target_count, sizeof *truth->targets, compare_order);
}

static void remember_faces(cb_truth *truth)
{
    for (size_t i = 0; i < truth->target_count; i++) {
        cb_target *target = &truth->targets[i];
        cb_faces *faces = atomic_load(&target->faces);
        if (faces && faces != target->known) {
            cb_map_set(&truth->known, target->pos, faces);
            free(target->known);
        }
    }
}

/* The screen is cut into strips, which the threads take one at a time. */
typedef struct strip_queue {
    const cb_sweep *sweep;
    int count;
    atomic_int next;
} strip_queue;

typedef struct helper {
    cb_task task;
    strip_queue *strips;
} helper;

static void take_strips(cb_task *task)
{
    strip_queue *strips = ((helper *)task)->strips;
    const int32_t width = strips->sweep->screen.camera->width_px;
    for (int index; (index = atomic_fetch_add(&strips->next, 1)) < strips->count;)
        cb_sweep_strip(strips->sweep, width * index / strips->count,
                       width * (index + 1) / strips->count - 1);
}

static void sweep_screen(cb_truth *truth, const cb_sweep *sweep)
{
    const int most_strips = CB_MAX(sweep->screen.camera->width_px / MIN_STRIP_PX, 1);
    /* If the helpers cannot be started, the caller does their share. */
    if (!truth->helpers && truth->thread_count > 1 && most_strips > 1 &&
        !(truth->helpers = cb_thread_pool_create(truth->thread_count - 1, NULL)))
        truth->thread_count = 1;
    const int threads = CB_MIN(truth->thread_count, most_strips);
    strip_queue strips = {
        .sweep = sweep,
        .count = threads > 1 ? CB_MIN(threads * STRIPS_PER_THREAD, most_strips) : 1,
    };
    helper helpers[MAX_THREADS];
    for (int i = 1; i < threads; i++) {
        helpers[i] = (helper){{.run = take_strips}, &strips};
        cb_thread_pool_submit(truth->helpers, &helpers[i].task);
    }
    take_strips(&(helper){.strips = &strips}.task);
    if (threads > 1)
        cb_thread_pool_recall(truth->helpers);
}

/* `lighting` is NULL unless shadows are wanted. */
static void run_sweep(cb_truth *truth, cb_sweep *sweep, const cb_camera *camera,
                      const cb_pos_list *chunks, const cb_lighting *lighting)
{
    /* Memory follows the range, not the length of the path. */
    if (truth->known.count > 2 * chunks->count + SPARE_FACES)
        forget_faces(truth);
    cb_screen_init(&sweep->screen, camera);
    list_targets(truth, &sweep->screen, chunks, lighting != NULL);
    sweep->targets = truth->targets;
    sweep->target_count = truth->target_count;
    cb_light *light =
        lighting ? cb_light_create(lighting, sweep->world, truth->targets, truth->target_count)
                 : NULL;
    sweep->light = light;
    sweep_screen(truth, sweep);
    cb_light_destroy(light);
    remember_faces(truth);
}

static void find_answer(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                        const double *sun, const cb_map *floors)
{
    cb_sweep sweep = {.world = world, .floors = floors};
    cb_sightings *answer = &truth->answer;
    const cb_lighting lighting = {.sun = sun};
    run_sweep(truth, &sweep, camera, &truth->in_range, sun ? &lighting : NULL);
    CB_GROW(answer->items, answer->capacity, truth->target_count + 1);
    answer->count = 0;
    const uint32_t width = (uint32_t)camera->width_px;
    for (size_t i = 0; i < truth->target_count; i++) {
        cb_target *target = &truth->targets[i];
        const uint32_t pixel = atomic_load(sun ? &target->shaded_pixel : &target->pixel);
        if (pixel != CB_UNSEEN) {
            answer->items[answer->count++] =
                (cb_sighting){target->pos, {(int32_t)(pixel % width), (int32_t)(pixel / width)}};
        }
    }
    /* A sighting starts with its position. */
    qsort(answer->items, answer->count, sizeof *answer->items, cb_pos_compare);
}

static void hand_over(cb_truth *truth, cb_truth_result *result)
{
    const cb_sightings *answer = &truth->answer;
    CB_GROW(truth->chunks.items, truth->chunks.capacity, answer->count + 1);
    CB_GROW(truth->pixels, truth->pixel_capacity, answer->count + 1);
    for (size_t i = 0; i < answer->count; i++) {
        truth->chunks.items[i] = answer->items[i].pos;
        truth->pixels[i] = answer->items[i].pixel;
    }
    truth->chunks.count = answer->count;
    result->chunks = truth->chunks;
    result->pixels = truth->pixels;
}

/* `sun` is NULL for the chunks that are seen. */
static bool cast(cb_truth *truth, const cb_world *world, const cb_camera *camera, const double *sun,
                 cb_truth_result *result, cb_error *error)
{
    *result = (cb_truth_result){0};
    if (!list_in_range(world, camera, &truth->in_range, error))
        return false;
    cb_cache_key key = {0};
    if (truth->cache_folder) {
        /* A face that looks toward the eye adjoins a nearer block, which is in range. Parallel
         * rays come in from outside, where the chunks decide which outermost faces are visible. */
        const bool enters = sun || cb_camera_is_orthographic(camera);
        if (enters)
            list_in_cube(world, camera, 1, &truth->read);
        key = cb_cache_key_of(world, enters ? &truth->read : &truth->in_range, camera, sun);
        result->cached = cb_cache_load(truth->cache_folder, key, &truth->answer);
    }
    if (!result->cached) {
        find_answer(truth, world, camera, sun, NULL);
        if (truth->cache_folder)
            cb_cache_store(truth->cache_folder, key, &truth->answer);
    }
    hand_over(truth, result);
    return true;
}

bool cb_truth_cast(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                   cb_truth_result *result, cb_error *error)
{
    return cast(truth, world, camera, NULL, result, error);
}

bool cb_truth_cast_shadows(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                           const double sun[3], cb_truth_result *result, cb_error *error)
{
    return cast(truth, world, camera, sun, result, error);
}

bool cb_truth_cast_under_floors(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                                const cb_cull_result *kept, cb_truth_result *result,
                                cb_error *error)
{
    *result = (cb_truth_result){0};
    cb_map floors = {0};
    if (!list_in_range(world, camera, &truth->in_range, error))
        return false;
    for (size_t i = 0; kept->has_floors && i < kept->count; i++)
        cb_map_set(&floors, kept->chunks[i], &kept->floors[i]);
    find_answer(truth, world, camera, NULL, &floors);
    hand_over(truth, result);
    cb_map_free(&floors);
    return true;
}

bool cb_truth_shade(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                    const double sun[3], const cb_pos_list *kept, uint8_t *shades, cb_error *error)
{
    memset(shades, 0, (size_t)camera->width_px * camera->height_px);
    cb_sweep sweep = {.world = world};
    if (!list_in_range(world, camera, &truth->in_range, error))
        return false;
    run_sweep(truth, &sweep, camera, &truth->in_range, &(cb_lighting){sun, kept, shades});
    return true;
}

bool cb_truth_trace(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                    const cb_pos_list *only, cb_hit *opaque, cb_hit *clear, cb_error *error)
{
    const size_t pixel_count = (size_t)camera->width_px * camera->height_px;
    for (size_t i = 0; i < pixel_count; i++) {
        opaque[i] = (cb_hit){.depth = INFINITY};
        if (clear)
            clear[i] = opaque[i];
    }
    cb_sweep sweep = {.world = world, .opaque = opaque, .clear = clear};
    if (!only && !list_in_range(world, camera, &truth->in_range, error))
        return false;
    run_sweep(truth, &sweep, camera, only ? only : &truth->in_range, NULL);
    for (size_t i = 0; clear && i < pixel_count; i++) {
        if (clear[i].depth > opaque[i].depth)
            clear[i].depth = INFINITY;
    }
    return true;
}
