#include "tool/report/table.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "tool/plan/command.h"
#include "tool/results/columns.h"

#define FALSE_CULLS_SHOWN 20
#define LINE_WIDTH 100
#define LABEL_WIDTH 11

/* ---- Cells ---- */

/* Names come from users' files, and their control characters must not reach the terminal. */
static const char *printable(const char *text, cb_pool *pool)
{
    char *copy = cb_pool_copy(pool, text);
    for (char *at = copy; at && *at; at++)
        *at = (unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at;
    return copy ? copy : "";
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

/* Three significant digits, down to a nanosecond, so that the times shown give the ratio shown. */
static const char *number(double ms, cb_pool *pool)
{
    /* Dividing lets 99.96, which rounds to 100, count as having three whole digits. */
    const int decimals = ms > 0 ? CB_MIN(CB_MAX(2 - (int)floor(log10(ms / 0.9995)), 0), 6) : 0;
    return isnan(ms) ? "-" : cb_pool_format(pool, "%.*f", decimals, ms);
}

static const char *fixed(double value, int decimals, cb_pool *pool)
{
    return isnan(value) ? "-" : cb_pool_format(pool, "%.*f", decimals, value);
}

static const char *whole(double value, cb_pool *pool)
{
    return fixed(value, 0, pool);
}

static const char *percent(double value, cb_pool *pool)
{
    return isnan(value) ? "-" : cb_pool_format(pool, "%.1f%%", value);
}

/* ---- Grids ---- */

#define MAX_FIELDS 32

/* Columns appear in the order in which their cells are first set. */
typedef struct grid {
    struct {
        const char *title;
        const char **cells; /* by row; NULL where it does not apply */
        int width;
    } fields[MAX_FIELDS];
    size_t field_count, row_count;
    cb_pool *pool;
} grid;

static void set_cell(grid *self, size_t row, const char *title, const char *text)
{
    size_t at = 0;
    while (at < self->field_count && strcmp(self->fields[at].title, title) != 0)
        at++;
    if (at == self->field_count) {
        const char **cells =
            (const char **)cb_pool_array(self->pool, self->row_count, sizeof *cells);
        if (!cells || at == MAX_FIELDS)
            return;
        self->fields[at].title = title;
        self->fields[at].cells = cells;
        self->fields[at].width = width_of(title);
        self->field_count++;
    }
    self->fields[at].cells[row] = text;
    self->fields[at].width = CB_MAX(self->fields[at].width, width_of(text));
}

/* The first column goes to the left, and the others to the right. */
static void print_grid(FILE *stream, const grid *self)
{
    for (size_t line = 0; line <= self->row_count; line++) {
        for (size_t at = 0; at < self->field_count; at++) {
            const char *cell = line ? self->fields[at].cells[line - 1] : self->fields[at].title;
            const char *text = cell ? cell : "-";
            const int padding = self->fields[at].width - width_of(text);
            fprintf(stream, "%*s%s%*s", at ? padding + 2 : 0, "", text, at ? 0 : padding, "");
        }
        fputc('\n', stream);
    }
}

/* ---- The table of a scene ---- */

static const char *config_cell(const cb_run *run, cb_pool *pool)
{
    return cb_pool_format(pool, "%s%s", printable(run->config, pool), run->lossy ? " (lossy)" : "");
}

static const char *speedup_cell(const cb_speedup *speedup, cb_pool *pool)
{
    return cb_pool_format(pool, "%s", cb_speedup_text(speedup, (char[CB_SPEEDUP_TEXT_SIZE]){0}));
}

/* A table of drawn runs leads with the whole frame, and gives the cull only its mean. */
static void set_times(grid *table, size_t row, const cb_run *run, const cb_summary *summary,
                      bool drawn)
{
    cb_pool *pool = table->pool;
    set_cell(table, row, "config", config_cell(run, pool));
    if (drawn) {
        set_cell(table, row, "frame_ms", number(cb_run_mean(run, "frame_ms"), pool));
        if (run->speedup.over && run->frame_speedup.over)
            set_cell(table, row, "frame speed-up", speedup_cell(&run->frame_speedup, pool));
        set_cell(table, row, "render_ms", number(cb_run_mean(run, "render_ms"), pool));
    }
    set_cell(table, row, drawn ? "cull ms" : "mean ms", number(summary->ms_mean, pool));
}

/* The runs of a ladder and its like are read against each other, by their means. */
static bool is_of_switches(const cb_run *run)
{
    return run->series && strcmp(run->series, "sweep") != 0;
}

static void set_spread(grid *table, size_t row, const cb_run *run, const cb_summary *summary)
{
    cb_pool *pool = table->pool;
    if (run->cold.frames && !run->settings.cold)
        set_cell(table, row, "ms_cold", number(summary->ms_cold, pool));
    if (is_of_switches(run))
        return;
    set_cell(table, row, "p50", number(summary->ms_p50, pool));
    set_cell(table, row, "p95", number(summary->ms_p95, pool));
    set_cell(table, row, "max", number(summary->ms_max, pool));
    if (summary->frames > 0)
        set_cell(table, row, "at", whole((double)run->frames[summary->worst].frame, pool));
}

static bool has_other_reference(const cb_run *run)
{
    return run->speedup.over && strcmp(run->speedup.over, run->config) != 0;
}

static bool all_over_the_first(const cb_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (runs[i].speedup.over && strcmp(runs[i].speedup.over, runs[0].config) != 0)
            return false;
    return true;
}

static void set_speedups(grid *table, const cb_run *runs, bool drawn)
{
    const bool several_references = !all_over_the_first(runs, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        if (runs[row].speedup.over)
            set_cell(table, row, drawn ? "cull speed-up" : "speed-up",
                     speedup_cell(&runs[row].speedup, table->pool));
    for (size_t row = 0; several_references && row < table->row_count; row++)
        if (has_other_reference(&runs[row]))
            set_cell(table, row, "over", printable(runs[row].speedup.over, table->pool));
}

/* Returns whether there are any. */
static bool set_break_evens(grid *table, const cb_run *runs)
{
    bool any = false;
    for (size_t row = 0; row < table->row_count; row++) {
        const cb_break_even *own = &runs[row].break_even;
        if (!runs[row].speedup.over || !own->shown)
            continue;
        any = true;
        const char *text = own->wins == CB_WINS_ALWAYS ? "always" : "never";
        if (own->wins == CB_WINS_ABOVE || own->wins == CB_WINS_BELOW)
            text = cb_pool_format(table->pool, "%c%sns", own->wins == CB_WINS_ABOVE ? '>' : '<',
                                  number(own->quad_ns, table->pool));
        set_cell(table, row, "break-even", text);
    }
    return any;
}

/* Of each column of one kind. A lone run lists them under its table instead. Cracks are the
 * rasteriser's doing, and no reason to choose a culler. */
static void set_means(grid *table, size_t row, const cb_run *run, cb_column_kind kind)
{
    for (size_t i = 0; i < run->column_count; i++)
        if (run->columns[i].kind == kind && strcmp(run->columns[i].name, "crack_pixels") != 0)
            set_cell(table, row, printable(run->columns[i].name, table->pool),
                     number(cb_column_mean(run, &run->columns[i]), table->pool));
}

static bool any_outside(const cb_summary *summaries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cb_counts_to_show(&summaries[i]).outside > 0)
            return true;
    return false;
}

/* Each count and rate follows from those to its left. */
static void set_counts(grid *table, size_t row, const cb_run *run, const cb_summary *summary,
                       bool outside, bool needs_quads)
{
    cb_pool *pool = table->pool;
    const cb_shown_counts counts = cb_counts_to_show(summary);
    set_cell(table, row, "candidates", fixed(counts.candidates, counts.decimals, pool));
    set_cell(table, row, "culled", fixed(counts.culled, counts.decimals, pool));
    set_cell(table, row, "rate", percent(summary->cull_pct, pool));
    if (outside)
        set_cell(table, row, "outside", fixed(counts.outside, counts.decimals, pool));
    set_cell(table, row, "drawn", fixed(counts.drawn, counts.decimals, pool));
    if (!is_of_switches(run) || needs_quads)
        set_cell(table, row, "quads", whole(summary->per_frame.drawn_quads, pool));
    if (!run->settings.truth)
        return;
    set_cell(table, row, "visible", fixed(counts.truly_visible, counts.decimals, pool));
    set_cell(table, row, "efficiency", percent(summary->efficiency_pct, pool));
    set_cell(table, row, "false culls", whole((double)summary->total.false_culls, pool));
}

static void print_notes(FILE *stream, const cb_run *runs, const cb_summary *summaries, size_t count,
                        cb_pool *pool)
{
    const char *notes = "";
    if (any_outside(summaries, count))
        notes = "drawn = candidates - culled + outside, the chunks kept though outside the view.\n";
    bool noise = false;
    for (size_t i = 0; i < count; i++)
        noise |= runs[i].speedup.within_noise || runs[i].frame_speedup.within_noise;
    if (noise)
        notes = cb_pool_format(
            pool, "%s~ Noise could explain this difference; a greater --repeat may settle it.\n",
            notes);
    fprintf(stream, "%s%s", *notes ? "\n" : "", notes);
    const char *gap = *notes ? "" : "\n";
    for (size_t i = 0; i < count; i++) {
        const char *config = printable(runs[i].config, pool), *doubt = cb_run_doubt(&runs[i]);
        if (doubt) {
            fprintf(stream, "%sDo not trust the times of %s: %s.\n", gap, config, doubt);
            gap = "";
        }
        if (2 * summaries[i].ms_p50 < summaries[i].ms_mean) {
            fprintf(stream,
                    "%s%s: %s of the frames take %s of the time, so go by the mean and the max, "
                    "not p50.\n",
                    gap, config, percent(summaries[i].slow_frames_pct, pool),
                    percent(summaries[i].slow_ms_pct, pool));
            gap = "";
        }
    }
}

static void print_break_evens(FILE *stream, const cb_run *runs, const cb_summary *summaries,
                              size_t count, cb_pool *pool)
{
    const char *reference = all_over_the_first(runs, count) ? runs[0].config : "its reference";
    fprintf(stream,
            "\nbreak-even: what drawing a quad of the %s mesher must cost for a shorter cold frame "
            "than with %s.\n",
            cb_mesher_name(runs->settings.streaming.mesher), printable(reference, pool));
    /* Runs of different views, as in a sweep of the distance, are not alternatives. Nor is one that
     * loses chunks. */
    cb_summary *rivals = cb_pool_array(pool, count, sizeof *rivals);
    const char **names = (const char **)cb_pool_array(pool, count, sizeof *names);
    size_t rival_count = 0;
    for (size_t i = 0; rivals && names && i < count; i++) {
        if (summaries[i].total.candidates != summaries[0].total.candidates || !runs[i].cold.frames)
            return;
        rivals[rival_count] = summaries[i];
        names[rival_count] = printable(runs[i].config, pool);
        rival_count += !runs[i].lossy;
    }
    if (rival_count < 2)
        return;
    fprintf(stream, "Shortest frame%s:", rival_count < count ? " that loses nothing" : "");
    for (double quad_ns = 0; isfinite(quad_ns);) {
        const bool first = quad_ns == 0;
        const size_t best = cb_cheapest_run(rivals, rival_count, &quad_ns);
        fprintf(stream, "%s %s", first ? "" : ", then", names[best]);
        if (isfinite(quad_ns))
            fprintf(stream, " up to %s ns%s", number(quad_ns, pool), first ? " a quad" : "");
        else
            fputs(first ? " at any cost.\n" : ".\n", stream);
    }
}

static void print_renderers(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    const char *last = NULL;
    bool gpu_culling = false;
    for (size_t i = 0; i < count; i++) {
        gpu_culling |= runs[i].gpu_culling;
        if (!runs[i].renderer || (last && strcmp(last, runs[i].renderer) == 0))
            continue;
        fprintf(stream, "%sDrawn by %s%s.\n", last ? "" : "\n",
                printable(cb_renderer_text(&runs[i], pool), pool),
                runs[i].software_renderer ? ": a GPU's times will differ" : "");
        last = runs[i].renderer;
    }
    if (gpu_culling)
        fputs("Culling on the GPU counts in render_ms, not in cull ms.\n", stream);
}

static void print_table(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    cb_summary *summaries = cb_pool_array(pool, count, sizeof *summaries);
    if (!summaries)
        return;
    grid table = {.row_count = count, .pool = pool};
    bool drawn = false;
    for (size_t row = 0; row < count; row++)
        drawn |= runs[row].renderer != NULL;
    for (size_t row = 0; row < count; row++) {
        summaries[row] = cb_run_summary(&runs[row]);
        set_times(&table, row, &runs[row], &summaries[row], drawn);
    }
    set_speedups(&table, runs, drawn);
    for (size_t row = 0; !drawn && row < count; row++)
        set_spread(&table, row, &runs[row], &summaries[row]);
    for (size_t row = 0; count > 1 && row < count; row++)
        set_means(&table, row, &runs[row], CB_COLUMN_TIME);
    const bool outside = any_outside(summaries, count);
    for (size_t row = 0; row < count; row++)
        set_counts(&table, row, &runs[row], &summaries[row], outside,
                   drawn || runs[count - 1].break_even.shown);
    for (size_t row = 0; count > 1 && row < count; row++)
        set_means(&table, row, &runs[row], CB_COLUMN_SCORE);
    const bool break_evens = set_break_evens(&table, runs);
    print_grid(stream, &table);
    print_notes(stream, runs, summaries, count, pool);
    if (break_evens)
        print_break_evens(stream, runs, summaries, count, pool);
    print_renderers(stream, runs, count, pool);
}

/* ---- The details of one run ---- */

static void print_worst_frame(FILE *stream, const cb_run *run, cb_pool *pool)
{
    const cb_summary summary = cb_run_summary(run);
    const size_t indexes[] = {summary.worst, summary.typical};
    const char *const titles[] = {"worst", "typical"};
    grid table = {.row_count = 4 + run->column_count, .pool = pool};
    for (int side = 0; side < 2; side++) {
        const cb_frame_record *frame = &run->frames[indexes[side]];
        const char *const cells[][2] = {
            {"frame", whole((double)frame->frame, pool)},
            {"ms", number(frame->ms, pool)},
            {"candidates", whole((double)frame->candidates, pool)},
            {"drawn", whole((double)frame->drawn, pool)},
        };
        size_t row = 0;
        for (; row < CB_COUNT_OF(cells); row++) {
            set_cell(&table, row, "", cells[row][0]);
            set_cell(&table, row, titles[side], cells[row][1]);
        }
        for (size_t i = 0; i < run->column_count; i++, row++) {
            const cb_column *column = &run->columns[i];
            const double value = column->values[indexes[side]];
            set_cell(&table, row, "", printable(column->name, pool));
            set_cell(&table, row, titles[side],
                     (cb_column_is_time(column) ? number : whole)(value, pool));
        }
    }
    print_grid(stream, &table);
}

bool cb_worst_frame_print(const cb_run *run, FILE *stream, cb_error *error)
{
    cb_pool pool = {0};
    if (run->frame_count > 0)
        print_worst_frame(stream, run, &pool);
    const bool ok = cb_pool_check(&pool, error);
    cb_pool_free(&pool);
    return ok;
}

/* The mean a frame of each column of one kind. */
static void print_means(FILE *stream, const cb_run *run, cb_column_kind kind, const char *label,
                        cb_pool *pool)
{
    const bool timed = kind == CB_COLUMN_STAGE || kind == CB_COLUMN_TIME;
    int at = 0;
    for (size_t i = 0; i < run->column_count; i++) {
        const cb_column *column = &run->columns[i];
        if (column->kind != kind)
            continue;
        const double mean = cb_column_mean(run, column);
        const char *value =
            timed ? number(mean, pool) : cb_pool_format(pool, "%.*f", mean < 100, mean);
        const char *item = cb_pool_format(pool, "%s %s", printable(column->name, pool), value);
        if (at == 0)
            at = fprintf(stream, "%-*s", LABEL_WIDTH, label);
        else if (at + width_of(item) + 3 > LINE_WIDTH)
            at = fprintf(stream, ",\n%*s", LABEL_WIDTH, "") - 2;
        else
            at += fprintf(stream, ", ");
        at += fprintf(stream, "%s", item);
    }
    if (at != 0)
        fputc('\n', stream);
}

static void print_details(FILE *stream, const cb_run *run, cb_pool *pool)
{
    static const char *const labels[CB_COLUMN_KINDS] = {"stages", "work", "also", "chunks",
                                                        "scores"};
    fputc('\n', stream);
    for (int kind = 0; kind < CB_COLUMN_KINDS; kind++)
        print_means(stream, run, (cb_column_kind)kind, labels[kind], pool);
    fprintf(stream, "%-*sload %s ms, prepare %s ms, score %s ms\n", LABEL_WIDTH, "apart",
            number(run->load_ms, pool), number(run->prepare_ms, pool), number(run->score_ms, pool));
    if (run->memory_bytes)
        fprintf(stream, "%-*s%s MB\n", LABEL_WIDTH, "memory",
                number((double)run->memory_bytes / 1e6, pool));
    fprintf(stream, "%-*s%s\n", LABEL_WIDTH, "kernels", cb_isa_name(run->isa_used));
    if (run->frame_count > 1) {
        fputc('\n', stream);
        print_worst_frame(stream, run, pool);
    }
}

/* ---- All the results ---- */

static void print_scene(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    bool alike = true;
    for (size_t i = 1; i < count; i++)
        alike &= runs[i].frame_count == runs->frame_count &&
                 runs[i].pass_count == runs->pass_count &&
                 runs[i].settings.unit == runs->settings.unit;
    fputs(printable(runs->scene, pool), stream);
    if (alike)
        fprintf(stream, ": %zu frame%s, %zu timed pass%s", runs->frame_count,
                runs->frame_count == 1 ? "" : "s", runs->pass_count,
                runs->pass_count == 1 ? "" : "es");
    if (alike && runs->settings.unit != CB_UNIT_16)
        fprintf(stream, "; counts are of %s",
                runs->settings.unit == CB_UNIT_32 ? "cubes of 32 blocks" : "columns");
    fputs("\n\n", stream);
    print_table(stream, runs, count, pool);
    if (count == 1)
        print_details(stream, runs, pool);
}

bool cb_results_print(const cb_results *results, FILE *stream, cb_error *error)
{
    const cb_run *runs = results->runs;
    cb_pool pool = {0};
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        while (end < results->count && strcmp(runs[end].scene, runs[first].scene) == 0)
            end++;
        if (first > 0)
            fputc('\n', stream);
        print_scene(stream, runs + first, end - first, &pool);
    }
    const bool ok = cb_pool_check(&pool, error);
    cb_pool_free(&pool);
    return ok;
}

static void print_false_culls(FILE *stream, const cb_run *run, bool casters, cb_pool *pool)
{
    const size_t count = casters ? run->false_caster_count : run->false_cull_count;
    if (count == 0)
        return;
    const char *arguments = printable(cb_render_arguments(&run->settings, NULL, pool), pool);
    fprintf(stream, "\n%zu false %scull%s by %s%s in %s:\n", count, casters ? "caster " : "",
            count == 1 ? "" : "s", printable(run->config, pool), run->lossy ? " (lossy)" : "",
            printable(run->scene, pool));
    for (size_t i = 0; i < CB_MIN(count, FALSE_CULLS_SHOWN); i++) {
        const cb_false_cull *cull = casters ? &run->false_casters[i] : &run->false_culls[i];
        fprintf(stream, "  frame %zu: chunk %d,%d,%d is %s by pixel %d,%d\n    ", cull->frame,
                cull->chunk.x, cull->chunk.y, cull->chunk.z, casters ? "needed" : "seen",
                cull->pixel.x, cull->pixel.y);
        fprintf(stream, casters ? CB_RENDER_SHADOWS_FORMAT "\n" : CB_RENDER_FORMAT "\n", arguments,
                cull->frame, cull->pixel.x, cull->pixel.y, cull->frame);
    }
    if (count > FALSE_CULLS_SHOWN)
        fprintf(stream, "  and %zu more; --json lists them all\n", count - FALSE_CULLS_SHOWN);
}

bool cb_false_culls_print(const cb_results *results, FILE *stream, cb_error *error)
{
    cb_pool pool = {0};
    for (size_t i = 0; i < results->count; i++) {
        print_false_culls(stream, &results->runs[i], false, &pool);
        print_false_culls(stream, &results->runs[i], true, &pool);
    }
    const bool ok = cb_pool_check(&pool, error);
    cb_pool_free(&pool);
    return ok;
}
