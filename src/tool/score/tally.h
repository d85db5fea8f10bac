/* Counts candidates, drawn chunks and their quads from the world alone, so that they mean the same
 * for every culler. All zeroes is ready for the first step of a pass. */
#ifndef CB_SCORE_TALLY_H
#define CB_SCORE_TALLY_H

#include "tool/replay/player.h"

typedef struct cb_tally {
    /* Set these before the first step. */
    cb_mesher mesher;
    cb_unit unit;
    bool floors; /* whether steps may have any */

    /* The last step's chunks, whatever the unit. */
    cb_pos_list drawn;      /* sorted */
    cb_pos_list candidates; /* in no useful order */
    uint64_t visible_hash;

    /* Its counts, in units. A unit is a candidate, drawn or truly visible if any of its chunks is,
     * and its quads are those of all its chunks in range. Those under a floor count as culled. */
    size_t candidate_units, drawn_units, culled;
    uint64_t candidate_quads, drawn_quads, culled_quads;
    /* From cb_tally_take_truth. */
    size_t visible_units;
    uint64_t hidden_quads, hidden_culled_quads;
    /* For each truly visible unit that was not drawn, its first chunk's index among those seen. */
    size_t *false_culls;
    size_t false_cull_count, false_cull_capacity;

    /* Only for a step with a sun. The counts are in units, and the last two need the truth. */
    cb_pos_list casters; /* sorted */
    struct {
        uint64_t candidates, drawn, needed, lost;
    } shadow;
    size_t *false_casters; /* as false_culls, among the needed; there are shadow.lost */
    size_t false_caster_capacity;

    uint64_t under_floors, candidates_under_floors; /* quads */
    cb_map regions; /* the chunks with a visible face or an entity, and their quads */
    cb_quad *quads;
    struct cb_tally_chunk *in_range; /* those of them that are in the last step's range */
    size_t in_range_count, in_range_capacity;
    uint64_t steps;
    uint8_t *bytes; /* the drawn chunks as they are hashed */
    size_t byte_capacity;
} cb_tally;

/* Give it every step of a pass in turn. */
void cb_tally_take(cb_tally *tally, const cb_step *step);
/* Optional, once after each step: scores it against the chunks that are truly visible. */
void cb_tally_take_truth(cb_tally *tally, const cb_pos_list *seen);
/* The same for its casters, against those that are needed. */
void cb_tally_take_needed(cb_tally *tally, const cb_pos_list *needed);
void cb_tally_free(cb_tally *tally);

#endif
