/* Sweeps of parallel rays, for shadow casters and orthographic cameras. docs/shadows.md gives the
 * method and its proof.
 *
 * They serve a culler whose state starts with its cb_store, and whose chunks' data starts with a
 * cb_parallel_chunk. NULL data is solid rock unless the chunk is stale. */
#ifndef CB_CULL_BEAM_PARALLEL_PARALLEL_H
#define CB_CULL_BEAM_PARALLEL_PARALLEL_H

#include "lib/cull/beam/parallel/cells.h"
#include "lib/cull/store.h"

/* ---- Orthographic cameras: one of these for each view ---- */

typedef struct cb_parallel cb_parallel;

/* NULL when out of memory. Destroying takes NULL. */
cb_parallel *cb_parallel_create(const cb_store *store, int32_t max_distance);
void cb_parallel_destroy(cb_parallel *sweep);

/* As the table's fit_view, cull and test_boxes. */
bool cb_parallel_fit(cb_parallel *sweep);
void cb_parallel_cull(cb_parallel *sweep, const cb_camera *camera, cb_cull_result *result);
void cb_parallel_test_boxes(const cb_parallel *sweep, const cb_box *boxes, size_t count,
                            uint8_t *visible);

/* ---- The table's shadow pass ---- */

/* For create_shadow. NULL when out of memory. */
void *cb_casters_create(const cb_store *store, int32_t max_distance);
void cb_casters_destroy(void *shadow);
bool cb_casters_fit(void *shadow);
void cb_casters_cull(void *shadow, const cb_caster_request *request, cb_cull_result *result);
void cb_casters_test(const void *shadow, const cb_box *boxes, size_t count, uint8_t *casts);

#endif
