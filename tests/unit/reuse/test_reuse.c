/* Attacks on reuse between frames and on the region query. CB_REUSE_SEEDS says how many worlds. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/frustum.h"
#include "lib/cull/beam/reuse/motion.h"
#include "lib/cull/store_history.h"
#include "maze.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/score/truth/truth.h"
#include "tool/worlds/edit.h"

#define FRAMES 300

static const int32_t MIDDLES[][3] = {{0, 0, 0}, {-48, 64, 80}, {20000000, -1600, -9999984}};
static const char *const QUALITIES[] = {"default", "best", "fast"};

static uint64_t seed_count(void)
{
    const char *text = getenv("CB_REUSE_SEEDS");
    return text ? strtoull(text, NULL, 10) : 9;
}

static bool has_chunk(const cb_chunk_pos *chunks, size_t count, cb_chunk_pos pos)
{
    while (count > 0 && !cb_pos_equal(chunks[count - 1], pos))
        count--;
    return count > 0;
}

static bool is_open(const cb_world *world, const double point[3])
{
    return cb_world_class_at(world, (int32_t)floor(point[0]), (int32_t)floor(point[1]),
                             (int32_t)floor(point[2])) != CB_OPAQUE;
}

static cb_culler *make_culler(const cb_world *world, const char *mode, uint64_t seed)
{
    char spec[64];
    snprintf(spec, sizeof spec, "beam:reuse=%s,quality=%s", mode, QUALITIES[seed / 3 % 3]);
    cb_culler *culler = cb_culler_create(spec, MAZE_DISTANCE, NULL);
    require(culler && cb_culler_load_world(culler, world, NULL));
    return culler;
}

/* ---- The region query ---- */

TEST(a_region_keeps_all_that_any_eye_in_it_sees)
{
    size_t kept = 0, held = 0;
    cb_pos_list chunks = {0};
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        cb_random random = {seed};
        const int32_t *middle = MIDDLES[seed % 3];
        cb_world *world = maze_make(&random, middle);
        cb_culler *culler = make_culler(world, seed % 2 ? "off" : "on", seed);
        for (int i = 0; i < 12; i++) {
            cb_box eyes;
            for (int axis = 0; axis < 3; axis++) {
                static const double SIDES[] = {0, 0.05, 0.3, 1, 1, 2, 5, 8};
                eyes.min[axis] =
                    middle[axis] + cb_random_int(&random, -800, 800) / (axis == 1 ? 128.0 : 64.0);
                eyes.max[axis] = eyes.min[axis] + SIDES[i < 3 ? 7 : cb_random_int(&random, 0, 7)];
            }
            if (!region_holds_rays(culler->view, world, &random, &eyes, MAZE_DISTANCE, 400,
                                   &chunks))
                fail_msg("seed %d, query %d", (int)seed, i);
            kept += chunks.count;
            held += world->chunks.count;
        }
        cb_culler_destroy(culler);
        cb_world_destroy(world);
    }
    cb_pos_list_free(&chunks);
    assert_true(kept < held * 3 / 4);
}

