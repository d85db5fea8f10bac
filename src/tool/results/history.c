#include "tool/results/history.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/replay/percentile.h"
#include "tool/results/trend.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"

/* Times are taken to be at least this noisy, as a share, however steady they look. */
#define LEAST_NOISE 0.005
/* So few points say little about the noise between runs, and a usual amount is assumed. */
#define FEW_POINTS 4
#define USUAL_NOISE 0.02

/* The figures that rest on fewer samples need a greater change. */
const cb_figure cb_figures[CB_FIGURES] = {
    [CB_FIGURE_MS_MEAN] = {"ms_mean", "mean ms", 5, .relative = true, .is_time = true},
    [CB_FIGURE_MS_P95] = {"ms_p95", "p95 ms", 8, .relative = true, .is_time = true},
    [CB_FIGURE_MS_COLD] = {"ms_cold", "cold ms", 15, .relative = true, .is_time = true},
    [CB_FIGURE_INSTRUCTIONS] = {"instructions", "instructions", 0.5, .relative = true},
    [CB_FIGURE_CULL_PCT] = {"cull_pct", "culled %", 0.1, .more_is_better = true},
    [CB_FIGURE_FALSE_CULLS] = {"false_culls", "false culls", 1, .relative = false},
    [CB_FIGURE_PREPARE_MS] = {"prepare_ms", "prepare ms", 30, .relative = true, .is_time = true},
    [CB_FIGURE_MEMORY_BYTES] = {"memory_bytes", "memory bytes", 2, .relative = true},
};

/* ---- Points ---- */

static double positive(double value)
{
    return value > 0 ? value : NAN;
}

static void read_passes(const cb_run *run, cb_history_point *point, cb_pool *pool)
{
    const size_t count = run->pass_count;
    double *values = cb_pool_array(pool, 2 * count + 1, sizeof *values);
    point->calibration_ms = NAN;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        values[i] = log(fmax(run->passes[i].steady_ms, 1e-6));
    point->pass_noise = cb_trend_noise(values, count, values + count) / sqrt((double)count);
    for (size_t i = 0; i < count; i++)
        values[i] = run->passes[i].calibration_ms > 0 ? run->passes[i].calibration_ms : 0;
    point->calibration_ms = positive(cb_median(values, count));
}

static const char *describe_work(const cb_run *run, cb_pool *pool)
{
    const cb_lens *lens = &run->settings.lens;
    const size_t last = run->frame_count - 1;
    return cb_pool_format(pool, "%" PRIx64 " %" PRIx64 " %zu %zu %zu %d %g %dx%d", run->world_hash,
                          run->path_hash, run->frame_count, run->frames[0].frame,
                          run->frames[last].frame, lens->distance, lens->fov, lens->width_px,
                          lens->height_px);
}

static cb_history_point make_point(const cb_run *run, const char *file, size_t order, cb_pool *pool)
{
    const cb_summary summary = cb_run_summary(run);
    const cb_origin *origin = &run->origin;
    const cb_revision *revision = &origin->revision;
    cb_history_point point = {
        .file = file,
        .label = revision->commit[0] ? cb_pool_format(pool, "%.7s%s", revision->commit,
                                                      revision->modified ? "+" : "")
                                     : cb_path_name(file),
        .order = order,
        .revision = *revision,
        .plugins = "",
        .values = {[CB_FIGURE_MS_MEAN] = positive(summary.ms_mean),
                   [CB_FIGURE_MS_P95] = positive(summary.ms_p95),
                   [CB_FIGURE_MS_COLD] = positive(summary.ms_cold),
                   [CB_FIGURE_INSTRUCTIONS] = positive(run->instructions.frame.total),
                   [CB_FIGURE_CULL_PCT] = summary.cull_pct,
                   [CB_FIGURE_FALSE_CULLS] =
                       run->settings.truth ? (double)summary.total.false_culls : NAN,
                   [CB_FIGURE_PREPARE_MS] = positive(run->prepare_ms),
                   [CB_FIGURE_MEMORY_BYTES] =
                       positive((double)(run->memory_bytes ? run->memory_bytes : run->heap_bytes))},
        .work = describe_work(run, pool),
        .timing = cb_pool_format(pool, "%s %s %d %d %s", origin->os, origin->arch,
                                 run->calibration_version, run->settings.cold,
                                 run->renderer ? run->renderer : ""),
        .counting = cb_pool_format(pool, "%s",
                                   run->instructions.toolchain ? run->instructions.toolchain : ""),
        .cpu = cb_pool_format(pool, "%s", origin->cpu),
    };
    for (size_t i = 0; i < run->plugin_count; i++)
        point.plugins = cb_pool_format(pool, "%s%s%.7s", point.plugins, i ? "+" : "",
                                       cb_pool_format(pool, "%016" PRIx64, run->plugin_hashes[i]));
    read_passes(run, &point, pool);
    return point;
}

