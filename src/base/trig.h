/* Trigonometry in degrees from IEEE arithmetic alone. The last bit of libm's results differs
 * between systems, and visible sets and generated paths must not. */
#ifndef CB_BASE_TRIG_H
#define CB_BASE_TRIG_H

/* Exact at multiples of 90, and equal in size halfway between them. */
double cb_sin_deg(double degrees);
double cb_cos_deg(double degrees);
/* In [-180, 180]; 0 for the origin. */
double cb_atan2_deg(double y, double x);

#endif
