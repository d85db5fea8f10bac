/* Enough of cmocka for the kernels' tests under WASI, which lacks the setjmp that cmocka needs. The
 * first failure, or a skipped test, ends the program. */
#ifndef CB_TESTS_UNIT_H
#define CB_TESTS_UNIT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

#define TEST(name) static void name(void **state __attribute__((unused)))
#define cmocka_unit_test(function) \
    {                              \
#function, function        \
    }

#define print_message(...) printf(__VA_ARGS__)
#define fail_msg(...) (fprintf(stderr, __VA_ARGS__), exit(1))
#define require(condition) ((condition) ? (void)0 : fail_msg("line %d: %s", __LINE__, #condition))
#define skip() fail_msg("line %d: skipped", __LINE__)
#define assert_true(condition) require(condition)
#define assert_false(condition) require(!(condition))
#define assert_int_equal(a, b) require((uintmax_t)(a) == (uintmax_t)(b))
#define assert_int_not_equal(a, b) require((uintmax_t)(a) != (uintmax_t)(b))
#define assert_ptr_not_equal(a, b) require((const void *)(a) != (const void *)(b))
#define assert_memory_equal(a, b, size) require(memcmp(a, b, size) == 0)

static inline int run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tests[i].run(NULL);
        printf("passed %s\n", tests[i].name);
    }
    return 0;
}

#define cmocka_run_group_tests(tests, setup, teardown) \
    run_tests(tests, sizeof(tests) / sizeof(tests)[0])

#endif
