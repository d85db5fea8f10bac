/* Answers kept on disk, a file to a frame. Nothing here reports failure: the cache only saves time.
 */
#ifndef CB_SCORE_TRUTH_CACHE_H
#define CB_SCORE_TRUTH_CACHE_H

#include "tool/score/truth/screen.h"
#include "tool/worlds/world.h"

typedef struct cb_cache_key {
    uint64_t high, low;
} cb_cache_key;

typedef struct cb_sighting {
    cb_chunk_pos pos;
    cb_pixel pixel;
} cb_sighting;

typedef struct cb_sightings {
    cb_sighting *items;
    size_t count, capacity;
} cb_sightings;

/* From malloc. NULL if the environment turns the cache off or gives it no home. */
char *cb_cache_folder(void);

/* `read` lists the world's chunks that the answer depends on, in any order. `sun` is NULL for the
 * chunks that are seen, and for casters the direction toward it. */
cb_cache_key cb_cache_key_of(const cb_world *world, const cb_pos_list *read,
                             const cb_camera *camera, const double *sun);

/* False unless a whole, undamaged answer is there. */
bool cb_cache_load(const char *folder, cb_cache_key key, cb_sightings *answer);
void cb_cache_store(const char *folder, cb_cache_key key, const cb_sightings *answer);

#endif
