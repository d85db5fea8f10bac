#include "tool/text/json.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "support/unit.h"

static cJSON *parse(const char *text, cb_error *error)
{
    return cb_json_parse(text, strlen(text), error);
}

TEST(bad_json_is_refused_with_its_place_and_cause)
{
    static const char *const cases[][2] = {
        {"{}\n x", "line 2, column 2: trailing text"},
        {"{\"a\": 1,\n\"b\": {},\n\"a\": 2}",
         "line 3: \"a\": duplicate key, given first on line 1"},
        {"[\n1e999]", "line 2: expected a finite number"},
        {"[NaN]", "line 1, column 2: not valid JSON: expected a finite"},
        {"[1,]", "remove the comma"},
        {"{\"a\": 1,}", "remove the comma"},
        {"{\"a\": 1\n\"b\": 2}", "line 2, column 1: not valid JSON: a comma or colon is missing"},
        {"{'a': 1}", "double quotes"},
        {"{\n// note\n}", "line 2, column 1: not valid JSON: it has no comments"},
        {"[\"a\\u0000b\"]", "zero byte"},
        {"{\"a\": [1, 2", "truncated"},
        {" ", "empty"},
    };
    for (size_t i = 0; i < CB_COUNT_OF(cases); i++) {
        cb_error error;
        assert_null(parse(cases[i][0], &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], error.message);
    }
}

TEST(nesting_is_allowed_up_to_the_limit)
{
    char text[2 * CB_MAX_JSON_DEPTH + 3] = {0};
    memset(text, '[', CB_MAX_JSON_DEPTH + 1);
    memset(text + CB_MAX_JSON_DEPTH + 1, ']', CB_MAX_JSON_DEPTH + 1);
    cb_error error;
    assert_null(parse(text, &error));
    assert_int_equal(error.status, CB_ERR_LIMIT);
    char deeper[5000] = {0};
    assert_null(parse(memset(deeper, '[', sizeof deeper - 1), &error));
    assert_int_equal(error.status, CB_ERR_LIMIT);
    cJSON *root = cb_json_parse(text + 1, strlen(text) - 2, &error);
    assert_non_null(root);
    cJSON_Delete(root);
}

TEST(getters_name_the_line_and_the_key)
{
    static const char *const keys[] = {"size", "name", "list", NULL};
    cb_error error;
    cJSON *root =
        parse("{\"name\": \"a\\\"]\",\n\"list\": [[], {}],\n\"size\": 1.5,\n\"nmae\": 0}", &error);
    require(root);
    int64_t integer = 7;
    double real = 0;
    assert_true(cb_json_get_integer(root, "absent", CB_JSON_OPTIONAL, 0, 9, &integer, &error));
    assert_int_equal(integer, 7);
    assert_false(cb_json_get_integer(root, "absent", CB_JSON_REQUIRED, 0, 9, &integer, &error));
    assert_false(cb_json_get_integer(root, "size", CB_JSON_REQUIRED, 0, 9, &integer, &error));
    assert_string_equal(error.message, "line 3: \"size\": expected a whole number, but found 1.5");
    assert_false(cb_json_get_real(root, "size", CB_JSON_REQUIRED, 0, 1, &real, &error));
    assert_false(cb_json_check_keys(root, keys, &error));
    assert_string_equal(error.message, "line 4: unknown key \"nmae\"; did you mean \"name\"?");
    cJSON_Delete(root);
}

TEST(what_is_written_reads_back_exactly)
{
    char *text = NULL;
    size_t size = 0;
    cb_json_writer json = {.file = open_memstream(&text, &size)};
    require(json.file);
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_put_string(&json, "\"", "a\\\n\x01\xc3\xa9\xe9");
    cb_json_begin_array(&json, "list", CB_JSON_ONE_LINE);
    cb_json_put_real(&json, NULL, 0.1 + 0.2);
    cb_json_put_real(&json, NULL, NAN);
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_end_object(&json);
    cb_json_end_array(&json);
    cb_json_end_object(&json);
    fclose(json.file);
    assert_non_null(strstr(text, "\n  \"list\": [0.30000000000000004, null, {}]\n}\n"));
    cJSON *root = parse(text, NULL);
    require(root);
    assert_string_equal(cb_json_member(root, "\"")->valuestring, "a\\\n\x01\xc3\xa9\xef\xbf\xbd");
    cJSON_Delete(root);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_json_is_refused_with_its_place_and_cause),
        cmocka_unit_test(nesting_is_allowed_up_to_the_limit),
        cmocka_unit_test(getters_name_the_line_and_the_key),
        cmocka_unit_test(what_is_written_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
