#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "tool/text/json.h"
#include "tool/text/text.h"

static void add_place(const cJSON *node, cb_error *error)
{
    if (node && node->string)
        cb_error_prefix(error, "\"%.200s\"", node->string);
    if (node && node->valueint > 0)
        cb_error_prefix(error, "line %d", node->valueint);
}

void cb_json_error(const cJSON *node, cb_error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    cb_error_set(error, CB_ERR_INPUT, "%s", cause);
    add_place(node, error);
}

static bool fail_type(const cJSON *node, const char *expected, cb_error *error)
{
    char number[CB_REAL_TEXT_SIZE];
    if (!node)
        return cb_json_fail(node, error, "expected %s, but found nothing", expected);
    if (cJSON_IsString(node))
        return cb_json_fail(node, error, "expected %s, but found the string \"%.60s\"", expected,
                            node->valuestring);
    const char *found = cJSON_IsNumber(node)   ? cb_format_real(node->valuedouble, number)
                        : cJSON_IsArray(node)  ? "an array"
                        : cJSON_IsObject(node) ? "an object"
                        : cJSON_IsTrue(node)   ? "true"
                        : cJSON_IsFalse(node)  ? "false"
                                               : "null";
    return cb_json_fail(node, error, "expected %s, but found %s", expected, found);
}

bool cb_json_check_keys(const cJSON *object, const char *const *keys, cb_error *error)
{
    if (!object || !cJSON_IsObject(object))
        return fail_type(object, "an object", error);
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *key = member->string;
        size_t i = 0;
        while (keys[i] && strcmp(keys[i], key) != 0)
            i++;
        if (keys[i] || key[0] == '_' || !strcmp(key, "comment") || !strcmp(key, "$schema"))
            continue;
        cb_error_unknown(error, CB_ERR_INPUT, "key", key, keys, i);
        return cb_fail_in(error, "line %d", member->valueint);
    }
    return true;
}

