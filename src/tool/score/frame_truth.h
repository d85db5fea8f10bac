/* The truth for the runs of one scene. It can keep each frame's answer for the next run. */
#ifndef CB_SCORE_FRAME_TRUTH_H
#define CB_SCORE_FRAME_TRUTH_H

#include "tool/replay/player.h"
#include "tool/score/truth/truth.h"

typedef struct cb_frame_truth cb_frame_truth;

/* `shared` makes it keep its answers, at the cost of their memory. */
cb_frame_truth *cb_frame_truth_create(const cb_truth_options *options, bool shared);
void cb_frame_truth_destroy(cb_frame_truth *self);

/* `whole_world` is false when streaming, since the answer then belongs to one run. The result
 * lasts until the next call. */
bool cb_frame_truth_get(cb_frame_truth *self, const cb_step *step, bool whole_world,
                        cb_truth_result *result, cb_error *error);
/* The same for the casters that are needed, in a step with a sun. */
bool cb_frame_truth_get_casters(cb_frame_truth *self, const cb_step *step, bool whole_world,
                                cb_truth_result *result, cb_error *error);
/* The same for the chunks with a visible face under their floor, in a step with floors. */
bool cb_frame_truth_get_under_floors(cb_frame_truth *self, const cb_step *step,
                                     cb_truth_result *result, cb_error *error);

#endif
