/* For scripts/bench/reuse.py. Usage: regions|overhangs WORLD KIND_OF_PATH ISA
 * Prints one line of numbers, as the two functions below describe. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/clock.h"
#include "tool/paths/path.h"
#include "tool/score/truth/truth.h"
#include "tool/worlds/import.h"

enum { FRAMES = 300, PASSES = 5, PLACES = 10, LATTICE = 3, FACE_PX = 160, DISTANCE = 12 };

static cb_error error = {CB_ERR_USAGE, "usage: bench-reuse regions|overhangs WORLD PATH ISA"};

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static cb_culler *load(const cb_world *world, const char *reuse, const char *isa)
{
    char spec[128];
    snprintf(spec, sizeof spec, "beam:reuse=%s,isa=%s", reuse, isa);
    cb_culler *culler = cb_culler_create(spec, DISTANCE, &error);
    check(culler && cb_culler_load_world(culler, world, &error));
    return culler;
}

/* Gives the chunks that may be seen from within 4 blocks of a pose. Returns the milliseconds. */
static double ask(cb_culler *culler, const cb_pose *at, cb_pos_list *kept)
{
    const cb_region_query query = {
        .size = sizeof query,
        .distance = DISTANCE,
        .eyes = {{at->x - 4, at->y - 4, at->z - 4}, {at->x + 4, at->y + 4, at->z + 4}}};
    const cb_chunk_pos *chunks;
    size_t count;
    const clock_t start = clock();
    check(cb_view_cull_region(cb_culler_view(culler), &query, &chunks, &count, &error));
    const double ms = 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;
    kept->count = 0;
    for (size_t i = 0; i < count; i++)
        check(cb_pos_list_push(kept, chunks[i]));
    cb_pos_list_sort(kept);
    return ms;
}

/* Gives what the ray caster sees in all directions from a lattice of eyes in that box. */
static void cast(cb_truth *truth, const cb_world *world, const cb_pose *at, cb_pos_list *seen)
{
    static const double ANGLES[CB_SIDES][2] = {{0, 0},   {90, 0}, {180, 0},
                                               {270, 0}, {0, 90}, {0, -90}};
    const double step = 8.0 / (LATTICE - 1);
    seen->count = 0;
    for (int i = 0; i < LATTICE * LATTICE * LATTICE * CB_SIDES; i++) {
        const int eye = i / CB_SIDES, x = eye % LATTICE, y = eye / LATTICE % LATTICE,
                  z = eye / LATTICE / LATTICE;
        const cb_pose pose = {at->x - 4 + x * step,    at->y - 4 + y * step,
                              at->z - 4 + z * step,    ANGLES[i % CB_SIDES][0],
                              ANGLES[i % CB_SIDES][1], 0};
        cb_camera camera;
        check(cb_camera_from_pose(&camera, &pose, &(cb_lens){90, FACE_PX, FACE_PX, DISTANCE},
                                  &error));
        camera.near_plane = CB_MIN_NEAR_PLANE;
        /* Rays that start in rock would see out of it. */
        bool is_open = true;
        for (int corner = 0; corner < 8; corner++) {
            int32_t block[3];
            for (int axis = 0; axis < 3; axis++)
                block[axis] =
                    (int32_t)floor(camera.eye[axis] + (corner >> axis & 1 ? 1e-3 : -1e-3));
            is_open &= cb_world_class_at(world, block[0], block[1], block[2]) != CB_OPAQUE;
        }
        cb_truth_result found = {0};
        check(!is_open || cb_truth_cast(truth, world, &camera, &found, &error));
        for (size_t k = 0; k < found.chunks.count; k++)
            check(cb_pos_list_push(seen, found.chunks.items[k]));
    }
    cb_pos_list_sort(seen);
}

/* For an eye plus and minus 4: the mean and the worst milliseconds, the mean chunks kept and seen
 * by the ray caster, and how many of the latter were dropped. */
