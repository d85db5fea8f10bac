/* The skyline's kernels, and the stacks that they read. */
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "lib/cull/beam/scene.h"
#include "lib/cull/beam/skyline/kernels.h"
#include "support/unit.h"
#include "tool/system/random.h"

#define COLUMNS 40
#define STRIDE (16 * (COLUMNS + 4))

/* All that the kernels write, so that a stray store shows as a difference too. */
typedef struct workspace {
    cb_skyline_trace trace;
    int16_t tops[18 * STRIDE], bottoms[18 * STRIDE];
    uint32_t cells[17 * STRIDE];
    cb_skyline_tile tile;
    int32_t lowest;
    unsigned found[8];
} workspace;

/* Rough ground, with some columns empty and some runs that float. */
static void random_runs(cb_random *random, cb_run_row rows[17])
{
    for (int row = 0; row < 17; row++) {
        for (int i = 0; i < 16; i++) {
            const uint64_t bits = cb_random_next(random);
            const int top = 200 + (int)(bits & 15);
            const int bottom = (bits >> 4) % 16 ? 1 : top - 1 - (int)(bits >> 8 & 7);
            const bool is_empty = (bits >> 16) % 64 == 0;
            rows[row].top[i] = (uint8_t)(is_empty ? 0 : top);
            rows[row].bottom[i] = (uint8_t)(is_empty ? 0 : bottom);
        }
    }
}

static cb_skyline_layer random_layer(cb_random *random, const uint32_t *cells)
{
    const int index = cb_random_int(random, 0, 11);
    const float reach = cb_random_int(random, 0, 1) ? 0 : (float)cb_random_real(random, 0, 0.6);
    const float depth = (float)cb_random_int(random, 4, 60) / 4;
    const float eye = 8 * COLUMNS + (float)cb_random_int(random, 0, 64) / 4;
    cb_skyline_layer layer = {
        .eye_left = eye - reach,
        .eye_right = eye + reach,
        .eye_height = CB_SKYLINE_LEVEL + 8,
        .wedge_slope = 1.0F / 224,
        .resolution = 224,
        .step = index ? cb_random_int(random, 1, 2) : 1,
        .first_slab = index ? 0 : (int)(depth - reach),
        .is_point = reach == 0,
        .picks = (int)(0.9F + 4 * reach) + 2,
        .cells = cells,
        .stride = STRIDE,
    };
    for (int plane = 0; plane <= 16; plane++) {
        layer.least_depth[plane] = CB_MAX((float)(16 * index + plane) - depth - reach, 0);
        layer.most_depth[plane] = CB_MAX((float)(16 * index + plane) - depth + reach, 0);
        layer.least_inverse[plane] = 1 / CB_MAX(layer.least_depth[plane], CB_SKYLINE_NEAREST);
        layer.most_inverse[plane] = 1 / CB_MAX(layer.most_depth[plane], CB_SKYLINE_NEAREST);
    }
    for (int plane = 0; plane < 16; plane++) {
        const bool counts = layer.least_depth[plane] >= CB_SKYLINE_NEAREST;
        layer.eye_top[plane] = counts ? 8 + reach : CB_SKYLINE_STEEP;
        layer.eye_bottom[plane] = counts ? 8 - reach : -CB_SKYLINE_STEEP;
    }
    return layer;
}

static cb_skyline_tile random_tile(cb_random *random)
{
    cb_skyline_tile tile = {.index = cb_random_int(random, 0, 27)};
    tile.sealed = (uint32_t)cb_random_int(random, 0, 0xffff);
    for (int i = 0; i < CB_SKYLINE_TILE; i++) {
        const int kind = cb_random_int(random, 0, 15);
        const float usual = (float)cb_random_real(random, -0.5, 0.1);
        tile.slopes[i] = kind == 0 ? -CB_SKYLINE_STEEP : kind == 1 ? CB_SKYLINE_CLOSED : usual;
        tile.crests[i] = tile.slopes[i] + (kind & 2 ? 0.125F : 0);
    }
    return tile;
}

