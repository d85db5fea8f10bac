/* Cullers against the ray caster, on seeded random mixes of levels: with gaps, overlaps, seams of
 * both kinds, and parents that swap with their children as the camera moves.
 *
 * The reference knows nothing of nodes. It traces each level as a world of chunks, with a camera
 * that this file scales, and takes the nearest face of any. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/node.h"
#include "base/world/snapshot.h"
#include "support/unit.h"
#include "tool/score/truth/truth.h"
#include "unit/property/scenario.h"

#define FRAMES 8
#define QUICK_FRAMES 96
#define WIDTH_PX 160
#define HEIGHT_PX 90
#define PIXELS (WIDTH_PX * HEIGHT_PX)
#define BOXES 60

static const char *const SPECS[] = {"beam", "beam:reuse=on", "beam:quality=fast,reuse=ahead",
                                    "graph+beam", "raster"};
#define CULLERS CB_COUNT_OF(SPECS)

typedef struct mix {
    uint64_t seed;
    cb_random random;
    int top_level;
    double widths; /* as for --lod */
    bool overlaps, has_gaps, has_solid_seams, has_buildings;
    int32_t origin[3]; /* in blocks */

    /* Each level's nodes as chunks. With solid seams, some are there only to give borders. */
    cb_world *worlds[CB_LEVELS];
    cb_pos_list held; /* the nodes that the scenes have, sorted */
    cb_scene *scenes[CULLERS];
    cb_view *views[CULLERS];
    cb_shadow *shadows[CULLERS];
    cb_truth *truth;

    cb_camera camera;
    cb_hit nearest[PIXELS];
    cb_pos_list seen;
} mix;

/* What all the mixes have shown, to be sure that they test something. */
static struct {
    size_t seen, candidates, kept, reused, boxes_hidden, floors, casters;
} totals;

