#include "tool/worlds/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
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

/* ---- Reading ---- */

/* Cuts "[KEY=VALUE,...]" off a name. Brackets with no "=" in them are a pattern's set. */
static bool split_states(cb_block_rule *rule, cb_error *error)
{
    char *open = strrchr(rule->name, '[');
    rule->states = "";
    if (!open || (!strchr(open, '=') && strchr(open, ']') && strcmp(open, "[]") != 0))
        return true;
    char *out = open + 1;
    size_t pairs = 1, signs = 0;
    bool ok = open > rule->name && strcspn(open, "]") + 1 == strlen(open) && !strpbrk(open, "*?|");
    for (const char *in = open + 1; ok && *in != ']'; in++) {
        if (strchr(" \"'", *in))
            continue;
        ok = !strchr(",=", *in) || (!strchr("[,=", out[-1]) && (*in == '=') == (signs < pairs));
        pairs += *in == ',';
        signs += *in == '=';
        *out++ = cb_ascii_lower(*in);
    }
    if (!ok || (out > open + 1 && (signs < pairs || out[-1] == '=')))
        return cb_fail(error, CB_ERR_INPUT, "expected NAME[STATE=VALUE,...]");
    *open = *out = '\0';
    rule->states = open + 1;
    return true;
}

static bool add_rule(cb_block_rules *rules, const char *name, const char *word, size_t line,
                     cb_error *error)
{
    size_t index;
    if (!name[0] || strlen(name) > CB_MAX_BLOCK_NAME)
        return cb_fail(error, CB_ERR_INPUT, "expected a name of 1 to %d bytes", CB_MAX_BLOCK_NAME);
    if (!word[0])
        return cb_fail(error, CB_ERR_INPUT, "\"%s\" has no class: air, opaque or clear", name);
    if (!cb_choose("class", word, class_words, CB_COUNT_OF(class_words), CB_ERR_INPUT, &index,
                   NULL))
        return cb_fail_unknown(error, CB_ERR_INPUT, "class", word, class_words, CLASSES);
    CB_GROW(rules->items, rules->capacity, rules->count + 1);
    char *copy = cb_new_copy(name);
    cb_block_rule *rule = &rules->items[rules->count];
    *rule = (cb_block_rule){
        copy,
        .block_class =
            (cb_block_class)(index < CLASSES ? index : CB_MIN(index - CLASSES, CB_CLEAR)),
        .line = line,
        .order = rules->count++,
        .from_game = index >= CLASSES,
    };
    if (!split_states(rule, error))
        return cb_fail_in(error, "\"%s\"", name);
    rules->any_states |= rule->states[0] != '\0';
    rule->is_pattern = strpbrk(copy, "*?[") != NULL;
    if (strchr(copy, '[') && !cb_patterns_have_sets)
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "patterns on Windows have no [sets]; use ? or write the names out");
    rule->matched = cb_name_is_empty_space(copy);
    if (rule->matched && rule->block_class != CB_AIR)
        return cb_fail(error, CB_ERR_INPUT, "\"%s\" is empty space, whose class cannot change",
                       name);
    rules->pattern_count += rule->is_pattern;
    return rules->pattern_count <= CB_MAX_RULE_PATTERNS ||
           cb_fail(error, CB_ERR_LIMIT, "more than the limit of %d patterns", CB_MAX_RULE_PATTERNS);
}

static bool add_members(cb_block_rules *rules, const cJSON *object, cb_error *error)
{
    if (!cJSON_IsObject(object))
        return cb_json_fail(object, error, "expected an object that gives each name a class");
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *word;
        if (!cb_json_as_string(member, &word, error))
            return false;
        if (!add_rule(rules, member->string, word, (size_t)member->valueint, error))
            return cb_fail_in(error, "line %d", member->valueint);
    }
    return true;
}

static bool parse_json(cb_block_rules *rules, const uint8_t *data, size_t size, cb_error *error)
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

