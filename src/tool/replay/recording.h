/* Visible sets that an engine logged: JSON Lines of {"frame": 0, "chunks": [[cx, cy, cz], ...]},
 * and optionally "casters", a list of the same kind. */
#ifndef CB_REPLAY_RECORDING_H
#define CB_REPLAY_RECORDING_H

#include "base/pos.h"

#define CB_MAX_RECORDING_BYTES ((size_t)1 << 31)

typedef struct cb_recorded_frame {
    size_t line;         /* 0 if the file does not have this frame */
    cb_pos_list chunks;  /* sorted, without repeats */
    cb_pos_list casters; /* likewise */
    bool has_casters;
} cb_recorded_frame;

/* All zeroes is empty. */
typedef struct cb_recording {
    cb_recorded_frame *frames; /* one for each of the path's */
    size_t count;
} cb_recording;

/* Frames and chunks may come in any order, and other keys are ignored. Messages give the line but
 * no file name. Free the recording whether or not this succeeds. */
bool cb_recording_parse(cb_recording *recording, const void *bytes, size_t size, size_t path_frames,
                        cb_error *error);
void cb_recording_free(cb_recording *recording);

#endif
