#include "tool/replay/calibration.h"

#include <math.h>

#include "base/array.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/percentile.h"
#include "tool/system/random.h"

/* Rounds are short so that few of them are interrupted by the scheduler, and the median ignores
 * those that are, just as a frame's median over its passes does. */
enum { ROUNDS = 11, WIDTH = 128, HEIGHT = 64, ROWS = 4096, TABLE_WORDS = 1 << 20 };

typedef struct workspace {
    float depth[HEIGHT][WIDTH];
    uint16_t rows[ROWS];
    uint32_t table[TABLE_WORDS];
} workspace;

/* Floating-point arithmetic and short runs of stores, as in a rasteriser. */
static uint32_t draw_boxes(workspace *space, cb_random *random)
{
    uint32_t written = 0;
    for (int box = 0; box < 768; box++) {
        const uint64_t bits = cb_random_next(random);
        const float z = 8.0F + (float)(bits & 63);
        const float scale = 8.0F / z;
        const int left = (int)((float)((bits >> 8) & 63) * scale * 1.5F);
        const int top = (int)((float)((bits >> 16) & 31) * scale * 1.5F);
        const int side = 2 + (int)(12.0F * scale);
        for (int y = top; y < top + side; y++) {
            for (int x = left; x < left + side; x++) {
                const float old = space->depth[y][x];
                space->depth[y][x] = z < old ? z : old + 0.25F;
            }
        }
        written += (uint32_t)space->depth[top][left];
    }
    return written;
}

/* Scattered loads, bit operations and branches that depend on the data, as in a search. */
static uint32_t walk_rows(workspace *space, cb_random *random)
{
    uint32_t found = 0;
    for (int walk = 0; walk < 4096; walk++) {
        const uint64_t bits = cb_random_next(random);
        const uint32_t row = space->rows[bits % ROWS] & space->rows[(bits >> 16) % ROWS];
        for (uint32_t ends = row & ~(row >> 1) & 0x3f; ends != 0; ends &= ends - 1)
            found += space->rows[(found + ends) % ROWS];
    }
    return found;
}

/* Independent chains that fill the processor, and so feel another thread on the same core. */
static uint32_t mix_rows(workspace *space, cb_random *random)
{
    uint64_t a = cb_random_next(random);
    uint64_t b = 2;
    uint64_t c = 3;
    uint64_t d = 4;
    uint64_t e = 5;
    uint64_t f = 6;
    for (uint32_t i = 0; i < 6 * ROWS; i++) {
        const uint64_t row = space->rows[i % ROWS];
        a += row ^ b;
        b ^= a >> 3;
        c += (row >> 2) & d;
        d ^= c + i;
        e += row | f;
        f -= e ^ i;
    }
    return (uint32_t)(a + c + e);
}

/* Loads from more than a core's own caches hold, which feel the neighbours' use of memory. */
static uint32_t scan_table(workspace *space, cb_random *random)
{
    uint32_t sum = 0;
    for (int load = 0; load < 8192; load++)
        sum += space->table[cb_random_next(random) % TABLE_WORDS];
    return sum;
}

static workspace *filled_workspace(void)
{
    static _Alignas(64) workspace space;
    static bool filled;
    cb_random random = {1};
    for (size_t i = 0; !filled && i < TABLE_WORDS; i++) {
        space.table[i] = (uint32_t)cb_random_next(&random);
        space.rows[i % ROWS] = (uint16_t)space.table[i];
    }
    filled = true;
    return &space;
}

/* A busy neighbour slows each kind of work by a different amount, and cullers are a blend of them.
 * The geometric mean gives each the same weight on any machine. */
double cb_calibration_ms(void)
{
    static uint32_t (*const kinds[])(workspace *, cb_random *) = {scan_table, draw_boxes, walk_rows,
                                                                  mix_rows};
    const size_t kind_count = CB_COUNT_OF(kinds);
    workspace *space = filled_workspace();
    cb_random random = {2};
    double product = 1;
    for (size_t kind = 0; kind < kind_count; kind++) {
        double ms[ROUNDS];
        for (size_t i = 0; i < ROUNDS; i++) {
            const uint64_t start_ns = cb_own_ns();
            const volatile uint32_t result = kinds[kind](space, &random);
            (void)result;
            ms[i] = (double)(cb_own_ns() - start_ns) / 1e6;
        }
        product *= cb_median(ms, ROUNDS);
    }
    return round(pow(product, 1 / (double)kind_count) * 1e6) / 1e6;
}
