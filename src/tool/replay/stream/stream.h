/* Streaming: chunks arrive, leave and are edited while the camera moves, and a culler and a set of
 * meshes follow them within a budget.
 *
 *     cb_stream_create, then cb_stream_preload if wanted
 *     each frame: cb_stream_edit for each of its edits, cb_stream_update, cb_view_cull
 *     cb_stream_destroy, which leaves the culler empty for the next pass
 *
 * All calls come from one thread. After a failure the stream can only be destroyed. */
#ifndef CB_REPLAY_STREAM_STREAM_H
#define CB_REPLAY_STREAM_STREAM_H

#include "tool/plan/settings.h"
#include "tool/replay/chain.h"
#include "tool/worlds/edit.h"

/* Where meshes go: a renderer's buffers. It is called on the stream's own thread. */
typedef struct cb_mesh_sink {
    void *context;
    /* Replaces the chunk's mesh with one of at least one quad, which lasts until the next call for
     * that chunk, or with NULL if it had one. */
    void (*set)(void *context, cb_chunk_pos pos, const cb_mesh *mesh);
} cb_mesh_sink;

typedef struct cb_stream_setup {
    cb_stream_settings settings;
    const cb_world *world; /* all that can arrive; the stream edits its own copy */
    cb_chain *chain;       /* holds no chunk yet, and outlives the stream */
    bool real_time;        /* frames do not wait for the workers, so results depend on timing */
    /* Both may be NULL. A runner (stream/rebuild.h) takes the place of the workers. */
    const cb_mesh_sink *sink;
    const struct cb_rebuild_runner *runner;
} cb_stream_setup;

/* One frame's figures, under the names of their columns. */
typedef struct cb_stream_frame {
    uint64_t update_ns; /* the calling thread's time in this frame's edits and update */
    uint64_t loaded;    /* chunks that arrived */
    uint64_t unloaded;  /* chunks dropped for being out of range */
    uint64_t rebuilt;   /* results put to use */
    uint64_t discarded; /* results thrown away as stale */
    /* The rest are totals at the end of the update. */
    uint64_t pending;  /* chunks in range that are yet to arrive or be rebuilt; 0 once drained */
    uint64_t resident; /* chunks in the resident world */
    uint64_t held_quads;
} cb_stream_frame;

typedef struct cb_stream cb_stream;

/* Fills in the budgets that are 0, so that they keep up with an eye that crosses a chunk in every
 * frame. */
cb_stream_settings cb_stream_budgets(cb_stream_settings settings, int32_t distance);

cb_stream *cb_stream_create(const cb_stream_setup *setup, cb_error *error);
/* Removes every chunk from the culler and the sink. Takes NULL. */
void cb_stream_destroy(cb_stream *stream);

/* Loads and builds all that is in the camera's range, outside any frame's budget and figures. */
bool cb_stream_preload(cb_stream *stream, const cb_camera *camera, cb_error *error);

/* Applies an edit that is bound to the world. Resident chunks, and empty ones in range, change
 * at once; others bring the edit with them when they arrive. */
bool cb_stream_edit(cb_stream *stream, const cb_path_edit *edit, cb_error *error);

/* Takes finished results, drops what is out of range, takes arrivals and dispatches rebuilds.
 * It then waits, untimed, until the workers are idle, unless in real time. So each result is used
 * in the next frame, however busy the machine is. */
bool cb_stream_update(cb_stream *stream, const cb_camera *camera, cb_stream_frame *frame,
                      cb_error *error);

/* The time so far that rebuilds took to snapshot, prepare and commit, on any thread. */
uint64_t cb_stream_prepare_ns(const cb_stream *stream);

/* What is resident: the world for candidates and truth. The pointer lasts as long as the stream. */
const cb_world *cb_stream_world(const cb_stream *stream);

/* After an update, every position whose blocks or visible faces may differ in the resident world
 * from what they were after the update before (for the first, from an empty world). A position
 * may repeat, or be empty now. */
const cb_pos_list *cb_stream_changes(const cb_stream *stream);

/* The mesh that a renderer would draw now, which lags behind the resident world. NULL if none. */
const cb_mesh *cb_stream_mesh(const cb_stream *stream, cb_chunk_pos pos);

#endif
