/* The culler that a spec names, as a scene with one view. The tool has no other way to the cullers:
 * it makes the calls that an engine makes. */
#ifndef CB_REPLAY_CHAIN_H
#define CB_REPLAY_CHAIN_H

#include "tool/replay/thread_pool.h"
#include "tool/worlds/world.h"

typedef struct cb_chain_setup {
    const char *spec;
    const char *opts; /* as in cb_settings */
    cb_isa isa;       /* unless the spec says otherwise */
    int32_t max_distance;
    const cb_world *world; /* for its bounds; may be NULL */
    void *host;            /* for the tool's own tables */
} cb_chain_setup;

typedef struct cb_chain {
    cb_scene *scene;
    cb_view *view;
    const cb_culler_info *info;
    bool hides_memory;        /* a link allocates for itself, and does not say how much */
    uint64_t loaded_revision; /* the scene's, when it was last told that it is loaded */
    cb_thread_pool *pool;     /* for jobs that a frame waits for; NULL unless `background` */
} cb_chain;

cb_chain *cb_chain_open(const cb_chain_setup *setup, cb_error *error);
/* Takes NULL. */
void cb_chain_close(cb_chain *chain);

/* Prepares and commits this one chunk, or removes it if the world has none there. */
bool cb_chain_rebuild(cb_chain *chain, const cb_world *world, cb_chunk_pos pos, cb_error *error);
/* Ends a batch of changes, if there were any. */
bool cb_chain_loaded(cb_chain *chain, cb_error *error);

#endif
