/* The skyline against exact rays. Each stack has one target block as its only surface, so no chunk
 * is kept by luck. Rays in doubles are aimed at every target that the sweep dropped, most of them
 * within 1e-6 of its edges. CB_RAY_WORLDS and CB_RAY_SEED choose the worlds. */
#include <math.h>
#include <string.h>

#include "base/cpu.h"
#include "base/vector.h"
#include "lib/cull/beam/sweeper.h"
#include "lib/view/camera.h"
#include "support/unit.h"
#include "tool/system/random.h"

enum { SIDE = 14, LEVELS = 5, WIDE = 16 * SIDE, TALL = 16 * LEVELS, STACKS = SIDE * SIDE };
#define FRAMES 40

static bool rock[WIDE][WIDE][TALL]; /* by x, z and y */
static int targets[STACKS][3];
static cb_random dice;
static cb_error error;

static int roll(int sides)
{
    return cb_random_int(&dice, 0, sides - 1);
}

static double between(double low, double high)
{
    return cb_random_real(&dice, low, high);
}

static bool is_rock(const int at[3])
{
    return at[0] >= 0 && at[0] < WIDE && at[1] >= 0 && at[1] < TALL && at[2] >= 0 && at[2] < WIDE &&
           rock[at[0]][at[2]][at[1]];
}

/* ---- Worlds ---- */

static void fill(int x0, int y0, int z0, int width, int height, int depth, bool value)
{
    for (int x = CB_MAX(x0, 0); x < CB_MIN(x0 + width, WIDE); x++)
        for (int z = CB_MAX(z0, 0); z < CB_MIN(z0 + depth, WIDE); z++)
            for (int y = CB_MAX(y0, 0); y < CB_MIN(y0 + height, TALL); y++)
                rock[x][z][y] = value;
}

enum { HOUSE, WALL, SLAB, CAVE, RUBBLE, KINDS };

static void build(int kind)
{
    const int x = roll(WIDE), z = roll(WIDE), y = 8 + roll(30);
    const int width = 3 + roll(20), depth = 3 + roll(20);
    const double angle = between(0, 7);
    if (kind == HOUSE) {
        fill(x, 0, z, width, y + 12, depth, true);
        for (int storey = 14; storey < y + 8; storey += 4)
            fill(x + 1, storey, z + 1, width - 2, 3, depth - 2, false);
    }
    for (int i = kind == HOUSE ? roll(60) : 0; i > 0; i--) {
        const int sill = 14 + roll(y), size = 1 + roll(2), along = roll(23), far = roll(2);
        fill(x + along % width, sill, z + far * (depth - 1), size, 1 + i % 2, 1, false);
        fill(x + far * (width - 1), sill, z + along % depth, 1, 1 + i % 2, size, false);
    }
    for (int i = 0; kind == WALL && i < 3 * width; i++) {
        const int at_x = x + (int)(i * cos(angle)), at_z = z + (int)(i * sin(angle));
        fill(at_x, 0, at_z, 1, y, 1, true);
        fill(at_x, roll(200), at_z, 1, 1, 1, false);
    }
    if (kind == SLAB || kind == CAVE)
        fill(x, kind == SLAB ? y + 12 : y / 2, z, width, 1 + roll(kind == SLAB ? 24 : 4), depth,
             kind == SLAB);
    for (int i = 0; kind == RUBBLE && i < 300; i++) {
        const int place = roll(width * depth * 12);
        fill(x + place % width, y + place / width % 12, z + place / width / 12, 1, 1, 1, i % 4);
    }
}

static void commit_stack(cb_beam_scene *scene, int stack)
{
    const int x0 = stack % SIDE * 16, z0 = stack / SIDE * 16;
    int *target = targets[stack];
    target[0] = x0 + roll(16);
    target[1] = 8 + roll(stack % 3 ? 16 : 60);
    target[2] = z0 + roll(16);
    while (stack % 2 && target[1] < TALL - 1 && rock[target[0]][target[2]][target[1] + 1])
        target[1]++;
    for (int level = 0; level < LEVELS; level++) {
        cb_snapshot snapshot = {0};
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
            const int x = i / 256, z = i / 16 % 16, y = i % 16;
            snapshot.opaque[16 * y + z] |= rock[x0 + x][z0 + z][16 * level + y] << x;
            snapshot.has_faces |= snapshot.opaque[16 * y + z] != 0;
        }
        if (target[1] / 16 == level) {
            snapshot.surface[target[1] % 16 * 16 + target[2] % 16] = 1 << target[0] % 16;
            snapshot.has_faces = true;
        }
        void *data;
        require(cb_beam_prepare(scene, &snapshot, &data));
        require(cb_beam_commit(scene, (cb_chunk_pos){x0 / 16, level, z0 / 16}, data, true));
    }
}