#define check(self, condition, spec)                                                           \
    do {                                                                                       \
        if (!(condition))                                                                      \
            fail_msg("seed %llu, %s: %s", (unsigned long long)(self)->seed, spec, #condition); \
    } while (0)

/* ---- Nodes ---- */

static uint64_t hash_of(const mix *self, cb_chunk_pos pos, uint64_t use)
{
    return cb_mix64(
        cb_mix64(cb_mix64(cb_mix64(self->seed + use) + (uint32_t)pos.x) + (uint32_t)pos.y) +
        (uint32_t)pos.z);
}

/* Hills of every size, so that each level has some that hide the next. */
static double ground_at(const mix *self, double x, double z)
{
    double height = self->origin[1];
    for (int level = 0; level <= self->top_level; level++) {
        const double wave = 12 << level, phase = (double)(self->seed % 97) * (level + 1);
        height += 0.3 * wave * sin((x - self->origin[0]) / wave + phase) *
                  cos((z - self->origin[2]) / wave + 2 * phase);
    }
    return height;
}

static void add_box(cb_block *cells, cb_random *random, cb_block block)
{
    int32_t min[3], max[3];
    for (int a = 0; a < 3; a++) {
        min[a] = cb_random_int(random, -4, 15);
        max[a] = min[a] + (one_in(random, 3) ? 1 : cb_random_int(random, 1, 20));
    }
    for (int32_t y = CB_MAX(min[1], 0); y < CB_MIN(max[1], 16); y++)
        for (int32_t z = CB_MAX(min[2], 0); z < CB_MIN(max[2], 16); z++)
            for (int32_t x = CB_MAX(min[0], 0); x < CB_MIN(max[0], 16); x++)
                cells[cb_block_index(x, y, z)] = block;
}

static void make_node(mix *self, cb_chunk_pos node)
{
    cb_world *world = self->worlds[cb_node_level(node)];
    const cb_box box = cb_node_box(node);
    const double cell = cb_node_width(node) / 16.0;
    if (cb_world_chunk(world, cb_node_place(node)))
        return;
    cb_block cells[CB_CHUNK_BLOCKS] = {0};
    for (int i = 0; i < CB_CHUNK_ROWS; i++) {
        const int x = i % 16, z = i / 16;
        const double top =
            (ground_at(self, box.min[0] + x * cell, box.min[2] + z * cell) - box.min[1]) / cell;
        for (int y = 0; y < 16 && y < top; y++)
            cells[cb_block_index(x, y, z)] = STONE;
    }
    cb_random random = {hash_of(self, node, 1)};
    while (self->has_buildings && one_in(&random, 3))
        add_box(cells, &random, (cb_block)cb_random_int(&random, AIR, GLASS));
    require(cb_world_set_chunk(world, cb_node_place(node), cells, false, NULL));
}

static void choose(mix *self, cb_chunk_pos node, cb_pos_list *chosen)
{
    const cb_box box = cb_node_box(node);
    const int level = cb_node_level(node);
    const double width = cb_node_width(node);
    const double ground = ground_at(self, box.min[0] + width / 2, box.min[2] + width / 2);
    if (box.min[1] > ground + 1.5 * width || box.max[1] < ground - 1.5 * width)
        return;
    double gap = 0;
    for (int a = 0; a < 3; a++)
        gap = fmax(gap, fmax(box.min[a] - self->camera.eye[a], self->camera.eye[a] - box.max[a]));
    const uint64_t luck = hash_of(self, node, 2) % 32;
    const bool splits =
        level > 0 && gap < self->widths * width / 2 * (luck < 2 ? (double)luck * 1.5 : 1);
    if ((!splits || (self->overlaps && luck > 28)) && !(self->has_gaps && luck == 10))
        require(cb_pos_list_push(chosen, node));
    const cb_chunk_pos at = cb_node_place(node);
    for (int i = 0; splits && i < 8; i++)
        choose(self,
               cb_node(level - 1, 2 * at.x + (i & 1), 2 * at.y + (i >> 1 & 1), 2 * at.z + (i >> 2)),
               chosen);
}

static uint64_t handle_of(cb_chunk_pos node)
{
    return (uint64_t)(uint32_t)node.y << 32 | (uint32_t)(31 * node.x + node.z);
}

static void send_node(mix *self, cb_chunk_pos node)
{
    const cb_neighbourhood around =
        cb_world_neighbourhood(self->worlds[cb_node_level(node)], cb_node_place(node));
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, &around);
    cb_chunk_rows rows =
        around.centre ? cb_snapshot_rows(&snapshot) : (cb_chunk_rows){.size = sizeof rows};
    rows.pos = node;
    rows.handle = handle_of(node);
    for (size_t i = 0; i < CULLERS; i++)
        require(cb_scene_commit(self->scenes[i],
                                cb_scene_prepare_rows(self->scenes[i], &rows, NULL), NULL));
}

static void follow_camera(mix *self)
{
    cb_pos_list chosen = {0}, changed = {0};
    const cb_chunk_pos top = cb_place_at_level(self->camera.chunk, self->top_level);
    for (int i = 0; i < 125; i++)
        choose(
            self,
            cb_node(self->top_level, top.x + i % 5 - 2, top.y + i / 5 % 5 - 2, top.z + i / 25 - 2),
            &chosen);
    cb_pos_list_sort(&chosen);
    for (size_t i = 0; i < self->held.count + chosen.count; i++) {
        const bool was_held = i < self->held.count;
        const cb_chunk_pos node =
            was_held ? self->held.items[i] : chosen.items[i - self->held.count];
        if (cb_pos_list_has(was_held ? &chosen : &self->held, node))
            continue;
        for (size_t k = 0; was_held && k < CULLERS; k++)
            cb_scene_remove(self->scenes[k], node);
        if (was_held && !self->has_solid_seams)
            require(cb_world_set_chunk(self->worlds[cb_node_level(node)], cb_node_place(node), NULL,
                                       false, NULL));
        if (!was_held)
            make_node(self, node);
        require(cb_pos_list_push(&changed, node));
        for (int side = 0; side < CB_SIDES; side++) {
            if (self->has_solid_seams && !was_held)
                make_node(self, cb_pos_step(node, side));
            require(cb_pos_list_push(&changed, cb_pos_step(node, side)));
        }
    }
    cb_pos_list_sort(&changed);
    for (size_t i = 0; i < changed.count; i++)
        if (cb_pos_list_has(&chosen, changed.items[i]))
            send_node(self, changed.items[i]);
    cb_pos_list_free(&changed);
    cb_pos_list_free(&self->held);
    self->held = chosen;
}