/* Two sealed hollows in rock. The box round an eye in one of them reaches well into the rock. */
TEST(eyes_in_rock_see_nothing_and_an_eye_plus_and_minus_4_is_never_refused)
{
    cb_random random = {0};
    cb_world *world = maze_make(&random, MIDDLES[0]);
    const cb_block_box rock = {{-48, -48, -48}, {64, 64, 64}};
    require(cb_world_fill(world, &rock, MAZE_STONE, NULL, NULL) &&
            cb_world_fill(world, &(cb_block_box){{5, 5, 5}, {11, 9, 11}}, 0, NULL, NULL) &&
            cb_world_fill(world, &(cb_block_box){{36, 5, 5}, {42, 9, 11}}, 0, NULL, NULL));
    cb_culler *culler = make_culler(world, "off", 0);
    const cb_box mob = {{38, 5, 7}, {39, 7, 8}};
    uint8_t visible;
    for (int y = 5; y < 200; y++) {
        const double eye = y + 1.62;
        const cb_region_query query = {sizeof query, 3, {{4, eye - 4, 4}, {12, eye + 4, 12}},
                                       &mob,         1, &visible};
        const cb_chunk_pos *chunks;
        size_t count;
        require(cb_view_cull_region(culler->view, &query, &chunks, &count, NULL));
        assert_false(visible);
        if (y < 50)
            assert_int_equal(count, eye - 4 < 9);
    }
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

/* The second eye is so near a plane of blocks that its beams have no width there. */
TEST(a_query_is_not_misled_by_what_the_last_one_left_in_the_view)
{
    uint16_t roof[CB_CHUNK_ROWS] = {0};
    for (int row = 6 * 16; row < 9 * 16; row++)
        roof[row] = 0xffff;
    const cb_chunk_rows rows[] = {{sizeof *rows, {11, -7, -4}, .opaque = roof},
                                  {sizeof *rows, {11, -7, -2}, .opaque = roof},
                                  {sizeof *rows, {13, -7, 2}, .has_entity = true}};
    cb_scene *scene =
        cb_scene_create(&(cb_scene_setup){sizeof(cb_scene_setup), .max_distance = 7}, NULL);
    cb_view *view = scene ? cb_view_create(scene, NULL) : NULL;
    for (size_t i = 0; i < CB_COUNT_OF(rows); i++)
        require(view && cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows[i], NULL), NULL));
    const cb_region_query queries[] = {{sizeof *queries, 2,
                                        .eyes = {{181.7499952, -103.04906813, -53.7151456},
                                                 {182.9999952, -102.00000023, -53.3884537}}},
                                       {sizeof *queries, 7,
                                        .eyes = {{179.9999987, -106.0000243, -19.000006},
                                                 {179.9999987, -106.0000243, -19.000006}}}};
    const cb_chunk_pos *chunks;
    size_t count;
    for (size_t i = 0; i < CB_COUNT_OF(queries); i++)
        require(cb_view_cull_region(view, &queries[i], &chunks, &count, NULL));
    assert_true(has_chunk(chunks, count, rows[2].pos));
    cb_scene_destroy(scene);
}