static void compare_chunks(const cb_skyline_kernels *kernels, cb_random *random,
                           const cb_skyline_layer *layer, workspace *work)
{
    for (size_t i = 0; i < CB_COUNT_OF(work->found); i++) {
        uint8_t tops[16][16] = {{0}};
        for (int count = cb_random_int(random, 1, 6); count > 0; count--) {
            const uint64_t bits = cb_random_next(random);
            tops[bits & 15][bits >> 4 & 15] = (uint8_t)(bits >> 8);
        }
        const int32_t cell = (int32_t)(work->trace.cells[0][14][i] & 0xf0);
        const cb_skyline_target target = {(const uint8_t(*)[16])tops, i & 1 ? 4 : 0, i & 2 ? 15 : 0,
                                          cell, CB_SKYLINE_LEVEL - cb_random_int(random, 0, 30)};
        work->found[i] = kernels->compare(&work->trace, layer, &target);
    }
}

static void run_kernels(const cb_skyline_kernels *kernels, uint64_t seed, workspace *work)
{
    cb_random random = {seed};
    memset(work, 0, sizeof *work);
    const cb_skyline_layer layer = random_layer(&random, work->cells + 16);
    cb_run_row rows[17];
    random_runs(&random, rows);
    for (size_t at = 16; at <= 16 * COLUMNS; at += 16) {
        const int step = cb_random_int(&random, 0, 1) ? 1 : -1;
        kernels->widen((cb_skyline_runs){work->tops + at, work->bottoms + at, STRIDE},
                       &rows[step > 0 ? 0 : 16], 17, step,
                       (int16_t)(CB_SKYLINE_LEVEL - cb_random_int(&random, 205, 225)));
    }
    kernels->join(work->cells + 16, (cb_skyline_runs){work->tops + 16, work->bottoms + 16, STRIDE},
                  16 * COLUMNS, layer.step);
    work->tile = random_tile(&random);
    work->lowest = kernels->march(&work->tile, &layer, &work->trace);
    compare_chunks(kernels, &random, &layer, work);
}

TEST(every_isa_matches_scalar)
{
    static workspace expected, found;
    size_t answers[4] = {0};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        run_kernels(&cb_skyline_kernels_scalar, seed, &expected);
        for (size_t i = 0; i < CB_COUNT_OF(expected.found); i++)
            answers[expected.found[i]]++;
        for (cb_isa isa = CB_ISA_SSE4; isa <= CB_ISA_SIMD128; isa++) {
            if (!cb_isa_available(isa))
                continue;
            assert_int_equal(cb_skyline_kernels_for(isa)->isa, isa);
            run_kernels(cb_skyline_kernels_for(isa), seed, &found);
            if (memcmp((const uint8_t *)&expected, (const uint8_t *)&found, sizeof found) != 0)
                fail_msg("%s differs with seed %d", cb_isa_name(isa), (int)seed);
        }
    }
    assert_true(answers[0] > 100 && answers[CB_ABOVE_SLOPES] > 100);
    assert_true(answers[CB_ABOVE_SLOPES | CB_ABOVE_CRESTS] > 100);
}

#define STACK_CHUNKS 20

/* Air, plain rock, or blocks that are nearly all opaque or nearly all not. */
static void commit_random_chunk(cb_beam_scene *scene, cb_random *random, int32_t y,
                                uint16_t opaque[CB_CHUNK_ROWS])
{
    static cb_snapshot snapshot;
    const int kind = cb_random_int(random, 0, 7);
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        uint16_t rare = kind < 3 ? 0xffff : 0;
        for (int i = 0; i < 6; i++)
            rare &= (uint16_t)cb_random_next(random);
        opaque[row] = snapshot.opaque[row] = snapshot.surface[row] =
            kind == 0 || kind == 3 ? rare : (uint16_t)~rare;
    }
    snapshot.has_faces = kind < 3 || y == STACK_CHUNKS - 1;
    snapshot.opaque_count = kind != 3;
    void *data;
    require(cb_beam_prepare(scene, &snapshot, &data));
    require(cb_beam_commit(scene, (cb_chunk_pos){-3, y, 5}, data, snapshot.has_faces));
}