/* ---- The reference ---- */

static cb_camera scaled_camera(const cb_camera *camera, int level)
{
    const double cell = 1 << level;
    cb_camera own = *camera;
    int32_t *chunk[3] = {&own.chunk.x, &own.chunk.y, &own.chunk.z};
    for (int a = 0; a < 3; a++) {
        own.eye[a] /= cell;
        *chunk[a] = (int32_t)floor(own.eye[a] / 16);
    }
    own.near_plane /= cell;
    own.range_blocks /= cell;
    own.distance = (int32_t)ceil(own.distance / cell);
    if (own.kind & CB_CAMERA_ORTHOGRAPHIC) {
        own.tan_half_x /= cell;
        own.tan_half_y /= cell;
    }
    return own;
}

/* Traces one level. Depths become blocks, and a hit's block is its cell's own coordinates. */
static void trace_level(mix *self, int level, cb_hit *opaque, cb_hit *clear)
{
    const cb_camera camera = scaled_camera(&self->camera, level);
    const int32_t home[3] = {camera.chunk.x, camera.chunk.y, camera.chunk.z};
    cb_pos_list in_range = {0};
    for (size_t i = 0; i < self->held.count; i++) {
        const cb_chunk_pos node = self->held.items[i];
        if (cb_node_level(node) == level && cb_in_range(&camera, cb_node_place(node)))
            require(cb_pos_list_push(&in_range, cb_node_place(node)));
    }
    require(
        cb_truth_trace(self->truth, self->worlds[level], &camera, &in_range, opaque, clear, NULL));
    for (int i = 0; i < 2 * PIXELS; i++) {
        cb_hit *hit = i < PIXELS ? &opaque[i] : &clear[i - PIXELS];
        hit->depth *= (float)(1 << level);
        hit->level = (uint8_t)level;
        for (int a = 0; a < 3; a++)
            hit->block[a] += 16 * home[a];
    }
    cb_pos_list_free(&in_range);
}

static cb_chunk_pos node_of(const cb_hit *hit)
{
    return cb_node(hit->level, hit->block[0] >> 4, hit->block[1] >> 4, hit->block[2] >> 4);
}

static void trace(mix *self)
{
    static cb_hit opaque[PIXELS], clear[CB_LEVELS][PIXELS];
    for (int level = 0; level <= self->top_level; level++) {
        trace_level(self, level, opaque, clear[level]);
        for (int i = 0; i < PIXELS; i++)
            if (level == 0 || opaque[i].depth < self->nearest[i].depth)
                self->nearest[i] = opaque[i];
    }
    self->seen.count = 0;
    for (int i = 0; i < PIXELS; i++) {
        if (isfinite(self->nearest[i].depth))
            require(cb_pos_list_push(&self->seen, node_of(&self->nearest[i])));
        for (int level = 0; level <= self->top_level; level++)
            if (clear[level][i].depth < self->nearest[i].depth)
                require(cb_pos_list_push(&self->seen, node_of(&clear[level][i])));
    }
    cb_pos_list_sort(&self->seen);
    totals.seen += self->seen.count;
}

/* ---- Checks ---- */

static cb_ray random_ray(mix *self, int *pixel)
{
    *pixel = cb_random_int(&self->random, 0, PIXELS - 1);
    cb_ray ray = cb_ray_of_pixel(&self->camera, (cb_pixel){*pixel % WIDTH_PX, *pixel / WIDTH_PX});
    const int32_t home[3] = {self->camera.chunk.x, self->camera.chunk.y, self->camera.chunk.z};
    for (int a = 0; a < 3; a++)
        ray.origin[a] += 16.0 * home[a];
    return ray;
}

/* The depths between which a ray is in a box. False unless it goes well through it. */
static bool cross_box(const cb_ray *ray, const cb_box *box, double *from, double *to)
{
    *from = ray->start;
    *to = INFINITY;
    for (int a = 0; a < 3; a++) {
        const double low = (box->min[a] - ray->origin[a]) / ray->direction[a],
                     high = (box->max[a] - ray->origin[a]) / ray->direction[a];
        *from = fmax(*from, fmin(low, high));
        *to = fmin(*to, fmax(low, high));
    }
    return *from + 1e-3 < *to;
}

