#include "tool/plan/sweep_values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/words.h"

/* Binary fractions miss decimal ones by far less than this share, as 0.1 + 0.2 misses 0.3. */
#define ROUNDING 1e-9
#define NUMBER_SIZE 32

typedef struct range {
    double first, last, step;
    bool multiplies;
} range;

/* False for any other value, such as the name "../culler.so". *step is NULL if none is given. */
static bool split_range(char *item, range *out, char **step)
{
    char *dots = strstr(item, "..");
    if (!dots)
        return false;
    *dots = '\0';
    *step = dots + 2;
    char *last = strsep(step, ":");
    return cb_parse_real(cb_text_trim(item), &out->first) &&
           cb_parse_real(cb_text_trim(last), &out->last);
}

static bool read_step(const char *item, const char *step, range *out, cb_error *error)
{
    out->multiplies = step && cb_ascii_lower(*step) == 'x';
    out->step = 1;
    if (out->last < out->first)
        return cb_fail(error, CB_ERR_USAGE, "the range \"%s\" must go upward", item);
    if (!step && (out->first != floor(out->first) || out->last != floor(out->last)))
        return cb_fail(error, CB_ERR_USAGE, "the range \"%s\" needs a step, as in 0.1..0.9:0.2",
                       item);
    if (step && (!cb_parse_real(step + out->multiplies, &out->step) ||
                 out->step <= (out->multiplies ? 1 : 0) || (out->multiplies && out->first <= 0)))
        return cb_fail(error, CB_ERR_USAGE,
                       "the range \"%s\" needs a step above 0, as in 4..32:4, or a factor above 1 "
                       "and a start above 0, as in 64..512:x2",
                       item);
    return true;
}

static const char *write_range(const char *item, const range *own, size_t max_count, cb_pool *pool,
                               cb_error *error)
{
    const double steps = own->multiplies ? log(own->last / own->first) / log(own->step)
                                         : (own->last - own->first) / own->step;
    if (!(steps + 1 <= (double)max_count)) {
        cb_error_set(error, CB_ERR_USAGE, "the range \"%s\" has more than %zu values", item,
                     max_count);
        return NULL;
    }
    const size_t count = (size_t)(steps + ROUNDING) + 1;
    char *text = cb_pool_array(pool, count, NUMBER_SIZE);
    for (size_t i = 0, length = 0; text && i < count; i++) {
        double value = own->multiplies ? own->first * pow(own->step, (double)i)
                                       : own->first + own->step * (double)i;
        value = !own->multiplies && fabs(value) < ROUNDING * own->step ? 0 : value;
        length += (size_t)snprintf(text + length, NUMBER_SIZE, "%s%.12g", i ? "," : "", value);
    }
    return text ? text : "";
}

static const char *expand_item(const char *item, size_t max_count, cb_pool *pool, cb_error *error)
{
    range own;
    char *step;
    char *copy = cb_pool_copy(pool, item);
    if (copy && split_range(copy, &own, &step))
        return read_step(item, step ? cb_text_trim(step) : NULL, &own, error)
                   ? write_range(item, &own, max_count, pool, error)
                   : NULL;
    return item;
}

char *cb_sweep_values_expand(const char *values, size_t max_count, cb_pool *pool, cb_error *error)
{
    const char *list = NULL;
    for (char *rest = cb_pool_copy(pool, values); rest;) {
        const char *item = expand_item(cb_text_trim(strsep(&rest, ",")), max_count, pool, error);
        if (!item)
            return NULL;
        list = list ? cb_pool_format(pool, "%s,%s", list, item) : item;
    }
    char *copy = cb_pool_copy(pool, list);
    return cb_pool_check(pool, error) ? copy : NULL;
}
