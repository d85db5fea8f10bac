/* Within an octant every step leads away from the eye, so regions, and the layers in a region, can
 * be finished one at a time, nearest first. Only the steps inside a layer need repeating. A word
 * for each axis holds the chunks entered along it, so a chunk entered by several sides uses all. */
#include "base/array.h"
#include "base/compiler.h"
#include "lib/cull/graph/search.h"

#define COLUMN 0x0101010101010101U
#define ROW 0xffU

enum { X, Y, Z };

void cb_layers_init(cb_layers *masks)
{
    *masks = (cb_layers){0};
    for (int turn = 0; turn < 4; turn++) {
        for (int bit = 0; bit < 64; bit++) {
            const int u = turn & 1 ? 7 - bit % 8 : bit % 8, w = turn & 2 ? 7 - bit / 8 : bit / 8;
            for (int i = 0; i < CB_LAYERS_SPAN; i++) {
                const int n = i - CB_LAYERS_MARGIN;
                masks->columns[turn & 1][i] |= (uint64_t)(u >= n) << bit;
                masks->rows[turn >> 1][i] |= (uint64_t)(w >= n) << bit;
                masks->diagonal[turn][i] |= (uint64_t)(u - w >= n) << bit;
            }
        }
    }
    for (int index = 0; index < 8; index++)
        masks->octants[index] = cb_octant_of(index);
}

typedef struct octant_search {
    const cb_octant *octant;
    const uint64_t *columns, *rows, *diagonal; /* at n = 0 */
    /* A line from the eye can go straight through a chunk along axis b only if the chunk's near
     * side is at least as far along b as along a. In steps from the eye's chunk, that is
     * steps[a] - steps[b] <= lead[a][b]. */
    int32_t lead[3][3];
    int32_t extent[3];
    bool angle;
    unsigned eye_exits;
    uint64_t layers;
} octant_search;

/* The chunks entered through three sides of a region, which the search replaces with those it
 * enters beyond the other three. Along x: bit z * 8 + y. Along y: z * 8 + x. Along z: y * 8 + x. */
typedef struct doors {
    uint64_t along[3];
} doors;

/* Where the angle refinement lets a line go straight through a region's chunks. The arrays have a
 * mask for each layer, nearest first. */
typedef struct straight_ways {
    uint64_t x_in_all, z_in_all;
    const uint64_t *x, *z, *not_y[2];
} straight_ways;

static inline straight_ways find_straight_ways(const octant_search *s, const int32_t steps[3])
{
    if (!s->angle) {
        const uint64_t *all = s->rows - CB_LAYERS_MARGIN, *none = s->rows + 8;
        return (straight_ways){UINT64_MAX, UINT64_MAX, all, all, {none, none}};
    }
    const int32_t x = steps[X], y = steps[Y], z = steps[Z];
    return (straight_ways){
        .x_in_all = s->diagonal[z - x - s->lead[Z][X]],
        .z_in_all = ~s->diagonal[z - x + s->lead[X][Z] + 1],
        .x = &s->columns[y - x - s->lead[Y][X]],
        .z = &s->rows[y - z - s->lead[Y][Z]],
        .not_y = {&s->columns[y - x + s->lead[X][Y] + 1], &s->rows[y - z + s->lead[Z][Y] + 1]},
    };
}

typedef struct layer {
    bool back_x, back_z;
    const uint64_t *barred; /* from the octant's first way */
    uint64_t inside;
    uint64_t straight[3], entered[3], left[3];
} layer;

static CB_ALWAYS_INLINE uint64_t leaving(const layer *l, int in, int out)
{
    return l->entered[in] & (~l->barred[cb_way_offset(l->back_x, in, out)] &
                             (in == out ? l->straight[in] : UINT64_MAX));
}

/* `left` comes in with the eye's exits, and `entered` with the steps from outside the layer. */
static CB_ALWAYS_INLINE void spread_in_layer(layer *l)
{
    const uint64_t into_x = l->inside & ~(l->back_x ? COLUMN << 7 : COLUMN);
    l->left[X] |= leaving(l, Y, X);
    l->left[Z] |= leaving(l, Y, Z) | leaving(l, X, Z) | leaving(l, Z, Z);
    uint64_t before_x = 0, before_z = 0;
    do {
        before_x = l->left[X];
        before_z = l->left[Z];
        l->entered[Z] |= (l->back_z ? l->left[Z] >> 8 : l->left[Z] << 8) & l->inside;
        l->left[X] |= leaving(l, X, X) | leaving(l, Z, X);
        l->entered[X] |= (l->back_x ? l->left[X] >> 1 : l->left[X] << 1) & into_x;
        l->left[Z] |= leaving(l, X, Z) | leaving(l, Z, Z);
        l->left[X] |= leaving(l, X, X);
    } while ((l->left[X] ^ before_x) | (l->left[Z] ^ before_z));
    l->left[Y] |= leaving(l, X, Y) | leaving(l, Y, Y) | leaving(l, Z, Y);
}

