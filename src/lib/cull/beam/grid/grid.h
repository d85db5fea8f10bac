/* The grid: beams that are square in slope, one bit each, which follow rays through any blocks at
 * all. docs/beam.md gives the method and its proof. */
#ifndef CB_CULL_BEAM_GRID_GRID_H
#define CB_CULL_BEAM_GRID_GRID_H

#include "lib/cull/beam/arena.h"
#include "lib/cull/beam/grid/face.h"

/* Up to each depth from the eye, in blocks, beams are closed at that many planes a slab. Beyond the
 * last it is one plane to four slabs. */
typedef struct cb_beam_schedule {
    int32_t twice_within, once_within, half_within;
} cb_beam_schedule;

/* A beam that has entered the ground stays in it, but one can cross a thin wall between two planes.
 * So layers with such walls have their own schedules. */
typedef struct cb_beam_grid_preset {
    int32_t resolution; /* R at the eye */
    /* For layers with no thin walls, with some, and with them in many of their chunks. */
    cb_beam_schedule ground, walls, buildings;
    /* After a layer of buildings, R doubles, up to the first of these, to keep footprints under
     * the second, in blocks. */
    int32_t building_resolution;
    double building_footprint;
} cb_beam_grid_preset;

/* Beams, and the rows outside which there are none, whatever the bytes there hold. */
typedef struct cb_beam_set {
    cb_beam_rows beams;
    cb_beam_span rows;
} cb_beam_set;

/* A row of chunks along u, in the current layer, where open beams meet opaque blocks. */
typedef struct cb_beam_strip {
    int32_t index;
    cb_beam_span groups;           /* under its open beams */
    uint32_t tiles;                /* where open beams meet chunks */
    const cb_beam_slices **chunks; /* by column; air where no open beam passes */
    uint16_t opaque_rows[CB_BEAM_PAIRS];
} cb_beam_strip;

/* A chunk of the current layer that open beams pass through and that is not kept yet. */
typedef struct cb_beam_target {
    const cb_beam_slices *slices;
    cb_beam_region_marks *marks;
    int32_t column, strip;
    bool kept;
} cb_beam_target;

/* The beams that pass over a target's surface in the current step. */
typedef struct cb_beam_probe {
    cb_beam_target *target;
    cb_beam_span beams[2];
} cb_beam_probe;

/* The beams that pass through a column of chunks in the current layer. */
typedef struct cb_beam_column {
    cb_beam_window window; /* on the first of them */
    cb_beam_span beams;
    uint32_t tiles;
} cb_beam_column;

/* The open beams as they entered a layer, or an earlier one, stored from rows.first. */
typedef struct cb_beam_entry {
    cb_beam_set open;
    int32_t resolution;
} cb_beam_entry;

/* What a face's sweep leaves for questions after the frame. */
typedef struct cb_beam_record {
    cb_beam_face face;
    cb_beam_entry *entries; /* by layer. The last stands for all later layers. */
    int32_t entry_count;
    uint8_t *bytes; /* of the entries */
    size_t used;
} cb_beam_record;

typedef struct cb_beam_grid {
    cb_beam_grid_preset preset;
    const cb_beam_kernels *kernels;

    /* The frame. */
    cb_beam_pass *pass;
    bool starts_in_rock;
    bool gives_up; /* It leaves every beam open, and keeps the whole frustum. */
    cb_beam_record records[CB_SIDES];
    size_t record_size;

    /* The face. */
    cb_beam_face *face;
    cb_beam_span seeded[2]; /* the columns and rows of its beams in the frustum */
    cb_beam_set open;
    /* Open beams that may not have started yet, or still be in the rock that they started in. */
    cb_beam_set buried;
    uint8_t *spare; /* room for one more set */

    /* The layer. */
    cb_beam_strip *strips;
    cb_beam_target *targets;
    size_t strip_count, target_count;
    bool has_stale;
    size_t thin_count; /* of the slices, those with thin walls */
    const cb_beam_slices **strip_chunks;
    cb_beam_slices *slices;
    size_t slice_count, slice_capacity;
    cb_beam_column *column_beams;
    cb_beam_probe *probes;

    /* The plane. */
    cb_beam_taps *taps;
    cb_beam_rows cells, walled;

    size_t columns; /* chunks across the largest range, with its margins */
} cb_beam_grid;

void cb_beam_grid_lay_out(cb_beam_grid *grid, cb_beam_grid_preset preset, int32_t max_distance,
                          cb_beam_arena *arena);

/* Keeps each chunk whose surface a beam reaches. */
void cb_beam_grid_sweep(cb_beam_grid *grid, cb_beam_pass *pass);

/* These two ask about the last sweep. The depth is a multiple of `ray`, or infinity. */
bool cb_beam_grid_sees_box(const cb_beam_grid *grid, const cb_box *box);
float cb_beam_grid_depth(const cb_beam_grid *grid, const double ray[3]);

/* Finds a layer's strips and targets. */
void cb_beam_gather(cb_beam_grid *grid, int32_t index);

/* Keeps each target whose surface in the slabs from `depth` on, 2 or 4 of them, an open beam
 * reaches. */
void cb_beam_test_surfaces(cb_beam_grid *grid, int32_t depth, int32_t slabs);

/* Closes the beams that are wholly in opaque blocks at `depth`, which lies in a slab or on its
 * near side. */
void cb_beam_close(cb_beam_grid *grid, double depth);

/* Narrows set->rows to the first and last that hold a beam. */
void cb_beam_trim(cb_beam_set *set);

#endif