static void check_order(mix *self, const cb_chunk_pos *nodes, size_t count, const char *spec)
{
    for (int i = 0, pixel; i < 10; i++) {
        const cb_ray ray = random_ray(self, &pixel);
        double farthest = -INFINITY, from, to;
        for (size_t k = 0; k < count; k++) {
            const cb_box box = cb_node_box(nodes[k]);
            if (!cross_box(&ray, &box, &from, &to))
                continue;
            check(self, to > farthest, spec);
            farthest = fmax(farthest, from);
        }
    }
}

/* Boxes round points that a ray reaches must show. Those behind are only counted. */
static void check_boxes(mix *self, const cb_view *view, const char *spec)
{
    for (int i = 0, pixel; i < BOXES; i++) {
        const cb_ray ray = random_ray(self, &pixel);
        const double stop = fmin(self->nearest[pixel].depth, 16.0 * self->camera.distance);
        const double depth = stop * (i % 3 == 0   ? 3
                                     : i % 3 == 1 ? 0.999
                                                  : cb_random_real(&self->random, 0, 1));
        const double size =
            one_in(&self->random, 2) ? 0.01 : cb_random_real(&self->random, 0, 0.2 * stop);
        cb_box point, box;
        for (int a = 0; a < 3; a++) {
            point.min[a] = point.max[a] = ray.origin[a] + depth * ray.direction[a];
            box.min[a] = point.min[a] - size * cb_random_real(&self->random, 0, 1);
            box.max[a] = box.min[a] + size;
        }
        if (!(depth > ray.start) || !cb_camera_range_holds_box(&self->camera, &point))
            continue;
        uint8_t visible;
        cb_view_test_boxes(view, &box, 1, &visible);
        check(self, visible || depth > stop, spec);
        totals.boxes_hidden += !visible;
    }
}

static void check_floors(mix *self, const cb_chunk_pos *nodes, const uint8_t *floors, size_t count,
                         const char *spec)
{
    cb_map floor_of = {0};
    for (size_t i = 0; floors && i < count; i++) {
        require(cb_map_put(&floor_of, nodes[i], (void *)&floors[i]));
        totals.floors += floors[i] > 0 && cb_node_level(nodes[i]) > 0;
    }
    for (int i = 0; floors && i < PIXELS; i++) {
        const cb_hit *hit = &self->nearest[i];
        const uint8_t *floor = isfinite(hit->depth) ? cb_map_get(&floor_of, node_of(hit)) : NULL;
        check(self, !floor || (hit->block[1] & 15) >= *floor, spec);
    }
    cb_map_free(&floor_of);
}

static void check_holds(mix *self, const cb_chunk_pos *nodes, size_t count, const uint64_t *handles,
                        const cb_pos_list *wanted, const char *spec)
{
    cb_pos_list kept = {0};
    for (size_t i = 0; i < count; i++) {
        check(self,
              cb_pos_list_has(&self->held, nodes[i]) && cb_node_in_range(&self->camera, nodes[i]),
              spec);
        check(self, handles[i] == handle_of(nodes[i]), spec);
        require(cb_pos_list_push(&kept, nodes[i]));
    }
    cb_pos_list_sort(&kept);
    check(self, kept.count == count, spec);
    for (size_t i = 0; i < wanted->count; i++)
        check(self, cb_pos_list_has(&kept, wanted->items[i]), spec);
    cb_pos_list_free(&kept);
}

