/* A runtime that compiles as it goes gets faster in steps, and may stay level for a while between
 * them. So two equal passes prove little. The culler is timed in stretches, each as long as all
 * those before it, and has settled when a whole stretch brings no change. */
#include "tool/replay/settle.h"

#include <math.h>

#include "base/clock.h"

#define GIVE_UP_NS 8e9     /* no stretch starts after this long, */
#define FEWEST_STRETCHES 4 /* unless there were fewer than this */
/* Noise only ever adds time, so a fall is believed sooner than a rise. */
#define FALL 0.95
#define RISE 1.25
#define SMALLEST_CHANGE_NS 1000 /* in a frame */
#define RECENT 3                /* probes, the quickest of which shows a rise */

/* A probe is as many of the first frames as take `probe_ns` at first. A stretch is probes, until it
 * has had `stretch_ns` or `stretch_frames`. */
static const struct pace {
    double probe_ns, stretch_ns, stretch_frames;
} paces[] = {
    [CB_CODE_OURS] = {20e6, 0, 0},
    /* Sodium, in Java, takes up to 2,560 frames to settle, and a plug-in may hold a runtime too. */
    [CB_CODE_PLUG_IN] = {20e6, 0.25e9, 3000},
    /* Compiling takes time on another thread, however short the frames are. And only code that has
     * run is compiled, so a probe must take in many views even while it is slow. */
    [CB_CODE_PROGRAM] = {0.2e9, 0.75e9, INFINITY},
};

typedef struct prober {
    cb_player *player;
    struct pace pace;
    size_t probe_frames; /* 0 until the first probe has ended */
    size_t frames;       /* in all */
} prober;

/* Gives the mean time of a frame. */
static bool probe(prober *self, double *mean_ns, cb_error *error)
{
    const size_t most = self->probe_frames
                            ? self->probe_frames
                            : cb_frame_count(cb_player_describe(self->player)->frames);
    const uint64_t start_ns = cb_now_ns();
    double total_ns = 0;
    size_t count = 0;
    do {
        cb_step step;
        if (!cb_player_step(self->player, &step, error))
            return false;
        total_ns += (double)step.cull_ns;
    } while (++count < most &&
             (self->probe_frames || (double)(cb_now_ns() - start_ns) < self->pace.probe_ns));
    cb_player_rewind(self->player);
    self->probe_frames = count;
    self->frames += count;
    *mean_ns = total_ns / (double)count;
    return true;
}

/* Gives the quickest of its probes, and the quickest of its last few. */
static bool play_stretch(prober *self, double *best_ns, double *recent_ns, cb_error *error)
{
    const size_t before = self->frames;
    const uint64_t start_ns = cb_now_ns();
    double last_ns[RECENT];
    size_t count = 0;
    *best_ns = *recent_ns = INFINITY;
    while (self->frames < 2 * before ||
           ((double)(self->frames - before) < self->pace.stretch_frames &&
            (double)(cb_now_ns() - start_ns) < self->pace.stretch_ns)) {
        if (!probe(self, &last_ns[count % RECENT], error))
            return false;
        *best_ns = fmin(*best_ns, last_ns[count++ % RECENT]);
    }
    for (size_t i = 0; i < count && i < RECENT; i++)
        *recent_ns = fmin(*recent_ns, last_ns[i]);
    return true;
}

bool cb_settle(cb_player *player, cb_settling *settling, cb_error *error)
{
    const uint64_t start_ns = cb_now_ns();
    prober self = {.player = player, .pace = paces[cb_player_describe(player)->code]};
    double first_ns;
    cb_player_rewind(player);
    if (!probe(&self, &first_ns, error))
        return false;
    /* A fall is counted from the lowest time yet. Otherwise the end of each spell of noise would be
     * a change too, and a busy machine would never settle. */
    double level_ns = first_ns, lowest_ns = first_ns;
    bool changed = true;
    for (int stretches = 0;
         changed && (stretches < FEWEST_STRETCHES || (double)(cb_now_ns() - start_ns) < GIVE_UP_NS);
         stretches++) {
        double best_ns, recent_ns;
        if (!play_stretch(&self, &best_ns, &recent_ns, error))
            return false;
        const bool rose = recent_ns > RISE * level_ns + SMALLEST_CHANGE_NS;
        const bool fell = best_ns < FALL * lowest_ns - SMALLEST_CHANGE_NS;
        changed = rose || fell;
        level_ns = rose ? recent_ns : best_ns;
        lowest_ns = fmin(lowest_ns, best_ns);
    }
    *settling = (cb_settling){.frames = self.frames,
                              .moved = first_ns > RISE * lowest_ns + SMALLEST_CHANGE_NS,
                              .gave_up = changed};
    return true;
}
