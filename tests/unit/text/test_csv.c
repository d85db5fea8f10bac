#include "tool/text/csv.h"

#include <string.h>

#include "base/array.h"
#include "support/unit.h"

static const cb_csv_column columns[] = {{"a", NULL, true}, {"b", NULL, true}};

/* Of the first row. */
static bool read_a(const char *text, double *value, cb_error *error)
{
    cb_csv *csv = cb_csv_open(text, columns, CB_COUNT_OF(columns), error);
    bool found = false;
    const bool ok =
        csv && cb_csv_next(csv, &found, error) && found && cb_csv_real(csv, 0, value, error);
    cb_csv_close(csv);
    return ok;
}

TEST(the_rest_of_the_file_settles_what_a_mark_means)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"a,b\n1.234,0\n", 1.234},
        {"a;b\n1,234;0\n", 1.234},
        {"a;b\n1.234;0\n", 1.234},
        {"a\tb\n1,234\t0\n1\t0,5\n", 1.234},
        {"a,b\n\"1,234\",\"1,000.5\"\n", 1234},
        {"a;b\n1.234;1.000,5\n", 1234},
        {"a;b\n-1.234.567,5;0\n", -1234567.5},
        {"a;b\n\xe2\x88\x92"
         "1\xc2\xa0"
         "234,5;0\n",
         -1234.5},
        {"a;b\n1'234.5;0\n", 1234.5},
        {"a;b\n1,234E-2;0\n", 0.01234},
    };
    for (size_t i = 0; i < CB_COUNT_OF(cases); i++) {
        double value = 0;
        if (!read_a(cases[i].text, &value, NULL) || value != cases[i].value)
            fail_msg("%s gave %g", cases[i].text, value);
    }
}

TEST(a_doubtful_table_is_refused_rather_than_guessed_at)
{
    static const char *const cases[][2] = {
        {"a,b\n\"1,234\",0.5\n", "line 2, column \"a\": \"1,234\" is ambiguous"},
        {"a\tb\n1,234\t0\n", "ambiguous"},
        {"a;b\n1.234;0,5\n", "ambiguous"},
        {"a;b\n1,23,4;0\n", "not a finite number"},
        {"a;b\n1 2;0\n", "not a finite number"},
        {"a,b\n1,5,2,5\n", "line 2 has 4 cells"},
        {"a,b\n#DIV/0!,1\n2,3\n", "#DIV/0!"},
        {"a,b\n#N/A,1\n2,3\n", "#N/A"},
        {"a,b\n####,1\n2,3\n", "####"},
        {"a,b\n\n\"1,2\n", "line 3: a quote is never closed"},
        {"a,b,A\n1,2,3\n", "appears twice"},
        {"a,b\n1", "truncated"},
        {"1,2\n", "expected a header"},
    };
    for (size_t i = 0; i < CB_COUNT_OF(cases); i++) {
        double value = 0;
        cb_error error = {0};
        if (read_a(cases[i][0], &value, &error) || !strstr(error.message, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], error.message);
    }
}

TEST(written_text_stays_text_in_one_cell)
{
    static const char *const cases[][2] = {
        {"plain", "plain"},
        {"=1+1", "'=1+1"},
        {"-2", "'-2"},
        {"@a,b", "\"'@a,b\""},
        {"a\"b", "\"a\"\"b\""},
        {"a\nb", "\"a\nb\""},
        {"caf\xe9", "caf\xef\xbf\xbd"},
        {"", ""},
    };
    for (size_t i = 0; i < CB_COUNT_OF(cases); i++) {
        char text[32] = {0};
        FILE *file = fmemopen(text, sizeof text, "w");
        require(file);
        cb_csv_put_text(file, cases[i][0]);
        fclose(file);
        assert_string_equal(text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rest_of_the_file_settles_what_a_mark_means),
        cmocka_unit_test(a_doubtful_table_is_refused_rather_than_guessed_at),
        cmocka_unit_test(written_text_stays_text_in_one_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
