/* A stream with everything around it under a test's control: a sink and a culler that record what
 * they are given, and a runner that returns results late and out of order. */
#ifndef CB_TESTS_STREAM_RIG_H
#define CB_TESTS_STREAM_RIG_H

#include "tool/replay/stream/rebuild.h"
#include "tool/replay/stream/stream.h"
#include "tool/system/random.h"

enum { AIR, STONE, GLASS, WATER };

/* What the "spy" culler knows of a chunk. */
typedef struct spied_chunk {
    cb_snapshot *snapshot; /* as last committed; NULL if it may no longer hide anything */
    bool stale;
} spied_chunk;

typedef struct rig {
    cb_stream *stream;
    cb_chain *chain;
    cb_stream_frame frame; /* the last update's */
    uint64_t total_discarded;
    cb_map meshes;       /* of cb_mesh, as the sink has them */
    cb_map spied;        /* of spied_chunk */
    cb_pos_list commits; /* the spy's, in order */
    size_t invalidations;
    cb_mesher mesher;
    /* The late runner: each update, each held job comes back with this chance. */
    double return_chance;
    cb_task *held;
    size_t held_count;
    cb_random random;
} rig;

#define LATE_RUNNER (-1) /* for settings.workers */

/* The spec may name "spy". Every result that the sink or the spy is given is checked, there and
 * then, against the resident world. */
void rig_open(rig *self, const cb_world *world, const char *spec, cb_stream_settings settings);
/* Checks that the stream left nothing behind. */
void rig_close(rig *self);

void rig_update(rig *self, const cb_camera *camera);
void rig_edit(rig *self, cb_block_box box, cb_block block);
void rig_drain(rig *self, const cb_camera *camera);

/* Fails unless all that the spy holds is allowed by the table's contract. */
void rig_check_contract(const rig *self);

cb_world *make_world(void);
void fill(cb_world *world, cb_block_box box, cb_block block);
cb_camera make_camera(cb_pose pose, int32_t distance);
bool same_snapshot(const cb_snapshot *a, const cb_snapshot *b);
void take_snapshot(cb_snapshot *snapshot, const cb_world *world, cb_chunk_pos pos);

#endif
