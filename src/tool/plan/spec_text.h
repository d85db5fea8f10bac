/* Reading and changing a culler's spec without creating the culler. A spec is NAME[:KEY=VALUE,...],
 * or several such links joined by '+'. So that file names and labels may hold one, a '+' among
 * values joins links only if a culler's name follows. A malformed spec is left for cb_chain_open to
 * refuse. */
#ifndef CB_PLAN_SPEC_TEXT_H
#define CB_PLAN_SPEC_TEXT_H

#include "base/pairs.h"
#include "tool/plan/cullers.h"
#include "tool/text/pool.h"

/* Where one link lies in a spec. Its pairs run from `pairs` to `end`. */
typedef struct cb_link_text {
    const char *start, *name_end, *pairs, *end;
    /* One or the other, unless the name is unknown. */
    const cb_culler_table *table;
    const cb_table_loader *loader;
} cb_link_text;

/* Moves on from the last link, or from a zeroed one to the first. False at the end. */
bool cb_next_link(const char *spec, cb_link_text *link);
/* The last value that the link gives the key, as a copy, or NULL. */
const char *cb_link_value(const cb_link_text *link, const char *key, cb_pool *pool);

/* Whether the value is the name of a file: that of `file`, or of the key that loads the link. */
bool cb_pair_names_file(const cb_link_text *link, const cb_pair_text *pair);

/* Where one KEY=VALUE lies, from the colon or comma before it. */
typedef struct cb_spec_pair {
    const char *start, *value, *end;
    const char *spec;
} cb_spec_pair;

/* Finds the next pair with this key. Start with all zeroes but `end`, which is the spec. */
bool cb_spec_next_pair(cb_spec_pair *pair, const char *key);

/* The table of one link, loaded and checked if need be. It lasts as long as the pool. */
const cb_culler_table *cb_link_table(const cb_link_text *link, cb_pool *pool, cb_error *error);
bool cb_table_has_key(const cb_culler_table *table, const char *key);

/* Whether any link has the key. A link whose table cannot be had is taken to have every key, so
 * that the user hears of that failure instead. */
bool cb_spec_takes(const char *spec, const char *key, cb_pool *pool);

/* Sets the key in each link that has it, or else in the last link. */
const char *cb_spec_with(const char *spec, const char *key, const char *value, cb_pool *pool);

/* Takes the first spec from a list such as "graph,beam:margin=1,raster", and moves *list to the
 * next, or to NULL. A comma ends a spec if a culler's name follows, but not within a label or the
 * name of a file that exists. */
const char *cb_spec_list_next(const char **list, cb_pool *pool);

#endif
