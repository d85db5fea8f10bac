#include "tool/results/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "tool/plan/run_names.h"
#include "tool/plan/spec_text.h"
#include "tool/plan/switches.h"

/* ---- One configuration ---- */

double cb_tightness_pct(const cb_summary *summary, bool scored)
{
    const cb_frame_record *total = &summary->total;
    const double outside =
        (double)(total->drawn_quads + total->culled_quads) - (double)total->candidate_quads;
    const double culled = (double)(scored ? total->hidden_culled_quads : total->culled_quads);
    const double whole = (double)(scored ? total->hidden_quads : total->candidate_quads);
    return whole > 0 ? 100 * (culled - outside) / whole : NAN;
}

/* Leaves out NaN, which is a percentage of nothing. */
typedef struct mean {
    double sum, count;
} mean;

static void mean_add(mean *self, double value)
{
    self->sum += isnan(value) ? 0 : value;
    self->count += !isnan(value);
}

static double mean_of(const mean *self)
{
    return self->count > 0 ? self->sum / self->count : NAN;
}

/* False if the configuration cannot be ranked. */
static bool find_standing(const cb_ranking *ranking, const cb_results *results,
                          const char *const *scenes, const char *config, cb_standing *own)
{
    mean ms = {0}, culled = {0}, efficiency = {0}, tight = {0};
    bool lossy = false;
    *own = (cb_standing){0};
    for (size_t i = 0; i < ranking->scene_count; i++) {
        const cb_run *run = cb_results_find(results, scenes[i], config);
        if (!run || run->gpu_culling || run->frame_count == 0)
            return false;
        const cb_summary summary = cb_run_summary(run);
        const double p95_ms = ranking->cold ? summary.ms_cold_p95 : summary.ms_p95;
        if (!own->run || p95_ms > own->p95_ms) {
            own->run = run;
            own->p95_ms = p95_ms;
        }
        own->distance += run->settings.lens.distance;
        own->fov += run->settings.lens.fov;
        mean_add(&ms, summary.ms_mean);
        mean_add(&culled, summary.quad_cull_pct);
        mean_add(&efficiency, summary.quad_efficiency_pct);
        mean_add(&tight, cb_tightness_pct(&summary, ranking->scored));
        own->false_culls += summary.total.false_culls + run->false_caster_count;
        lossy |= run->lossy;
    }
    own->ms_mean = mean_of(&ms);
    own->quad_cull_pct = mean_of(&culled);
    own->quad_efficiency_pct = mean_of(&efficiency);
    own->tightness_pct = mean_of(&tight);
    own->safety = own->false_culls > 0 || (lossy && !ranking->scored) ? CB_UNSAFE
                  : lossy                                             ? CB_SAFE_SO_FAR
                                                                      : CB_SAFE;
    own->fits = ranking->budget_ms == 0 || own->p95_ms <= ranking->budget_ms;
    return own->run != NULL;
}

/* ---- The order ---- */

static double tightness(const cb_standing *own)
{
    return isnan(own->tightness_pct) ? 0 : own->tightness_pct;
}

