/* Flights and orbits, which stay above everything. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/trig.h"
#include "tool/paths/convention.h"
#include "tool/paths/gen/route.h"
#include "tool/system/memory.h"

#define SPACING 2.0  /* blocks between a flight's points */
#define CLEARANCE 12 /* blocks above the highest thing nearby */
#define LEAD 24      /* blocks */
#define ORBIT_SECONDS 10

static double clamp(double value, double min, double max)
{
    return CB_MAX(min, CB_MIN(value, max));
}

/* Weaves across the world, and turns back towards its middle before the rim. */
static void lay_course(cb_journey *journey, cb_route *route)
{
    const cb_survey *survey = &journey->survey;
    const double range = CB_MAX(survey->radius / 2, survey->radius - 256);
    const double sharpest = CB_DEGREES_PER_RADIAN * SPACING / clamp(range / 2, 16, 80);
    const double phase = cb_random_real(&journey->random, 0, 360);
    double bearing = cb_random_real(&journey->random, 0, 360), turn = 0;
    const double run_up = CB_MIN(range, journey->length / 2);
    double at[3] = {survey->middle[0] - run_up * cb_cos_deg(bearing), 0,
                    survey->middle[1] - run_up * cb_sin_deg(bearing)};
    if (journey->start) {
        at[0] = journey->start[0];
        at[2] = journey->start[2];
    }
    const size_t points = (size_t)((journey->length / 0.9 + LEAD) / SPACING) + 2;
    for (size_t i = 0; i < points; i++) {
        const double x = survey->middle[0] - at[0], z = survey->middle[1] - at[2];
        const double homeward = cb_wrap_degrees(cb_atan2_deg(z, x) - bearing);
        double wanted = 0.25 * sharpest * cb_sin_deg(phase + 2.3 * (double)i);
        if (x * x + z * z > range * range)
            wanted = clamp(homeward / 8, -sharpest, sharpest);
        turn += (wanted - turn) / 4;
        bearing += turn;
        cb_route_push(route, at);
        at[0] += SPACING * cb_cos_deg(bearing);
        at[2] += SPACING * cb_sin_deg(bearing);
    }
}

/* Replaces each height with the greatest, or the mean, of those within `reach` points. */
static void filter_heights(cb_route *route, double *scratch, size_t reach, bool greatest)
{
    for (size_t i = 0; i < route->count; i++)
        scratch[i] = route->points[i][1];
    for (size_t i = 0; i < route->count; i++) {
        double most = scratch[i], sum = 0;
        for (size_t j = i; j <= i + 2 * reach; j++) {
            const double height = scratch[j < reach ? 0 : CB_MIN(j - reach, route->count - 1)];
            most = CB_MAX(most, height);
            sum += height;
        }
        route->points[i][1] = greatest ? most : sum / (double)(2 * reach + 1);
    }
}

static double height_of_middle(cb_survey *survey)
{
    const int32_t top = cb_survey_top_near(survey, survey->middle[0], survey->middle[1], 8);
    const size_t median = survey->chunks.count / 2;
    if (top == CB_NO_HEIGHT && survey->chunks.count > 0)
        return survey->chunks.items[median].y * 16.0 + 16;
    return top == CB_NO_HEIGHT ? 0 : top + 1;
}

/* Peaks are widened by more than the two blurs reach, so no mean falls below the ground. */
static void lift_course(cb_journey *journey, cb_route *route)
{
    double *scratch = cb_new(route->count + 1, sizeof *scratch);
    double ground = height_of_middle(&journey->survey);
    for (size_t i = 0; i < route->count; i++) {
        double *point = route->points[i];
        const int32_t top = cb_survey_top_near(&journey->survey, point[0], point[2], 2);
        ground = top == CB_NO_HEIGHT ? ground : top + 1;
        point[1] = CB_MAX(ground + CLEARANCE, journey->start ? journey->start[1] : -HUGE_VAL);
    }
    const double speed = journey->length * journey->fps / (double)journey->frames;
    const size_t blur = (size_t)clamp(speed / SPACING, 12, 64); /* about a second's flight */
    filter_heights(route, scratch, 2 * blur + 2, true);
    filter_heights(route, scratch, blur, false);
    filter_heights(route, scratch, blur, false);
    free(scratch);
}

bool cb_generate_flight(cb_journey *journey, cb_path *path, cb_error *error)
{
    static const cb_gaze gaze = {
        .lead = LEAD, .climb = 0.3, .pitch = 18, .yaw_sway = 12, .pitch_sway = 7};
    cb_route route = {0};
    lay_course(journey, &route);
    lift_course(journey, &route);
    const bool ok = cb_route_follow(&route, journey, &gaze, path, error);
    free(route.points);
    return ok;
}

static double orbit_height(cb_survey *survey, const double centre[3], double radius)
{
    double height = centre[1] + 0.4 * radius;
    for (int angle = 0; angle < 360; angle++) {
        const int32_t top = cb_survey_top_near(survey, centre[0] + radius * cb_cos_deg(angle),
                                               centre[2] + radius * cb_sin_deg(angle), 2);
        if (top != CB_NO_HEIGHT)
            height = CB_MAX(height, top + 1 + CLEARANCE / 2.0);
    }
    return height;
}

bool cb_generate_orbit(cb_journey *journey, cb_path *path, cb_error *error)
{
    cb_survey *survey = &journey->survey;
    const double middle[3] = {survey->middle[0], height_of_middle(survey), survey->middle[1]};
    const double *centre = journey->start ? journey->start : middle;
    const double radius = clamp(2 * survey->radius, 12, 64);
    const double height = orbit_height(survey, centre, radius);
    const double first = cb_random_real(&journey->random, -180, 180);
    const double step = journey->length == 0 ? 360 / (ORBIT_SECONDS * journey->fps)
                                             : CB_DEGREES_PER_RADIAN * journey->length / radius /
                                                   (double)journey->frames;
    for (size_t i = 0; i < journey->frames; i++) {
        const double yaw = first + step * (double)i;
        const cb_pose pose = {centre[0] + radius * cb_sin_deg(yaw),     height,
                              centre[2] - radius * cb_cos_deg(yaw),     yaw,
                              cb_atan2_deg(height - centre[1], radius), 0};
        if (!cb_journey_add_frame(journey, &pose, path, error))
            return false;
    }
    return true;
}
