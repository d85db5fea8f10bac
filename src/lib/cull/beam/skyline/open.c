/* Open wedges. The march does not raise them, since their rays may be under the tops. So after it
 * they are tested at a few planes, one by one: against the blocks that their lowest rays are in,
 * and against the runs overhead. */
#include <math.h>

#include "base/bits.h"
#include "lib/cull/beam/skyline/skyline.h"

#define PLANES_APART 8 /* and half that in a lower tile */
#define THINNEST_RUN 8 /* in blocks, that is worth splitting a wedge for */

/* A wedge where it leaves a slab of the layer. */
typedef struct footprint {
    const cb_skyline *skyline;
    int plane, row;      /* the slab's far plane, and its row in a stack */
    int32_t first, last; /* cells */
} footprint;

static inline uint32_t column_at(const footprint *at, int32_t cell, int32_t level)
{
    const cb_leak_eye *eye = &at->skyline->leaks.eye;
    const cb_skyline_line *line = &at->skyline->lines[cell >> 4];
    const uint32_t *columns = line->blocks[cb_skyline_slot(line->facts[CB_LINE_BASE], level)];
    return columns[(at->row << eye->slab_shift) + ((cell & 15) << eye->cell_shift)];
}

/* The blocks of a chunk at which some cell is not opaque. */
static inline uint32_t gaps_at(const footprint *at, int32_t level)
{
    uint32_t opaque = column_at(at, at->first, level) & column_at(at, at->last, level);
    for (int32_t cell = at->first + 1; cell < at->last; cell++)
        opaque &= column_at(at, cell, level);
    return ~opaque & CB_COLUMN_OPAQUE;
}

/* The first such block from y up. There is one, since a stack's end slots are never opaque. */
static int32_t gap_from(const footprint *at, int32_t y)
{
    uint32_t gaps;
    while (!(gaps = gaps_at(at, y >> 4) >> (y & 15)))
        y = (y | 15) + 1;
    return y + cb_ctz32(gaps);
}

/* The same from y down. */
static int32_t gap_up_to(const footprint *at, int32_t y)
{
    uint32_t gaps;
    while (!(gaps = gaps_at(at, y >> 4) << (31 - (y & 15))))
        y = (y & ~15) - 1;
    return y - cb_clz32(gaps);
}

/* The blocks that are in the runs of all its cells. */
static cb_beam_span common_run(const footprint *at)
{
    cb_beam_span run = {INT16_MIN, INT16_MAX};
    for (int32_t cell = at->first; cell <= at->last; cell++) {
        const cb_skyline_line *line = &at->skyline->lines[cell >> 4];
        if (!line->stack->body)
            return (cb_beam_span){0, -1};
        const cb_stack_rows *rows = &line->stack->body->rows[at->skyline->face->axis == 0];
        const int32_t base = 16 * line->facts[CB_LINE_BASE];
        run = cb_beam_overlap(run, (cb_beam_span){base + rows->bottom[at->row][cell & 15],
                                                  base + rows->top[at->row][cell & 15] - 1});
    }
    return run;
}

/* The least slope at which a ray from some eye can be at this height at the plane, or the greatest.
 */
static float slope_to(const footprint *at, int32_t height, bool greatest)
{
    const cb_leak_eye *eye = &at->skyline->leaks.eye;
    const float rise = (float)height - eye->height + (greatest ? eye->rise : -eye->rise);
    const float near = rise * at->skyline->layer->inverses[0][at->plane];
    const float far = rise * at->skyline->layer->inverses[1][at->plane];
    return greatest ? CB_MAX(near, far) : CB_MIN(near, far);
}

/* Adds a tile for rays that pass under the runs of another, with no wedge in use yet. NULL if there
 * are as many of those as there is room for. */
