#include <locale.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "support/unit.h"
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

TEST(every_encoding_gives_the_same_text)
{
    const char *expected = "x\xc3\xa9\xe2\x82\xac\ny";
    assert_decodes(BYTES("x\xc3\xa9\xe2\x82\xac\r\ny"), expected);
    assert_decodes(BYTES("\xef\xbb\xbfx\xc3\xa9\xe2\x82\xac\ry\x1a"), expected);
    assert_decodes(BYTES("x\xe9\x80\ny"), expected);
    assert_decodes(BYTES("\xff\xfex\0\xe9\0\xac\x20\r\0\n\0y\0"), expected);
    assert_decodes(BYTES("x\0\xe9\0\xac\x20\n\0y\0"), expected);
    assert_decodes(BYTES("\xfe\xff\0x\0\xe9\x20\xac\0\n\0y"), expected);
    assert_decodes(BYTES("\0x\0\xe9\x20\xac\0\n\0y"), expected);
    assert_decodes(BYTES("\xff\xfe\x3d\xd8\x00\xde"), "\xf0\x9f\x98\x80");
    assert_decodes(BYTES("\xff\xfe\0\0\x00\xf6\x01\0"), "\xf0\x9f\x98\x80");
    assert_decodes(BYTES(""), "");
}

TEST(bytes_that_are_not_text_are_refused_with_their_place)
{
    char *text = NULL;
    cb_error error;
    assert_false(cb_text_decode(BYTES("abc\0d"), &text, &error));
    assert_non_null(strstr(error.message, "byte 3"));
    assert_false(cb_text_decode(BYTES("\xff\xfex\0y"), &text, &error));
    assert_false(cb_text_decode(BYTES("\xff\xfe\x3d\xd8x\0"), &text, &error));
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

TEST(numbers_ignore_the_locale)
{
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8") && !setlocale(LC_NUMERIC, "fr_FR.UTF-8"))
        skip();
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
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(bytes_that_are_not_text_are_refused_with_their_place),
        cmocka_unit_test(only_whole_decimal_numbers_parse),
        cmocka_unit_test(every_double_survives_being_written),
        cmocka_unit_test(numbers_ignore_the_locale),
        cmocka_unit_test(a_slip_gets_a_suggestion_and_a_stranger_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
