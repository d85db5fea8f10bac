/* Runs the jobs that a culler hands out, as an engine would, and keeps a replay to its path's pace
 * when asked to. */
#ifndef CB_REPLAY_JOBS_H
#define CB_REPLAY_JOBS_H

#include "tool/plan/settings.h"

typedef struct cb_jobs cb_jobs;

cb_jobs *cb_jobs_create(cb_view *view, const cb_settings *settings, cb_error *error);
void cb_jobs_destroy(cb_jobs *jobs);

/* Before a frame's cull. Runs the job that is due, first emptying the caches if `cold`; or, in real
 * time, waits until `seconds` after the last frame. Adds the time of the jobs that have ended. */
void cb_jobs_before_frame(cb_jobs *jobs, double seconds, bool cold, uint64_t *job_ns);
/* After it: takes the next job, if there is one, and returns how long that took. */
uint64_t cb_jobs_take(cb_jobs *jobs);
/* Ends the job that is left, if any, and returns its time. */
uint64_t cb_jobs_finish(cb_jobs *jobs);

#endif
