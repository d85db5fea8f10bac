/* Times a player's passes: keeps every frame's times, and gives their medians over the passes, an
 * estimate of the times with cold caches, and how much the rest of the machine got in the way. */
#ifndef CB_REPLAY_TIMER_H
#define CB_REPLAY_TIMER_H

#include "tool/replay/player.h"

#define CB_MAX_COLD_SAMPLES 64

/* A timed pass. */
typedef struct cb_pass {
    double total_ms, ms_p50, ms_p95;
    double calibration_ms; /* NaN if there was none */
    /* The total with no frame counted above twice its median over the passes, which leaves out
     * interrupts and other pauses that the system does not account for. */
    double steady_ms;
    double frame_ms; /* the total of that column, likewise steadied; 0 without `draw` */
} cb_pass;

/* With the caches emptied before each frame. The times mean nothing if `frames` is 0. */
typedef struct cb_cold_times {
    double ms, p95_ms; /* over all the frames */
    size_t frames;     /* that were measured; the others' times are estimated */
} cb_cold_times;

/* During the timed passes. Both are NaN if a file does not say. */
typedef struct cb_disturbance {
    double lost_pct;   /* of the time that the replay was ready to run, what others were given */
    double waited_pct; /* of the times reported, what the culler spent asleep or waiting */
} cb_disturbance;

/* A runtime's garbage over the timed passes. A collection falls on another frame in each pass, so
 * the frames' medians leave it out, and these figures give it back. */
typedef struct cb_pauses {
    double allocated_bytes; /* in a mean frame */
    uint64_t collections;
    /* By how much the frames that had one passed their medians: over all frames, and at worst. */
    double mean_ms, max_ms;
} cb_pauses;

typedef struct cb_cold_sample {
    size_t at;
    double ms;
} cb_cold_sample;

/* Set the first three members, and zero the rest. */
typedef struct cb_timer {
    cb_player *player;
    size_t frame_count;
    size_t slot_count; /* times a frame: slot 0 is the whole cull, and the caller fills the rest */

    size_t played; /* frames of the pass under way */
    cb_pass *passes;
    size_t pass_count, pass_capacity;
    float *ns; /* by pass, then frame, then slot */
    size_t ns_capacity;
    cb_cold_sample cold[CB_MAX_COLD_SAMPLES];
    size_t cold_count;
    size_t *paused; /* pass * frame_count + frame, for each frame that had a collection */
    size_t paused_capacity;
    struct cb_time_totals {
        double ready_ns, lost_ns, timed_ns, waited_ns;
        cb_garbage garbage;
        size_t paused_count;
    } pass_totals, totals;
} cb_timer;

/* Leaves the player to its owner. */
void cb_timer_free(cb_timer *timer);

/* Plays the next frame of a pass. */
bool cb_timer_play(cb_timer *timer, cb_caches caches, cb_step *step, cb_error *error);
/* The same for a pass that will be dropped, in which a sample of the frames is timed cold. */
bool cb_timer_play_sampling(cb_timer *timer, cb_step *step, cb_error *error);
/* The slots of a frame that has been played in the pass under way. */
float *cb_timer_slots(const cb_timer *timer, size_t at);

/* After the last frame of a pass, keeps its times. */
void cb_timer_end_pass(cb_timer *timer, double calibration_ms);
/* Forgets the pass under way, whole or not. */
void cb_timer_drop_pass(cb_timer *timer);

/* Gives each frame's median in one slot. */
void cb_timer_medians(const cb_timer *timer, size_t slot, double *ms);
/* A pass's total in one slot, as cb_pass.steady_ms is. */
double cb_timer_steady_ms(const cb_timer *timer, size_t pass, size_t slot, const double *median_ms);
/* From the sample, and the medians of slot 0, which it overwrites. If those were themselves timed
 * cold, there is nothing to estimate. */
cb_cold_times cb_timer_cold(const cb_timer *timer, double *median_ms, bool already_cold);
/* From the medians of slot 0. */
cb_pauses cb_timer_pauses(const cb_timer *timer, const double *median_ms);
cb_disturbance cb_timer_disturbance(const cb_timer *timer);

#endif