TEST(a_region_hides_a_mob_behind_a_wall_and_refuses_what_it_cannot_answer)
{
    cb_random random = {0};
    cb_world *world = maze_make(&random, MIDDLES[0]);
    require(
        cb_world_fill(world, &(cb_block_box){{-9, -9, -9}, {9, 9, 9}}, MAZE_STONE, NULL, NULL) &&
        cb_world_fill(world, &(cb_block_box){{-4, -4, -4}, {4, 4, 4}}, 0, NULL, NULL));
    cb_culler *culler = make_culler(world, "off", 0), *other = cb_culler_create("graph", 5, NULL);
    const cb_box mobs[2] = {{{2, -4, 2}, {3, -2, 3}}, {{20, 0, 0}, {21, 2, 1}}};
    uint8_t visible[2];
    const cb_region_query good = {sizeof good, MAZE_DISTANCE, {{-1, -1, -1}, {1, 1, 1}}, mobs,
                                  2,           visible};
    const cb_chunk_pos *chunks;
    size_t count;
    require(other && cb_view_cull_region(culler->view, &good, &chunks, &count, NULL));
    assert_int_equal(count, 8);
    assert_memory_equal(visible, ((uint8_t[]){1, 0}), 2);

    cb_error error;
    assert_false(cb_view_cull_region(other->view, &good, &chunks, &count, &error));
    assert_int_equal(error.status, CB_ERR_UNSUPPORTED);
    const double sides[] = {-3, NAN, 8, 3e9};
    for (size_t i = 0; i <= CB_COUNT_OF(sides); i++) {
        cb_region_query bad = good;
        if (i < CB_COUNT_OF(sides))
            bad.eyes.max[1] = sides[i];
        else
            bad.distance++;
        assert_false(cb_view_cull_region(culler->view, &bad, &chunks, &count, &error));
    }
    cb_culler_destroy(other);
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

/* ---- Frames ---- */

typedef struct game {
    uint64_t seed;
    int frame;
    cb_random random;
    const int32_t *middle;
    cb_world *world;
    cb_culler *culler;
    cb_truth *truth;

    cb_pose pose;
    double velocity[3], turn[2];
    cb_lens lens;
    cb_camera camera;
    cb_motion motion;      /* the same as the culler's, to know its regions by */
    cb_eye_region planned; /* the last that it may have swept */
    sight last_sight;

    cb_job *job;
    int job_delay;
    pthread_t thread;
    bool on_thread;
    size_t reused_frames, job_count, models_hidden;
    cb_range_shape range;
} game;

static bool chance(game *self, int one_in)
{
    return cb_random_int(&self->random, 1, one_in) == 1;
}

static double spread(game *self, double reach)
{
    return cb_random_real(&self->random, -reach, reach);
}

/* Mostly steady, so that answers are reused. The eye goes through rock as readily as air. */
static void move_camera(game *self)
{
    double *eye[3] = {&self->pose.x, &self->pose.y, &self->pose.z};
    const bool teleport = self->frame == 0 || chance(self, 40),
               steer = teleport || chance(self, 15);
    const bool to_corner = self->planned.cone.distance > 0 && chance(self, 10);
    const double speed = chance(self, 3) ? 0 : chance(self, 3) ? 0.3 : 0.08;
    for (int axis = 0; axis < 3; axis++) {
        if (steer)
            self->velocity[axis] = spread(self, axis == 1 ? speed / 3 : speed);
        *eye[axis] += self->velocity[axis];
        if (teleport)
            *eye[axis] = self->middle[axis] + spread(self, axis == 1 ? 6 : 18);
        else if (to_corner)
            *eye[axis] = (chance(self, 2) ? self->planned.eyes.min : self->planned.eyes.max)[axis];
    }
    for (int i = 0; i < 2 && chance(self, 8); i++)
        self->turn[i] = spread(self, chance(self, 4) ? 25 : 1);
    self->pose.yaw += chance(self, 25) ? spread(self, 180) : self->turn[0];
    self->pose.pitch = fmod(self->pose.pitch + self->turn[1] / 2, 90);
    if (chance(self, 25)) {
        self->pose.roll = chance(self, 2) ? 0 : spread(self, 180);
        self->lens.fov = cb_random_real(&self->random, 20, 130);
    }
    if (chance(self, 25))
        self->lens.distance = cb_random_int(&self->random, 2, MAZE_DISTANCE);
    require(cb_camera_from_pose(&self->camera, &self->pose, &self->lens, NULL));
    require(cb_camera_set_range(&self->camera, self->range, 0, NULL));
    if (chance(self, 8))
        self->camera.near_plane = cb_random_real(&self->random, 0.001, 4);
}

static void set_blocks(game *self, const int32_t corner[3], int32_t size, cb_block block)
{
    cb_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = corner[axis];
        box.max[axis] = corner[axis] + size;
    }
    cb_pos_list changed = {0};
    require(cb_world_fill(self->world, &box, block, &changed, NULL));
    for (size_t i = 0; i < changed.count; i++)
        require(cb_culler_update_chunk(self->culler, self->world, changed.items[i], NULL));
    cb_pos_list_free(&changed);
}

