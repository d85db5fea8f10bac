/* A history's curves, commits and marks. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tool/report/grid.h"
#include "tool/report/print.h"

#define CURVE_WIDTH 32
#define RECENT_ROWS 12
/* Beyond these, only the series that changed get curves, and only the worst changes are listed. */
#define SERIES_SHOWN 6
#define MARKS_SHOWN 30

static const char *value_cell(const cb_history_point *point, cb_figure_index figure, cb_pool *pool)
{
    const double value = point->values[figure];
    return cb_figures[figure].is_time     ? cb_cell_number(value, pool)
           : figure == CB_FIGURE_CULL_PCT ? cb_cell_percent(value, pool)
                                          : cb_cell_whole(value, pool);
}

/* A bar for each point, or for the mean of several. The bars span at least twice the least change
 * that would be marked, so that mere noise looks flat. */
static const char *curve(const cb_series *series, cb_figure_index figure, cb_pool *pool)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t count = CB_MIN(series->count, CURVE_WIDTH);
    double sums[CURVE_WIDTH] = {0}, counts[CURVE_WIDTH] = {0};
    for (size_t i = 0; i < series->count; i++) {
        const double value = series->points[i].values[figure];
        sums[i * count / series->count] += isnan(value) ? 0 : value;
        counts[i * count / series->count] += !isnan(value);
    }
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = counts[i] > 0 ? fmin(low, sums[i] / counts[i]) : low;
        high = counts[i] > 0 ? fmax(high, sums[i] / counts[i]) : high;
    }
    const cb_figure *own = &cb_figures[figure];
    const double span = fmax(high - low, 2 * own->least * (own->relative ? low / 100 : 1));
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = cb_pool_format(pool, "%s%s", text,
                              counts[i] > 0 ? bars[lround(7 * (sums[i] / counts[i] - low) / span)]
                                            : " ");
    return text;
}

static void print_curves(const cb_series *series, FILE *stream, cb_pool *pool)
{
    const cb_history_point *first = series->points, *last = first + series->count - 1;
    cb_grid table = {.pool = pool};
    for (int figure = 0; figure < CB_FIGURES; figure++)
        table.row_count += cb_series_has(series, (cb_figure_index)figure);
    size_t row = 0;
    for (cb_figure_index figure = 0; figure < CB_FIGURES; figure++) {
        if (!cb_series_has(series, figure))
            continue;
        cb_grid_set(&table, row, "figure", cb_figures[figure].title);
        cb_grid_set(&table, row, "first", value_cell(first, figure, pool));
        cb_grid_set(&table, row, "over time", curve(series, figure, pool));
        cb_grid_set(&table, row++, "last", value_cell(last, figure, pool));
    }
    cb_print_wrapped(
        stream,
        cb_cell_name(cb_pool_format(pool, "%s, %s: %zu result%s, from %s to %s%s", series->scene,
                                    series->config, series->count, series->count == 1 ? "" : "s",
                                    first->label, last->label,
                                    series->scaled ? "; times scaled by calibration" : ""),
                     pool));
    fputc('\n', stream);
    cb_grid_print(&table, stream);
    fputc('\n', stream);
}

/* A value ends in ^ or v where a step or drift reaches it, going up or down. */
static const char *marked_cell(const cb_series *series, size_t at, cb_figure_index figure,
                               cb_pool *pool)
{
    char sign = ' ';
    for (const cb_mark *mark = series->marks; mark < series->marks + series->mark_count; mark++)
        if (mark->figure == figure && mark->kind != CB_MARK_BREAK && mark->from < at &&
            at <= mark->to)
            sign = mark->change > 0 ? '^' : 'v';
    return cb_pool_format(pool, "%s%c", value_cell(&series->points[at], figure, pool), sign);
}

