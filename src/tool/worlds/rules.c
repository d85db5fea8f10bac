#include "tool/worlds/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/file_name.h"
#include "tool/text/csv.h"
#include "tool/text/json.h"
#include "tool/text/text.h"
#include "tool/worlds/world.h"

/* The first three are in the order of cb_block_class. Luanti's drawtypes follow. */
static const char *const class_words[] = {"air",
                                          "opaque",
                                          "clear",
                                          "airlike",
                                          "normal",
                                          "allfaces",
                                          "allfaces_optional",
                                          "fencelike",
                                          "firelike",
                                          "flowingliquid",
                                          "glasslike",
                                          "glasslike_framed",
                                          "glasslike_framed_optional",
                                          "liquid",
                                          "mesh",
                                          "nodebox",
                                          "plantlike",
                                          "plantlike_rooted",
                                          "raillike",
                                          "signlike",
                                          "torchlike"};
enum { CLASSES = 3 };

static bool find_class(const char *word, cb_block_class *block_class)
{
    for (size_t i = 0; i < CB_COUNT_OF(class_words); i++) {
        if (cb_text_same(word, class_words[i])) {
            *block_class = (cb_block_class)(i < CLASSES ? i : CB_MIN(i - CLASSES, CB_CLEAR));
            return true;
        }
    }
    return false;
}

static bool add_rule(cb_rules *rules, const char *name, const char *word, cb_error *error)
{
    cb_block_class block_class;
    if (!name[0] || strlen(name) > CB_MAX_BLOCK_NAME)
        return cb_fail(error, CB_ERR_INPUT, "expected a name of 1 to %d bytes", CB_MAX_BLOCK_NAME);
    if (!word[0])
        return cb_fail(error, CB_ERR_INPUT, "\"%s\" has no class: air, opaque or clear", name);
    if (!find_class(word, &block_class))
        return cb_fail_unknown(error, CB_ERR_INPUT, "class", word, class_words, CLASSES);
    cb_rule_list *list = strpbrk(name, "*?") ? &rules->patterns : &rules->names;
    if (list == &rules->patterns && list->count == CB_MAX_RULE_PATTERNS)
        return cb_fail(error, CB_ERR_LIMIT, "more than the limit of %d patterns",
                       CB_MAX_RULE_PATTERNS);
    char *copy = CB_RESERVE(list->items, list->capacity, list->count + 1) ? strdup(name) : NULL;
    if (!copy)
        return cb_fail_memory(error);
    list->items[list->count] = (cb_rule){copy, block_class, list->count};
    list->count++;
    return true;
}

static bool add_members(cb_rules *rules, const cJSON *object, cb_error *error)
{
    if (!cJSON_IsObject(object))
        return cb_json_fail(object, error, "expected an object that gives each name a class");
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *word;
        if (!cb_json_as_string(member, &word, error))
            return false;
        if (!add_rule(rules, member->string, word, error))
            return cb_fail_in(error, "line %d", member->valueint);
    }
    return true;
}

static bool parse_json(cb_rules *rules, const uint8_t *data, size_t size, cb_error *error)
{
    cJSON *root = cb_json_parse(data, size, error);
    if (!root)
        return false;
    const cJSON *blocks = cJSON_IsObject(root) ? cb_json_member(root, "blocks") : NULL;
    const bool ok = add_members(rules, blocks && cJSON_IsObject(blocks) ? blocks : root, error);
    cJSON_Delete(root);
    return ok;
}

enum { COLUMN_NAME, COLUMN_CLASS };
static const cb_csv_column columns[] = {
    {"name", "node|block|pattern|id", true},
    {"class", "drawtype|type|opacity", true},
};

static bool parse_rows(cb_rules *rules, cb_csv *csv, cb_error *error)
{
    for (;;) {
        bool found;
        if (!cb_csv_next(csv, &found, error))
            return false;
        if (!found)
            return true;
        if (!add_rule(rules, cb_csv_text(csv, COLUMN_NAME), cb_csv_text(csv, COLUMN_CLASS), error))
            return cb_fail_in(error, "line %zu", cb_csv_line(csv));
    }
}