/* Digs, builds or unloads somewhere along a line of sight of the last frame, or behind its end. */
static void edit_world(game *self)
{
    const cb_box at = sight_box(&self->last_sight, cb_random_real(&self->random, 0.1, 1.6));
    int32_t block[3];
    for (int axis = 0; axis < 3; axis++)
        block[axis] = (int32_t)floor(at.min[axis]);
    const cb_chunk_pos pos = chunk_at(block);
    switch (cb_random_int(&self->random, 0, 5)) {
    case 0:
        set_blocks(self, self->last_sight.block, cb_random_int(&self->random, 1, 4), 0);
        break;
    case 1:
        set_blocks(self, block, cb_random_int(&self->random, 1, 9), 0);
        break;
    case 2:
        set_blocks(self, (int32_t[]){16 * pos.x, 16 * pos.y, 16 * pos.z}, 16, 0);
        break;
    case 3:
        require(cb_culler_invalidate(self->culler, pos, chance(self, 2), NULL));
        require(chance(self, 2) || cb_culler_rebuild(self->culler, self->world, pos, NULL));
        break;
    default:
        set_blocks(self, block, cb_random_int(&self->random, 1, 3),
                   chance(self, 2) ? MAZE_STONE : MAZE_GLASS);
    }
}

static void *run_job(void *job)
{
    cb_job_run(job);
    return NULL;
}

static void finish_job(game *self)
{
    if (self->on_thread)
        pthread_join(self->thread, NULL);
    else
        cb_job_run(self->job);
    self->job = NULL;
}

/* A job runs some frames late, or on a thread while the world is edited. */
static void tend_jobs(game *self)
{
    if (self->job && self->job_delay-- == 0)
        finish_job(self);
    cb_job *job = self->job ? NULL : cb_view_take_job(self->culler->view);
    if (!job)
        return;
    self->job = job;
    self->job_count++;
    self->job_delay = chance(self, 8) ? cb_random_int(&self->random, 2, 12) : 0;
    self->on_thread = chance(self, 3);
    require(!self->on_thread || pthread_create(&self->thread, NULL, run_job, job) == 0);
}

static bool is_drawable(const cb_scene *scene, cb_chunk_pos pos)
{
    const cb_held_region *region = cb_map_get(&scene->held.regions, cb_region_of(pos));
    return region && cb_region_bit(region->drawable, cb_region_slot(pos));
}

static void check_truth(game *self, const cb_cull_result *result)
{
    cb_truth_result seen;
    require(cb_truth_cast(self->truth, self->world, &self->camera, &seen, NULL));
    for (size_t i = 0; i < seen.chunks.count; i++)
        if (!has_chunk(result->chunks, result->count, seen.chunks.items[i]))
            fail_msg("seed %d, frame %d: a visible chunk was dropped", (int)self->seed,
                     self->frame);
    for (size_t i = 0; i < result->count; i++)
        if (has_chunk(result->chunks, i, result->chunks[i]) ||
            !is_drawable(self->culler->scene, result->chunks[i]))
            fail_msg("seed %d, frame %d: a chunk is repeated, or gone", (int)self->seed,
                     self->frame);
}

static void check_grazing_rays(game *self, const cb_cull_result *result)
{
    const cb_camera *camera = &self->camera;
    for (int i = 0; i < 24 && is_open(self->world, camera->eye); i++) {
        const sight ray =
            maze_sight(self->world, &self->random, camera->eye, camera->chunk, camera->distance);
        const cb_box box = sight_box(&ray, 0.999);
        const cb_box point = {{box.min[0] + 1e-5, box.min[1] + 1e-5, box.min[2] + 1e-5},
                              {box.max[0] - 1e-5, box.max[1] - 1e-5, box.max[2] - 1e-5}};
        if (!cb_camera_frustum_meets_box(camera, &point))
            continue;
        uint8_t visible;
        cb_view_test_boxes(self->culler->view, &box, 1, &visible);
        if (!visible || (ray.hit && !has_chunk(result->chunks, result->count, chunk_at(ray.block))))
            fail_msg("seed %d, frame %d: a ray's end was hidden", (int)self->seed, self->frame);
        self->last_sight = ray;
    }
}

static uint64_t counter(const game *self, const cb_cull_result *result, const char *name)
{
    const cb_culler_info *info = cb_culler_describe(self->culler);
    size_t i = 0;
    while (i < info->counter_count && strcmp(info->counters[i], name) != 0)
        i++;
    require(i < info->counter_count);
    return result->counters[i];
}

