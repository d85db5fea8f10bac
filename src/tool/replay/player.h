/* Plays a scene through one culler, frame by frame: edits, streaming, the camera and the cull. */
#ifndef CB_REPLAY_PLAYER_H
#define CB_REPLAY_PLAYER_H

#include "tool/plan/scenario.h"
#include "tool/replay/step.h"

typedef struct cb_player cb_player;

/* What the player lends to the cullers that the tool registers, as their setup's `host`. */
typedef struct cb_adapter_host {
    const cb_world *world;   /* as it is in the frame being culled */
    const cb_camera *camera; /* of that frame, with its whole range */
    cb_frame_range frames;   /* that will be culled */
    size_t path_frames;
    const double *sun;  /* as in cb_step */
    bool cold;          /* the caches were emptied for this frame */
    cb_garbage garbage; /* for the culler to add to */
    bool failed;        /* a cull has no other way to say so */
    cb_error error;
} cb_adapter_host;

/* Opens the culler and prepares the chunks that the settings' frames can reach. The scene and the
 * settings' strings must outlast the player. */
cb_player *cb_player_open(const cb_scenario *scene, const cb_settings *settings, cb_error *error);
void cb_player_close(cb_player *player);

typedef enum cb_code { CB_CODE_OURS, CB_CODE_PLUG_IN, CB_CODE_PROGRAM } cb_code;

typedef struct cb_player_facts {
    cb_frame_range frames; /* those of the settings, within the path */
    cb_chain *chain;
    cb_code code;                   /* the most foreign of the chain's cullers */
    cb_range_choice declared_range; /* the culler's own round range, if any frame uses it */
    cb_stream_settings streaming;   /* with the budgets filled in */
    bool tests_boxes;
    cb_renderer_info renderer; /* all zeroes without `draw` */
    /* The time taken to snapshot, prepare and commit the chunks; with streaming, in the last pass,
     * on any thread. */
    double prepare_ms;
    size_t peak_bytes; /* the most that the culler has held, or 0 if a part of it does not say */
    size_t heap_bytes; /* in that case, how far the heap grew while it was made and prepared */
} cb_player_facts;

/* They last as long as the player, and each step brings them up to date. */
const cb_player_facts *cb_player_describe(const cb_player *player);

/* Plays the next frame. The first, and the one after the last, start a pass: that undoes the edits,
 * resets the culler, and plays the edits and streaming of any frames before the range. Those of
 * frames that a step skips are played too, so a frame is the same whatever range it is in. After a
 * failure the player can only be closed. */
bool cb_player_step(cb_player *player, cb_step *step, cb_error *error);
/* How a frame finds the CPU's caches. */
typedef enum cb_caches {
    CB_CACHES_AS_FOUND,
    /* A pass's first frame, which alone has no frame before it to fill them, is rehearsed untimed,
     * and the culler is then reset. */
    CB_CACHES_WARM,
    CB_CACHES_COLD,
} cb_caches;

bool cb_player_step_with(cb_player *player, cb_caches caches, cb_step *step, cb_error *error);
/* Untimed, after a step: compares the frame that was drawn, if any, with the unculled frame. */
bool cb_player_count_pixels(cb_player *player, cb_step *step, cb_error *error);
/* Makes the next step start a pass. */
void cb_player_rewind(cb_player *player);

#endif