static bool parse_rows(cb_block_rules *rules, cb_csv *csv, cb_error *error)
{
    for (;;) {
        bool found;
        if (!cb_csv_next(csv, &found, error))
            return false;
        if (!found)
            return true;
        if (!add_rule(rules, cb_csv_text(csv, COLUMN_NAME), cb_csv_text(csv, COLUMN_CLASS),
                      cb_csv_line(csv), error))
            return cb_fail_in(error, "line %zu", cb_csv_line(csv));
    }
}

/* With no header there are just two fields, and the class has no separator in it. */
static bool parse_line(cb_block_rules *rules, char *line, size_t number, cb_error *error)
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
    if (word == line || end[-1] == ']')
        return add_rule(rules, line, "", number, error);
    for (end = word; end > line && (strchr(padding, end[-1]) || end[-1] == ':');)
        *--end = '\0';
    return add_rule(rules, line, word, number, error);
}

static bool parse_text(cb_block_rules *rules, char *text, cb_error *error)
{
    cb_error no_header;
    cb_csv *csv = cb_csv_open(text, columns, CB_COUNT_OF(columns), &no_header);
    if (csv) {
        const bool ok = parse_rows(rules, csv, error);
        cb_csv_close(csv);
        return ok;
    }
    for (size_t number = 1; text; number++) {
        if (parse_line(rules, strsep(&text, "\n"), number, error))
            continue;
        /* If not even one line is a rule, the file is more likely a table past a limit. */
        if (no_header.status == CB_ERR_LIMIT && rules->count == 0)
            return cb_fail(error, CB_ERR_LIMIT, "line %zu: %s (as a table: %s)", number,
                           error ? error->message : "", no_header.message);
        return cb_fail_in(error, "line %zu", number);
    }
    return true;
}

static int compare_rules(const void *left, const void *right)
{
    const cb_block_rule *a = left, *b = right;
    return a->is_pattern != b->is_pattern ? b->is_pattern - a->is_pattern
                                          : strcmp(a->name, b->name);
}

bool cb_rules_parse(cb_block_rules *rules, const uint8_t *data, size_t size, cb_error *error)
{
    char *text = NULL;
    const bool ok = cb_json_sniff(data, size) ? parse_json(rules, data, size, error)
                                              : cb_text_decode(data, size, &text, error) &&
                                                    parse_text(rules, text, error);
    free(text);
    if (rules->count == 0)
        return ok && cb_fail(error, CB_ERR_INPUT, "lists no blocks");
    qsort(rules->items, rules->count, sizeof *rules->items, compare_rules);
    return ok;
}

void cb_rules_free(cb_block_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        free(rules->items[i].name);
    free(rules->items);
    *rules = (cb_block_rules){0};
}

/* ---- Matching ---- */

#define NAMESPACE "minecraft:"

static const char *next_state(const char *states)
{
    states += strcspn(states, ",");
    return states + (*states == ',');
}

/* The state that starts with these `length` bytes, or NULL. */
static const char *find_state(const char *states, const char *start, size_t length)
{
    for (; *states; states = next_state(states))
        if (!strncmp(states, start, length) &&
            (start[length - 1] == '=' || strchr(",", states[length])))
            return states;
    return NULL;
}

bool cb_states_have(const char *states, const char *pair)
{
    return find_state(states, pair, strcspn(pair, ",")) != NULL;
}

/* A save holds only the values in use. These are all that the game has for the commonest keys. */
static const char game_values[] =
    "type=top,type=bottom,type=double,type=single,type=left,type=right,type=normal,type=sticky,"
    "half=top,half=bottom,half=upper,half=lower,axis=x,axis=y,axis=z,facing=north,facing=south,"
    "facing=east,facing=west,facing=up,facing=down,waterlogged=true,waterlogged=false,open=true,"
    "open=false,lit=true,lit=false,extended=true,extended=false,"
    "layers=1,layers=2,layers=3,layers=4,layers=5,layers=6,layers=7,layers=8";