static void check_view(mix *self, size_t culler)
{
    cb_view *view = self->views[culler];
    const cb_chunk_pos *nodes;
    size_t count;
    require(cb_view_cull(view, &self->camera, &nodes, &count, NULL));
    for (cb_job *job; (job = cb_view_take_job(view));)
        cb_job_run(job);
    check_holds(self, nodes, count, cb_view_handles(view), &self->seen, SPECS[culler]);
    check_order(self, nodes, count, SPECS[culler]);
    check_floors(self, nodes, cb_view_floors(view), count, SPECS[culler]);
    check_boxes(self, view, SPECS[culler]);
    if (self->camera.kind != 0)
        return;
    totals.kept += culler == 0 ? count : 0;
    totals.candidates += culler == CULLERS - 1 ? count : 0;
    /* A reused answer, at every level, marches no wedge. */
    const cb_culler_info *info = cb_scene_describe(self->scenes[culler]);
    for (size_t i = 0; culler == 1 && i < info->counter_count; i++)
        if (strcmp(info->counters[i], "wedge_tiles") == 0)
            totals.reused += cb_view_result(view)->counters[i] == 0 && count > 100;
}

/* The ray caster takes nodes that do not overlap. It must agree with the reference, and then it is
 * the judge of shadows. */
static void check_with_nodes(mix *self, size_t cullers)
{
    cb_world *world = cb_world_copy(&(cb_world){.blocks = self->worlds[0]->blocks});
    require(world);
    for (size_t i = 0; i < self->held.count; i++) {
        const cb_chunk_pos node = self->held.items[i];
        const cb_chunk *chunk =
            cb_world_chunk(self->worlds[cb_node_level(node)], cb_node_place(node));
        require(cb_world_put_chunk(world, node, cb_chunk_retain(chunk), NULL));
    }
    cb_truth_result found;
    require(cb_truth_cast(self->truth, world, &self->camera, &found, NULL));
    for (size_t i = 0; i < self->seen.count; i++)
        check(self, cb_pos_list_has(&found.chunks, self->seen.items[i]), "the ray caster");
    /* The reference finds only the first clear face of each level. */
    check(self, self->has_buildings || found.chunks.count == self->seen.count, "the ray caster");

    const cb_sun sun = {.size = sizeof sun,
                        .toward = {self->seed % 2 ? 0.48 : -0.48, self->seed % 3 ? 0.6 : 0.64,
                                   self->seed % 3 ? 0.64 : -0.6}};
    require(cb_truth_cast_shadows(self->truth, world, &self->camera, sun.toward, &found, NULL));
    totals.casters += found.chunks.count;
    for (size_t i = 0; i < cullers; i++) {
        const cb_chunk_pos *nodes;
        size_t count;
        require(cb_shadow_cull(self->shadows[i], &sun, &nodes, &count, NULL));
        check_holds(self, nodes, count, cb_shadow_handles(self->shadows[i]), &found.chunks,
                    SPECS[i]);
    }
    cb_world_destroy(world);
}

/* ---- Mixes ---- */

static void start_mix(mix *self, uint64_t seed)
{
    static const int32_t OFFSETS[] = {0, 0, -77, 20000000, -999000000};
    *self = (mix){.seed = seed, .random = {cb_mix64(seed)}};
    cb_random *random = &self->random;
    self->top_level = one_in(random, 6) ? 10 : cb_random_int(random, 1, 5);
    self->widths = cb_random_real(random, 1, self->top_level > 5 ? 3 : 5);
    self->overlaps = one_in(random, 3);
    self->has_gaps = one_in(random, 3);
    self->has_solid_seams = one_in(random, 4);
    self->has_buildings = one_in(random, 2);
    for (int a = 0; a < 3; a++)
        self->origin[a] = PICK(random, OFFSETS);
    for (int level = 0; level <= self->top_level; level++) {
        cb_world *world = self->worlds[level] = cb_world_create();
        cb_block block;
        require(world && cb_world_add_block(world, "stone", CB_OPAQUE, &block, NULL) &&
                cb_world_add_block(world, "brick", CB_OPAQUE, &block, NULL) &&
                cb_world_add_block(world, "glass", CB_CLEAR, &block, NULL));
    }
    require((self->truth = cb_truth_create(&(cb_truth_options){.threads = 1})));
    for (size_t i = 0; i < CULLERS; i++) {
        const cb_scene_setup setup = {.size = sizeof setup, .max_distance = 1, .spec = SPECS[i]};
        require((self->scenes[i] = cb_scene_create(&setup, NULL)));
        require((self->views[i] = cb_view_create(self->scenes[i], NULL)));
        require((self->shadows[i] = cb_shadow_create(self->views[i], NULL)));
    }
}

