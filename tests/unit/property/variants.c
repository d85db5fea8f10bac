#include "unit/property/variants.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "lib/cull/registry.h"
#include "support/unit.h"
#include "unit/property/scenario.h"

#define COUNTED_SWITCHES 5

cb_culler *open_spec(const char *spec, cb_isa isa, int32_t max_distance)
{
    cb_error error;
    char text[2 * SPEC_SIZE] = "";
    for (const char *link = spec; link; link = strchr(link + 1, '+')) {
        const int length = (int)strcspn(link + 1, "+") + 1;
        snprintf(text + strlen(text), sizeof text - strlen(text), "%.*s%cisa=%s", length, link,
                 memchr(link, ':', (size_t)length) ? ',' : ':', cb_isa_name(isa));
    }
    cb_culler *culler = cb_culler_create(text, max_distance, &error);
    if (!culler)
        fail_msg("%s: %s", spec, error.message);
    require(culler);
    return culler;
}

static void append(char *spec, const char *key, const char *value, size_t value_length)
{
    const size_t used = strlen(spec);
    const int added = snprintf(spec + used, SPEC_SIZE - used, "%c%s=%.*s",
                               strchr(spec, ':') ? ',' : ':', key, (int)value_length, value);
    require(used + added < SPEC_SIZE);
}

static void append_choice(char *spec, const char *key, const char *choices, uint64_t number)
{
    uint64_t count = 1;
    for (const char *at = choices; *at; at++)
        count += *at == '|';
    for (number %= count; number > 0; number--)
        choices += strcspn(choices, "|") + 1;
    append(spec, key, choices, strcspn(choices, "|"));
}

/* Up to twice the default, since the top of a range can be very slow. */
static void append_number(char *spec, const cb_option *option, cb_random *random)
{
    const double usual = option->fallback ? strtod(option->fallback, NULL) : option->min + 8;
    const double most = CB_MIN(option->max, CB_MAX(2 * usual, option->min + 2));
    const double value =
        one_in(random, 4) ? option->min : cb_random_real(random, option->min, most);
    char text[32];
    snprintf(text, sizeof text, "%.15g", option->type == CB_OPTION_INTEGER ? round(value) : value);
    append(spec, option->key, text, strlen(text));
}

static void make_variant(char *spec, const cb_culler_table *table, uint64_t index, bool numbers)
{
    cb_random random = {cb_mix64(index)};
    const bool others = !one_in(&random, 3);
    numbers = numbers && others;
    int switches = 0;
    snprintf(spec, SPEC_SIZE, "%s", table->name);
    for (const cb_option *option = table->options; option && option->key; option++) {
        const bool is_switch = option->type == CB_OPTION_SWITCH;
        if (is_switch && switches < COUNTED_SWITCHES) {
            append_choice(spec, option->key, "off|on", index >> switches++);
        } else if (is_switch || option->type == CB_OPTION_CHOICE) {
            if (others)
                append_choice(spec, option->key, is_switch ? "off|on" : option->choices,
                              cb_random_next(&random));
        } else if (option->type != CB_OPTION_TEXT && numbers && one_in(&random, 4)) {
            append_number(spec, option, &random);
        }
    }
}

static bool is_conservative(cb_culler *culler)
{
    const bool conservative = culler && !cb_culler_describe(culler)->lossy;
    cb_culler_destroy(culler);
    return conservative;
}

static void add_spec(spec_list *specs, const char *spec)
{
    for (int i = 0; i < specs->count; i++) {
        if (strcmp(specs->items[i], spec) == 0)
            return;
    }
    require(specs->count < MAX_SPECS && strlen(spec) < SPEC_SIZE);
    snprintf(specs->items[specs->count++], SPEC_SIZE, "%s", spec);
}

static void add_culler(spec_list *specs, const cb_culler_table *table, uint64_t seed,
                       bool with_lossy)
{
    if (with_lossy || is_conservative(open_spec(table->name, CB_ISA_AUTO, 1)))
        add_spec(specs, table->name);
    const uint64_t count = scenario_setting("CB_PROPERTY_VARIANTS", 2);
    for (uint64_t index = seed * count; index < (seed + 1) * count; index++) {
        char spec[SPEC_SIZE];
        cb_error error;
        /* A number may be refused or make the culler lossy; its switches still get their turn. */
        make_variant(spec, table, index, true);
        if (!is_conservative(cb_culler_create(spec, SCENARIO_USUAL_DISTANCE, &error)))
            make_variant(spec, table, index, false);
        if (with_lossy || is_conservative(open_spec(spec, CB_ISA_AUTO, 1)))
            add_spec(specs, spec);
    }
}

void specs_for_seed(spec_list *specs, uint64_t seed, bool with_lossy)
{
    specs->count = 0;
    const char *only = getenv("CB_PROPERTY_SPEC");
    if (only && *only) {
        add_spec(specs, only);
        return;
    }
    for (const cb_culler_table *const *table = cb_built_in_cullers(); *table; table++)
        add_culler(specs, *table, seed, with_lossy);

    cb_random random = {seed};
    const int singles = specs->count;
    for (int i = 0; singles > 0 && i < 2; i++) {
        char chain[2 * SPEC_SIZE];
        const char *first = specs->items[cb_random_int(&random, 0, singles - 1)];
        const char *second = specs->items[cb_random_int(&random, 0, singles - 1)];
        snprintf(chain, sizeof chain, "%s+%s", first, second);
        add_spec(specs, chain);
    }
}
