/* The program, the machine and the user's commit that made a run. Nothing here identifies a host or
 * a user. */
#ifndef CB_RESULTS_ORIGIN_H
#define CB_RESULTS_ORIGIN_H

#include "cullbench.h"
#include "tool/results/revision.h"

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

#endif