static cb_series *find_series(cb_commit_history *history, const cb_run *run)
{
    for (size_t i = 0; i < history->count; i++)
        if (strcmp(history->series[i].scene, run->scene) == 0 &&
            strcmp(history->series[i].config, run->config) == 0)
            return &history->series[i];
    CB_GROW(history->series, history->capacity, history->count + 1);
    history->series[history->count] =
        (cb_series){.scene = cb_pool_format(&history->pool, "%s", run->scene),
                    .config = cb_pool_format(&history->pool, "%s", run->config)};
    return &history->series[history->count++];
}

void cb_commit_history_add(cb_commit_history *history, const cb_results *results, const char *file)
{
    file = cb_pool_format(&history->pool, "%s", file);
    for (size_t i = 0; i < results->count; i++) {
        const cb_run *run = &results->runs[i];
        if (run->frame_count == 0)
            continue;
        cb_series *series = find_series(history, run);
        CB_GROW(series->points, series->capacity, series->count + 1);
        series->points[series->count++] =
            make_point(run, file, history->file_count, &history->pool);
    }
    history->file_count++;
}

void cb_commit_history_free(cb_commit_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        free(history->series[i].points);
    free(history->series);
    cb_pool_free(&history->pool);
    *history = (cb_commit_history){0};
}

bool cb_series_has(const cb_series *series, cb_figure_index figure)
{
    for (size_t i = 0; i < series->count; i++)
        if (!isnan(series->points[i].values[figure]))
            return true;
    return false;
}

/* ---- Marks ---- */

/* A file without a commit has the time 0, and so comes first. */
static int compare_points(const void *first, const void *second)
{
    const cb_history_point *a = first, *b = second;
    if (a->revision.time != b->revision.time)
        return a->revision.time < b->revision.time ? -1 : 1;
    if (a->revision.depth != b->revision.depth)
        return a->revision.depth < b->revision.depth ? -1 : 1;
    if (a->revision.modified != b->revision.modified)
        return a->revision.modified ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Each array has room for every point of the series. */
typedef struct analysis {
    cb_series *series;
    size_t *places; /* of the points whose values are in hand */
    double *values, *scratch;
    cb_shift *shifts;
    cb_pool *pool;
} analysis;

/* The calibration has noise of its own, so it is used only where the processor changed or where it
 * makes the times steadier, as on a pool of runners of different speeds. */
static void scale_times(const analysis *self)
{
    cb_series *series = self->series;
    const cb_history_point *last = &series->points[series->count - 1];
    double noise[2];
    for (int scaled = 0; scaled < 2; scaled++) {
        for (size_t i = 0; i < series->count; i++) {
            const cb_history_point *point = &series->points[i];
            const double ms = point->values[CB_FIGURE_MS_MEAN];
            self->values[i] = log(scaled ? ms / point->calibration_ms : ms);
            if (!isfinite(self->values[i]))
                return;
        }
        noise[scaled] = cb_trend_noise(self->values, series->count, self->scratch);
    }
    series->scaled = series->count > FEW_POINTS && noise[1] < 0.75 * noise[0];
    for (size_t i = 0; i < series->count; i++)
        series->scaled |= strcmp(series->points[i].cpu, last->cpu) != 0;
    for (size_t i = 0; series->scaled && i < series->count; i++) {
        cb_history_point *point = &series->points[i];
        /* Points before a break are scaled to the last point that they can be compared with. */
        const cb_history_point *anchor = point;
        while (anchor < last && strcmp(anchor[1].timing, point->timing) == 0)
            anchor++;
        for (int figure = 0; figure < CB_FIGURES; figure++)
            if (cb_figures[figure].is_time)
                point->values[figure] *= anchor->calibration_ms / point->calibration_ms;
    }
}

static const char *break_between(const cb_history_point *a, const cb_history_point *b,
                                 cb_figure_index figure)
{
    if (strcmp(a->work, b->work) != 0)
        return "the scene or the view changed";
    if (cb_figures[figure].is_time && strcmp(a->timing, b->timing) != 0)
        return "the system or the way of timing changed";
    if (figure == CB_FIGURE_INSTRUCTIONS && strcmp(a->counting, b->counting) != 0)
        return "the compiler changed";
    return NULL;
}

static double noise_of_times(const analysis *self, size_t count)
{
    for (size_t i = 0; i < count; i++)
        self->scratch[i] = self->series->points[self->places[i]].pass_noise;
    const double within_runs = cb_median(self->scratch, count);
    /* A few results may agree by chance, which their passes then belie. */
    const double least = count > FEW_POINTS ? fmin(fmax(within_runs, LEAST_NOISE), USUAL_NOISE)
                                            : fmax(within_runs, USUAL_NOISE);
    return fmax(least, cb_trend_noise(self->values, count, self->scratch));
}

/* Among the `count` comparable points in hand. */
static void mark_shifts(const analysis *self, cb_figure_index index, size_t count)
{
    if (count < 2)
        return;
    const cb_figure *figure = &cb_figures[index];
    const double least = figure->relative ? log1p(figure->least / 100) : figure->least;
    const double noise = figure->is_time ? noise_of_times(self, count) : 0;
    const size_t found =
        cb_trend_find(self->values, count, least, noise, self->scratch, self->shifts);
    for (const cb_shift *shift = self->shifts; shift < self->shifts + found; shift++) {
        const bool is_step = shift->to == shift->from + 1;
        const double change = figure->relative ? 100 * expm1(shift->change) : shift->change;
        const char *unit = figure->relative ? "%" : index == CB_FIGURE_CULL_PCT ? " points" : "";
        self->series->marks[self->series->mark_count++] = (cb_mark){
            .kind = is_step ? CB_MARK_STEP : CB_MARK_DRIFT,
            .figure = index,
            .from = self->places[shift->from],
            .to = self->places[shift->to],
            .change = change,
            .worse = (change > 0) != figure->more_is_better,
            .text = cb_pool_format(self->pool, "%s %+.*f%s", is_step ? "step" : "drift", *unit != 0,
                                   change, unit),
        };
    }
}

static void mark_figure(const analysis *self, cb_figure_index figure)
{
    cb_series *series = self->series;
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        const double value = series->points[i].values[figure];
        if (isnan(value))
            continue;
        const size_t before = count ? self->places[count - 1] : i;
        const char *reason = break_between(&series->points[before], &series->points[i], figure);
        if (reason) {
            mark_shifts(self, figure, count);
            series->marks[series->mark_count++] =
                (cb_mark){CB_MARK_BREAK, figure, before, i, .text = reason};
            count = 0;
        }
        self->places[count] = i;
        self->values[count++] = cb_figures[figure].relative ? log(value) : value;
    }
    mark_shifts(self, figure, count);
}

