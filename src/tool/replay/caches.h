/* Emptying the CPU's caches, as the rest of an engine's frame does between one cull and the next.
 */
#ifndef CB_REPLAY_CACHES_H
#define CB_REPLAY_CACHES_H

#include "base/error.h"

/* Reads a buffer twice the size of the largest cache, from 64 to 512 MiB. The first call allocates
 * it, and it lasts as long as the process. For the main thread. */
bool cb_caches_empty(cb_error *error);

#endif