static void play_frame(game *self)
{
    move_camera(self);
    while (self->last_sight.length > 0 && chance(self, 5))
        edit_world(self);
    if (chance(self, 150)) {
        cb_view_reset(self->culler->view);
        self->motion = (cb_motion){0};
    }
    const cb_cull_result *result =
        cb_culler_run(self->culler, &self->camera, (uint64_t)self->frame);
    cb_motion_observe(&self->motion, &self->camera);
    if (counter(self, result, "region_sweeps") &&
        !cb_motion_plan(&self->motion, self->culler->scene->states[0].self, 0,
                        chance(self, 2) ? 1 : 0.5, &self->planned))
        self->planned.cone.distance = 0;
    self->reused_frames += counter(self, result, "reused");
    check_truth(self, result);
    check_grazing_rays(self, result);
    tend_jobs(self);
}

static void play_games(const char *mode)
{
    size_t reused_frames = 0, job_count = 0;
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        game self = {.seed = seed,
                     .random = {seed + strlen(mode) * 1000000},
                     .middle = MIDDLES[seed % 3],
                     .truth = truth,
                     .lens = {70, 48, 27, MAZE_DISTANCE}};
        self.world = maze_make(&self.random, self.middle);
        self.culler = make_culler(self.world, mode, seed);
        for (; self.frame < FRAMES; self.frame++)
            play_frame(&self);
        if (self.job)
            finish_job(&self);
        reused_frames += self.reused_frames;
        job_count += self.job_count;
        cb_culler_destroy(self.culler);
        cb_world_destroy(self.world);
    }
    cb_truth_destroy(truth);
    /* The attacks must leave something to attack. */
    assert_true(reused_frames > seed_count() * FRAMES / 10);
    assert_int_equal(job_count > seed_count() * 5, strcmp(mode, "ahead") == 0);
}

TEST(reuse_never_drops_a_visible_chunk)
{
    play_games("on");
}

TEST(nor_do_jobs_that_finish_late_or_after_an_edit_on_any_thread)
{
    play_games("ahead");
}

/* Aims rays at the corners of every chunk's models. Nothing out of range stops a ray. */
static void check_models(game *self, const cb_cull_result *result)
{
    const cb_camera *camera = &self->camera;
    for (const cb_map_entry *entry = NULL;
         (entry = cb_map_next(&self->culler->scene->overhangs.boxes, entry));) {
        const cb_box *models = entry->value;
        if (!cb_in_range(camera, entry->pos) ||
            has_chunk(result->chunks, result->count, entry->pos))
            continue;
        for (int corner = 0; corner < 8; corner++) {
            cb_box point;
            for (int axis = 0; axis < 3; axis++)
                point.min[axis] = point.max[axis] =
                    corner >> axis & 1 ? models->min[axis] + 1e-4 : models->max[axis] - 1e-4;
            if (!cb_camera_frustum_meets_box(camera, &point))
                continue;
            const sight ray = sight_through(self->world, camera->eye, point.min, camera->distance);
            if (!ray.hit || ray.length > 1 || !cb_in_range(camera, chunk_at(ray.block)))
                fail_msg("seed %d, frame %d: a model in sight lost its chunk", (int)self->seed,
                         self->frame);
            self->models_hidden++;
        }
    }
}

