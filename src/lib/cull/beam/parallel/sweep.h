/* The space that parallel rays are swept in, and the march of one tile of them through it.
 *
 * Lengths are in cells, from a corner of the range. Depth w runs along the rays' longest axis, and
 * rises along them. At depth w, beam (i, j) covers the square of one cell whose lowest corner is
 * (i, j) + origin + slope * w. A tile is 8x8 beams in one word, laid out as a slab's cells are. A
 * step is one cell of depth, and a layer is eight: one chunk. */
#ifndef CB_CULL_BEAM_PARALLEL_SWEEP_H
#define CB_CULL_BEAM_PARALLEL_SWEEP_H

#include "base/bits.h"
#include "base/frustum.h"
#include "lib/cull/beam/parallel/parallel.h"

/* In cells. Far more than rounding can move any position here. */
#define CB_SWEEP_MARGIN 1e-6

enum { CB_U, CB_V, CB_W };

/* Both ends are included. */
typedef struct cb_sweep_span {
    int32_t first, last;
} cb_sweep_span;

/* Along u and v, the cells that beam i meets in a step, less i. */
typedef struct cb_sweep_step {
    int16_t first[2], last[2]; /* anywhere in the step */
    int16_t middle[2];         /* at its middle plane: this one and the next */
    bool has_middle;           /* false where rounding could add a third */
} cb_sweep_step;

/* A region's chunks in range, as slabs across the sweep's axis in the world's order. */
typedef struct cb_sweep_region {
    uint64_t present[8];
    uint64_t untested[8]; /* drawable, and not yet reached by a beam that matters */
    const cb_region *region;
    cb_sweep_span bounds[3]; /* of the present ones: the tiles over them, and their depths */
} cb_sweep_region;

/* Inside where constant + along . (u, v, w) >= 0. */
typedef struct cb_sweep_plane {
    double along[3], constant;
} cb_sweep_plane;

struct cb_parallel {
    const cb_store *store;
    int32_t max_distance;

    int axes[3];       /* the world's, for u, v and w */
    bool mirrored;     /* w falls as the world's coordinate rises */
    int32_t low[3];    /* the range's lowest chunk, along u, v and w */
    int32_t side;      /* the range, in chunks */
    int32_t tiles;     /* along u and along v; every ray that meets the range is in one */
    int slot_steps[3]; /* from a chunk's slot in its region to the next one's, along u, v and w */
    double eye[3];     /* along u, v and w */
    double slope[2], origin[2];
    cb_sweep_step *steps;
    bool has_start;
    cb_sweep_plane start; /* rays begin on it, if has_start; here u and v number the beams */
    cb_frustum frustum;   /* no chunk outside it is kept */

    cb_sweep_region *regions; /* those in range, in the order of cb_store_walk */
    size_t region_count, region_capacity;
    cb_box content; /* around the chunks in range, if region_count > 0 */
};

/* The most tiles along u or v at a distance. */
static inline int32_t cb_sweep_tiles(int32_t distance)
{
    return 2 * (2 * distance + 1) + 2;
}

/* Sets up for rays along `direction` through the camera's range, keeping chunks within `volume`. */
void cb_sweep_begin(cb_parallel *sweep, const cb_camera *camera, const double direction[3],
                    const cb_volume *volume);

/* From the world to the sweep's space. The box is grown by `margin` blocks. */
cb_box cb_sweep_box(const cb_parallel *sweep, const cb_box *box, double margin);
cb_sweep_plane cb_sweep_plane_of(const cb_parallel *sweep, const cb_plane *plane);

/* The beams along u or v that may touch a box of the sweep's space. Those past the tiles are left
 * out, and false says that there were some. */
bool cb_sweep_beams_over(const cb_parallel *sweep, const cb_box *box, int across,
                         cb_sweep_span *beams);
/* Those of two such spans that are in a tile. */
uint64_t cb_sweep_rectangle(const cb_sweep_span beams[2], const int32_t tile[2]);

/* The bits (u, v) of a word for which at + per_u * u + per_v * v >= 0, give or take 1e-8. */
uint64_t cb_sweep_half_plane(double at, double per_u, double per_v);

/* The least box around the cells of a word that is not 0, along u and v, from `corner`. */
static inline void cb_sweep_bound_cells(uint64_t cells, const int32_t corner[2], cb_box *bounds)
{
    uint32_t columns = (uint32_t)(cells | cells >> 32);
    columns |= columns >> 16;
    columns = (columns | columns >> 8) & 0xff;
    bounds->min[CB_U] = corner[CB_U] + cb_ctz32(columns);
    bounds->max[CB_U] = corner[CB_U] + 32 - cb_clz32(columns);
    bounds->min[CB_V] = corner[CB_V] + (cb_ctz64(cells) >> 3);
    bounds->max[CB_V] = corner[CB_V] + 8 - (cb_clz64(cells) >> 3);
}

/* Columns `from` to from + 7 of two words that lie side by side. `from` is 0 to 8. */
static inline uint64_t cb_take_columns(uint64_t left, uint64_t right, int from)
{
    const uint64_t mask = (0xffU >> from) * CB_EACH_ROW;
    return (left >> from & mask) | (right << (8 - from) & ~mask);
}

/* The same for rows. Each shift is made in two halves, since it may be by 64. */
static inline uint64_t cb_take_rows(uint64_t low, uint64_t high, int from)
{
    return low >> 4 * from >> 4 * from | high << (32 - 4 * from) << (32 - 4 * from);
}

/* ---- Marching ---- */

/* One thread's marches. It remembers the regions that it has looked up. */
typedef struct cb_march {
    const cb_parallel *sweep;
    cb_cull_result *result; /* NULL to keep nothing, and change nothing in the sweep */
    /* Optional: of the tile's beams, those that matter past a depth, and the next depth at which
     * that changes; and whether these beams matter where they pass through a box. */
    uint64_t (*wanted_beyond)(const void *context, int32_t depth, int32_t *until);
    bool (*is_wanted)(const void *context, uint64_t beams, const cb_box *box);
    const void *context;
    cb_sweep_span depths; /* The caller may narrow these, if the tile meets no chunk elsewhere. */
    uint32_t keys[64];
    cb_sweep_region *found[64];
} cb_march;

void cb_march_init(cb_march *march, const cb_parallel *sweep, cb_cull_result *result);

/* A chunk's CB_CELLS slabs of surface, in the world's order. It must be in range. */
const uint64_t *cb_march_surface(cb_march *march, cb_chunk_pos pos);

/* Keeps a chunk in range without a test, if it is drawable and has had none. */
void cb_march_keep(cb_march *march, cb_chunk_pos pos);

/* The end of the last layer before `end` in which a tile's wanted beams may meet an untested chunk,
 * or 0. A march that goes further keeps nothing more. */
int32_t cb_march_useful_end(cb_march *march, const int32_t tile[2], int32_t end);

/* Follows a tile's beams through the steps before `end`, keeping each chunk whose surface an open
 * one touches. Returns those that are still open. */
uint64_t cb_march_tile(cb_march *march, const int32_t tile[2], uint64_t beams, int32_t end);

/* Whether any of a tile's beams is still open where a box of the sweep's space begins. */
bool cb_march_gets_to(cb_march *march, const int32_t tile[2], uint64_t beams, const cb_box *box);

#endif
