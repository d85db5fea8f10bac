/* The user's table of blocks: names and patterns, each with any states and a class. */
#ifndef CB_WORLDS_RULES_H
#define CB_WORLDS_RULES_H

#include "cullbench.h"

#define CB_MAX_RULES_FILE ((size_t)1 << 24) /* bytes */
#define CB_MAX_RULE_PATTERNS 1000

typedef struct cb_block_rule {
    char *name;         /* or a pattern */
    const char *states; /* "type=double,waterlogged=false", or "" */
    cb_block_class block_class;
    size_t line, order;
    bool is_pattern;
    bool from_game; /* its class was a drawtype, so it is of a table that lists every node */
    /* What the world's blocks have shown so far. */
    bool named, states_possible, matched;
} cb_block_rule;

/* All zeroes is an empty table. */
typedef struct cb_block_rules {
    cb_block_rule *items; /* the patterns, then the names in order */
    size_t count, capacity, pattern_count;
    bool any_states;       /* in a rule */
    bool world_has_states; /* so it is Minecraft's, from 1.13 on */
} cb_block_rules;

/* JSON, a table with a header, or lines of a name and a class. Free the rules even on failure. */
bool cb_rules_parse(cb_block_rules *rules, const uint8_t *data, size_t size, cb_error *error);
void cb_rules_free(cb_block_rules *rules);

/* The rule for a block, or NULL. `states` is NULL if the format stores none. A name beats a
 * pattern, then states beat none, and then a later line an earlier one. A rule with no namespace
 * matches in any. */
const cb_block_rule *cb_rules_match(cb_block_rules *rules, const char *name, const char *states);

/* After a load, refuses a rule that could match no block of such a world. `is_block` tells the
 * names of Minecraft's own blocks, and is NULL if that is not known. */
bool cb_rules_check(const cb_block_rules *rules, bool (*is_block)(const char *name),
                    cb_error *error);

/* Whether a list of states holds "KEY=VALUE". */
bool cb_states_have(const char *states, const char *pair);

#endif
