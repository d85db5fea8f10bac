#ifndef CB_REPLAY_STEP_H
#define CB_REPLAY_STEP_H

#include "tool/replay/drawer.h"
#include "tool/replay/stream/stream.h"

/* What a culler in another process says of its runtime's heap. */
typedef struct cb_garbage {
    uint64_t allocated_bytes, collections;
} cb_garbage;

/* A frame that has been played. What it points to lasts until the player's next step. */
typedef struct cb_step {
    size_t frame;
    cb_camera camera;
    const cb_world *world; /* after this frame's edits; with streaming, what is resident */
    int32_t lod;           /* unless it is 0, the world has the nodes that were chosen with it */
    const cb_cull_result *result; /* the culler's own answer */
    const uint8_t *floors;        /* for its chunks; NULL without `floors`, or if it gave none */
    /* All the culler's work, with the jobs that have ended since the last frame. */
    uint64_t cull_ns;
    cb_garbage garbage; /* during the cull */
    uint64_t main_ns;   /* of a background culler: the calling thread's share */
    const double *sun;  /* the unit vector toward it; NULL without `sun`, and so are the casters */
    const cb_cull_result *casters;
    uint64_t shadow_ns;
    uint64_t waited_ns; /* of the cull and any drawing in software, what was spent waiting */
    struct {
        uint64_t ns, tested, kept;
    } boxes;                /* only if the scene has entities */
    cb_stream_frame update; /* without streaming, only the update_ns and rebuilt of edits */
    /* Where the world's blocks or visible faces may differ from the step before. In the first step
     * of a pass, every position that the pass may draw so far. A position may repeat. */
    const cb_pos_list *changes;
    struct {
        uint64_t frame_ns;      /* culling, submitting, and waiting for the device to finish */
        uint64_t render_ns;     /* by the device's own timer */
        cb_pixel_counts pixels; /* only after cb_player_count_pixels */
    } drawing;                  /* only with `draw` */
} cb_step;

#endif