static bool is_opaque(uint16_t opaque[][CB_CHUNK_ROWS], int x, int32_t y, int z)
{
    return y >= 0 && y < 16 * STACK_CHUNKS && (opaque[y / 16][y % 16 * 16 + z] >> x & 1);
}

TEST(runs_are_opaque_and_go_as_deep_as_the_blocks_do)
{
    static uint16_t opaque[STACK_CHUNKS][CB_CHUNK_ROWS];
    cb_random random = {3};
    cb_beam_scene scene;
    cb_beam_scene_init(&scene, &(cb_culler_setup){0});
    for (int32_t y = 0; y < STACK_CHUNKS; y++)
        commit_random_chunk(&scene, &random, y, opaque[y]);
    int runs = 0;
    for (int round = 0; round < 200; round++) {
        const int32_t changed = cb_random_int(&random, 0, STACK_CHUNKS - 1);
        commit_random_chunk(&scene, &random, changed, opaque[changed]);
        const cb_stack *stack = cb_stack_at(&scene.stacks, -3, 5);
        require(stack);
        for (int i = 0; i < 256; i++) {
            const int x = i % 16, z = i / 16;
            const int top = stack->runs[0][z].top[x];
            const int bottom = stack->runs[0][z].bottom[x];
            assert_int_equal(stack->runs[1][x].top[z], top);
            assert_int_equal(stack->runs[1][x].bottom[z], bottom);
            for (int height = CB_MAX(bottom, 1); height < CB_STACK_DEPTH; height++)
                assert_int_equal(is_opaque(opaque, x, stack->base + height, z), height < top);
            assert_true(bottom <= 1 || !is_opaque(opaque, x, stack->base + bottom - 1, z));
            assert_true(top == 0 || (bottom >= 1 && stack->base + top <= stack->top));
            runs += top > 0;
        }
    }
    assert_true(runs > 10000);
    for (int32_t y = 0; y < STACK_CHUNKS; y++)
        cb_beam_remove(&scene, (cb_chunk_pos){-3, y, 5});
    assert_int_equal(scene.stacks.patches.count + scene.stacks.member_count, 0);
    cb_beam_scene_free(&scene);
}

/* A floor, and on it a wall along x whose row at y = 8 is `sill`. */
static bool wall_has_windows(uint16_t sill)
{
    cb_snapshot snapshot = {.has_faces = true, .opaque_count = 1};
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        const int y = row / 16, z = row % 16;
        const uint16_t wall = y == 8 ? sill : 0xffff;
        snapshot.opaque[row] = snapshot.surface[row] = y == 0 ? 0xffff : z == 7 ? wall : 0;
        snapshot.faces[CB_NEG_Z][row] = snapshot.faces[CB_POS_Z][row] = y > 0 && z == 7 ? wall : 0;
    }
    cb_beam_scene scene;
    cb_beam_scene_init(&scene, &(cb_culler_setup){0});
    void *data;
    require(cb_beam_prepare(&scene, &snapshot, &data));
    require(cb_beam_commit(&scene, (cb_chunk_pos){0}, data, true));
    const bool has_windows = cb_stack_at(&scene.stacks, 0, 0)->has_windows;
    cb_beam_scene_free(&scene);
    return has_windows;
}

TEST(a_wall_has_windows_only_if_it_has_several_holes)
{
    assert_false(wall_has_windows(0xffff));
    assert_false(wall_has_windows(0xfeff));
    assert_true(wall_has_windows(0xeeee));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_isa_matches_scalar),
        cmocka_unit_test(runs_are_opaque_and_go_as_deep_as_the_blocks_do),
        cmocka_unit_test(a_wall_has_windows_only_if_it_has_several_holes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
