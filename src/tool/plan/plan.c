#include "tool/plan/plan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/words.h"
#include "tool/plan/run_names.h"
#include "tool/plan/spec_text.h"
#include "tool/plan/switches.h"
#include "tool/system/memory.h"
#include "tool/text/pool.h"
#include "tool/text/text.h"

/* ---- Ranges in sweeps ---- */

/* The values of a sweep: a list such as "8,16,32", in which any item may be a range. "4..32:4" goes
 * up in steps of 4, "64..512:x2" doubles, and "1..4" counts. A range includes both of its ends. */

/* Binary fractions miss decimal ones by far less than this share, as 0.1 + 0.2 misses 0.3. */
#define ROUNDING 1e-9
#define NUMBER_SIZE 32

typedef struct range {
    double first, last, step;
    bool multiplies;
} range;

/* False for any other value, such as the name "../culler.so". *step is NULL if none is given. */
static bool split_range(char *item, range *out, char **step)
{
    char *dots = strstr(item, "..");
    if (!dots)
        return false;
    *dots = '\0';
    *step = dots + 2;
    char *last = strsep(step, ":");
    return cb_parse_real(cb_text_trim(item), &out->first) &&
           cb_parse_real(cb_text_trim(last), &out->last);
}

static bool read_step(const char *item, const char *step, range *out, cb_error *error)
{
    out->multiplies = step && cb_ascii_lower(*step) == 'x';
    out->step = 1;
    if (out->last < out->first)
        return cb_fail(error, CB_ERR_USAGE, "the range \"%s\" must go upward", item);
    if (!step && (out->first != floor(out->first) || out->last != floor(out->last)))
        return cb_fail(error, CB_ERR_USAGE, "the range \"%s\" needs a step, as in 0.1..0.9:0.2",
                       item);
    if (step && (!cb_parse_real(step + out->multiplies, &out->step) ||
                 out->step <= (out->multiplies ? 1 : 0) || (out->multiplies && out->first <= 0)))
        return cb_fail(error, CB_ERR_USAGE,
                       "the range \"%s\" needs a step above 0, as in 4..32:4, or a factor above 1 "
                       "and a start above 0, as in 64..512:x2",
                       item);
    return true;
}

static const char *write_range(const char *item, const range *own, size_t max_count, cb_pool *pool,
                               cb_error *error)
{
    const double steps = own->multiplies ? log(own->last / own->first) / log(own->step)
                                         : (own->last - own->first) / own->step;
    if (!(steps + 1 <= (double)max_count))
        return cb_fail_null(error, CB_ERR_USAGE, "the range \"%s\" has more than %zu values", item,
                            max_count);
    const size_t count = (size_t)(steps + ROUNDING) + 1;
    char *text = cb_pool_array(pool, count, NUMBER_SIZE);
    for (size_t i = 0, length = 0; i < count; i++) {
        double value = own->multiplies ? own->first * pow(own->step, (double)i)
                                       : own->first + own->step * (double)i;
        value = !own->multiplies && fabs(value) < ROUNDING * own->step ? 0 : value;
        length += (size_t)snprintf(text + length, NUMBER_SIZE, "%s%.12g", i ? "," : "", value);
    }
    return text;
}

static const char *expand_item(const char *item, size_t max_count, cb_pool *pool, cb_error *error)
{
    range own;
    char *step;
    char *copy = cb_pool_copy(pool, item);
    if (split_range(copy, &own, &step))
        return read_step(item, step ? cb_text_trim(step) : NULL, &own, error)
                   ? write_range(item, &own, max_count, pool, error)
                   : NULL;
    return item;
}

/* The list with its ranges written out, from the pool. NULL after an error. */
static const char *expand_ranges(const char *values, size_t max_count, cb_pool *pool,
                                 cb_error *error)
{
    const char *list = NULL;
    for (char *rest = cb_pool_copy(pool, values); rest;) {
        const char *item = expand_item(cb_text_trim(strsep(&rest, ",")), max_count, pool, error);
        if (!item)
            return NULL;
        list = list ? cb_pool_format(pool, "%s,%s", list, item) : item;
    }
    return list;
}

/* ---- Lists of runs ---- */

/* The configurations of one scene, which each stage multiplies. */
typedef struct configs {
    cb_planned_run *jobs;
    size_t count, capacity;
} configs;

static bool too_many(cb_error *error)
{
    return cb_fail(error, CB_ERR_USAGE, "that makes more than %d runs, which is the limit",
                   CB_MAX_RUNS);
}

static bool add(configs *list, const cb_planned_run *job, cb_error *error)
{
    if (list->count == CB_MAX_RUNS)
        return too_many(error);
    CB_GROW(list->jobs, list->capacity, list->count + 1);
    list->jobs[list->count++] = *job;
    return true;
}

