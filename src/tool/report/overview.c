/* What run, compare and merge print, and the lists of false culls. */
#include "base/array.h"
#include "tool/plan/command.h"
#include "tool/report/grid.h"
#include "tool/report/print.h"

#define MAX_TABLED_RUNS 40
#define FALSE_CULLS_SHOWN 20
#define FAULTY_RUNS_SHOWN 4 /* of the conservative, and of the lossy */

/* ---- False culls ---- */

/* One run's false culls of chunks, or of casters. */
typedef struct faults {
    const cb_run *run;
    bool casters;
    const cb_false_cull *items;
    size_t count;
} faults;

static faults faults_at(const cb_results *results, size_t index)
{
    const cb_run *run = &results->runs[index / 2];
    return index % 2 ? (faults){run, true, run->false_casters, run->false_caster_count}
                     : (faults){run, false, run->false_culls, run->false_cull_count};
}

static void print_false_cull(FILE *stream, const faults *own, size_t index, cb_pool *pool)
{
    const cb_false_cull *cull = &own->items[index];
    const char *arguments =
        cb_cell_name(cb_render_arguments(&own->run->settings, NULL, pool), pool);
    fprintf(stream, "  frame %zu: chunk %s is %s by pixel %d,%d\n    ", cull->frame,
            cb_name_node(cull->chunk).text, own->casters ? "needed" : "seen", cull->pixel.x,
            cull->pixel.y);
    fprintf(stream, own->casters ? CB_RENDER_SHADOWS_FORMAT "\n" : CB_RENDER_FORMAT "\n", arguments,
            cull->frame, cull->pixel.x, cull->pixel.y, cull->frame);
}

static void sum_up(FILE *stream, const faults *own, cb_pool *pool)
{
    size_t frames = 0, most = 0, worst = 0;
    for (size_t first = 0, end = 0; first < own->count; first = end, frames++) {
        while (end < own->count && own->items[end].frame == own->items[first].frame)
            end++;
        worst = end - first > most ? first : worst;
        most = CB_MAX(most, end - first);
    }
    if (own->count > 1)
        cb_print_wrapped(stream,
                         cb_pool_format(pool,
                                        "  in %zu of %zu frames; --json lists them all. The "
                                        "worst frame has %zu, such as",
                                        frames, own->run->frame_count, most));
    print_false_cull(stream, own, worst, pool);
}

static void print_faults(FILE *stream, const faults *own, size_t most, cb_pool *pool)
{
    const cb_run *run = own->run;
    fputc('\n', stream);
    cb_print_wrapped(stream,
                     cb_pool_format(pool, "%zu false %scull%s by %s%s in %s:", own->count,
                                    own->casters ? "caster " : "", own->count == 1 ? "" : "s",
                                    cb_cell_name(run->config, pool), run->lossy ? " (lossy)" : "",
                                    cb_cell_name(run->scene, pool)));
    if (run->lossy) {
        sum_up(stream, own, pool);
        return;
    }
    for (size_t i = 0; i < CB_MIN(own->count, most); i++)
        print_false_cull(stream, own, i, pool);
    if (own->count > most)
        fprintf(stream, "  and %zu more; --json lists them all\n", own->count - most);
}

/* Of the lossy runs, or of the others. Where there are many, one run stands for them all. */
static void print_faulty_runs(FILE *stream, const cb_results *results, bool lossy, cb_pool *pool)
{
    size_t lists = 0, runs = 0, total = 0;
    faults worst = {0};
    for (size_t i = 0; i < 2 * results->count; i++) {
        const faults own = faults_at(results, i);
        if (own.run->lossy != lossy || own.count == 0)
            continue;
        lists++;
        runs += !own.casters || own.run->false_cull_count == 0;
        total += own.count;
        worst = own.count > worst.count ? own : worst;
    }
    if (lists > FAULTY_RUNS_SHOWN) {
        fputc('\n', stream);
        cb_print_wrapped(
            stream, cb_pool_format(pool, "%zu runs of %s have %zu false culls. The most:", runs,
                                   lossy ? "lossy cullers" : "cullers that promise none", total));
        print_faults(stream, &worst, FALSE_CULLS_SHOWN / FAULTY_RUNS_SHOWN, pool);
        return;
    }
    for (size_t i = 0; lists > 0 && i < 2 * results->count; i++) {
        const faults own = faults_at(results, i);
        if (own.run->lossy == lossy && own.count > 0)
            print_faults(stream, &own, FALSE_CULLS_SHOWN / lists, pool);
    }
}

void cb_false_culls_print(const cb_results *results, FILE *stream, cb_pool *pool)
{
    print_faulty_runs(stream, results, false, pool);
    print_faulty_runs(stream, results, true, pool);
}

/* ---- The whole ---- */

void cb_overview_print(const cb_results *results, bool tables, FILE *stream, cb_pool *pool)
{
    const cb_ranking ranking = cb_ranking_of(results, pool);
    const bool many = ranking.count > 1 && results->count > MAX_TABLED_RUNS;
    if (many && !tables && ranking.count >= ranking.left_out) {
        cb_ranking_print(&ranking, false, stream, pool);
        cb_false_culls_print(results, stream, pool);
        fprintf(stream, "\nFor a table of all %zu runs, add --tables.\n", results->count);
        return;
    }
    cb_results_print(results, stream, pool);
    cb_false_culls_print(results, stream, pool);
    if (ranking.count > 0 && (many || ranking.scene_count > 1 || ranking.budget_ms > 0)) {
        fputc('\n', stream);
        cb_ranking_print(&ranking, tables, stream, pool);
    }
}
