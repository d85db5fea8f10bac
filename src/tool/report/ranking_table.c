/* The ranking's table, and the spec that wins a budget. */
#include "base/array.h"
#include "tool/report/grid.h"
#include "tool/report/print.h"
#include "tool/system/program.h"

#define ROWS_SHOWN 16
#define LEADERS_SHOWN 5

/* The leaders, then an even spread of the best trade-offs, then the next in rank. */
static size_t choose_rows(const cb_ranking *ranking, size_t wanted, bool *shown)
{
    size_t count = CB_MIN(wanted, LEADERS_SHOWN);
    size_t trade_offs = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        shown[i] = i < count;
        trade_offs += !shown[i] && ranking->standings[i].trade_off;
    }
    const size_t room = CB_MIN(wanted - count, trade_offs);
    for (size_t i = count, seen = 0; i < ranking->count; i++) {
        if (!ranking->standings[i].trade_off)
            continue;
        shown[i] = (seen + 1) * room / trade_offs > seen * room / trade_offs;
        seen++;
    }
    count += room;
    for (size_t i = 0; count < wanted; i++) {
        count += !shown[i];
        shown[i] = true;
    }
    return count;
}

static void set_row(cb_grid *table, size_t row, const cb_ranking *ranking, size_t rank)
{
    cb_pool *pool = table->pool;
    const cb_standing *own = &ranking->standings[rank];
    cb_grid_set(table, row, "rank",
                cb_pool_format(pool, "%2zu%c %s%s", rank + 1, own->trade_off ? '*' : ' ',
                               cb_cell_name(own->run->config, pool),
                               own->run->lossy ? " (lossy)" : ""));
    cb_grid_set(table, row, "tightness", cb_cell_percent(own->tightness_pct, pool));
    cb_grid_set(table, row, "mean ms", cb_cell_number(own->ms_mean, pool));
    cb_grid_set(table, row, ranking->cold ? "cold p95" : "p95", cb_cell_number(own->p95_ms, pool));
    if (ranking->scene_count > 1)
        cb_grid_set(table, row, "in", cb_cell_name(own->run->scene, pool));
    if (ranking->budget_ms > 0)
        cb_grid_set(table, row, "fits", own->fits ? "yes" : "no");
    if (own->run->settings.truth)
        cb_grid_set(table, row, "false culls", cb_cell_whole((double)own->false_culls, pool));
}

static void print_terms(const cb_ranking *ranking, FILE *stream, cb_pool *pool)
{
    const bool several = ranking->scene_count > 1;
    bool outside = false;
    for (const cb_standing *own = ranking->standings; own < ranking->standings + ranking->count;
         own++)
        outside |=
            own->tightness_pct < (ranking->scored ? own->quad_efficiency_pct : own->quad_cull_pct);
    cb_print_wrapped(
        stream,
        cb_pool_format(pool,
                       "* A best trade-off: nothing else is both quicker and tighter. %s%s%s. The "
                       "p95 is %swith %s caches.",
                       ranking->scored ? "Tightness is the share of hidden quads culled"
                                       : "Tightness is the share of the candidates' quads culled",
                       outside ? ", less those drawn outside the frustum" : "",
                       several ? ", averaged over the scenes" : "",
                       several ? "the worst scene's, " : "", ranking->cold ? "cold" : "warm"));
    if (ranking->doubted)
        cb_print_wrapped(stream,
                         cb_pool_format(pool, "Do not trust the times of %s in %s, at least: %s.",
                                        cb_cell_name(ranking->doubted->config, pool),
                                        cb_cell_name(ranking->doubted->scene, pool),
                                        cb_run_doubt(ranking->doubted)));
    if (ranking->left_out > 0)
        cb_print_wrapped(stream, cb_pool_format(pool,
                                                "Not ranked: %zu that lack a scene, or that cull "
                                                "on the GPU, outside these times.",
                                                ranking->left_out));
}

static const char *quoted(const char *word, cb_pool *pool)
{
    return cb_cell_name(cb_pool_adopt(pool, cb_shell_quote(word)), pool);
}

static void print_verdict(const cb_ranking *ranking, FILE *stream, cb_pool *pool)
{
    const cb_standing *first = ranking->standings;
    const char *name = cb_cell_name(first->run->config, pool);
    const double budget = ranking->budget_ms;
    const char *text;
    if (first->safety == CB_UNSAFE)
        text = cb_pool_format(pool, "There is nothing to ship for %g ms: all %s visible chunks.",
                              budget, ranking->scored ? "drop" : "may drop");
    else if (!first->fits)
        text = cb_pool_format(pool,
                              "Nothing that keeps every visible chunk fits %g ms. The nearest is "
                              "%s, at %s ms.",
                              budget, name, cb_cell_number(first->p95_ms, pool));
    else
        text = cb_pool_format(
            pool, "The tightest that fits %g ms and drops nothing visible%s is ranked 1:", budget,
            first->safety == CB_SAFE ? "" : " in these frames, though it is lossy,");
    fputc('\n', stream);
    cb_print_wrapped(stream, text);
    if (!cb_ranking_winner(ranking))
        return;
    const cb_settings settings = cb_settings_as_spec(&first->run->settings, pool);
    fprintf(stream, "  --culler %s%s%s\n", quoted(settings.culler, pool),
            settings.opts ? " --opts " : "", settings.opts ? quoted(settings.opts, pool) : "");
}

void cb_ranking_print(const cb_ranking *ranking, bool whole, FILE *stream, cb_pool *pool)
{
    bool *shown = cb_pool_array(pool, ranking->count, sizeof *shown);
    if (ranking->count == 0)
        return;
    const size_t wanted = whole ? ranking->count : CB_MIN(ranking->count, ROWS_SHOWN);
    cb_grid table = {.row_count = choose_rows(ranking, wanted, shown), .pool = pool};
    for (size_t rank = 0, row = 0; rank < ranking->count; rank++)
        if (shown[rank])
            set_row(&table, row++, ranking, rank);
    fprintf(stream, "Ranking over %zu scene%s", ranking->scene_count,
            ranking->scene_count == 1 ? "" : "s");
    if (wanted < ranking->count)
        fprintf(stream, ": %zu of %zu configs", wanted, ranking->count);
    fputs("\n\n", stream);
    cb_grid_print(&table, stream);
    fputc('\n', stream);
    print_terms(ranking, stream, pool);
    if (ranking->budget_ms > 0)
        print_verdict(ranking, stream, pool);
}
