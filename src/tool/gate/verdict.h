/* What the gate found, for the reports to print. */
#ifndef CB_GATE_VERDICT_H
#define CB_GATE_VERDICT_H

#include "tool/results/results.h"

#define CB_WORST_FRAMES 3
#define CB_WORST_CHUNKS 8

/* The verdict on several things is the last of theirs in this order. */
typedef enum cb_verdict {
    CB_VERDICT_SKIPPED,
    CB_VERDICT_SAME,
    CB_VERDICT_BETTER,
    CB_VERDICT_NOISY,
    CB_VERDICT_INCOMPARABLE,
    CB_VERDICT_WORSE,
} cb_verdict;

/* Findings about the inputs belong to none of the gates. */
typedef enum cb_gate {
    CB_GATE_CORRECTNESS,
    CB_GATE_CULLING,
    CB_GATE_TIME,
    CB_GATE_INSTRUCTIONS,
    CB_GATE_INPUTS
} cb_gate;
#define CB_GATES 4

typedef enum cb_timing { CB_TIMING_OFF, CB_TIMING_STORED, CB_TIMING_AGAINST } cb_timing;

/* Where a finding is spelt out. JSON has them all. */
typedef enum cb_mention {
    CB_MENTION_ALWAYS,
    CB_MENTION_IN_LOG, /* but not in a summary, whose table says enough */
    CB_MENTION_NEVER,
} cb_mention;

typedef struct cb_worst_frame {
    size_t frame;
    double before, after;
    const char *command; /* replays the frame */
} cb_worst_frame;

/* A visible chunk that was dropped. */
typedef struct cb_lost_chunk {
    cb_false_cull first;
    size_t frames, last_frame;
    const char *command; /* draws the first of the frames */
} cb_lost_chunk;

typedef struct cb_finding {
    cb_gate gate;
    cb_verdict verdict;
    const char *metric, *message;
    cb_mention mention;
    double before, after;                 /* NaN where there is none, as below */
    double change_pct, low_pct, high_pct; /* the last two are the confidence interval */
    cb_worst_frame worst[CB_WORST_FRAMES];
    size_t worst_count;
    bool repeats_frames; /* those of the finding before it, so people need not see them again */
    cb_lost_chunk chunks[CB_WORST_CHUNKS]; /* those lost in the most frames */
    size_t chunk_count, chunks_in_all;
    const char *reduce;  /* NULL, or a command that shrinks the first of those to a small scene */
    const char *stage;   /* NULL, or the column of the stage that slowed most */
    bool forbids_update; /* no baseline may hold this */
} cb_finding;

typedef struct cb_run_check {
    const char *scene, *config; /* the results' own */
    cb_finding *findings;
    size_t count, capacity;
    double seconds[CB_GATES]; /* spent on each gate's measurements */
    cb_pool pool;             /* holds the findings' text */
} cb_run_check;

typedef struct cb_check {
    const char *baseline_name;
    cb_timing timing;
    cb_gate gate_count; /* those to report: the one on instructions is left out unless it ran */
    bool strict;
    cb_run_check *runs;
    size_t count;
} cb_check;

/* One word, for JSON. */
const char *cb_verdict_name(cb_verdict verdict);
/* For people. */
const char *cb_verdict_phrase(cb_verdict verdict);
const char *cb_gate_name(cb_gate gate);
const char *cb_timing_name(cb_timing timing);

/* Messages print cb_shown_value(x) in this format: whole counts in full, the rest to 4 places. */
#define CB_VALUE_FORMAT "%.15g"
double cb_shown_value(double value);

/* A finding with no numbers yet. It lasts until the next is added. */
cb_finding *cb_finding_add(cb_run_check *run, cb_gate gate, const char *metric, cb_verdict verdict,
                           const char *format, ...) CB_PRINTF(5, 6);
/* Sets before, after and change_pct, and keeps a finding that is `same` out of summaries. */
void cb_finding_set_values(cb_finding *finding, double before, double after);
/* Keeps the frame if it is among those that moved furthest in the bad direction. */
void cb_finding_offer_frame(cb_finding *finding, size_t frame, double before, double after,
                            bool higher_is_better);
/* Counts the chunk, and keeps it if it is among those lost in the most frames. */
void cb_finding_offer_chunk(cb_finding *finding, const cb_lost_chunk *chunk);
/* NULL if the run has none for that metric. */
const cb_finding *cb_finding_of(const cb_run_check *run, const char *metric);

cb_verdict cb_run_gate_verdict(const cb_run_check *run, cb_gate gate);
cb_verdict cb_run_verdict(const cb_run_check *run);
cb_verdict cb_check_gate_verdict(const cb_check *check, cb_gate gate);
cb_verdict cb_check_verdict(const cb_check *check);

/* Frees its findings. */
void cb_run_check_clear(cb_run_check *run);
void cb_check_free(cb_check *check);

#endif
