/* The skyline: thin upright wedges of rays, each with the slope under which all its rays have been
 * stopped, but for those that leak through windows. docs/beam.md gives the method and its proof. */
#ifndef CB_CULL_BEAM_SKYLINE_SKYLINE_H
#define CB_CULL_BEAM_SKYLINE_SKYLINE_H

#include "base/array.h"
#include "base/compiler.h"
#include "lib/cull/beam/arena.h"
#include "lib/cull/beam/pass.h"
#include "lib/cull/beam/skyline/kernels.h"

typedef struct cb_skyline_preset {
    int32_t resolution; /* R at the eye: a multiple of CB_SKYLINE_TILE */
    int wall_doublings; /* how often R doubles at once if the stacks just ahead have walls */
    float widest;       /* R doubles to keep wedges under this many blocks */
    /* A layer uses every plane if its tiles' mean weight of walls is at least this, or four times
     * this if the eye faces no town. */
    float fine_walls;
    int32_t leak_steps; /* that a face may take for each tile that it has marched */
} cb_skyline_preset;

/* Rays that start at the far side of the eye's chunk end up to this many stacks beyond the
 * diagonal.
 */
#define CB_SKYLINE_OVERLAP 2

/* One of the four level directions. Its lines of stacks are numbered across the sweep, and its
 * cells count from the start of line 0. Heights are from the bottom of the eye's chunk. */
typedef struct cb_skyline_face {
    int axis, across; /* 0 and 2, or 2 and 0 */
    int sign;         /* 1 if depth rises with the coordinate, or -1 */
    int32_t middle;   /* the line that holds the eye */
    /* Each has the least over all the eyes, then the greatest. Depth counts from the back of the
     * eye's chunk. */
    double eye_depth[2], eye_cell[2], eye_height[2];

    /* For questions after the frame: a row of 2R slopes, at the preset's R, for each layer as rays
     * entered it. The last row stands for all later layers. */
    float *record;
    int32_t rows;
    cb_beam_span wedges; /* that touch the frustum; the rest of a row is not set */
} cb_skyline_face;

/* Chunks that rays have met in one stack. */
typedef struct cb_skyline_sight {
    const cb_stack *stack;
    int16_t x, z;   /* from the eye's chunk */
    uint32_t slots; /* of the chunks */
    int32_t floor;  /* the lowest block met */
} cb_skyline_sight;

/* What a tile must know of the stacks under it: the greatest of each of these. Heights and levels
 * count from the eye's chunk, and are far down if there is no stack. */
enum { CB_LINE_TOP, CB_LINE_HOLE, CB_LINE_BASE, CB_LINE_WALLS, CB_LINE_FACTS };

/* A line's stack in the current layer. */
typedef struct cb_skyline_line {
    const cb_stack *stack; /* NULL until the layer meets the line */
    const uint32_t *const *blocks;
    int16_t facts[CB_LINE_FACTS];
    int32_t floor; /* With the slots, this is what has been seen so far. */
    uint32_t slots;
    uint32_t fetched; /* the slots that leaks have read */
    bool needs_holes;
} cb_skyline_line;

/* The most patches that a layer crosses. */
#define CB_SKYLINE_MOST_PATCHES ((2 * (CB_MAX_DISTANCE + CB_SKYLINE_OVERLAP + 1)) / 8 + 2)

/* A tile that does not pass over all that is in the current layer. */
typedef struct cb_skyline_entry {
    cb_skyline_crossing crossing;
    cb_beam_span lines;
    int32_t base;      /* the highest of those stacks' */
    float least_slope; /* the tile's, before the layer */
} cb_skyline_entry;

typedef struct cb_leak {
    float left, right, low, high;
    int32_t slab; /* the next that it has to cross */
} cb_leak;

typedef struct cb_leaks {
    cb_leak_eye eye;
    float widest; /* in slope, in the current layer */
    cb_leak_batch *batch;
    int batch_count;
    cb_leak *pending, *waiting; /* for room in the batch, and for the next layer */
    size_t pending_count, waiting_count, capacity;
    int64_t credit;  /* No leak starts unless the face has steps left. */
    bool allowed;    /* in this face */
    bool overflowed; /* Leaks have been dropped, so the face must be swept again without any. */
} cb_leaks;

