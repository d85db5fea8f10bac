/* A fixed workload that tells how fast the machine is just now, so that times taken on another day
 * or machine can be scaled. It shares no code with the cullers: a change that slowed both would
 * cancel out. */
#ifndef CB_REPLAY_CALIBRATION_H
#define CB_REPLAY_CALIBRATION_H

/* Stored with the times. It changes whenever the workload does, as the times then mean something
 * else. */
#define CB_CALIBRATION_VERSION 2

/* Works for a few milliseconds, and returns the typical ms of one short round. For one thread. */
double cb_calibration_ms(void);

#endif