void cb_commit_history_analyse(cb_commit_history *history)
{
    cb_pool *pool = &history->pool;
    const size_t most = history->file_count + 1;
    analysis self = {
        .places = cb_pool_array(pool, most, sizeof *self.places),
        .values = cb_pool_array(pool, most, sizeof *self.values),
        .scratch = cb_pool_array(pool, most, sizeof *self.scratch),
        .shifts = cb_pool_array(pool, most, sizeof *self.shifts),
        .pool = pool,
    };
    for (size_t i = 0; i < history->count; i++) {
        cb_series *series = self.series = &history->series[i];
        series->marks = cb_pool_array(pool, series->count * CB_FIGURES, sizeof *series->marks);
        qsort(series->points, series->count, sizeof *series->points, compare_points);
        scale_times(&self);
        for (int figure = 0; figure < CB_FIGURES; figure++)
            mark_figure(&self, (cb_figure_index)figure);
    }
}

/* ---- JSON ---- */

static void put_point(cb_json_writer *json, const cb_series *series, const cb_history_point *point)
{
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "label", point->label);
    cb_json_put_string(json, "commit", point->revision.commit[0] ? point->revision.commit : NULL);
    cb_json_put_string(json, "file", point->file);
    cb_json_put_string(json, "plugins", *point->plugins ? point->plugins : NULL);
    for (int figure = 0; figure < CB_FIGURES; figure++)
        if (cb_series_has(series, (cb_figure_index)figure))
            cb_json_put_real(json, cb_figures[figure].name, point->values[figure]);
    cb_json_end_object(json);
}

static void put_mark(cb_json_writer *json, const cb_mark *mark)
{
    static const char *const kinds[] = {"step", "drift", "break"};
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "kind", kinds[mark->kind]);
    cb_json_put_string(json, "figure", cb_figures[mark->figure].name);
    cb_json_put_integer(json, "from", (int64_t)mark->from);
    cb_json_put_integer(json, "to", (int64_t)mark->to);
    cb_json_put_real(json, "change", mark->change);
    cb_json_put_bool(json, "worse", mark->worse);
    cb_json_put_string(json, "text", mark->text);
    cb_json_end_object(json);
}

void cb_commit_history_write_json(const cb_commit_history *history, FILE *stream)
{
    cb_json_writer json = {.file = stream};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_begin_object(&json, "figures", CB_JSON_INDENTED);
    for (int figure = 0; figure < CB_FIGURES; figure++)
        cb_json_put_string(&json, cb_figures[figure].name, cb_figures[figure].title);
    cb_json_end_object(&json);
    cb_json_begin_array(&json, "history", CB_JSON_INDENTED);
    for (size_t index = 0; index < history->count; index++) {
        const cb_series *series = &history->series[index];
        cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
        cb_json_put_string(&json, "scene", series->scene);
        cb_json_put_string(&json, "config", series->config);
        cb_json_put_bool(&json, "scaled", series->scaled);
        cb_json_begin_array(&json, "points", CB_JSON_INDENTED);
        for (size_t i = 0; i < series->count; i++)
            put_point(&json, series, &series->points[i]);
        cb_json_end_array(&json);
        cb_json_begin_array(&json, "marks", CB_JSON_INDENTED);
        for (size_t i = 0; i < series->mark_count; i++)
            put_mark(&json, &series->marks[i]);
        cb_json_end_array(&json);
        cb_json_end_object(&json);
    }
    cb_json_end_array(&json);
    cb_json_end_object(&json);
}