static bool fits_states(cb_block_rule *rule, const char *name, const char *states)
{
    const bool is_games = strncmp(name, NAMESPACE, strlen(NAMESPACE)) == 0;
    bool fits = true, possible = true;
    for (const char *pair = rule->states; *pair; pair = next_state(pair)) {
        const size_t key = strcspn(pair, "=") + 1;
        fits &= cb_states_have(states, pair);
        possible &=
            find_state(states, pair, key) &&
            !(is_games && find_state(game_values, pair, key) && !cb_states_have(game_values, pair));
    }
    rule->named = true;
    rule->states_possible |= possible;
    rule->matched |= fits;
    return fits;
}

static const cb_block_rule *better(const cb_block_rule *best, const cb_block_rule *rule)
{
    const cb_block_rule *both[] = {best ? best : rule, rule};
    int ranks[2];
    for (int i = 0; i < 2; i++)
        ranks[i] = 4 * !both[i]->is_pattern + 2 * (both[i]->states[0] != '\0') +
                   (!both[i]->is_pattern && strchr(both[i]->name, ':'));
    return both[ranks[0] == ranks[1] ? rule->order > both[0]->order : ranks[1] > ranks[0]];
}

const cb_block_rule *cb_rules_match(cb_block_rules *rules, const char *name, const char *states)
{
    const char *colon = strchr(name, ':'), *forms[] = {name, colon ? colon + 1 : name};
    const cb_block_rule *best = NULL;
    rules->world_has_states |= states != NULL;
    states = states ? states : "";
    for (int form = 0; form < 2 && rules->count > 0; form++) {
        const cb_block_rule key = {.name = (char *)forms[form]};
        cb_block_rule *const first = rules->items, *const end = first + rules->count;
        for (cb_block_rule *rule = first; rule < first + rules->pattern_count; rule++)
            if (cb_pattern_matches(rule->name, key.name) && fits_states(rule, name, states))
                best = better(best, rule);
        cb_block_rule *rule = bsearch(&key, first, rules->count, sizeof key, compare_rules);
        while (rule && rule > first && compare_rules(rule - 1, &key) == 0)
            rule--;
        for (; rule && rule < end && compare_rules(rule, &key) == 0; rule++)
            if (fits_states(rule, name, states))
                best = better(best, rule);
    }
    return best;
}

/* Why a rule that matched nothing never could, or NULL. A name with no namespace may be a mod's. */
static const char *why_impossible(const cb_block_rules *rules, const cb_block_rule *rule,
                                  bool (*is_block)(const char *name))
{
    if (rule->named && !rules->world_has_states)
        return "this world stores no states; for a .cbw, give the table when importing it";
    if (rule->named && !rule->states_possible && !rule->is_pattern)
        return "the world's blocks of that name have no such state";
    if (rule->named || rule->is_pattern || !is_block || !rules->world_has_states)
        return NULL;
    char own[sizeof NAMESPACE + CB_MAX_BLOCK_NAME];
    snprintf(own, sizeof own, "%s%s", strchr(rule->name, ':') ? "" : NAMESPACE, rule->name);
    if (is_block(own))
        return NULL;
    for (char *c = own; *c; c++)
        *c = cb_ascii_lower(*c);
    if (is_block(own))
        return "Minecraft's names are in lower case";
    return strncmp(rule->name, NAMESPACE, strlen(NAMESPACE)) ? NULL : "Minecraft has no such block";
}

bool cb_rules_check(const cb_block_rules *rules, bool (*is_block)(const char *name),
                    cb_error *error)
{
    for (size_t i = 0; i < rules->count; i++) {
        const cb_block_rule *rule = &rules->items[i];
        const char *why = rule->matched ? NULL : why_impossible(rules, rule, is_block);
        if (why)
            return cb_fail(error, CB_ERR_INPUT, "line %zu: \"%s%s%s%s\" can match nothing: %s",
                           rule->line, rule->name, *rule->states ? "[" : "", rule->states,
                           *rule->states ? "]" : "", why);
    }
    return true;
}
