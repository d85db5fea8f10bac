/* The sample of every scene's frames on which a search tries its settings, and the frames that are
 * kept back to check the winner. */
#ifndef CB_TUNE_COURSE_H
#define CB_TUNE_COURSE_H

#include "tool/plan/scenario.h"
#include "tool/tune/search.h"

typedef struct cb_course cb_course;

/* Loads a scene for each source. settings->culler is the spec with its defaults. The strings of
 * both must outlast the course. */
cb_course *cb_course_open(const cb_settings *settings, const cb_source *sources, size_t count,
                          cb_error *error);
void cb_course_close(cb_course *course);

const cb_scenario *cb_course_scene(const cb_course *course, size_t index);

/* Counts a spec's culls exactly, and times it roughly: trial->ms is the worst scene's, in its
 * slower frames with warm caches. It is given up if its first frames all take over `ceiling_ms`.
 * After a failure the trial is unusable, and the course can go on. */
bool cb_course_try(cb_course *course, const char *spec, double ceiling_ms, cb_trial *trial,
                   cb_error *error);
/* The worst scene's p95 with cold caches, which takes longer to measure. */
bool cb_course_time_cold(cb_course *course, const char *spec, double *p95_ms, cb_error *error);

/* One in `spacing` of a scene's frames. That is 1 or even, and if it is even none of them is in the
 * sample, unless the scene has only one. *unseen is how many are not. */
cb_frame_range cb_course_check_frames(const cb_course *course, size_t index, size_t spacing,
                                      size_t *unseen);
/* What scoring one frame against the truth took, at the first trial. */
double cb_course_score_ms(const cb_course *course, size_t index);

#endif
