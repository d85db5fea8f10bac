/* The program, the machine and the user's commit that made a run. Nothing here identifies a host or
 * a user. */
#ifndef CB_RESULTS_ORIGIN_H
#define CB_RESULTS_ORIGIN_H

#include "tool/text/pool.h"

/* All zeroes is none. */
typedef struct cb_revision {
    char commit[72];
    /* These put commits in order where the repository is not at hand: the committer's time, in
     * seconds since 1970, and then the number of commits that lead to this one. */
    int64_t time, depth;
    bool modified; /* a tracked file differs from the commit */
} cb_revision;

typedef struct cb_origin {
    char version[32], commit[64], compiler[96], flags[512];
    char cpu[128], arch[72], os[72];
    char isa[16]; /* what --isa auto means there */
    int32_t cores;
    cb_revision revision;
} cb_origin;

/* The members that are text, and where a results file keeps each. */
typedef struct cb_origin_text {
    const char *object, *key;
    size_t offset, size;
} cb_origin_text;

#define CB_ORIGIN_TEXTS 8
extern const cb_origin_text cb_origin_texts[CB_ORIGIN_TEXTS];

/* Of this process. The revision is left empty, since git may take long to tell it. */
cb_origin cb_origin_here(void);
bool cb_origin_equal(const cb_origin *a, const cb_origin *b);

/* Of the git repository that holds the current folder, as it was at the first call. */
cb_revision cb_revision_here(void);

/* The hash of each plug-in's file, in the order of the spec's links, and their number. */
size_t cb_plugin_hashes(const char *spec, uint64_t hashes[CB_MAX_CHAIN], cb_pool *pool);

#endif
