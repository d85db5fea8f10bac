/* cJSON builds the tree. This file adds places, and the checks that cJSON leaves out. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"
#include "tool/text/json.h"
#include "tool/text/text.h"

/* Follows the text in step with the tree. */
typedef struct walker {
    const char *text, *at;
    int first_line, line;
    const cJSON **members; /* scratch, for sorting an object's keys */
    size_t member_capacity;
} walker;

static bool fail_at(const walker *walk, const char *at, cb_status status, const char *cause,
                    cb_error *error)
{
    size_t line = (size_t)walk->first_line, column = 1;
    for (const char *text = walk->text; text < at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
    }
    return cb_fail(error, status, "line %zu, column %zu: %s", line, column, cause);
}

static bool fail_depth(const walker *walk, const char *at, cb_error *error)
{
    fail_at(walk, at, CB_ERR_LIMIT, "JSON is nested past the limit", error);
    return error && cb_fail(error, CB_ERR_LIMIT, "%s of %d", error->message, CB_MAX_JSON_DEPTH);
}

static bool is_space(char c)
{
    return c > 0 && c <= ' ';
}

static const char *previous_mark(const char *text, const char *at)
{
    while (at > text && is_space(at[-1]))
        at--;
    return at > text ? at - 1 : "";
}

static bool fail_syntax(const walker *walk, const char *at, cb_error *error)
{
    /* Where cJSON expects a key, it stops one byte past what it found. */
    const char *text = walk->text, *before = previous_mark(text, at);
    if (at > text && before == at - 1 && (!strchr("\":,[]{", *before) || *before == '}') &&
        strchr(",{", *previous_mark(text, before)))
        before = previous_mark(text, --at);
    /* Only cJSON's own limit on nesting, which is higher, stops it at a bracket that may stand
     * here. */
    if ((*at == '[' || *at == '{') && (*before == '[' || *before == ':'))
        return fail_depth(walk, at, error);
    const char *cause = "not valid JSON";
    if (!*at && !*before)
        cause = "the file is empty; expected JSON";
    else if (!*at || (*before && !strpbrk(at, "]}")))
        cause = "the JSON stops short, as if the file were truncated";
    else if (*before == ',' && (*at == ']' || *at == '}'))
        cause = "not valid JSON: remove the comma before this bracket";
    else if (*at == '/' || *at == '#')
        cause = "not valid JSON: it has no comments, so use a \"comment\" key";
    else if (*at == '\'' || strncmp(at, "\xe2\x80", 2) == 0)
        cause = "not valid JSON: strings need straight double quotes";
    else if (!strncmp(at, "NaN", 3) || !strncmp(at, "nan", 3) ||
             !strncmp(at + (*at == '-'), "Inf", 3))
        cause = "not valid JSON: expected a finite number";
    else if (*at == '`')
        cause = "not valid JSON: remove the Markdown fence";
    else if (*at == '\\')
        cause = "not valid JSON: write a backslash as \\\\";
    else if (strchr("\"{[", *at) && *before && !strchr(":,[{", *before))
        cause = "not valid JSON: a comma or colon is missing before this";
    return fail_at(walk, at, CB_ERR_INPUT, cause, error);
}

static void skip_punctuation(walker *walk)
{
    for (; is_space(*walk->at) || (*walk->at && strchr(",:]}", *walk->at)); walk->at++)
        walk->line += *walk->at == '\n';
}

/* cJSON would cut a string short at \u0000. */
static bool skip_string(walker *walk, cb_error *error)
{
    for (walk->at++; *walk->at && *walk->at != '"'; walk->at++) {
        if (strncmp(walk->at, "\\u0000", 6) == 0)
            return fail_at(walk, walk->at, CB_ERR_INPUT, "a string holds a zero byte", error);
        walk->line += *walk->at == '\n';
        walk->at += *walk->at == '\\' && walk->at[1];
    }
    walk->at += *walk->at != '\0';
    return true;
}

static int compare_members(const void *left, const void *right)
{
    const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
    const int order = strcmp(a->string, b->string);
    return order ? order : (a->valueint > b->valueint) - (a->valueint < b->valueint);
}

static bool check_duplicates(walker *walk, const cJSON *object, cb_error *error)
{
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        CB_GROW(walk->members, walk->member_capacity, count + 1);
        walk->members[count++] = member;
    }
    if (count > 1)
        qsort(walk->members, count, sizeof *walk->members, compare_members);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(walk->members[i - 1]->string, walk->members[i]->string) == 0)
            return cb_json_fail(walk->members[i], error, "duplicate key, given first on line %d",
                                walk->members[i - 1]->valueint);
    }
    return true;
}

static bool visit(walker *walk, cJSON *node, int depth, cb_error *error)
{
    skip_punctuation(walk);
    node->valueint = walk->line;
    if (node->string && !skip_string(walk, error))
        return false;
    skip_punctuation(walk);
    if (cJSON_IsString(node))
        return skip_string(walk, error);
    if (!cJSON_IsArray(node) && !cJSON_IsObject(node)) {
        while (*walk->at && !is_space(*walk->at) && !strchr(",]}", *walk->at))
            walk->at++;
        return isfinite(node->valuedouble) ||
               cb_json_fail(node, error, "expected a finite number, but this one is too large");
    }
    if (depth > CB_MAX_JSON_DEPTH)
        return fail_depth(walk, walk->at, error);
    walk->at += *walk->at != '\0';
    for (cJSON *child = node->child; child; child = child->next) {
        if (!visit(walk, child, depth + 1, error))
            return false;
    }
    return cJSON_IsArray(node) || check_duplicates(walk, node, error);
}

cJSON *cb_json_parse_line(const char *text, int number, cb_error *error)
{
    walker walk = {.text = text, .at = text, .first_line = number, .line = number};
    const char *end = text;
    /* cJSON fails alike for bad text and for want of memory; only malloc's errno tells which. */
    errno = 0;
    cJSON *root = cJSON_ParseWithOpts(text, &end, false);
    while (root && is_space(*end))
        end++;
    const bool ok =
        !root  ? (errno == ENOMEM ? cb_fail_memory(error) : fail_syntax(&walk, end, error))
        : *end ? fail_at(&walk, end, CB_ERR_INPUT, "trailing text after the end of the JSON", error)
               : visit(&walk, root, 1, error);
    free(walk.members);
    if (!ok)
        cJSON_Delete(root);
    return ok ? root : NULL;
}

cJSON *cb_json_parse(const void *bytes, size_t size, cb_error *error)
{
    char *text = NULL;
    cJSON *root =
        cb_text_decode(bytes, size, &text, error) ? cb_json_parse_line(text, 1, error) : NULL;
    free(text);
    return root;
}

bool cb_json_sniff(const void *bytes, size_t size)
{
    const char *at = bytes;
    size_t i = size >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (i < size && is_space(at[i]))
        i++;
    return i < size && (at[i] == '{' || at[i] == '[');
}
