/* Untimed work that holds a GPU's clocks up.
 *
 * A GPU slows its clocks when it is seldom busy, and a replay leaves it idle between frames. The
 * better a culler, the idler the GPU, so good cullers would be timed on a slower device. Ballast is
 * the same for every culler, and is pure arithmetic, so it leaves the caches as they were. */
#ifndef CB_DRAW_BALLAST_H
#define CB_DRAW_BALLAST_H

#include "tool/draw/gl.h"

/* All zeroes does nothing, as suits a software renderer. */
typedef struct cb_ballast {
    GLuint program;
    cb_gl_buffer sink;
} cb_ballast;

bool cb_ballast_init(cb_ballast *ballast, cb_error *error);
void cb_ballast_free(cb_ballast *ballast);

/* How long the device should work before a timed frame, after it has been idle for this long. */
uint64_t cb_ballast_ns(uint64_t idle_ns, bool starts_pass);

/* Keeps the device busy for at least this long, and returns once it has finished. */
void cb_ballast_run(const cb_ballast *ballast, uint64_t duration_ns);

#endif