static void make_world(cb_beam_scene *scene, int seed)
{
    memset(rock, 0, sizeof rock);
    const int hills = seed % 2 * roll(12);
    for (int x = 0; x < WIDE; x++)
        for (int z = 0; z < WIDE; z++)
            fill(x, 0, z, 1, 14 + (int)(hills * sin(x * 0.07) * cos(z * 0.05)), 1, true);
    const int kinds = roll(1 << KINDS) | 1 << seed % KINDS;
    for (int i = 50 + roll(200); i > 0; i--)
        if (kinds >> i % KINDS & 1)
            build(i % KINDS);
    cb_beam_scene_init(scene, &(cb_culler_setup){.max_distance = SIDE});
    scene->kernels = cb_beam_kernels_for(CB_ISA_AUTO);
    scene->skyline_kernels = cb_skyline_kernels_for(CB_ISA_AUTO);
    scene->preset = &cb_beam_presets[seed % 3];
    for (int stack = 0; stack < STACKS; stack++)
        commit_stack(scene, stack);
}

/* ---- Rays ---- */

/* A third of the eyes lie on planes between blocks and look along them, and a third are boxes. */
static cb_beam_rays random_rays(int frame)
{
    const bool is_round = frame % 3 == 0;
    double eye[3], reach[3];
    for (int axis = 0; axis < 3; axis++) {
        eye[axis] = axis == 1 ? 14 + roll(frame % 8 ? 40 : 200) : roll(WIDE);
        eye[axis] += is_round ? roll(2) * 0.5 : between(0, 1);
        const double room = fmin(fmod(eye[axis], 16), 16 - fmod(eye[axis], 16));
        reach[axis] = frame % 3 == 1 ? fmin(between(0, frame % 2 ? 0.1 : 0.6), room) : 0;
    }
    const double yaw = is_round ? 45 * roll(8) : between(0, 360);
    const double pitch = is_round ? 30 * roll(5) - 30 : between(-20, frame % 4 ? 30 : 90);
    cb_beam_rays rays = {.reach = {reach[0], reach[1], reach[2]}};
    require(cb_camera_from_pose(&rays.camera, &(cb_pose){eye[0], eye[1], eye[2], yaw, pitch, 0},
                                &(cb_lens){70, 16, 9, SIDE}, &error));
    rays.camera.near_plane = 0;
    return rays;
}

static bool reaches(const double eye[3], const double ray[3], const int target[3])
{
    int at[3] = {(int)floor(eye[0]), (int)floor(eye[1]), (int)floor(eye[2])};
    while (memcmp(at, target, sizeof at) != 0) {
        int next = 0;
        double soonest = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            const double time = (at[axis] + (ray[axis] > 0) - eye[axis]) / ray[axis];
            if (ray[axis] != 0 && time < soonest) {
                soonest = time;
                next = axis;
            }
        }
        if (is_rock(at) || soonest > 1)
            return false;
        at[next] += ray[next] > 0 ? 1 : -1;
    }
    return true;
}

/* Whether one of some rays from the sweep's eyes gets to a block. */
static bool is_seen(const cb_beam_rays *rays, const int target[3])
{
    const cb_camera *camera = &rays->camera;
    for (int tries = 6; tries > 0; tries--) {
        for (int i = 0; i < 10; i++) {
            double eye[3], ray[3];
            for (int axis = 0; axis < 3; axis++) {
                eye[axis] = camera->eye[axis] + (roll(3) - 1) * rays->reach[axis];
                const double part = between(0, 1);
                ray[axis] =
                    target[axis] - eye[axis] + (roll(3) ? fabs(roll(2) - 1e-6 * part) : part);
            }
            const double ahead = cb_dot(ray, camera->forward);
            if (fabs(cb_dot(ray, camera->right)) > ahead * camera->tan_half_x ||
                fabs(cb_dot(ray, camera->up)) > ahead * camera->tan_half_y)
                tries -= i == 0 ? 3 : 0;
            else if (reaches(eye, ray, target))
                return true;
        }
    }
    return false;
}

typedef struct tally {
    uint64_t stage_ns[2], counters[CB_BEAM_COUNTERS];
    int seed;
    size_t skylines, kept, hidden_boxes;
} tally;

static uint64_t no_clock(void)
{
    return 0;
}

/* The arrays last until the next call. */
static cb_cull_result sweep(cb_beam_sweeper *sweeper, const cb_beam_rays *rays, tally *sum)
{
    static cb_chunk_pos chunks[STACKS * LEVELS + 1];
    static uint8_t floors[STACKS * LEVELS + 1];
    cb_cull_result result = {
        .chunks = chunks, .stage_ns = sum->stage_ns, .counters = sum->counters, .floors = floors};
    cb_beam_sweep(sweeper, rays, &(cb_cull_request){.now_ns = no_clock}, &result);
    return result;
}

