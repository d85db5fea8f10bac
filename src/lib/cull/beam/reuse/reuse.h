/* One view of the beam culler with reuse on: each frame, it chooses between the last answer, one
 * that a job made ahead of time, a new sweep for a region of eyes, and a plain sweep. See
 * docs/reuse.md. */
#ifndef CB_CULL_BEAM_REUSE_REUSE_H
#define CB_CULL_BEAM_REUSE_REUSE_H

#include "lib/cull/beam/sweeper.h"

typedef enum cb_reuse_mode { CB_REUSE_OFF, CB_REUSE_ON, CB_REUSE_AHEAD } cb_reuse_mode;

/* Its counters follow those of a sweep. */
enum { CB_REUSE_REGION_SWEEPS = CB_BEAM_COUNTERS, CB_REUSE_REUSED, CB_REUSE_COUNTERS };

typedef struct cb_reuse cb_reuse;

/* The mode must not be off, and the scene's store must have a history. NULL when out of memory. */
cb_reuse *cb_reuse_create(const cb_beam_scene *scene, cb_reuse_mode mode);
void cb_reuse_destroy(cb_reuse *reuse);

/* The table's functions of the same names. */
bool cb_reuse_fit(cb_reuse *reuse);
void cb_reuse_reset(cb_reuse *reuse);
void cb_reuse_cull(cb_reuse *reuse, const cb_cull_request *request, cb_cull_result *result);
cb_job *cb_reuse_take_job(cb_reuse *reuse);

/* In place of cb_reuse_cull, for a level of nodes. Its answer rests on the lead's, so it is for the
 * same eyes, and lasts no longer. */
void cb_reuse_follow(cb_reuse *reuse, cb_beam_lead lead, const cb_cull_request *request,
                     cb_cull_result *result);

/* The sweep behind the last result, for box tests and pictures. */
const cb_beam_sweeper *cb_reuse_sweeper(const cb_reuse *reuse);
/* Gives up the current answer, so that the caller can sweep with its memory. */
cb_beam_sweeper *cb_reuse_lend_sweeper(cb_reuse *reuse);

#endif