TEST(a_model_in_sight_keeps_its_chunk_while_the_eye_moves_and_the_world_changes)
{
    static const float OVERHANGS[] = {0.1F, 0.9F, 3, 20};
    size_t models_hidden = 0;
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        game self = {.seed = seed,
                     .random = {seed},
                     .middle = MIDDLES[seed / 2 % 3],
                     .lens = {70, 48, 27, MAZE_DISTANCE},
                     .range = (cb_range_shape)(seed % 3)};
        self.world = maze_make(&self.random, self.middle);
        require(cb_world_set_overhang(self.world, MAZE_GLASS, OVERHANGS[seed % 4], NULL));
        self.culler = make_culler(self.world, seed % 5 ? "on" : "off", seed);
        for (; self.frame < FRAMES; self.frame++) {
            move_camera(&self);
            if (self.last_sight.length > 0 && chance(&self, 10))
                edit_world(&self);
            const cb_cull_result *result = cb_culler_run(self.culler, &self.camera, 0);
            for (size_t i = 0; i < result->count; i++)
                assert_false(has_chunk(result->chunks, i, result->chunks[i]));
            if (!is_open(self.world, self.camera.eye))
                continue;
            check_models(&self, result);
            self.last_sight = maze_sight(self.world, &self.random, self.camera.eye,
                                         self.camera.chunk, self.camera.distance);
        }
        models_hidden += self.models_hidden;
        cb_culler_destroy(self.culler);
        cb_world_destroy(self.world);
    }
    assert_true(models_hidden > seed_count() * FRAMES);
}

/* A hole is dug in a sealed room. Before the next frame, so many chunks change out of range that
 * the log of changes no longer holds the hole. */
TEST(an_answer_ends_when_the_log_of_changes_overflows)
{
    game self = {.random = {1}};
    self.world = maze_make(&self.random, MIDDLES[0]);
    self.culler = make_culler(self.world, "on", 0);
    set_blocks(&self, (int32_t[]){-32, -32, -32}, 80, 0);
    set_blocks(&self, (int32_t[]){-9, -9, -9}, 18, MAZE_STONE);
    set_blocks(&self, (int32_t[]){-4, -4, -4}, 8, 0);
    set_blocks(&self, (int32_t[]){0, 0, 40}, 2, MAZE_GLASS);
    const cb_chunk_pos outside = {0, 0, 2};
    require(cb_camera_from_pose(&self.camera, &(cb_pose){0.5, 0.5, 0.5, 0, 0, 0},
                                &(cb_lens){70, 48, 27, MAZE_DISTANCE}, NULL));
    const cb_cull_result *result;
    for (int frame = 0; frame < 3; frame++)
        result = cb_culler_run(self.culler, &self.camera, 0);
    assert_true(counter(&self, result, "reused"));
    assert_false(has_chunk(result->chunks, result->count, outside));
    set_blocks(&self, (int32_t[]){-2, -2, 4}, 5, 0);
    for (int i = 0; i < CB_LOGGED_CHANGES; i++)
        require(cb_culler_invalidate(self.culler, (cb_chunk_pos){100 + i, 0, 0}, false, NULL));
    result = cb_culler_run(self.culler, &self.camera, 0);
    assert_true(has_chunk(result->chunks, result->count, outside));
    cb_culler_destroy(self.culler);
    cb_world_destroy(self.world);
}

