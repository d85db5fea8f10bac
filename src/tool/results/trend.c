#include "tool/results/trend.h"

#include <math.h>

#include "tool/replay/percentile.h"

/* A jump between neighbours must be this many times the noise to be a step on its own showing. */
#define STEP_SIGMAS 5
/* A difference beyond this many times the median one is a step or a spike, and is not noise. */
#define OUTLIER_FACTOR 8

double cb_trend_noise(const double *values, size_t count, double *scratch)
{
    if (count < 3)
        return 0;
    const size_t gaps = count - 1;
    for (size_t i = 0; i < gaps; i++)
        scratch[i] = values[i + 1] - values[i];
    const double slope = cb_median(scratch, gaps);
    for (size_t i = 0; i < gaps; i++)
        scratch[i] = fabs(scratch[i] - slope);
    const double limit = OUTLIER_FACTOR * cb_median(scratch, gaps);
    double squares = 0;
    size_t kept = 0;
    for (; kept < gaps && scratch[kept] <= limit; kept++)
        squares += scratch[kept] * scratch[kept];
    /* A difference has the variance of two points. */
    return sqrt(squares / (double)(2 * kept));
}

typedef struct search {
    const double *values;
    double least, noise;
    cb_shift *shifts;
    size_t count;
} search;

/* Of the lines that are level up to `from`, slope to `to` and are level again, the one that fits
 * points first to last best, by least squares. *sigmas is its change over that change's error. */
static cb_shift fit_ramp(const search *self, size_t first, size_t last, double *sigmas)
{
    const double count = (double)(last - first + 1);
    double mean = 0;
    for (size_t i = first; i <= last; i++)
        mean += self->values[i] / count;
    cb_shift best = {0};
    double best_gain = 0;
    double before = 0; /* these sums are of the values less their mean */
    for (size_t from = first; from < last; from++) {
        before += self->values[from] - mean;
        double after = -before, weighted = 0;
        for (size_t to = from + 1; to <= last; to++) {
            /* The ramp x is 0 up to `from`, 1 from `to` on, and linear between. */
            const double length = (double)(to - from), beyond = (double)(last - to);
            after -= self->values[to] - mean;
            weighted += length * (self->values[to] - mean);
            const double x = (length + 1) / 2 + beyond;
            const double xx = (length + 1) * (2 * length + 1) / (6 * length) + beyond;
            const double spread = xx - x * x / count, xy = weighted / length + after;
            if (xy * xy / spread > best_gain) {
                best_gain = xy * xy / spread;
                best = (cb_shift){from, to, xy / spread};
            }
        }
    }
    *sigmas = self->noise > 0 ? sqrt(best_gain) / self->noise : INFINITY;
    return best;
}

/* Takes the plainest ramp among points first to last, and then looks on each side of it. */
// NOLINTNEXTLINE(misc-no-recursion): each call has fewer points
static void find_ramps(search *self, size_t first, size_t last)
{
    double sigmas;
    const cb_shift ramp = fit_ramp(self, first, last, &sigmas);
    /* The more points there are, the more ramps are tried, and the better one fits by chance. */
    const double needed = 1.5 + sqrt(2 * log((double)(last - first + 1)));
    if (fabs(ramp.change) < self->least || sigmas < needed)
        return;
    find_ramps(self, first, ramp.from);
    self->shifts[self->count++] = ramp;
    find_ramps(self, ramp.to, last);
}

size_t cb_trend_find(const double *values, size_t count, double least, double noise,
                     double *scratch, cb_shift *shifts)
{
    /* The median of three removes a lone bad measurement, and leaves steps and slopes as they are.
     */
    for (size_t i = 0; i < count; i++)
        scratch[i] = noise > 0 && i > 0 && i + 1 < count
                         ? cb_median((double[]){values[i - 1], values[i], values[i + 1]}, 3)
                         : values[i];
    search self = {scratch, least, noise, shifts, 0};
    for (size_t first = 0, end = 1; end <= count; end++) {
        const double jump = end < count ? scratch[end] - scratch[end - 1] : INFINITY;
        if (fabs(jump) < fmax(least, STEP_SIGMAS * noise))
            continue;
        find_ramps(&self, first, end - 1);
        if (end < count)
            shifts[self.count++] = (cb_shift){end - 1, end, jump};
        first = end;
    }
    return self.count;
}
