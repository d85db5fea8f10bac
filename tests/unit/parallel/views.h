/* Random suns, and random cameras of every kind, for a scenario's frames. */
#ifndef CB_TESTS_VIEWS_H
#define CB_TESTS_VIEWS_H

#include "unit/property/scenario.h"

/* A unit vector. Most lie along an axis, a diagonal or the horizon, or only just off one. */
void random_direction(cb_random *random, double direction[3]);

/* The frame's camera, made into one of this kind. */
cb_camera random_camera(const scenario *scene, int frame, uint32_t kind, cb_random *random);

#endif
