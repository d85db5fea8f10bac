/* A culler's process: one request, then one reply. After any failure it is gone. */
#ifndef CB_REPLAY_COMMAND_CHILD_H
#define CB_REPLAY_COMMAND_CHILD_H

#include "tool/replay/command/protocol.h"

typedef struct cb_child cb_child;

/* The program gets `folder` as its argument. NULL on failure. */
cb_child *cb_child_start(const char *program, const char *folder, cb_error *error);
/* Lets it end by itself for a moment, then kills it and all that it started. Accepts NULL. */
void cb_child_stop(cb_child *child);

/* The reply lasts until the next call. The error says how the process failed: with a message of its
 * own, by ending, by silence or by stray output. Only cb_child_stop may follow that. */
bool cb_child_ask(cb_child *child, const cb_request *request, double seconds, cb_reader *reply,
                  cb_error *error);

#endif