static void measure_regions(const cb_world *world, const cb_path *path, const char *isa)
{
    cb_culler *culler = load(world, "off", isa);
    cb_truth *truth = cb_truth_create(&(cb_truth_options){0});
    check(truth);
    cb_pos_list kept = {0}, seen = {0};
    double total_ms = 0, worst_ms = 0;
    size_t kept_count = 0, seen_count = 0, dropped = 0;
    for (size_t place = 0; place < PLACES; place++) {
        const cb_pose *pose = &path->frames[place * path->frame_count / PLACES].pose;
        double ms = INFINITY;
        for (int pass = 0; pass < PASSES; pass++)
            ms = fmin(ms, ask(culler, pose, &kept));
        total_ms += ms;
        worst_ms = fmax(worst_ms, ms);
        cast(truth, world, pose, &seen);
        kept_count += kept.count;
        seen_count += seen.count;
        for (size_t i = 0; i < seen.count; i++)
            dropped += !cb_pos_list_has(&kept, seen.items[i]);
    }
    printf("%g %g %g %g %zu\n", total_ms / PLACES, worst_ms, (double)kept_count / PLACES,
           (double)seen_count / PLACES, dropped);
    cb_pos_list_free(&kept);
    cb_pos_list_free(&seen);
    cb_truth_destroy(truth);
    cb_culler_destroy(culler);
}

/* Lays a liquid over the lowest blocks of the world, and returns its block. */
static cb_block bury_liquid(cb_world *world)
{
    cb_chunk_pos min, max;
    cb_block liquid;
    check(cb_world_chunk_bounds(world, &min, &max) &&
          cb_world_add_block(world, "buried liquid", CB_CLEAR, &liquid, &error));
    const cb_block_box layer = {{16 * min.x, 16 * min.y, 16 * min.z},
                                {16 * max.x + 16, 16 * min.y + 1, 16 * max.z + 16}};
    check(cb_world_fill(world, &layer, liquid, NULL, &error));
    return liquid;
}

/* The mean microseconds and chunks of a frame: with no overhang, with one of 3/32 on a buried
 * liquid, and with that on every clear block. Each is given without reuse and then with it. */
static void measure_overhangs(cb_world *world, const cb_path *path, const char *isa)
{
    enum { CULLERS = 6 };
    const cb_block liquid = bury_liquid(world);
    cb_culler *cullers[CULLERS];
    for (int i = 0; i < CULLERS; i++) {
        for (size_t block = 0; block < world->blocks.count; block++)
            if (i >= (block == liquid ? 2 : 4) &&
                world->blocks.kinds[block].block_class == CB_CLEAR)
                check(cb_world_set_overhang(world, (cb_block)block, 3.0F / 32, &error));
        cullers[i] = load(world, i % 2 ? "on" : "off", isa);
    }
    static double least_us[CULLERS][FRAMES];
    double kept[CULLERS] = {0};
    for (int run = 0; run < PASSES * CULLERS; run++) {
        const int i = run % CULLERS;
        cb_culler_reset(cullers[i]);
        for (size_t frame = 0; frame < FRAMES; frame++) {
            cb_camera camera;
            const cb_chunk_pos *chunks;
            size_t count;
            check(
                cb_camera_from_pose(&camera, &path->frames[frame].pose, &CB_DEFAULT_LENS, &error));
            const uint64_t start_ns = cb_now_ns();
            check(cb_culler_cull(cullers[i], &camera, &chunks, &count, &error));
            const double us = (double)(cb_now_ns() - start_ns) / 1e3;
            least_us[i][frame] = run < CULLERS ? us : fmin(least_us[i][frame], us);
            kept[i] += (double)count;
        }
    }
    for (int i = 0; i < CULLERS; i++) {
        double total_us = 0;
        for (int frame = 0; frame < FRAMES; frame++)
            total_us += least_us[i][frame];
        printf("%g %g%c", total_us / FRAMES, kept[i] / PASSES / FRAMES,
               i + 1 < CULLERS ? ' ' : '\n');
        cb_culler_destroy(cullers[i]);
    }
}

int main(int argc, char **argv)
{
    cb_path_kind kind;
    check(argc == 5 && cb_path_kind_parse(argv[3], &kind));
    const bool is_regions = strcmp(argv[1], "regions") == 0;
    /* Regions are asked for at places along a longer path. */
    const cb_path_options options = {.length = is_regions ? 10 * FRAMES : FRAMES};
    cb_world *world = cb_world_load(argv[2], NULL, NULL, &error);
    cb_path path = {0};
    check(world && cb_path_generate(&path, world, kind, &options, &error));
    /* As in a replay, a lake has no faces inside it. */
    for (size_t block = 0; block < world->blocks.count; block++)
        world->blocks.kinds[block].seamless = true;
    if (is_regions)
        measure_regions(world, &path, argv[4]);
    else
        measure_overhangs(world, &path, argv[4]);
    cb_path_free(&path);
    cb_world_destroy(world);
    return 0;
}
