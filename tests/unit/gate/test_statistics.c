/* The known answers are from SciPy 1.10: t.isf, t.interval, trim_mean and ttest_ind. */
#include "support/unit.h"

#include <math.h>

#include "base/array.h"
#include "tool/gate/interval.h"
#include "tool/system/random.h"

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) <= 1e-6 * fabs(expected)))
        fail_msg("%.12g is not %.12g", value, expected);
}

TEST(student_t_matches_the_tables)
{
    assert_near(cb_student_t(0.05, 1), 12.7062047);
    assert_near(cb_student_t(0.05, 2), 4.30265273);
    assert_near(cb_student_t(0.05, 3), 3.18244631);
    assert_near(cb_student_t(0.05, 10), 2.22813885);
    assert_near(cb_student_t(0.01, 5), 4.03214298);
    assert_near(cb_student_t(0.001, 30), 3.64595863);
    assert_near(cb_student_t(0.05, 299), 1.96792967);
    assert_near(cb_student_t(1e-6, 7), 15.7670095);
}

TEST(fewer_than_five_values_give_the_plain_t_interval)
{
    double values[] = {1.2, 2.4, 1.3, 1.3};
    const cb_interval interval = cb_interval_of(cb_trimmed_mean(values, 4), 0.05);
    assert_near(interval.low, 0.645192214);
    assert_near(interval.high, 2.45480779);
}

TEST(the_trimmed_mean_and_its_error_match_scipy)
{
    double values[] = {2611, 87,  88,  114, 151, 210, 219, 246,  253, 262,
                       296,  299, 306, 376, 428, 515, 666, 1310, 77};
    const cb_estimate estimate = cb_trimmed_mean(values, CB_COUNT_OF(values));
    assert_near(estimate.centre, 282.692308);
    assert_near(estimate.standard_error, 49.8668538);
    assert_int_equal(estimate.freedom, 12);
}

TEST(a_difference_of_small_samples_is_students_pooled_one)
{
    double first[] = {1.2, 2.4, 1.3, 1.3};
    double second[] = {3.0, 1.9, 4.4};
    const cb_estimate difference =
        cb_difference(cb_trimmed_mean(first, 4), cb_trimmed_mean(second, 3), 4, 100);
    assert_near(difference.centre / difference.standard_error, 2.23839843);
    assert_int_equal(difference.freedom, 5);
}

TEST(noise_that_was_not_measured_is_assumed)
{
    double value = 3;
    const cb_estimate one = cb_trimmed_mean(&value, 1);
    assert_near(cb_difference(one, one, 4, 0.1).standard_error, 0.1 * M_SQRT2);
}

TEST(one_value_decides_nothing)
{
    double value = 3;
    const cb_interval interval = cb_interval_of(cb_trimmed_mean(&value, 1), 0.05);
    assert_int_equal(cb_interval_last_verdict(interval, 0.05), CB_VERDICT_NOISY);
}

TEST(the_risks_of_all_tests_add_up_to_the_whole)
{
    double sum = 0;
    for (size_t test = 1; test <= 999; test++)
        sum += cb_risk_of_test(0.05, test);
    assert_near(sum, 0.05 * 0.999);
}

TEST(a_verdict_follows_from_where_the_interval_lies)
{
    static const struct {
        cb_interval change;
        cb_verdict early, last;
    } cases[] = {
        {{6, 8, 10}, CB_VERDICT_WORSE, CB_VERDICT_WORSE},
        {{-10, -8, -6}, CB_VERDICT_BETTER, CB_VERDICT_BETTER},
        {{-4, 0, 4}, CB_VERDICT_SAME, CB_VERDICT_SAME},
        {{2, 3, 4}, CB_VERDICT_SAME, CB_VERDICT_SAME},
        {{2, 7, 12}, CB_VERDICT_NOISY, CB_VERDICT_WORSE},
        {{-12, -7, -2}, CB_VERDICT_NOISY, CB_VERDICT_BETTER},
        {{-8, -2, 4}, CB_VERDICT_NOISY, CB_VERDICT_SAME},
        {{1, 4, 7}, CB_VERDICT_NOISY, CB_VERDICT_NOISY},
        {{-1, 9, 19}, CB_VERDICT_NOISY, CB_VERDICT_NOISY},
    };
    for (size_t i = 0; i < CB_COUNT_OF(cases); i++) {
        assert_int_equal(cb_interval_verdict(cases[i].change, 5), cases[i].early);
        assert_int_equal(cb_interval_last_verdict(cases[i].change, 5), cases[i].last);
    }
}

static double normal(cb_random *random)
{
    const double radius = sqrt(-2 * log(1 - cb_random_real(random, 0, 1)));
    return radius * cos(cb_random_real(random, 0, 2 * M_PI));
}

/* Of 2000 experiments with a true change of zero, tested after 4, 9, 14... samples, those whose
 * interval ever leaves zero out. */
static int count_misses(size_t tests, bool share_risk, double outlier_chance)
{
    cb_random random = {7};
    int misses = 0;
    for (int experiment = 0; experiment < 2000; experiment++) {
        double values[64];
        size_t count = 0;
        bool missed = false;
        for (size_t test = 1; test <= tests && !missed; test++) {
            for (; count < 5 * test - 1; count++)
                values[count] =
                    normal(&random) * (cb_random_real(&random, 0, 1) < outlier_chance ? 20 : 1);
            const cb_interval interval = cb_interval_of(
                cb_trimmed_mean(values, count), share_risk ? cb_risk_of_test(0.05, test) : 0.05);
            missed = interval.low > 0 || interval.high < 0;
        }
        misses += missed;
    }
    return misses;
}

/* 5% of 2000 is 100, give or take 10. */
TEST(one_test_misses_one_time_in_twenty)
{
    assert_in_range(count_misses(1, false, 0), 70, 130);
}

TEST(sharing_the_risk_keeps_ten_tests_to_one_miss_in_twenty)
{
    assert_in_range(count_misses(10, false, 0), 300, 2000);
    assert_in_range(count_misses(10, true, 0), 50, 130);
    assert_in_range(count_misses(10, true, 0.1), 30, 130);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_t_matches_the_tables),
        cmocka_unit_test(fewer_than_five_values_give_the_plain_t_interval),
        cmocka_unit_test(the_trimmed_mean_and_its_error_match_scipy),
        cmocka_unit_test(a_difference_of_small_samples_is_students_pooled_one),
        cmocka_unit_test(noise_that_was_not_measured_is_assumed),
        cmocka_unit_test(one_value_decides_nothing),
        cmocka_unit_test(the_risks_of_all_tests_add_up_to_the_whole),
        cmocka_unit_test(a_verdict_follows_from_where_the_interval_lies),
        cmocka_unit_test(one_test_misses_one_time_in_twenty),
        cmocka_unit_test(sharing_the_risk_keeps_ten_tests_to_one_miss_in_twenty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