static void print_commits(const cb_series *series, size_t most, FILE *stream, cb_pool *pool)
{
    cb_grid table = {.row_count = CB_MIN(series->count, most), .pool = pool};
    for (size_t row = 0; row < table.row_count; row++) {
        const size_t at = series->count - table.row_count + row;
        const cb_history_point *point = &series->points[at];
        cb_grid_set(&table, row, "commit", cb_cell_name(point->label, pool));
        if (*point->plugins)
            cb_grid_set(&table, row, "plug-in", point->plugins);
        for (cb_figure_index figure = 0; figure < CB_FIGURES; figure++)
            if (cb_series_has(series, figure))
                cb_grid_set(&table, row, cb_pool_format(pool, "%s ", cb_figures[figure].title),
                            marked_cell(series, at, figure, pool));
    }
    cb_grid_print(&table, stream);
    fputc('\n', stream);
}

/* One cause breaks several figures, and is told once. */
static bool repeats_a_break(const cb_series *series, const cb_mark *mark)
{
    for (const cb_mark *other = series->marks; mark->kind == CB_MARK_BREAK && other < mark; other++)
        if (other->to == mark->to && strcmp(other->text, mark->text) == 0)
            return true;
    return false;
}

static const char *describe(const cb_series *series, const cb_mark *mark, cb_pool *pool)
{
    const cb_history_point *from = &series->points[mark->from], *to = &series->points[mark->to];
    if (mark->kind == CB_MARK_BREAK)
        return cb_pool_format(pool, "%s at %s", mark->text, to->label);
    const char *place = mark->kind == CB_MARK_STEP
                            ? cb_pool_format(pool, "at %s", to->label)
                            : cb_pool_format(pool, "over the %zu results from %s to %s",
                                             mark->to - mark->from, from[1].label, to->label);
    return cb_pool_format(pool, "%s, %s %s", cb_figures[mark->figure].title, mark->text, place);
}

enum { WORSE, BETTER, BREAKS, GROUPS };

static size_t print_group(const cb_commit_history *history, int group, size_t most, FILE *stream,
                          cb_pool *pool)
{
    static const char *const titles[GROUPS] = {"Worse", "Better", "Not compared across"};
    size_t count = 0;
    for (const cb_series *series = history->series; series < history->series + history->count;
         series++) {
        for (const cb_mark *mark = series->marks; mark < series->marks + series->mark_count;
             mark++) {
            const int own = mark->kind == CB_MARK_BREAK ? BREAKS : mark->worse ? WORSE : BETTER;
            if (own != group || repeats_a_break(series, mark) || ++count > most)
                continue;
            if (count == 1)
                fprintf(stream, "%s:\n", titles[group]);
            const char *text = cb_pool_format(pool, "  %s, %s: %s", series->scene, series->config,
                                              describe(series, mark, pool));
            cb_print_wrapped(stream, cb_cell_name(text, pool));
        }
    }
    if (count > most)
        fprintf(stream, "  and %zu more; --tables lists them all\n", count - most);
    return count;
}

void cb_commit_history_print(const cb_commit_history *history, bool tables, FILE *stream,
                             cb_pool *pool)
{
    size_t shown = 0;
    for (size_t i = 0; i < history->count; i++) {
        const cb_series *series = &history->series[i];
        if (!tables && history->count > SERIES_SHOWN &&
            (series->mark_count == 0 || shown == SERIES_SHOWN))
            continue;
        shown++;
        print_curves(series, stream, pool);
        if (tables || history->count == 1)
            print_commits(series, tables ? SIZE_MAX : RECENT_ROWS, stream, pool);
    }
    if (shown < history->count)
        fprintf(stream, "%zu of %zu runs are shown; --tables shows them all.\n\n", shown,
                history->count);
    const size_t most = tables ? SIZE_MAX : MARKS_SHOWN;
    const size_t worse = print_group(history, WORSE, most, stream, pool);
    if (worse + print_group(history, BETTER, most, stream, pool) == 0)
        fputs("No step and no drift.\n", stream);
    print_group(history, BREAKS, most, stream, pool);
}
