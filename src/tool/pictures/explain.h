/* Why one chunk was kept or dropped in a frame. The reasons come from the world, the ray caster and
 * the table that every culler has, so they hold for plug-ins too. */
#ifndef CB_PICTURES_EXPLAIN_H
#define CB_PICTURES_EXPLAIN_H

#include "tool/pictures/picture.h"

/* A chain of cullers, cut after one of its links, that has just played the picture's frame. */
typedef struct cb_chain_prefix {
    const cb_chain *chain;
    const cb_cull_result *result;
} cb_chain_prefix;

/* Prints the reasons for mark->chunk and fills in the rest of *mark. There is a prefix for each
 * link of the picture's culler, the last being the whole of it. */
bool cb_chunk_explain(const cb_picture *picture, const cb_chain_prefix *prefixes,
                      cb_chunk_mark *mark, FILE *out, cb_error *error);

#endif
