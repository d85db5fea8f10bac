/* Which version of the user's own code made a run: their repository's commit, and their plug-ins.
 */
#ifndef CB_RESULTS_REVISION_H
#define CB_RESULTS_REVISION_H

#include "tool/text/pool.h"

/* All zeroes is none. */
typedef struct cb_revision {
    char commit[72];
    /* These put commits in order where the repository is not at hand: the committer's time, in
     * seconds since 1970, and then the number of commits that lead to this one. */
    int64_t time, depth;
    bool modified; /* a tracked file differs from the commit */
} cb_revision;

/* Of the git repository that holds the current folder, as it was at the first call. */
cb_revision cb_revision_here(void);

/* The hash of each plug-in's file, in the order of the spec's links, and their number. */
size_t cb_plugin_hashes(const char *spec, uint64_t hashes[CB_MAX_CHAIN], cb_pool *pool);

#endif