/* A player who stands in a sealed room. */
TEST(only_opening_a_block_in_sight_or_building_nearby_ends_an_answer)
{
    game self = {
        .random = {1}, .pose = {0.5, 0.5, 0.5, 0, 0, 0}, .lens = {70, 48, 27, MAZE_DISTANCE}};
    self.world = maze_make(&self.random, MIDDLES[0]);
    self.culler = make_culler(self.world, "on", 0);
    set_blocks(&self, (int32_t[]){-9, -9, -9}, 18, MAZE_STONE);
    set_blocks(&self, (int32_t[]){-4, -4, -4}, 8, 0);
    static const struct {
        int32_t corner[3], size;
        cb_block block;
        double yaw, fov;
        int32_t distance;
        bool reused;
    } STEPS[] = {
        {{0}, 0, 0, 0, 70, 4, false},               /* a plain sweep, with no motion to go by */
        {{0}, 0, 0, 0, 70, 4, false},               /* the region's */
        {{0, -30, 50}, 6, 0, 0, 70, 4, true},       /* digging out of sight */
        {{0, 0, 2}, 1, MAZE_GLASS, 0, 70, 4, true}, /* something new in sight */
        {{0}, 0, 0, 0, 30, 3, true},                /* a zoom, and a shorter range */
        {{0}, 0, 0, 15, 30, 4, true},               /* a turn within the cone */
        {{0}, 0, 0, 0, 70, 4, true},
        {{0}, 0, 0, 0, 70, 4, true},
        {{0, 0, 4}, 1, 0, 0, 70, 4, false}, /* digging in sight */
        {{0}, 0, 0, 0, 70, 4, true},
        {{0, 0, 4}, 1, MAZE_STONE, 0, 70, 4, false}, /* a block that may hide much */
        {{0}, 0, 0, 0, 70, 4, true},
        {{0}, 0, 0, 0, 70, 5, false}, /* a longer range */
    };
    for (size_t i = 0; i < CB_COUNT_OF(STEPS); i++) {
        if (STEPS[i].size)
            set_blocks(&self, STEPS[i].corner, STEPS[i].size, STEPS[i].block);
        self.pose.yaw = STEPS[i].yaw;
        self.lens.fov = STEPS[i].fov;
        self.lens.distance = STEPS[i].distance;
        require(cb_camera_from_pose(&self.camera, &self.pose, &self.lens, NULL));
        if (counter(&self, cb_culler_run(self.culler, &self.camera, i), "reused") !=
            STEPS[i].reused)
            fail_msg("step %zu", i);
    }
    cb_culler_destroy(self.culler);
    cb_world_destroy(self.world);
}

/* The job is never run, so it holds its version of the scene until the scene gives up on it. */
TEST(a_job_that_is_not_run_neither_blocks_changes_nor_hoards_memory)
{
    game self = {
        .random = {2}, .pose = {0.5, 30, 0.5, 0, 0, 0}, .lens = {70, 48, 27, MAZE_DISTANCE}};
    self.world = maze_make(&self.random, MIDDLES[0]);
    self.culler = make_culler(self.world, "ahead", 0);
    for (int round = 0; round < 2; round++) {
        for (int frame = 0; frame < 40 && !self.job; frame++) {
            self.pose.x += 0.1;
            require(cb_camera_from_pose(&self.camera, &self.pose, &self.lens, NULL));
            cb_culler_run(self.culler, &self.camera, 0);
            self.job = cb_view_take_job(self.culler->view);
        }
        require(self.job);
        const size_t before = cb_scene_memory(self.culler->scene);
        size_t most = 0;
        for (int i = 0; i < 6000; i++) {
            require(cb_culler_rebuild(self.culler, self.world, (cb_chunk_pos){0, -1, 0}, NULL));
            most = CB_MAX(most, cb_scene_memory(self.culler->scene));
        }
        assert_true(most > before + 1000000);
        assert_true(cb_scene_memory(self.culler->scene) < before + 300000);
        finish_job(&self);
    }
    cb_culler_destroy(self.culler);
    cb_world_destroy(self.world);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_keeps_all_that_any_eye_in_it_sees),
        cmocka_unit_test(eyes_in_rock_see_nothing_and_an_eye_plus_and_minus_4_is_never_refused),
        cmocka_unit_test(a_query_is_not_misled_by_what_the_last_one_left_in_the_view),
        cmocka_unit_test(a_region_hides_a_mob_behind_a_wall_and_refuses_what_it_cannot_answer),
        cmocka_unit_test(reuse_never_drops_a_visible_chunk),
        cmocka_unit_test(nor_do_jobs_that_finish_late_or_after_an_edit_on_any_thread),
        cmocka_unit_test(
            a_model_in_sight_keeps_its_chunk_while_the_eye_moves_and_the_world_changes),
        cmocka_unit_test(an_answer_ends_when_the_log_of_changes_overflows),
        cmocka_unit_test(only_opening_a_block_in_sight_or_building_nearby_ends_an_answer),
        cmocka_unit_test(a_job_that_is_not_run_neither_blocks_changes_nor_hoards_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