const cJSON *cb_json_member(const cJSON *object, const char *key)
{
    const cJSON *member =
        cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

bool cb_json_as_real(const cJSON *node, double min, double max, double *value, cb_error *error)
{
    if (!node || !cJSON_IsNumber(node))
        return fail_type(node, "a number", error);
    if (node->valuedouble < min || node->valuedouble > max) {
        char texts[3][CB_REAL_TEXT_SIZE];
        return cb_json_fail(node, error, "%s is outside the limits of %s to %s",
                            cb_format_real(node->valuedouble, texts[0]),
                            cb_format_real(min, texts[1]), cb_format_real(max, texts[2]));
    }
    *value = node->valuedouble;
    return true;
}

bool cb_json_as_integer(const cJSON *node, int64_t min, int64_t max, int64_t *value,
                        cb_error *error)
{
    if (!node || !cJSON_IsNumber(node) || node->valuedouble != floor(node->valuedouble))
        return fail_type(node, "a whole number", error);
    const double real = node->valuedouble;
    if (real < -0x1p63 || real >= 0x1p63 || (int64_t)real < min || (int64_t)real > max) {
        char text[CB_REAL_TEXT_SIZE];
        return cb_json_fail(node, error, "%s is outside the limits of %" PRId64 " to %" PRId64,
                            cb_format_real(real, text), min, max);
    }
    *value = (int64_t)real;
    return true;
}

bool cb_json_as_string(const cJSON *node, const char **value, cb_error *error)
{
    if (!node || !cJSON_IsString(node))
        return fail_type(node, "a string", error);
    *value = node->valuestring;
    return true;
}

bool cb_json_as_reals(const cJSON *node, size_t count, double min, double max, double *values,
                      cb_error *error)
{
    if (!node || !cJSON_IsArray(node))
        return fail_type(node, "an array of numbers", error);
    if ((size_t)cJSON_GetArraySize(node) != count)
        return cb_json_fail(node, error, "expected %zu numbers, but found %d", count,
                            cJSON_GetArraySize(node));
    const cJSON *item = node->child;
    for (size_t i = 0; i < count; i++, item = item->next) {
        /* An item has no key of its own, so the array's goes in the message. */
        cJSON named = *item;
        named.string = node->string;
        if (!cb_json_as_real(&named, min, max, &values[i], error))
            return false;
    }
    return true;
}

/* What a getter returns for a member that is absent or null. */
static bool may_be_absent(const cJSON *object, const char *key, cb_json_need need, cb_error *error)
{
    if (!cJSON_IsObject(object))
        return fail_type(object, "an object", error);
    if (need == CB_JSON_OPTIONAL)
        return true;
    const bool is_null = cJSON_GetObjectItemCaseSensitive(object, key) != NULL;
    return cb_json_fail(object, error, "\"%s\" is %s", key, is_null ? "null" : "missing");
}

bool cb_json_get_real(const cJSON *object, const char *key, cb_json_need need, double min,
                      double max, double *value, cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    return node ? cb_json_as_real(node, min, max, value, error)
                : may_be_absent(object, key, need, error);
}

bool cb_json_get_integer(const cJSON *object, const char *key, cb_json_need need, int64_t min,
                         int64_t max, int64_t *value, cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    return node ? cb_json_as_integer(node, min, max, value, error)
                : may_be_absent(object, key, need, error);
}

bool cb_json_get_bool(const cJSON *object, const char *key, cb_json_need need, bool *value,
                      cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    if (!node)
        return may_be_absent(object, key, need, error);
    if (!cJSON_IsBool(node))
        return fail_type(node, "true or false", error);
    *value = cJSON_IsTrue(node);
    return true;
}

bool cb_json_get_string(const cJSON *object, const char *key, cb_json_need need, const char **value,
                        cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    return node ? cb_json_as_string(node, value, error) : may_be_absent(object, key, need, error);
}

bool cb_json_get_array(const cJSON *object, const char *key, cb_json_need need, const cJSON **value,
                       cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    if (!node)
        return may_be_absent(object, key, need, error);
    if (!cJSON_IsArray(node))
        return fail_type(node, "an array", error);
    *value = node;
    return true;
}

bool cb_json_get_object(const cJSON *object, const char *key, cb_json_need need,
                        const cJSON **value, cb_error *error)
{
    const cJSON *node = cb_json_member(object, key);
    if (!node)
        return may_be_absent(object, key, need, error);
    if (!cJSON_IsObject(node))
        return fail_type(node, "an object", error);
    *value = node;
    return true;
}

static bool get_corner(const cJSON *object, const char *key, int32_t corner[3], cb_error *error)
{
    const cJSON *node = NULL;
    double reals[3];
    if (!cb_json_get_array(object, key, CB_JSON_REQUIRED, &node, error) ||
        !cb_json_as_reals(node, 3, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, reals, error))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        if (reals[axis] != floor(reals[axis]))
            return cb_json_fail(node, error, "expected whole blocks, but found %.15g", reals[axis]);
        corner[axis] = (int32_t)reals[axis];
    }
    return true;
}

bool cb_json_get_box(const cJSON *object, int32_t min[3], int32_t max[3], cb_error *error)
{
    if (!get_corner(object, "min", min, error) || !get_corner(object, "max", max, error))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        if (min[axis] > max[axis])
            return cb_json_fail(object, error,
                                "\"min\" is above \"max\" in %c (%" PRId32 " and %" PRId32 ")",
                                "xyz"[axis], min[axis], max[axis]);
    }
    return true;
}

bool cb_json_as_node(const cJSON *array, cb_chunk_pos *node, cb_error *error)
{
    const size_t count = cJSON_GetArraySize(array) == 4 ? 4 : 3;
    double numbers[4];
    return (cb_json_as_reals(array, count, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, numbers, NULL) &&
            cb_node_of_numbers(numbers, count, node)) ||
           cb_json_fail(array, error,
                        "expected 3 whole numbers from -%d to %d, and for a coarser node its level "
                        "too, up to %d",
                        CB_MAX_COORDINATE / CB_CHUNK_SIZE, CB_MAX_COORDINATE / CB_CHUNK_SIZE,
                        CB_MAX_LEVEL);
}