/* The record of a finer level's sweep. */
typedef struct cb_finer_skyline {
    const cb_skyline_face *faces;
    cb_chunk_pos eye; /* its chunk there */
    int32_t scale;    /* its layers to one of this level's */
    int32_t last_row; /* that may be used */
    int32_t row;      /* that the current face has taken last */
} cb_finer_skyline;

typedef struct cb_skyline {
    cb_skyline_preset preset;
    const cb_skyline_kernels *kernels;

    /* The frame. */
    cb_finer_skyline finer[CB_MAX_LEVEL]; /* The caller gives these. */
    int finer_count;
    cb_beam_pass *pass;
    cb_skyline_face faces[4];
    int32_t eye_level; /* the y of its chunk */
    bool faces_walls;
    cb_skyline_sight *sights;
    size_t sight_count, sight_capacity;
    uint32_t *shared_sights; /* where those near the diagonals may be in that list */

    /* The face. */
    cb_skyline_face *face;
    cb_skyline_tile *tiles; /* those that may still reach something, in order */
    size_t tile_count;
    bool has_lower_tiles; /* or has had them */
    int doublings;
    float *slopes; /* the wedges' part of the record's next row */
    /* Those that eight layers cross. */
    const cb_stack_patch *patches[CB_SKYLINE_MOST_PATCHES];
    int32_t window_base; /* the level at the bottom of the window */
    cb_leaks leaks;

    /* The layer. */
    int32_t index;
    /* By line: its stacks, and those of the layers before and after. A missing one has no body. */
    const cb_stack **previous, **current, **next;
    cb_skyline_line *lines;
    int32_t *met_lines;
    size_t met_count;
    uint32_t any_drawable; /* the slots of all those together */
    cb_skyline_entry *entries;
    size_t entry_count;
    bool has_walls; /* Enough of those have, for the layer to use every plane. */
    int32_t lowest; /* No ray of those is under this block in the layer. */
    cb_skyline_layer *layer;
    cb_skyline_window *window;
    int32_t window_lines[CB_WINDOW_STACKS];
    int window_width;
    cb_skyline_trace *trace;
} cb_skyline;

void cb_skyline_lay_out(cb_skyline *skyline, cb_skyline_preset preset, int32_t max_distance,
                        cb_beam_arena *arena);

/* Whether every ray starts above the tops, as the sweep needs. */
bool cb_skyline_applies(const cb_beam_pass *pass);

/* Keeps each chunk whose surface a ray may reach. `sights` must have room for all the stacks.
 * It keeps nothing, and is false, if so many rays get under the tops that the grid will do better.
 */
bool cb_skyline_sweep(cb_skyline *skyline, cb_beam_pass *pass);

/* These two ask about the last sweep. The depth is a multiple of `ray`, or infinity. */
bool cb_skyline_sees_box(const cb_skyline *skyline, const cb_beam_pass *pass, const cb_box *box);
float cb_skyline_depth(const cb_skyline *skyline, const cb_beam_pass *pass, const double ray[3]);

/* ---- Between the skyline's own files ---- */

/* A chunk's place, from a face's line and layer. Its y is the eye's. */
static inline cb_chunk_pos cb_skyline_chunk_at(const cb_skyline_face *face, cb_chunk_pos eye,
                                               int32_t line, int32_t layer)
{
    const int32_t aside = line - face->middle, ahead = face->sign * layer;
    return face->axis == 0 ? (cb_chunk_pos){eye.x + ahead, eye.y, eye.z + aside}
                           : (cb_chunk_pos){eye.x + aside, eye.y, eye.z + ahead};
}

/* A stack's base as a level. One that is far out of range is taken to be only a little out of it,
 * which no ray in range can tell, and which keeps heights and slopes small. */
static inline int32_t cb_skyline_base(const cb_skyline *skyline, const cb_stack *stack)
{
    const int32_t limit = CB_MAX_DISTANCE + 2 * CB_STACK_LEVELS;
    const int32_t base = stack->base - skyline->eye_level;
    return CB_MIN(CB_MAX(base, -limit), limit);
}