static int compare_standings(const void *first, const void *second)
{
    const cb_standing *a = first, *b = second;
    const double keys[][2] = {
        {a->safety == CB_UNSAFE, b->safety == CB_UNSAFE},
        {!a->fits, !b->fits},
        {a->safety, b->safety},
        {a->fits ? 0 : a->p95_ms, b->fits ? 0 : b->p95_ms}, /* the nearest miss leads the rest */
        {-a->distance, -b->distance},
        {-tightness(a), -tightness(b)},
        {a->p95_ms, b->p95_ms},
    };
    for (size_t i = 0; i < CB_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return strcmp(a->run->config, b->run->config);
}

static bool beats(const cb_standing *a, const cb_standing *b)
{
    return a->safety <= b->safety && a->distance == b->distance && a->fov == b->fov &&
           a->p95_ms <= b->p95_ms && tightness(a) >= tightness(b) &&
           (a->p95_ms < b->p95_ms || tightness(a) > tightness(b));
}

static void mark_trade_offs(cb_ranking *ranking)
{
    const cb_standing *end = ranking->standings + ranking->count;
    for (cb_standing *own = ranking->standings; own < end; own++) {
        own->trade_off = own->safety != CB_UNSAFE;
        for (const cb_standing *other = ranking->standings; own->trade_off && other < end; other++)
            own->trade_off = !beats(other, own);
    }
}

cb_ranking cb_ranking_of(const cb_results *results, cb_pool *pool)
{
    cb_ranking ranking = {.cold = true, .scored = true, .budget_ms = results->budget_ms};
    ranking.standings = cb_pool_array(pool, results->count, sizeof *ranking.standings);
    cb_names scenes = {0}, configs = {0};
    for (const cb_run *run = results->runs; run && run < results->runs + results->count; run++) {
        cb_names_add(&scenes, run->scene, pool);
        cb_names_add(&configs, run->config, pool);
        ranking.cold &= !isnan(cb_run_summary(run).ms_cold_p95);
        ranking.doubted = !ranking.doubted && cb_run_doubt(run) ? run : ranking.doubted;
        ranking.scored &= run->has_hidden_quads;
    }
    ranking.scene_count = scenes.count;
    for (size_t i = 0; i < configs.count; i++)
        ranking.count += find_standing(&ranking, results, scenes.items, configs.items[i],
                                       &ranking.standings[ranking.count]);
    ranking.left_out = configs.count - ranking.count;
    if (ranking.count < 2 && ranking.budget_ms == 0)
        ranking.count = 0;
    qsort(ranking.standings, ranking.count, sizeof *ranking.standings, compare_standings);
    mark_trade_offs(&ranking);
    return ranking;
}

const cb_standing *cb_ranking_winner(const cb_ranking *ranking)
{
    const cb_standing *first = ranking->standings;
    return ranking->count > 0 && first->fits && first->safety != CB_UNSAFE ? first : NULL;
}

/* ---- Specs and JSON ---- */

static bool sets_key(const char *spec, const char *key)
{
    return cb_spec_next_pair(&(cb_spec_pair){.end = spec}, key);
}

cb_settings cb_settings_as_spec(const cb_settings *settings, cb_pool *pool)
{
    cb_settings own = *settings;
    if (own.isa != CB_ISA_AUTO && !sets_key(own.culler, "isa"))
        own.culler = cb_spec_with(own.culler, "isa", cb_isa_name(own.isa), pool);
    for (cb_link_text link = {0}; cb_next_link(own.culler, &link);)
        if (!link.table)
            return own;
    const cb_switches switches = cb_switches_of(own.culler, pool);
    const uint64_t off = cb_switches_off(&switches, own.opts);
    for (int i = 0; i < switches.count; i++)
        if (off >> i & 1 && !sets_key(own.culler, switches.names[i]))
            own.culler = cb_spec_with(own.culler, switches.names[i], "off", pool);
    own.opts = NULL;
    return own;
}

static void put_standing(cb_json_writer *json, const cb_ranking *ranking, const cb_standing *own,
                         const char *folder, cb_pool *pool)
{
    const cb_settings relative =
        cb_settings_copy(&own->run->settings, CB_FILES_TO_FOLDER, folder, pool);
    const cb_settings settings = cb_settings_as_spec(&relative, pool);
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "config", own->run->config);
    cb_json_put_string(json, "spec", settings.culler);
    if (settings.opts)
        cb_json_put_string(json, "opts", settings.opts);
    if (ranking->budget_ms > 0)
        cb_json_put_bool(json, "fits", own->fits);
    else
        cb_json_put_null(json, "fits");
    cb_json_put_real(json, ranking->cold ? "ms_cold_p95" : "ms_p95", own->p95_ms);
    cb_json_put_string(json, "worst_scene", own->run->scene);
    cb_json_put_real(json, "ms_mean", own->ms_mean);
    cb_json_put_real(json, "tightness_pct", own->tightness_pct);
    cb_json_put_real(json, "quad_cull_pct", own->quad_cull_pct);
    if (ranking->scored)
        cb_json_put_real(json, "quad_efficiency_pct", own->quad_efficiency_pct);
    if (own->run->settings.truth)
        cb_json_put_integer(json, "false_culls", (int64_t)own->false_culls);
    cb_json_put_bool(json, "lossy", own->run->lossy);
    cb_json_put_bool(json, "safe", own->safety != CB_UNSAFE);
    cb_json_put_bool(json, "trade_off", own->trade_off);
    cb_json_end_object(json);
}

void cb_ranking_write(const cb_ranking *ranking, cb_json_writer *json, const char *folder,
                      cb_pool *pool)
{
    if (ranking->budget_ms > 0)
        cb_json_put_real(json, "budget_ms", ranking->budget_ms);
    if (ranking->count == 0)
        return;
    cb_json_begin_array(json, "ranking", CB_JSON_INDENTED);
    for (size_t i = 0; i < ranking->count; i++)
        put_standing(json, ranking, &ranking->standings[i], folder, pool);
    cb_json_end_array(json);
}