static void replace(configs *list, configs *next)
{
    free(list->jobs);
    *list = *next;
}

static bool any_takes(const configs *list, const char *key, cb_pool *pool)
{
    for (size_t i = 0; i < list->count; i++)
        if (cb_spec_takes(list->jobs[i].settings.culler, key, pool))
            return true;
    return false;
}

static void set_switches(cb_settings *settings, const cb_switches *switches, uint64_t off,
                         cb_pool *pool)
{
    settings->opts = off ? cb_switches_format(switches, off, pool) : NULL;
}

/* ---- Cullers ---- */

/* Until the names are settled, a job's label is the user's own, if any, with what tells it apart
 * from others that share that label. */
static bool list_cullers(configs *list, const cb_request *request, cb_pool *pool, cb_error *error)
{
    for (size_t i = 0; i < request->culler_count; i++) {
        cb_planned_run job = {.settings = request->settings};
        cb_settings *settings = &job.settings;
        settings->culler = request->cullers[i];
        if (settings->opts) {
            const cb_switches switches = cb_switches_of(settings->culler, pool);
            set_switches(settings, &switches, cb_switches_off(&switches, settings->opts), pool);
        }
        cb_settings_take_label(settings, pool);
        if (settings->label && settings->label == request->settings.label &&
            request->culler_count > 1)
            settings->label = cb_pool_format(pool, "%s %s", settings->label,
                                             cb_settings_describe(settings, pool));
        job.sweep.of = settings->label ? cb_pool_format(pool, "%s", settings->label)
                                       : cb_settings_describe(settings, pool);
        if (!add(list, &job, error))
            return false;
    }
    return true;
}

/* ---- Sweeps ---- */

static const char *const view_keys[] = {"distance", "fov", "lod"};

static bool is_view_key(const char *key)
{
    return strcmp(key, view_keys[0]) == 0 || strcmp(key, view_keys[1]) == 0 ||
           strcmp(key, view_keys[2]) == 0;
}

/* point->count if it has no such key. */
static size_t key_index(const cb_sweep_point *point, const char *key)
{
    size_t index = 0;
    while (index < point->count && strcmp(point->keys[index], key) != 0)
        index++;
    return index;
}

/* NULL if the job is not swept over this key. */
static const char *swept_value(const cb_planned_run *job, const char *key)
{
    const size_t index = key_index(&job->sweep, key);
    return index < job->sweep.count ? job->sweep.values[index] : NULL;
}

cb_sweep_point cb_sweep_point_copy(const cb_sweep_point *point, cb_pool *pool)
{
    cb_sweep_point copy = {.of = point->count ? cb_pool_copy(pool, point->of) : NULL,
                           .count = point->count};
    for (size_t i = 0; i < point->count; i++) {
        copy.keys[i] = cb_pool_copy(pool, point->keys[i]);
        copy.values[i] = cb_pool_copy(pool, point->values[i]);
    }
    return copy;
}

static bool set_swept(cb_settings *settings, const char *key, const char *value, cb_pool *pool,
                      cb_error *error)
{
    if (settings->label)
        settings->label = cb_pool_format(pool, "%s %s=%s", settings->label, key, value);
    if (strcmp(key, "distance") == 0) {
        int64_t distance;
        if (!cb_parse_integer(value, &distance) || distance < 0 || distance > CB_MAX_LOD_DISTANCE)
            return cb_fail(error, CB_ERR_USAGE,
                           "distance is \"%s\"; expected a whole number from 0 to %d", value,
                           CB_MAX_LOD_DISTANCE);
        settings->lens.distance = (int32_t)distance;
    } else if (strcmp(key, "lod") == 0) {
        return cb_parse_lod(value, &settings->lod, error);
    } else if (strcmp(key, "fov") == 0) {
        double *fov = &settings->lens.fov;
        if (!cb_parse_real(value, fov) || *fov < CB_MIN_FOV || *fov > CB_MAX_FOV)
            return cb_fail(error, CB_ERR_USAGE, "fov is \"%s\"; expected a number from %g to %g",
                           value, CB_MIN_FOV, CB_MAX_FOV);
    } else {
        settings->culler = cb_spec_with(settings->culler, key, value, pool);
    }
    return true;
}

