/* Emptying the CPU's caches, as the rest of an engine's frame does between one cull and the next.
 */
#ifndef CB_REPLAY_CACHES_H
#define CB_REPLAY_CACHES_H

#include "base/error.h"

/* Twice the size of the largest cache, from 64 to 512 MiB. */
size_t cb_caches_bytes(void);
/* Reads a buffer of that size. The first call allocates it, and it lasts as long as the process.
 * For the main thread. */
void cb_caches_empty(void);

#endif
