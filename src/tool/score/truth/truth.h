/* The ray caster that cullers are scored against: one ray through the centre of every pixel.
 *
 * It keeps no pointer to a world and needs no word of changes: each call reads the world as it is,
 * and rebuilds only what it knew of chunks whose contents differ. */
#ifndef CB_SCORE_TRUTH_TRUTH_H
#define CB_SCORE_TRUTH_TRUTH_H

#include "tool/score/truth/screen.h"
#include "tool/worlds/world.h"

typedef struct cb_truth cb_truth;

/* All zeroes is every core and no cache. */
typedef struct cb_truth_options {
    int threads; /* 0 for one per core */
    /* Keeps answers in $XDG_CACHE_HOME/cullbench (or ~/.cache/cullbench), unless the environment
     * sets CULLBENCH_NO_CACHE. A cache that is damaged or cannot be written is ignored. */
    bool cache;
} cb_truth_options;

/* The arrays are the caster's, and last until its next call. */
typedef struct cb_truth_result {
    cb_pos_list chunks;     /* truly visible, sorted */
    const cb_pixel *pixels; /* for each chunk, the first pixel in reading order that sees it */
    bool cached;
} cb_truth_result;

cb_truth *cb_truth_create(const cb_truth_options *options);
void cb_truth_destroy(cb_truth *truth);

/* Fails only if nodes in range overlap. */
bool cb_truth_cast(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                   cb_truth_result *result, cb_error *error);

/* The kept chunks in which a face under the floor can be seen. It is never cached. */
bool cb_truth_cast_under_floors(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                                const cb_cull_result *kept, cb_truth_result *result,
                                cb_error *error);

/* The needed casters, for a sun in the direction of the unit vector `sun`. Each one's pixel is the
 * first whose ray meets a face that it shades. */
bool cb_truth_cast_shadows(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                           const double sun[3], cb_truth_result *result, cb_error *error);

/* For pictures. Gives each pixel from the top left its CB_SHADE_ bits, for a shadow map that holds
 * only `kept`, which is sorted. */
bool cb_truth_shade(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                    const double sun[3], const cb_pos_list *kept, uint8_t *shades, cb_error *error);

/* For pictures. Fills in, for each pixel from the top left, the opaque face that stops its ray and
 * the first clear face before that; `clear` may be NULL. If `only` is not NULL, those chunks are
 * drawn in place of all that are in range. */
bool cb_truth_trace(cb_truth *truth, const cb_world *world, const cb_camera *camera,
                    const cb_pos_list *only, cb_hit *opaque, cb_hit *clear, cb_error *error);

#endif