static bool sweep_job(configs *next, const cb_planned_run *job, const char *key, const char *values,
                      cb_pool *pool, cb_error *error)
{
    for (char *rest = cb_pool_copy(pool, values); rest;) {
        const char *value = cb_text_trim(strsep(&rest, ","));
        cb_planned_run swept = *job;
        swept.series = "sweep";
        const size_t index = key_index(&swept.sweep, key);
        swept.sweep.keys[index] = key;
        swept.sweep.values[index] = value;
        swept.sweep.count = CB_MAX(swept.sweep.count, index + 1);
        if (!*value)
            return cb_fail(error, CB_ERR_USAGE, "expected KEY=A,B,C with no value left empty");
        if (!set_swept(&swept.settings, key, value, pool, error) || !add(next, &swept, error))
            return false;
    }
    return true;
}

static bool sweep(configs *list, const char *text, cb_pool *pool, cb_error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return cb_fail(error, CB_ERR_USAGE, "expected KEY=A,B,C, not \"%s\"", text);
    const char *key = cb_pool_format(pool, "%.*s", (int)(equals - text), text);
    const bool of_view = is_view_key(key);
    const bool known = of_view || any_takes(list, key, pool);
    if (!known && cb_suggest(key, view_keys, CB_COUNT_OF(view_keys)))
        return cb_fail_unknown(error, CB_ERR_USAGE, "key", key, view_keys, CB_COUNT_OF(view_keys));

    const char *values = expand_ranges(equals + 1, CB_MAX_RUNS, pool, error);
    if (!values)
        return false;

    /* A culler without the key runs once. If none has it, they are left to say which they have. */
    configs next = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const cb_planned_run *job = &list->jobs[i];
        ok = of_view || !known || cb_spec_takes(job->settings.culler, key, pool)
                 ? sweep_job(&next, job, key, values, pool, error)
                 : add(&next, job, error);
    }
    replace(list, &next);
    return ok;
}

/* ---- Switches ---- */

/* One configuration, and the list that its variants go to. */
typedef struct varying {
    configs *next;
    cb_planned_run job;
    cb_switches switches;
    cb_pool *pool;
    cb_error *error;
} varying;

static bool add_variant(const varying *self, const char *series, uint64_t off, const char *prefix,
                        const char *word)
{
    cb_planned_run variant = self->job;
    variant.series = series;
    set_switches(&variant.settings, &self->switches, off, self->pool);
    variant.settings.label =
        cb_pool_format(self->pool, "%s %s%s", variant.settings.label, prefix, word);
    variant.sweep.of = cb_pool_format(self->pool, "%s %s%s", variant.sweep.of, prefix, word);
    return add(self->next, &variant, self->error);
}

static bool add_variants(const varying *self, const cb_request *request)
{
    const cb_switches *switches = &self->switches;
    const uint64_t all = cb_switches_all(switches);
    bool ok = !request->ladder || add_variant(self, "ladder", all, "", "none");
    for (int i = 0; ok && request->ladder && i < switches->count; i++)
        ok = add_variant(self, "ladder", all >> (i + 1) << (i + 1), "+", switches->names[i]);
    ok = ok && (!request->ablate || add_variant(self, "ablate", 0, "", "all"));
    for (int i = 0; ok && request->ablate && i < switches->count; i++)
        ok = add_variant(self, "ablate", (uint64_t)1 << i, "no-", switches->names[i]);
    for (uint64_t on = 0; ok && request->all_opts && on <= all; on++)
        ok = add_variant(self, "all-opts", all ^ on,
                         "opts=", cb_switches_format(switches, all ^ on, self->pool));
    return ok;
}

static bool vary_switches(configs *list, const cb_request *request, cb_pool *pool, cb_error *error)
{
    if (!request->ladder && !request->ablate && !request->all_opts)
        return true;
    const char *flag = request->ladder ? "ladder" : request->ablate ? "ablate" : "all-opts";
    if (request->settings.opts)
        return cb_fail(error, CB_ERR_USAGE,
                       "--%s sets the switches itself; to hold one off, give it as a key: --culler "
                       "NAME:SWITCH=off",
                       flag);
    configs next = {0};
    bool ok = true;
    bool varied = false;
    for (size_t i = 0; ok && i < list->count; i++) {
        const char *spec = list->jobs[i].settings.culler;
        varying self = {&next, list->jobs[i], cb_switches_of(spec, pool), pool, error};
        varied |= self.switches.count > 0;
        if (self.switches.count > 0)
            self.job.settings.culler = cb_spec_with_conditions(spec, pool);
        ok = self.switches.count > 0 ? add_variants(&self, request) : add(&next, &self.job, error);
    }
    replace(list, &next);
    return ok &&
           (varied ||
            cb_fail(error, CB_ERR_USAGE,
                    "--%s needs a culler that has switches, such as " CB_DEFAULT_CULLER, flag));
}

/* ---- References ---- */

typedef struct key_list {
    const char *keys[CB_MAX_SWEEPS];
    size_t count;
} key_list;

