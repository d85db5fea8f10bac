#include "tool/tune/knobs.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "tool/plan/spec_text.h"

#define RUNGS_PER_DOUBLING 4
/* The rungs on each side of the default. Their span, a factor of 2^30, covers any likely range. */
#define MAX_RUNGS 120
/* A real range that starts at 0 has no rung under this share of its default, or of its top. */
#define LEAST_SHARE (1.0 / 64)
#define EVEN_RUNGS 32 /* for a range with negative numbers */

static void add_value(cb_knob *knob, const char *text)
{
    if (knob->count < CB_MAX_KNOB_VALUES)
        knob->values[knob->count++] = text;
}

/* Where the culler decides the default, that is a choice of its own. */
static void list_choices(cb_knob *knob, const cb_option *option, cb_pool *pool)
{
    const bool is_switch = option->type == CB_OPTION_SWITCH;
    add_value(knob, option->fallback ? option->fallback : "");
    for (char *rest = cb_pool_copy(pool, is_switch ? "off|on" : option->choices); rest;) {
        const char *choice = strsep(&rest, "|");
        if (!cb_text_same(choice, knob->values[0]))
            add_value(knob, choice);
    }
}

/* Whole numbers, or three significant digits, so that the spec is pleasant to read. */
static double rounded(double value, const cb_option *option)
{
    const double scale = option->type == CB_OPTION_INTEGER || value == 0
                             ? 1
                             : pow(10, 2 - floor(log10(fabs(value))));
    return fmin(fmax(round(value * scale) / scale, option->min), option->max);
}

static void list_numbers(cb_knob *knob, const cb_option *option, cb_pool *pool)
{
    const bool whole = option->type == CB_OPTION_INTEGER;
    const bool even = option->min < 0;
    double start;
    if (!option->fallback || !cb_parse_real(option->fallback, &start))
        start = rounded(even || !whole ? option->min / 2 + option->max / 2
                                       : sqrt(fmax(option->min, 1) * option->max),
                        option);
    const double least = whole ? 1 : LEAST_SHARE * (start > 0 ? start : fmin(option->max, 64));
    double last = -INFINITY;
    for (int rung = -MAX_RUNGS; rung <= MAX_RUNGS; rung++) {
        double value = even ? start + rung * (option->max / EVEN_RUNGS - option->min / EVEN_RUNGS)
                            : fmax(start, least) * exp2((double)rung / RUNGS_PER_DOUBLING);
        value = rung == 0 ? start : rounded(even || value >= least ? value : option->min, option);
        if (rung == 0)
            knob->start = knob->count;
        if (rung == 0 || (value > last && (rung > 0 || value < start))) {
            add_value(knob,
                      cb_pool_copy(pool, cb_format_real(value, (char[CB_REAL_TEXT_SIZE]){0})));
            last = value;
        }
    }
    knob->ordered = true;
}

bool cb_knobs_of(const char *spec, cb_knobs *knobs, cb_pool *pool, cb_error *error)
{
    *knobs = (cb_knobs){spec, cb_pool_array(pool, CB_MAX_KNOBS, sizeof *knobs->items), 0};
    size_t index = 0;
    for (cb_link_text link = {0}; cb_next_link(spec, &link); index++) {
        const cb_culler_table *table = cb_link_table(&link, pool, error);
        if (!table)
            return false;
        for (const cb_option *option = table->options; option && option->key; option++) {
            if (option->type == CB_OPTION_TEXT || cb_link_value(&link, option->key, pool))
                continue;
            if (knobs->count == CB_MAX_KNOBS)
                return cb_fail(error, CB_ERR_USAGE,
                               "culler %s leaves more than %d keys open; give some a value", spec,
                               CB_MAX_KNOBS);
            cb_knob *knob = &knobs->items[knobs->count];
            *knob = (cb_knob){.key = option->key, .link = index};
            if (option->type == CB_OPTION_INTEGER || option->type == CB_OPTION_REAL)
                list_numbers(knob, option, pool);
            else
                list_choices(knob, option, pool);
            knobs->count += knob->count > 1;
        }
    }
    return true;
}

cb_knob_values cb_knobs_start(const cb_knobs *knobs)
{
    cb_knob_values values = {{0}};
    for (size_t i = 0; i < knobs->count; i++)
        values.at[i] = (uint8_t)knobs->items[i].start;
    return values;
}

const char *cb_knobs_spec(const cb_knobs *knobs, const cb_knob_values *values, cb_pool *pool)
{
    const char *text = "";
    size_t index = 0;
    for (cb_link_text link = {0}; cb_next_link(knobs->spec, &link); index++) {
        text = cb_pool_format(pool, "%s%s%.*s", text, index ? "+" : "",
                              (int)(link.end - link.start), link.start);
        char separator = link.end > link.name_end ? ',' : ':';
        for (size_t i = 0; i < knobs->count; i++) {
            const cb_knob *knob = &knobs->items[i];
            if (knob->link != index || values->at[i] == knob->start)
                continue;
            text = cb_pool_format(pool, "%s%c%s=%s", text, separator, knob->key,
                                  knob->values[values->at[i]]);
            separator = ',';
        }
    }
    return text;
}
