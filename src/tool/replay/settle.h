/* Warming a culler up until its times stop changing. */
#ifndef CB_REPLAY_SETTLE_H
#define CB_REPLAY_SETTLE_H

#include "tool/replay/player.h"

typedef struct cb_settling {
    size_t frames; /* that it took; 0 if there was no such warm-up */
    bool moved;    /* the times did change */
    bool gave_up;  /* and were still changing at the end */
} cb_settling;

/* Replays the first frames of a pass over and over, and leaves the player rewound. */
bool cb_settle(cb_player *player, cb_settling *settling, cb_error *error);

#endif
