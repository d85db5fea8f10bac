/* The search, on made-up cullers whose best setting is known. */
#include <math.h>
#include <string.h>

#include "support/unit.h"
#include "tool/tune/search.h"

static const char *value_of(const cb_knobs *knobs, const cb_knob_values *values, const char *key)
{
    size_t at = 0;
    while (strcmp(knobs->items[at].key, key) != 0)
        require(++at < knobs->count);
    return knobs->items[at].values[values->at[at]];
}

/* With raster's keys. Width buys little for its time, height much, and slab-reach-8 a great deal
 * but only with slabs. An inset of 0 is tightest and makes holes. */
static cb_trial pretend(const cb_knobs *knobs, const cb_knob_values *values)
{
    const double width = strtod(value_of(knobs, values, "width"), NULL) / 256;
    const double height = strtod(value_of(knobs, values, "height"), NULL) / 128;
    const double reach = strtod(value_of(knobs, values, "slab-reach-8"), NULL) / 4;
    const bool slabs = strcmp(value_of(knobs, values, "slabs"), "on") == 0;
    const bool holes = strcmp(value_of(knobs, values, "inset"), "0") == 0;
    const double loose = 2 / width + 30 / height + (slabs ? 20 / (1 + reach) : 30);
    return (cb_trial){
        .usable = strcmp(value_of(knobs, values, "async"), "on") != 0,
        .ms = 0.6 * width + 0.2 * height + (slabs ? 0.1 + 0.05 * reach : 0),
        .efficiency_pct = 100 - loose / (holes ? 2 : 1),
        .false_culls = holes,
    };
}

TEST(the_search_trades_poor_uses_of_time_for_good_ones)
{
    cb_pool pool = {0};
    cb_knobs knobs;
    require(cb_knobs_of("raster", &knobs, &pool, NULL));
    cb_search *search = cb_search_create(&knobs);
    require(search);
    cb_knob_values values;
    while (cb_search_count(search) < 120 && cb_search_next(search, 0.8, &values))
        cb_search_tell(search, pretend(&knobs, &values));

    /* The defaults take the whole budget and give 38%. Lagrange's multipliers give at best 72.5%.
     */
    const cb_tried *best = cb_search_best(search, 0.8);
    require(best);
    assert_true(best->trial.ms <= 0.8 && best->trial.false_culls == 0);
    assert_true(best->trial.efficiency_pct > 69);
    assert_null(strstr(cb_knobs_spec(&knobs, &best->values, &pool), "join"));
    cb_search_destroy(search);
    cb_pool_free(&pool);
}

TEST(a_small_space_is_tried_whole_and_each_link_gets_its_own_keys)
{
    cb_pool pool = {0};
    cb_knobs knobs;
    require(cb_knobs_of("graph:angle=on+beam:reuse=off", &knobs, &pool, NULL));
    cb_search *search = cb_search_create(&knobs);
    require(search);
    const char *specs = "";
    for (cb_knob_values values; cb_search_next(search, 1, &values);) {
        const char *spec = cb_pool_format(&pool, " %s ", cb_knobs_spec(&knobs, &values, &pool));
        assert_null(strstr(specs, spec));
        specs = cb_pool_format(&pool, "%s%s", specs, spec);
        cb_search_tell(search, (cb_trial){.usable = true, .ms = 1});
    }
    size_t expected = 1;
    for (size_t i = 0; i < knobs.count; i++)
        expected *= (size_t)knobs.items[i].count;
    assert_int_equal(cb_search_count(search), expected);
    assert_non_null(strstr(specs, " graph:angle=on,slope=on+beam:reuse=off,quality=best "));
    cb_search_destroy(search);
    cb_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_trades_poor_uses_of_time_for_good_ones),
        cmocka_unit_test(a_small_space_is_tried_whole_and_each_link_gets_its_own_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