/* The slot for a chunk at this level, in a stack with this base. The slot after it is there too. */
static inline int cb_skyline_slot(int32_t base, int32_t level)
{
    const int32_t slot = level - base + CB_STACK_BASE_SLOT;
    return CB_MIN(CB_MAX(slot, 0), CB_STACK_SLOTS - 2);
}

/* The block at a height, or one that is far out of range if the height is. */
static inline int32_t cb_skyline_block(float height)
{
    const float far_off = 4096;
    const float raised = CB_MAX(height + far_off, 0);
    return (int32_t)CB_MIN(raised, 2 * far_off) - (int32_t)far_off;
}

/* Fills in a line, unless the layer has met it already. */
static inline void cb_skyline_meet_line(cb_skyline *skyline, int32_t line)
{
    const int32_t far_down = -1024; /* a level under any range, whose blocks fit in 16 bits */
    if (skyline->lines[line].stack)
        return;
    CB_PREFETCH(skyline->next[line]);
    const cb_stack *stack = skyline->current[line];
    const int32_t base = stack->body ? cb_skyline_base(skyline, stack) : far_down;
    skyline->lines[line] = (cb_skyline_line){
        .stack = stack,
        .blocks = stack->body ? stack->body->blocks : cb_stack_no_blocks,
        .facts = {[CB_LINE_TOP] = (int16_t)(16 * base + stack->top),
                  [CB_LINE_HOLE] = (int16_t)(16 * (stack->hole ? base : far_down) + stack->hole),
                  [CB_LINE_BASE] = (int16_t)base,
                  [CB_LINE_WALLS] = stack->walls},
        .floor = INT32_MAX,
    };
    skyline->any_drawable |= stack->drawable;
    skyline->met_lines[skyline->met_count++] = line;
}

/* It goes by halves, which compilers can do several at a time. */
static inline float cb_least_of_16(const float values[16])
{
    float least[4];
    CB_UNROLL(1)
    for (int i = 0; i < 4; i++) {
        const float first = CB_MIN(values[i], values[i + 4]);
        const float second = CB_MIN(values[i + 8], values[i + 12]);
        least[i] = CB_MIN(first, second);
    }
    return CB_MIN(CB_MIN(least[0], least[1]), CB_MIN(least[2], least[3]));
}

/* From seed.c: whether many of the stacks just ahead have walls. */
bool cb_skyline_faces_walls(const cb_beam_pass *pass);
/* From seed.c: fills in the face for one of the four level cb_sides, and its first tiles. */
void cb_skyline_seed(cb_skyline *skyline, const cb_beam_rays *rays, int side);

/* From lines.c: moves on to a layer's stacks. Layer 0 starts a face. */
void cb_skyline_enter_lines(cb_skyline *skyline);
/* From lines.c: turns what the layer's lines have seen into sights. */
void cb_skyline_leave_lines(cb_skyline *skyline);
/* From lines.c: keeps the chunks of the frame's sights. */
void cb_skyline_keep_sights(const cb_skyline *skyline);

/* From leaks.c. The first readies a face, and the second takes waiting leaks into a layer. The
 * third starts those of the last trace, and the last takes them all to the end of the layer. */
void cb_leaks_reset(cb_skyline *skyline, bool allowed);
void cb_leaks_enter(cb_skyline *skyline);
void cb_leaks_start(cb_skyline *skyline, const cb_skyline_entry *entry);
void cb_leaks_finish(cb_skyline *skyline);

/* From open.c: after a march, raises a tile's open wedges over what has stopped their rays. It may
 * add a lower tile at the end of the list. */
void cb_skyline_raise_open(cb_skyline *skyline, cb_skyline_tile *tile);

/* From record.c: starts the face's record, notes a tile's slopes, and adds the next layer's row. */
void cb_record_start(cb_skyline *skyline);
void cb_record_tile(const cb_skyline *skyline, const cb_skyline_tile *tile);
void cb_record_row(const cb_skyline *skyline);
/* From record.c: raises the slopes to those with which rays reach this layer in the finer levels.
 */
void cb_record_carry_on(cb_skyline *skyline);

#endif
