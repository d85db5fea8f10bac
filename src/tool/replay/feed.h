/* Keeps a culler's chunks in step with a scene's world as the path edits it. The world is all
 * loaded, or streams in, or is given as the nodes of --lod.
 *
 *     cb_feed_open; for each pass, cb_feed_restart; for each frame, cb_feed_update; and for each
 *     frame that is played, cb_feed_finish */
#ifndef CB_REPLAY_FEED_H
#define CB_REPLAY_FEED_H

#include "tool/plan/scenario.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/step.h"
#include "tool/worlds/lod.h"

typedef struct cb_feed {
    /* The owner sets these, and leaves the rest zero. */
    const cb_scenario *scene;
    const cb_settings *settings; /* with the scene's `lod` and the stream's budgets filled in */
    cb_chain *chain;
    const cb_mesh_sink *sink; /* may be NULL */
    cb_clock_mode clock_mode;
    bool is_watched; /* the culler has a plug-in, which could hang this thread */

    const cb_world *world; /* what the culler has now */
    uint64_t prepare_ns;
    bool starts_pass;    /* no frame has been played since the restart */
    bool was_played;     /* the last frame that was updated */
    cb_pos_list changes; /* since the last frame that was played */
    cb_stream *stream;   /* of this pass */
    /* Without streaming. */
    cb_pos_list reach, edits; /* the first was prepared at the start; the second is one frame's */
    cb_world *edited;         /* a copy of the scene's, if the path has edits */
    cb_pos_list touched;      /* by this pass's edits */
    size_t touched_when_sorted;
    cb_lod *lod;
} cb_feed;

/* Without streaming, prepares the chunks that the frames can reach. */
bool cb_feed_open(cb_feed *feed, cb_frame_range frames, cb_error *error);
/* Before its chain and its sink are closed. */
void cb_feed_close(cb_feed *feed);

/* Undoes the last pass. `camera` is that of the path's first frame. */
bool cb_feed_restart(cb_feed *feed, const cb_camera *camera, cb_error *error);
/* Plays a frame's edits and streaming for step->camera, and fills in step->update. */
bool cb_feed_update(cb_feed *feed, size_t index, cb_step *step, cb_error *error);
/* Fills in step->world and step->changes. */
bool cb_feed_finish(cb_feed *feed, cb_step *step, cb_error *error);

#endif