static cb_skyline_tile *add_lower_tile(cb_skyline *skyline, const cb_skyline_tile *upper)
{
    if (skyline->tile_count >= 4 * (size_t)skyline->layer->resolution / CB_SKYLINE_TILE)
        return NULL;
    cb_skyline_tile *lower = &skyline->tiles[skyline->tile_count++];
    *lower =
        (cb_skyline_tile){.most_slope = -CB_SKYLINE_STEEP, .index = upper->index, .is_lower = true};
    for (int i = 0; i < CB_SKYLINE_TILE; i++) {
        lower->slopes[i] = CB_SKYLINE_STEEP;
        lower->highs[i] = -CB_SKYLINE_STEEP;
    }
    skyline->has_lower_tiles = true;
    return lower;
}

/* Gives the lower tile the rays of wedge i up to this slope. */
static void hand_down(cb_skyline_tile *lower, const cb_skyline_tile *upper, int i, float high)
{
    lower->slopes[i] = CB_MIN(lower->slopes[i], upper->slopes[i]);
    lower->highs[i] = CB_MAX(lower->highs[i], CB_MIN(high, upper->highs[i]));
    lower->most_slope = CB_MAX(lower->most_slope, lower->highs[i]);
    lower->open[i] = 255;
    lower->open_bits |= 1U << i;
}

static void find_least_slope(cb_skyline_tile *tile)
{
    const float first = cb_least_of_16(tile->slopes), second = cb_least_of_16(tile->slopes + 16);
    tile->least_slope = CB_MIN(first, second);
}

/* The lowest block in which a ray with this slope can be at the plane, or the highest. */
static int32_t ray_block(const footprint *at, float slope, bool highest)
{
    const cb_leak_eye *eye = &at->skyline->leaks.eye;
    const float margin = eye->rise + fabsf(slope) * eye->reach;
    return cb_skyline_block(slope * at->skyline->layer->middle[at->plane] + eye->height +
                            (highest ? margin : -margin));
}

/* Takes from wedge i the rays at its bottom that are in rock, and in a lower tile those at its top
 * too. In any other, a run overhead splits it. Returns the lower tile, which may be new. */
static cb_skyline_tile *cut_wedge(cb_skyline *skyline, const footprint *at, cb_skyline_tile *tile,
                                  int i, cb_skyline_tile *lower)
{
    const int32_t lowest = ray_block(at, tile->slopes[i], false);
    const int32_t clear = gap_from(at, lowest);
    if (clear > lowest)
        tile->slopes[i] = CB_MAX(tile->slopes[i], slope_to(at, clear, false));
    if (tile->is_lower) {
        const int32_t highest = ray_block(at, tile->highs[i], true), gap = gap_up_to(at, highest);
        if (gap < highest)
            tile->highs[i] = CB_MIN(tile->highs[i], slope_to(at, gap + 1, true));
    } else {
        const cb_beam_span run = common_run(at);
        if (run.first > clear && run.last - run.first + 1 >= THINNEST_RUN &&
            (lower || (lower = add_lower_tile(skyline, tile)))) {
            hand_down(lower, tile, i, slope_to(at, run.first, true));
            tile->slopes[i] = CB_MAX(tile->slopes[i], slope_to(at, run.last + 1, false));
        }
    }
    if (tile->slopes[i] > tile->highs[i])
        tile->slopes[i] = CB_SKYLINE_STEEP;
    return lower;
}

void cb_skyline_raise_open(cb_skyline *skyline, cb_skyline_tile *tile)
{
    const cb_leak_eye *eye = &skyline->leaks.eye;
    const cb_skyline_layer *layer = skyline->layer;
    cb_skyline_tile *lower = NULL;
    footprint at = {.skyline = skyline};
    for (at.plane = 16; at.plane > layer->first_plane; at.plane -= PLANES_APART >> tile->is_lower) {
        const float width = layer->middle[at.plane] / (float)layer->resolution;
        at.row = (at.plane - 1) ^ eye->flip;
        for (uint32_t open = tile->open_bits; open; open &= open - 1) {
            const int32_t place =
                CB_SKYLINE_TILE * tile->index - layer->resolution + cb_ctz32(open);
            at.first = (int32_t)((float)place * width + eye->left);
            at.last = (int32_t)((float)(place + 1) * width + eye->right);
            lower = cut_wedge(skyline, &at, tile, cb_ctz32(open), lower);
        }
    }
    find_least_slope(tile);
    if (lower)
        find_least_slope(lower);
}
