#include "support/unit.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "tool/replay/own_clock.h"

#define MS ((uint64_t)1000000)

/* Over 10 ms, from a usage of all zeroes. */
static void expect_away(cb_thread_usage usage, cb_clock_mode mode, uint64_t lost, uint64_t waited)
{
    const cb_time_away away = cb_time_away_between(&(cb_thread_usage){0}, &usage, 10 * MS, mode);
    assert_int_equal(away.lost_ns, lost * MS);
    assert_int_equal(away.waited_ns, waited * MS);
}

TEST(only_time_that_strangers_had_is_lost)
{
    cb_thread_usage usage = {.ran_ns = 2 * MS,
                             .process_ran_ns = 2 * MS,
                             .is_precise = true,
                             .counts_waits = true,
                             .queued_ns = 5 * MS};
    /* The 3 ms that it neither ran nor queued were stolen by the host, unless it slept. */
    expect_away(usage, CB_CLOCK_OUTSIDE, 8, 0);
    usage.waits = 1;
    expect_away(usage, CB_CLOCK_OUTSIDE, 5, 3);
    usage.process_ran_ns = 6 * MS;
    expect_away(usage, CB_CLOCK_OUTSIDE, 1, 7);
    expect_away(usage, CB_CLOCK_OURS, 5, 3);
}

TEST(where_waits_are_not_counted_only_our_own_code_is_known_not_to_wait)
{
    cb_thread_usage usage = {.ran_ns = 2 * MS, .process_ran_ns = 2 * MS, .is_precise = true};
    expect_away(usage, CB_CLOCK_OURS, 8, 0);
    expect_away(usage, CB_CLOCK_OUTSIDE, 0, 8);
    usage.is_precise = false;
    expect_away(usage, CB_CLOCK_OURS, 0, 0);
}

TEST(a_sleep_is_charged)
{
    cb_own_clock_set(CB_CLOCK_OUTSIDE);
    const uint64_t start_ns = cb_own_ns();
    for (int i = 0; i < 5; i++)
        cb_sleep_ns(4 * MS);
    assert_true(cb_own_ns() - start_ns > 15 * MS);
}

static void *spin(void *stop)
{
    while (!atomic_load((atomic_bool *)stop))
        continue;
    return NULL;
}

/* Shares one processor with a busy thread, until it has run for 20 ms itself. */
static uint64_t time_beside_a_rival(cb_clock_mode mode, uint64_t *rival_ns)
{
    cb_thread_usage before = {0}, after = {0};
    cb_thread_usage_update(&before);
    if (!before.is_precise || !cb_cpu_pin(cb_cpu_current()))
        skip();
    cb_own_clock_set(mode);
    atomic_bool stop = false;
    pthread_t rival;
    require(pthread_create(&rival, NULL, spin, &stop) == 0);
    uint64_t last_ns = cb_own_ns();
    const uint64_t start_ns = last_ns;
    cb_thread_usage_update(&before);
    do {
        for (const uint64_t end_ns = cb_now_ns() + MS; cb_now_ns() < end_ns;)
            continue;
        cb_thread_usage_update(&after);
        const uint64_t now_ns = cb_own_ns();
        assert_true(now_ns >= last_ns);
        last_ns = now_ns;
    } while (after.ran_ns - before.ran_ns < 20 * MS);
    atomic_store(&stop, true);
    pthread_join(rival, NULL);
    *rival_ns = after.process_ran_ns - before.process_ran_ns - (after.ran_ns - before.ran_ns);
    return last_ns - start_ns;
}

TEST(the_clock_stands_still_while_a_rival_has_the_processor)
{
    uint64_t rival_ns;
    assert_in_range(time_beside_a_rival(CB_CLOCK_OURS, &rival_ns), 17 * MS, 26 * MS);
}

TEST(a_plugins_own_thread_is_no_rival)
{
    uint64_t rival_ns;
    const uint64_t own_ns = time_beside_a_rival(CB_CLOCK_OUTSIDE, &rival_ns);
    assert_true(own_ns > 17 * MS + rival_ns / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_time_that_strangers_had_is_lost),
        cmocka_unit_test(where_waits_are_not_counted_only_our_own_code_is_known_not_to_wait),
        cmocka_unit_test(a_sleep_is_charged),
        cmocka_unit_test(the_clock_stands_still_while_a_rival_has_the_processor),
        cmocka_unit_test(a_plugins_own_thread_is_no_rival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