/* With no header there are just two fields, and the class has no separator in it. */
static bool parse_line(cb_rules *rules, char *line, cb_error *error)
{
    static const char padding[] = " \t,;=|\"'";
    line[strcspn(line, "#")] = '\0';
    line = cb_text_trim(line);
    line += strspn(line, padding);
    char *end = line + strlen(line);
    while (end > line && strchr(padding, end[-1]))
        *--end = '\0';
    if (end == line)
        return true;
    char *word = end;
    while (word > line && !strchr(padding, word[-1]))
        word--;
    if (word == line)
        return add_rule(rules, line, "", error);
    for (end = word; end > line && (strchr(padding, end[-1]) || end[-1] == ':');)
        *--end = '\0';
    return add_rule(rules, line, word, error);
}

static bool parse_text(cb_rules *rules, char *text, cb_error *error)
{
    cb_error no_header;
    cb_csv *csv = cb_csv_open(text, columns, CB_COUNT_OF(columns), &no_header);
    if (csv) {
        const bool ok = parse_rows(rules, csv, error);
        cb_csv_close(csv);
        return ok;
    }
    if (no_header.status == CB_ERR_MEMORY)
        return cb_fail_memory(error);
    for (size_t number = 1; text; number++) {
        if (parse_line(rules, strsep(&text, "\n"), error))
            continue;
        /* If not even one line is a rule, the file is more likely a table past a limit. */
        if (no_header.status == CB_ERR_LIMIT && rules->names.count + rules->patterns.count == 0)
            return cb_fail(error, CB_ERR_LIMIT, "line %zu: %s (as a table: %s)", number,
                           error ? error->message : "", no_header.message);
        return cb_fail_in(error, "line %zu", number);
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const cb_rule *)a)->name, ((const cb_rule *)b)->name);
}

static int compare_latest_first(const void *a, const void *b)
{
    const int order = compare_names(a, b);
    return order ? order : ((const cb_rule *)a)->order > ((const cb_rule *)b)->order ? -1 : 1;
}

static void sort_names(cb_rule_list *list)
{
    if (list->count == 0)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_latest_first);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (compare_names(&list->items[kept - 1], &list->items[i]) == 0)
            free(list->items[i].name);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

bool cb_rules_parse(cb_rules *rules, const uint8_t *data, size_t size, cb_error *error)
{
    char *text = NULL;
    const bool ok = cb_json_sniff(data, size) ? parse_json(rules, data, size, error)
                                              : cb_text_decode(data, size, &text, error) &&
                                                    parse_text(rules, text, error);
    free(text);
    sort_names(&rules->names);
    if (ok && rules->names.count + rules->patterns.count == 0)
        return cb_fail(error, CB_ERR_INPUT, "lists no blocks");
    return ok;
}

static void free_list(cb_rule_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
}

void cb_rules_free(cb_rules *rules)
{
    free_list(&rules->names);
    free_list(&rules->patterns);
    *rules = (cb_rules){0};
}

static const cb_rule *find_name(const cb_rule_list *list, const char *name)
{
    const cb_rule key = {.name = (char *)name};
    return list->count ? bsearch(&key, list->items, list->count, sizeof key, compare_names) : NULL;
}

static const char *without_namespace(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

bool cb_rules_find_exact(const cb_rules *rules, const char *name, cb_block_class *block_class)
{
    const cb_rule *rule = find_name(&rules->names, name);
    if (!rule)
        rule = find_name(&rules->names, without_namespace(name));
    if (rule)
        *block_class = rule->block_class;
    return rule != NULL;
}

bool cb_rules_find(const cb_rules *rules, const char *name, cb_block_class *block_class)
{
    if (cb_rules_find_exact(rules, name, block_class))
        return true;
    for (size_t i = rules->patterns.count; i-- > 0;) {
        const cb_rule *rule = &rules->patterns.items[i];
        if (cb_pattern_matches(rule->name, name) ||
            cb_pattern_matches(rule->name, without_namespace(name))) {
            *block_class = rule->block_class;
            return true;
        }
    }
    return false;
}