/* `steps` are those to the region's nearest corner: negative where it lies behind the eye. */
static CB_ALWAYS_INLINE void sweep_region(octant_search *s, cb_search_region *region,
                                          const int32_t steps[3], doors *d, bool back_x,
                                          bool back_z)
{
    const int entry_x = back_x ? 7 : 0, entry_z = back_z ? 56 : 0;
    const int flip_y = s->octant->step[Y] < 0 ? 7 : 0;
    const int32_t u = -steps[X], w = -steps[Z];
    const uint64_t in_octant = s->columns[u] & s->rows[w];
    const straight_ways straight = find_straight_ways(s, steps);
    uint64_t eye = steps[Y] <= 0 ? in_octant & ~s->columns[u + 1] & ~s->rows[w + 1] : 0;
    doors out = {{0, d->along[Y], 0}};
    const int last = CB_MIN(7, s->extent[Y] - steps[Y]);
    for (int v = CB_MAX(0, -steps[Y]); v <= last; v++) {
        const int y = v ^ flip_y;
        layer l = {.back_x = back_x, .back_z = back_z, .inside = region->inside[y] & in_octant};
        l.entered[X] = (d->along[X] >> v & COLUMN) << entry_x & l.inside;
        l.entered[Y] = out.along[Y] & l.inside;
        l.entered[Z] = (d->along[Z] >> v * 8 & ROW) << entry_z & l.inside;
        out.along[Y] = 0;
        if (eye) {
            for (int axis = 0; axis < 3; axis++)
                l.left[axis] = s->eye_exits >> axis & 1 ? eye : 0;
            eye = 0;
        } else if (!(l.entered[X] | l.entered[Y] | l.entered[Z])) {
            continue;
        }
        l.barred = &region->sides->layers[y].barred[s->octant->first_way];
        l.straight[X] = straight.x[v] & straight.x_in_all;
        l.straight[Y] = ~(straight.not_y[0][v] | straight.not_y[1][v]);
        l.straight[Z] = straight.z[v] & straight.z_in_all;
        spread_in_layer(&l);
        region->reached[y] |= l.entered[X] | l.entered[Y] | l.entered[Z];
        out.along[X] |= (l.left[X] >> (7 - entry_x) & COLUMN) << v;
        out.along[Y] = l.left[Y];
        out.along[Z] |= (l.left[Z] >> (56 - entry_z) & ROW) << v * 8;
        s->layers++;
    }
    *d = out;
}

static void sweep_turned(octant_search *s, cb_search_region *region, const int32_t steps[3],
                         doors *d)
{
    /* Each case is compiled with its own constant shifts. */
    const bool back_x = s->octant->step[X] < 0, back_z = s->octant->step[Z] < 0;
    if (back_x && back_z)
        sweep_region(s, region, steps, d, true, true);
    else if (back_x)
        sweep_region(s, region, steps, d, true, false);
    else if (back_z)
        sweep_region(s, region, steps, d, false, true);
    else
        sweep_region(s, region, steps, d, false, false);
}

static void sweep_octant(octant_search *s, cb_search *frame)
{
    const int32_t *step = s->octant->step;
    int32_t first[3], at[3], steps[3];
    for (int axis = 0; axis < 3; axis++)
        first[axis] = -(step[axis] > 0 ? frame->centre[axis] & 7 : 7 - (frame->centre[axis] & 7));
    uint64_t along_y[CB_LAYERS_REGIONS][CB_LAYERS_REGIONS], along_z[CB_LAYERS_REGIONS];
    for (steps[Y] = first[Y]; steps[Y] <= s->extent[Y]; steps[Y] += 8) {
        for (int k = 0; (steps[Z] = first[Z] + k * 8) <= s->extent[Z]; k++) {
            doors d = {{0}};
            for (int i = 0; (steps[X] = first[X] + i * 8) <= s->extent[X]; i++) {
                const bool first_y = steps[Y] == first[Y];
                d.along[Y] = first_y ? 0 : along_y[k][i];
                d.along[Z] = k == 0 ? 0 : along_z[i];
                if (d.along[X] | d.along[Y] | d.along[Z] || (first_y && k == 0 && i == 0)) {
                    for (int axis = 0; axis < 3; axis++)
                        at[axis] = frame->centre[axis] + step[axis] * steps[axis];
                    sweep_turned(s, cb_search_visit(frame, (cb_chunk_pos){at[X], at[Y], at[Z]}),
                                 steps, &d);
                }
                along_y[k][i] = d.along[Y];
                along_z[i] = d.along[Z];
            }
        }
    }
}

uint64_t cb_layers_run(const cb_layers *masks, cb_search *frame, bool angle)
{
    octant_search s = {.angle = angle};
    for (int index = 0; index < 8; index++) {
        if (!(frame->octants >> index & 1))
            continue;
        s.octant = &masks->octants[index];
        s.eye_exits = cb_atlas_exits(&frame->start, s.octant);
        s.columns = &masks->columns[index & 1][CB_LAYERS_MARGIN];
        s.rows = &masks->rows[index >> 2][CB_LAYERS_MARGIN];
        s.diagonal = &masks->diagonal[(index & 1) | (index >> 1 & 2)][CB_LAYERS_MARGIN];
        for (int a = 0; a < 3; a++) {
            s.extent[a] = cb_search_extent(frame, s.octant, a);
            for (int b = 0; b < 3; b++) {
                const double ahead = cb_search_eye_depth(frame, s.octant, a) -
                                     cb_search_eye_depth(frame, s.octant, b) + CB_SEARCH_SLACK;
                s.lead[a][b] = (ahead >= CB_CHUNK_SIZE) - (ahead < 0);
            }
        }
        sweep_octant(&s, frame);
    }
    return s.layers;
}