static void check_safety(cb_beam_scene *scene, cb_beam_sweeper *sweeper, int frame, tally *sum)
{
    (void)scene;
    const cb_beam_rays rays = random_rays(frame);
    const cb_cull_result result = sweep(sweeper, &rays, sum);
    if (!sweeper->used_skyline)
        return;
    bool is_kept[STACKS] = {0};
    for (size_t i = 0; i < result.count; i++) {
        const int stack = result.chunks[i].z * SIDE + result.chunks[i].x, y = targets[stack][1];
        is_kept[stack] |= y / 16 == result.chunks[i].y && y % 16 >= result.floors[i];
    }
    sum->skylines++;
    for (int stack = 0; stack < STACKS; stack++) {
        const int *at = targets[stack];
        const cb_box box = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
        const bool sees_box = cb_beam_sees_box(sweeper, &box);
        sum->kept += is_kept[stack];
        sum->hidden_boxes += !sees_box;
        if (!(is_kept[stack] && sees_box) && is_seen(&rays, at))
            fail_msg("CB_RAY_SEED=%d, frame %d: block %d,%d,%d is %s", sum->seed, frame, at[0],
                     at[1], at[2], sees_box ? "dropped" : "in a hidden box");
    }
}

/* Of the chunks, their floors, the work, and every slope that a layer was entered with. */
static uint64_t hash_of_sweep(cb_beam_sweeper *sweeper, const cb_beam_rays *rays, tally *sum)
{
    const uint64_t steps = sum->counters[CB_BEAM_LEAK_STEPS];
    const cb_cull_result result = sweep(sweeper, rays, sum);
    uint64_t hash = sum->counters[CB_BEAM_LEAK_STEPS] - steps;
    for (size_t i = 0; sweeper->used_skyline && i < result.count; i++)
        hash = cb_mix64(hash + 16 * cb_range_index(&rays->camera, result.chunks[i]) +
                        result.floors[i]);
    for (int i = 0; sweeper->used_skyline && i < 4; i++) {
        const cb_skyline_face *face = &sweeper->skyline.faces[i];
        const size_t pitch = 2 * (size_t)sweeper->skyline.preset.resolution;
        for (size_t row = 0; row < (size_t)face->rows; row++)
            for (int32_t wedge = face->wedges.first; wedge <= face->wedges.last; wedge++)
                hash = cb_mix64(hash + (uint32_t)cb_float_bits(face->record[row * pitch + wedge]));
    }
    return hash;
}

static void check_kernels(cb_beam_scene *scene, cb_beam_sweeper *sweeper, int frame, tally *sum)
{
    const cb_beam_rays rays = random_rays(frame);
    scene->skyline_kernels = &cb_skyline_kernels_scalar;
    const uint64_t expected = hash_of_sweep(sweeper, &rays, sum);
    for (cb_isa isa = CB_ISA_SSE4; isa <= CB_ISA_SIMD128; isa++) {
        if (!cb_isa_available(isa))
            continue;
        scene->skyline_kernels = cb_skyline_kernels_for(isa);
        assert_int_equal(scene->skyline_kernels->isa, isa);
        if (hash_of_sweep(sweeper, &rays, sum) != expected)
            fail_msg("CB_RAY_SEED=%d, frame %d: %s differs", sum->seed, frame, cb_isa_name(isa));
        sum->skylines += sweeper->used_skyline;
    }
}

static int setting(const char *name, int fallback)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : fallback;
}

static tally check_worlds(void (*check)(cb_beam_scene *, cb_beam_sweeper *, int, tally *))
{
    static cb_beam_sweeper sweeper;
    tally sum = {.seed = setting("CB_RAY_SEED", 0)};
    for (int left = setting("CB_RAY_WORLDS", 6); left > 0; left--, sum.seed++) {
        dice = (cb_random){(uint64_t)sum.seed};
        cb_beam_scene scene;
        make_world(&scene, sum.seed);
        require(cb_beam_sweeper_init(&sweeper, &scene) && cb_beam_sweeper_fit(&sweeper));
        for (int frame = 0; frame < FRAMES; frame++)
            check(&scene, &sweeper, frame, &sum);
        cb_beam_sweeper_free(&sweeper);
        cb_beam_scene_free(&scene);
    }
    assert_true(sum.counters[CB_BEAM_LEAK_STEPS] > 0);
    return sum;
}

TEST(no_ray_reaches_a_block_that_the_skyline_dropped)
{
    const tally sum = check_worlds(check_safety);
    print_message("%zu sweeps kept %zu targets and hid %zu boxes\n", sum.skylines, sum.kept,
                  sum.hidden_boxes);
    assert_true(sum.kept > 0 && sum.kept < sum.skylines * STACKS / 4);
    assert_true(sum.hidden_boxes > sum.skylines * STACKS / 2);
}

TEST(every_isa_matches_scalar)
{
    if (check_worlds(check_kernels).skylines == 0)
        skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ray_reaches_a_block_that_the_skyline_dropped),
        cmocka_unit_test(every_isa_matches_scalar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
