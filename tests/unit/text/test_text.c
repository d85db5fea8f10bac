#include <locale.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "support/unit.h"
#include "tool/system/folder.h"
#include "tool/system/random.h"
#include "tool/text/text.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static void assert_decodes(const char *bytes, size_t size, const char *expected)
{
    char *text = NULL;
    require(cb_text_decode(bytes, size, &text, NULL));
    assert_string_equal(text, expected);
    free(text);
}

TEST(a_mark_and_line_ends_make_no_difference)
{
    const char *expected = "x\xc3\xa9\xf0\x9f\x98\x80\n\ny";
    assert_decodes(BYTES("x\xc3\xa9\xf0\x9f\x98\x80\r\n\r\ny"), expected);
    assert_decodes(BYTES("\xef\xbb\xbfx\xc3\xa9\xf0\x9f\x98\x80\n\ry"), expected);
    assert_decodes(BYTES(""), "");
}

TEST(bytes_that_are_not_utf8_are_refused_with_their_line)
{
    static const char bad[][6] = {"a\nb\0c", "a\n\xe9  ", "a\n\xed\xa0\x80", "a\n\xc0\x80 ",
                                  "a\n \xe2\x82"};
    for (size_t i = 0; i < CB_COUNT_OF(bad); i++) {
        char *text = NULL;
        cb_error error;
        assert_false(cb_text_decode(bad[i], 5, &text, &error));
        assert_non_null(strstr(error.message, "line 2: not UTF-8 text; save it as UTF-8"));
    }
}

TEST(only_whole_decimal_numbers_parse)
{
    static const char *const bad[] = {"",   " 1", "1 ",    "1,5", "0x10", "nan", "inf",
                                      "1e", "e1", "1e999", ".",   "-",    "--1", "1.2.3"};
    double real = 0;
    int64_t integer = 0;
    for (size_t i = 0; i < CB_COUNT_OF(bad); i++) {
        assert_false(cb_parse_real(bad[i], &real));
        assert_false(cb_parse_integer(bad[i], &integer));
    }
    assert_true(cb_parse_real("-.5E+1", &real) && real == -5);
    assert_true(cb_parse_real("+0.1", &real) && real == 0.1);
    assert_true(cb_parse_integer("-9223372036854775808", &integer) && integer == INT64_MIN);
    assert_true(cb_parse_integer("9223372036854775807", &integer) && integer == INT64_MAX);
    assert_false(cb_parse_integer("9223372036854775808", &integer));
    assert_false(cb_parse_integer("-9223372036854775809", &integer));
}

static void check_round_trips(void)
{
    cb_random random = {1};
    char text[CB_REAL_TEXT_SIZE];
    for (int i = 0; i < 5000; i++) {
        const uint64_t bits = cb_random_next(&random);
        double value = 0, again = 0;
        memcpy(&value, &bits, sizeof value);
        assert_int_equal(cb_parse_real(cb_format_real(value, text), &again), isfinite(value) != 0);
        assert_true(again == value || !isfinite(value));
    }
    assert_string_equal(cb_format_real(70.62, text), "70.62");
    assert_string_equal(cb_format_real(-3, text), "-3");
}

TEST(every_double_survives_being_written)
{
    check_round_trips();
}

/* Few machines have a locale with a decimal comma installed, so one is built here. */
static bool use_decimal_comma(void)
{
#ifdef __GLIBC__
    char *folder = cb_folder_make_temporary();
    require(folder && setenv("LOCPATH", folder, 1) == 0);
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    const bool found = system("localedef -i de_DE -f ISO-8859-1 \"$LOCPATH/comma\"") == 0 &&
                       setlocale(LC_NUMERIC, "comma");
    cb_folder_remove(folder);
    free(folder);
    if (!found)
        fail_msg("cannot build a locale: install the package \"locales\"");
    return found;
#else
    return setlocale(LC_NUMERIC, "de_DE.UTF-8") || setlocale(LC_NUMERIC, "German");
#endif
}

TEST(numbers_ignore_the_locale)
{
    if (!use_decimal_comma())
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    check_round_trips();
    setlocale(LC_NUMERIC, "C");
}

TEST(a_slip_gets_a_suggestion_and_a_stranger_none)
{
    static const char *const names[] = {"x", "yaw", "pitch", "distance", "near-far"};
    static const char *const slips[][2] = {{"ptich", "pitch"},   {"YAW", "yaw"},
                                           {"dist", "distance"}, {"near_far", "near-far"},
                                           {"yww", "yaw"},       {"X", "x"}};
    for (size_t i = 0; i < CB_COUNT_OF(slips); i++)
        assert_string_equal(cb_suggest(slips[i][0], names, CB_COUNT_OF(names)), slips[i][1]);
    assert_null(cb_suggest("q", names, CB_COUNT_OF(names)));
    assert_null(cb_suggest("", names, CB_COUNT_OF(names)));
    cb_error error;
    cb_error_unknown(&error, CB_ERR_USAGE, "key", "banana", names, 3);
    assert_string_equal(error.message, "unknown key \"banana\"; expected x, yaw or pitch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mark_and_line_ends_make_no_difference),
        cmocka_unit_test(bytes_that_are_not_utf8_are_refused_with_their_line),
        cmocka_unit_test(only_whole_decimal_numbers_parse),
        cmocka_unit_test(every_double_survives_being_written),
        cmocka_unit_test(numbers_ignore_the_locale),
        cmocka_unit_test(a_slip_gets_a_suggestion_and_a_stranger_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