static void end_mix(mix *self)
{
    for (size_t i = 0; i < CULLERS; i++)
        cb_scene_destroy(self->scenes[i]);
    for (int level = 0; level <= self->top_level; level++)
        cb_world_destroy(self->worlds[level]);
    cb_truth_destroy(self->truth);
    cb_pos_list_free(&self->held);
    cb_pos_list_free(&self->seen);
}

static void aim(mix *self, const cb_pose *pose, const cb_lens *lens)
{
    cb_camera *camera = &self->camera;
    if (self->seed % 13 == 5)
        require(cb_camera_orthographic(camera, pose, lens, 20 << self->top_level, NULL));
    else
        require(cb_camera_from_pose(camera, pose, lens, NULL));
    if (self->seed % 4 == 1)
        require(cb_camera_set_range(
            camera, self->seed % 8 == 1 ? CB_RANGE_CYLINDER : CB_RANGE_SPHERE, 0, NULL));
    if (self->seed % 13 == 7) {
        const double *ahead = camera->forward;
        const double point[3] = {pose->x + 70 * ahead[0], pose->y + 70 * ahead[1],
                                 pose->z + 70 * ahead[2]};
        require(cb_camera_set_near_plane(camera, (double[]){ahead[0], ahead[1] + 0.3, ahead[2]},
                                         point, NULL));
    }
}

/* The camera creeps, so that answers are reused, and now and then it jumps. */
static void play_mix(mix *self)
{
    static const double HEIGHTS[] = {1.6, 1.6, 1.6, 8, 60, 3000, -3};
    cb_random *random = &self->random;
    const int32_t distance = cb_random_int(random, 1 << self->top_level >> 1, 3 << self->top_level);
    const cb_lens lens = {cb_random_real(random, 10, 110), WIDTH_PX, HEIGHT_PX, distance};
    cb_pose pose = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % 4 == 0) {
            pose.x = self->origin[0] + cb_random_real(random, -40, 40);
            pose.z = self->origin[2] + cb_random_real(random, -40, 40);
            const double height = PICK(random, HEIGHTS);
            pose.y = ground_at(self, pose.x, pose.z) + fmin(height, 8 * distance);
            pose.yaw = cb_random_real(random, 0, 360);
            pose.pitch = cb_random_real(random, -15, height > 100 ? 90 : 15);
        }
        pose.x += 0.03;
        pose.yaw += 0.2;
        aim(self, &pose, &lens);
        if (frame % 4 == 3 && one_in(random, 2))
            self->widths *= 0.8; /* Nodes swap while an answer is in use. */
        follow_camera(self);
        trace(self);
        const size_t cullers = self->camera.kind == 0 ? CULLERS : 3;
        for (size_t i = 0; i < cullers; i++) {
            require(cb_scene_set_distance(self->scenes[i], distance, NULL));
            check_view(self, i);
        }
        if (frame % 4 == 1 && !self->overlaps && !self->has_solid_seams)
            check_with_nodes(self, cullers);
    }
}

TEST(no_mix_of_levels_loses_a_node_a_box_a_floor_or_a_caster)
{
    static mix self;
    const uint64_t first = scenario_setting("CB_PROPERTY_SEED", 1);
    const uint64_t frames = scenario_setting("CB_PROPERTY_FRAMES", QUICK_FRAMES);
    for (uint64_t i = 0; i * FRAMES < frames; i++) {
        start_mix(&self, first + i);
        play_mix(&self);
        end_mix(&self);
    }
    print_message("%zu nodes seen, and %zu kept of %zu; %zu answers reused, %zu boxes hidden, %zu "
                  "floors and %zu casters\n",
                  totals.seen, totals.kept, totals.candidates, totals.reused, totals.boxes_hidden,
                  totals.floors, totals.casters);
    if (frames >= QUICK_FRAMES)
        assert_true(totals.seen > 0 && 3 * totals.kept < 2 * totals.candidates &&
                    totals.reused > 0 && totals.boxes_hidden > 0 && totals.floors > 0 &&
                    totals.casters > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_mix_of_levels_loses_a_node_a_box_a_floor_or_a_caster)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
