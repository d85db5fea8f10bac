#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "lib/cull/beam/grid/kernels.h"
#include "support/unit.h"
#include "tool/system/random.h"

#define TILES 16
#define ROW_BYTES (TILES * CB_BEAM_TILE / 8)
#define CELL_BYTES 512

/* All that the kernels write, so that a stray store shows as a difference too. */
typedef struct workspace {
    cb_beam_slices slices;
    cb_beam_taps taps[TILES];
    _Alignas(32) uint8_t walled[128 * ROW_BYTES];
    uint8_t beams[16 * ROW_BYTES];
    uint8_t merged[2 * ROW_BYTES];
    uint8_t cells[17 * CELL_BYTES];
} workspace;

/* Each bit is set with a chance of 2^-rounds. */
static void scatter(cb_random *random, void *bytes, size_t size, int rounds)
{
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = UINT64_MAX;
        for (int i = 0; i < rounds; i++)
            word &= cb_random_next(random);
        memcpy((uint8_t *)bytes + at, &word, 8);
    }
}

/* Steps of whole and half blocks put every edge exactly on a cell's. */
static cb_beam_ruler random_ruler(cb_random *random)
{
    const int32_t grain = cb_random_int(random, 0, 2) ? 1 : CB_BEAM_UNITS / 2;
    const int32_t widest = CB_BEAM_WIDEST * CB_BEAM_UNITS >> cb_random_int(random, 0, 4);
    const int32_t step = cb_random_int(random, 0, widest / grain) * grain;
    const int32_t start = cb_random_int(random, 0, 12 * CB_BEAM_UNITS / grain) * grain;
    return (cb_beam_ruler){start, step, step + cb_random_int(random, 0, 1) * 520};
}

static void run_kernels(const cb_beam_kernels *kernels, uint64_t seed, workspace *work)
{
    static cb_beam_slices slices[4];
    const cb_beam_slices *chunks[CELL_BYTES / 2];
    cb_random random = {seed};
    scatter(&random, work, sizeof *work, 1);
    for (int i = 0; i < 4; i++)
        scatter(&random, slices[i].holes, sizeof slices[i].holes, i);
    for (int i = 0; i < CELL_BYTES / 2; i++)
        chunks[i] = &slices[cb_random_int(&random, 0, 3)];
    const uint32_t tiles = (uint32_t)cb_random_int(&random, 0, (1 << TILES) - 1);
    const int slab = cb_random_int(&random, 0, 14);
    const int groups = cb_random_int(&random, 0, CELL_BYTES / 2 / CB_BEAM_GROUP);
    const int first = cb_random_int(&random, 0, 15);
    const int last = cb_random_int(&random, 0, 15);
    const size_t stride = seed & 4 ? 32 : ROW_BYTES;
    const cb_beam_rows cells = {work->cells, CELL_BYTES};
    const cb_beam_rows beams = {work->beams, stride};

    cb_beam_chunk chunk = {0};
    scatter(&random, chunk.opaque, sizeof chunk.opaque, (int)(seed % 8));
    scatter(&random, chunk.surface, sizeof chunk.surface, (int)(seed % 7));
    kernels->slice(&work->slices, &chunk, (int)(seed % 3), seed % 5);
    kernels->join(cells, chunks, groups, slab, slab + (int)(seed & 1), seed & 2 ? 0xffff : 0);
    kernels->aim(work->taps, tiles, random_ruler(&random));
    kernels->project((cb_beam_rows){work->walled, ROW_BYTES}, cells, last + 1, work->taps, tiles);
    kernels->shut(beams, first, last, (cb_beam_rows){work->walled, stride}, random_ruler(&random));
    kernels->merge(work->merged, beams, first, CB_MIN(last, first + 1));
}

TEST(every_isa_matches_scalar)
{
    static workspace expected, found;
    int compared = 0;
    for (cb_isa isa = CB_ISA_SSE4; isa <= CB_ISA_SIMD128; isa++) {
        if (!cb_isa_available(isa))
            continue;
        assert_ptr_not_equal(cb_beam_kernels_for(isa), &cb_beam_kernels_scalar);
        for (uint64_t seed = 0; seed < 2000; seed++, compared++) {
            run_kernels(&cb_beam_kernels_scalar, seed, &expected);
            run_kernels(cb_beam_kernels_for(isa), seed, &found);
            if (memcmp((const uint8_t *)&expected, (const uint8_t *)&found, sizeof found) != 0)
                fail_msg("%s differs with seed %d", cb_isa_name(isa), (int)seed);
        }
    }
    if (!compared)
        skip();
}

TEST(a_beam_is_walled_exactly_when_it_touches_no_hole)
{
    static workspace work;
    cb_random random = {1};
    for (int round = 0; round < 300; round++) {
        const cb_beam_ruler u = random_ruler(&random);
        scatter(&random, work.cells, CELL_BYTES, 3);
        cb_beam_kernels_scalar.aim(work.taps, (1 << TILES) - 1, u);
        cb_beam_kernels_scalar.project((cb_beam_rows){work.walled, ROW_BYTES},
                                       (cb_beam_rows){work.cells, CELL_BYTES}, 1, work.taps,
                                       (1 << TILES) - 1);
        for (int i = 0; i < TILES * CB_BEAM_TILE; i++) {
            const int32_t edge = u.start + i * u.step;
            bool walled = true;
            for (int x = edge / CB_BEAM_UNITS; x <= (edge + u.width) / CB_BEAM_UNITS; x++)
                walled &= !(work.cells[x / 8] >> x % 8 & 1);
            assert_int_equal(work.walled[i / 8] >> i % 8 & 1, walled);
        }
    }
}

TEST(slices_hold_each_block_along_each_axis)
{
    static cb_snapshot snapshot;
    static cb_beam_chunk chunk;
    cb_random random = {2};
    scatter(&random, snapshot.opaque, sizeof snapshot.opaque, 1);
    scatter(&random, snapshot.surface, sizeof snapshot.surface, 2);
    cb_beam_chunk_fill(&chunk, &snapshot);
    for (int axis = 0; axis < 3; axis++) {
        cb_beam_slices slices;
        cb_beam_kernels_scalar.slice(&slices, &chunk, axis, true);
        uint16_t surface[CB_BEAM_PAIRS][16] = {{0}};
        for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
            const int at[3] = {i & 15, i >> 8, i >> 4 & 15};
            const int u = at[cb_beam_u_axis(axis)];
            const int v = at[cb_beam_v_axis(axis)];
            assert_int_not_equal(slices.holes[at[axis]][v] >> u & 1,
                                 snapshot.opaque[i / 16] >> at[0] & 1);
            surface[at[axis] / 2][v] |= (snapshot.surface[i / 16] >> at[0] & 1) << u;
        }
        assert_memory_equal(slices.surface, surface, sizeof surface);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_isa_matches_scalar),
        cmocka_unit_test(a_beam_is_walled_exactly_when_it_touches_no_hole),
        cmocka_unit_test(slices_hold_each_block_along_each_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
