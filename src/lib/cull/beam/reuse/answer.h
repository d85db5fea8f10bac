/* What may be seen from anywhere in a small box of eye positions, within a cone of directions. It
 * follows changes to the scene for as long as it provably holds; docs/reuse.md has the argument. */
#ifndef CB_CULL_BEAM_REUSE_ANSWER_H
#define CB_CULL_BEAM_REUSE_ANSWER_H

#include "lib/cull/beam/sweeper.h"

/* The rays that an answer is for. */
typedef struct cb_eye_region {
    cb_box eyes;
    /* A frustum wider than the camera's. Its chunk holds the eyes, and its own eye is not used. */
    cb_camera cone;
} cb_eye_region;

/* The part of a box that lies in a chunk which it touches. */
cb_box cb_box_within_chunk(cb_box box, cb_chunk_pos pos);
/* The sweep's rays for a box of eyes within the cone's chunk. They start at the eyes themselves. */
cb_beam_rays cb_region_rays(const cb_eye_region *region);
bool cb_cone_holds_ray(const cb_camera *cone, const double ray[3]);
/* Whether every ray of the camera, taken from its eye, is one of the region's. */
bool cb_region_holds_camera(const cb_eye_region *region, const cb_camera *camera);

/* The kept chunks of one 8x8x8 region of the store. */
typedef struct cb_kept_mask {
    cb_chunk_pos corner;
    uint64_t bits[8];
    uint8_t floors[CB_REGION_CHUNKS]; /* set only for the kept */
} cb_kept_mask;

typedef struct cb_answer {
    cb_beam_sweeper sweeper;
    cb_chunk_pos *found; /* room for a sweep's list */
    uint8_t *found_floors;
    cb_kept_mask *masks;
    cb_map mask_of; /* by region */
    size_t found_capacity, floor_capacity, mask_capacity, mask_count;

    bool holds;
    cb_eye_region region;
    uint64_t changes_seen;
    /* How many chunks from home the nearest one is that has gained opaque blocks in view, or
     * INT32_MAX. Those make the answer looser than a new one would be. */
    int32_t nearest_addition;
} cb_answer;

/* Both are false when out of memory. Free the answer even then. It must not move. */
bool cb_answer_init(cb_answer *answer, const cb_beam_scene *scene);
bool cb_answer_fit(cb_answer *answer);
void cb_answer_free(cb_answer *answer);

/* Sweeps the sweeper's scene, which has had `changes` so far, and adds to the times and counters of
 * `work`. */
void cb_answer_sweep(cb_answer *answer, const cb_eye_region *region, uint64_t changes,
                     uint64_t (*now_ns)(void), const cb_cull_result *work);
/* Takes in the changes since the last call. The answer may cease to hold. */
void cb_answer_follow_changes(cb_answer *answer, const cb_store *store);
/* Appends the kept chunks that are in the camera's frustum and range, and their floors. */
void cb_answer_list(const cb_answer *answer, const cb_camera *camera, cb_cull_result *result);

#endif