/* A swept key is either what is being compared or a condition of the comparison. It is a condition
 * when several configurations are swept over it, and so is the view when a culler's key is swept.
 */
static bool is_condition(const configs *list, const char *key)
{
    const cb_planned_run *first = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const cb_planned_run *job = &list->jobs[i];
        if (!swept_value(job, key))
            continue;
        first = first ? first : job;
        /* By address, since a configuration that is given twice has one name. */
        if (job->sweep.of != first->sweep.of)
            return true;
        for (size_t k = 0; is_view_key(key) && k < job->sweep.count; k++)
            if (!is_view_key(job->sweep.keys[k]))
                return true;
    }
    return false;
}

static key_list list_conditions(const configs *list, const cb_request *request, cb_pool *pool)
{
    key_list conditions = {0};
    for (size_t i = 0; i < request->sweep_count; i++) {
        const char *text = request->sweeps[i];
        const char *key = cb_pool_format(pool, "%.*s", (int)strcspn(text, "="), text);
        if (is_condition(list, key))
            conditions.keys[conditions.count++] = key;
    }
    return conditions;
}

static bool are_alike(const cb_planned_run *a, const cb_planned_run *b, const key_list *conditions)
{
    for (size_t i = 0; i < conditions->count; i++) {
        const char *first = swept_value(a, conditions->keys[i]);
        const char *second = swept_value(b, conditions->keys[i]);
        if (first && second && strcmp(first, second) != 0)
            return false;
    }
    return true;
}

/* Each job is compared with the first of its scene that runs under the same conditions. */
static void choose_references(configs *jobs, size_t per_scene, const key_list *conditions)
{
    for (size_t i = 0, first = 0; i < jobs->count; i++) {
        cb_planned_run *job = &jobs->jobs[i];
        if (job->order / per_scene != jobs->jobs[first].order / per_scene)
            first = i;
        const cb_planned_run *reference = &jobs->jobs[first];
        while (!are_alike(reference, job, conditions))
            reference++;
        job->reference = reference->order;
    }
}

/* ---- The plan ---- */

static bool label_taken(const configs *list, size_t before, const char *label)
{
    for (size_t i = 0; i < before; i++)
        if (strcmp(list->jobs[i].settings.label, label) == 0)
            return true;
    return false;
}

/* A configuration may be given twice, to see how much two runs of it differ. */
static void number_repeats(configs *list, cb_pool *pool)
{
    for (size_t i = 0; i < list->count; i++) {
        const char **label = &list->jobs[i].settings.label;
        while (label_taken(list, i, *label))
            *label = cb_pool_format(pool, "%s #%zu", *label, i + 1);
    }
}

static bool list_configs(configs *list, const cb_request *request, cb_pool *pool, cb_error *error)
{
    if (!list_cullers(list, request, pool, error))
        return false;
    if (request->sweep_count > CB_MAX_SWEEPS)
        return cb_fail(error, CB_ERR_USAGE, "--sweep: given more than %d times", CB_MAX_SWEEPS);
    for (size_t i = 0; i < request->sweep_count; i++)
        if (!sweep(list, request->sweeps[i], pool, error))
            return cb_fail_in(error, "--sweep");
    for (size_t i = 0; i < list->count; i++)
        if (!list->jobs[i].settings.label)
            list->jobs[i].settings.label = cb_settings_describe(&list->jobs[i].settings, pool);
    if (!vary_switches(list, request, pool, error))
        return false;
    number_repeats(list, pool);
    return true;
}

bool cb_plan_make(cb_plan *plan, const cb_request *request, cb_error *error)
{
    configs list = {0};
    configs jobs = {0};
    bool ok = list_configs(&list, request, &plan->pool, error);
    const size_t total = list.count * CB_MAX(request->source_count, 1);
    ok = ok && (total <= CB_MAX_RUNS || too_many(error));
    const size_t first = (size_t)CB_MAX(request->shard.index - 1, 0);
    for (size_t order = first; ok && order < total;
         order += (size_t)CB_MAX(request->shard.count, 1)) {
        cb_planned_run job = list.jobs[order % list.count];
        job.order = order;
        if (request->source_count > 0)
            job.settings.source = request->sources[order / list.count];
        ok = add(&jobs, &job, error);
    }
    if (ok) {
        const key_list conditions = list_conditions(&list, request, &plan->pool);
        choose_references(&jobs, list.count, &conditions);
    }
    free(list.jobs);
    plan->jobs = jobs.jobs;
    plan->count = jobs.count;
    return ok;
}

void cb_plan_free(cb_plan *plan)
{
    free(plan->jobs);
    cb_pool_free(&plan->pool);
    *plan = (cb_plan){0};
}
