/* Each scene's table, and the details of a lone run. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "tool/report/grid.h"
#include "tool/report/print.h"
#include "tool/results/columns.h"

#define RUN_NOTES_SHOWN 4
#define LABEL_WIDTH 11

/* ---- The table of a scene ---- */

static const char *config_cell(const cb_run *run, cb_pool *pool)
{
    return cb_pool_format(pool, "%s%s", cb_cell_name(run->config, pool),
                          run->lossy ? " (lossy)" : "");
}

static const char *speedup_cell(const cb_speedup *speedup, cb_pool *pool)
{
    return cb_pool_format(pool, "%s", cb_speedup_text(speedup, (char[CB_SPEEDUP_TEXT_SIZE]){0}));
}

/* A table of drawn runs leads with the whole frame, and gives the cull only its mean. */
static void set_times(cb_grid *table, size_t row, const cb_run *run, const cb_summary *summary,
                      bool drawn)
{
    cb_pool *pool = table->pool;
    cb_grid_set(table, row, "config", config_cell(run, pool));
    if (drawn) {
        cb_grid_set(table, row, "frame_ms", cb_cell_number(cb_run_mean(run, "frame_ms"), pool));
        if (run->speedup.over && run->frame_speedup.over)
            cb_grid_set(table, row, "frame speed-up", speedup_cell(&run->frame_speedup, pool));
        cb_grid_set(table, row, "render_ms", cb_cell_number(cb_run_mean(run, "render_ms"), pool));
    }
    cb_grid_set(table, row, drawn ? "cull ms" : "mean ms", cb_cell_number(summary->ms_mean, pool));
}

/* The runs of a ladder and its like are read against each other, by their means. */
static bool is_of_switches(const cb_run *run)
{
    return run->series && strcmp(run->series, "sweep") != 0;
}

static void set_spread(cb_grid *table, size_t row, const cb_run *run, const cb_summary *summary)
{
    cb_pool *pool = table->pool;
    if (run->cold.frames && !run->settings.cold)
        cb_grid_set(table, row, "ms_cold", cb_cell_number(summary->ms_cold, pool));
    if (is_of_switches(run))
        return;
    cb_grid_set(table, row, "p50", cb_cell_number(summary->ms_p50, pool));
    cb_grid_set(table, row, "p95", cb_cell_number(summary->ms_p95, pool));
    cb_grid_set(table, row, "max", cb_cell_number(summary->ms_max, pool));
    if (summary->frames > 0)
        cb_grid_set(table, row, "at",
                    cb_cell_whole((double)run->frames[summary->worst].frame, pool));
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

static void set_speedups(cb_grid *table, const cb_run *runs, bool drawn)
{
    const bool several_references = !all_over_the_first(runs, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        if (runs[row].speedup.over)
            cb_grid_set(table, row, drawn ? "cull speed-up" : "speed-up",
                        speedup_cell(&runs[row].speedup, table->pool));
    for (size_t row = 0; several_references && row < table->row_count; row++)
        if (has_other_reference(&runs[row]))
            cb_grid_set(table, row, "over", cb_cell_name(runs[row].speedup.over, table->pool));
}

/* Returns whether there are any. */
static bool set_break_evens(cb_grid *table, const cb_run *runs)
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
                                  cb_cell_number(own->quad_ns, table->pool));
        cb_grid_set(table, row, "break-even", text);
    }
    return any;
}

/* Of each column of one kind. A lone run lists them under its table instead. Cracks are the
 * rasteriser's doing, and no reason to choose a culler. */
static void set_means(cb_grid *table, size_t row, const cb_run *run, cb_column_kind kind)
{
    for (size_t i = 0; i < run->column_count; i++)
        if (run->columns[i].kind == kind && strcmp(run->columns[i].name, "crack_pixels") != 0)
            cb_grid_set(table, row, cb_cell_name(run->columns[i].name, table->pool),
                        cb_cell_number(cb_column_mean(run, &run->columns[i]), table->pool));
}

static bool any_outside(const cb_summary *summaries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cb_counts_to_show(&summaries[i]).outside > 0)
            return true;
    return false;
}

/* Each count and rate follows from those to its left. */
static void set_counts(cb_grid *table, size_t row, const cb_run *run, const cb_summary *summary,
                       bool outside, bool needs_quads)
{
    cb_pool *pool = table->pool;
    const cb_shown_counts counts = cb_counts_to_show(summary);
    cb_grid_set(table, row, "candidates", cb_cell_fixed(counts.candidates, counts.decimals, pool));
    cb_grid_set(table, row, "culled", cb_cell_fixed(counts.culled, counts.decimals, pool));
    cb_grid_set(table, row, "rate", cb_cell_percent(summary->cull_pct, pool));
    if (outside)
        cb_grid_set(table, row, "outside", cb_cell_fixed(counts.outside, counts.decimals, pool));
    cb_grid_set(table, row, "drawn", cb_cell_fixed(counts.drawn, counts.decimals, pool));
    if (!is_of_switches(run) || needs_quads)
        cb_grid_set(table, row, "quads", cb_cell_whole(summary->per_frame.drawn_quads, pool));
    if (!run->settings.truth)
        return;
    cb_grid_set(table, row, "visible", cb_cell_fixed(counts.truly_visible, counts.decimals, pool));
    cb_grid_set(table, row, "efficiency", cb_cell_percent(summary->efficiency_pct, pool));
    cb_grid_set(table, row, "false culls", cb_cell_whole((double)summary->total.false_culls, pool));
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
    for (size_t i = 0, uneven = 0, paused = 0; i < count; i++) {
        const char *config = cb_cell_name(runs[i].config, pool), *doubt = cb_run_doubt(&runs[i]);
        if (doubt)
            notes =
                cb_pool_format(pool, "%sDo not trust the times of %s: %s.\n", notes, config, doubt);
        const cb_pauses *pauses = &runs[i].pauses;
        if (pauses->max_ms > 0 && paused++ < RUN_NOTES_SHOWN)
            notes = cb_pool_format(
                pool,
                "%s%s: collections of garbage add %s ms to the mean frame, and %s ms at worst.\n",
                notes, config, cb_cell_number(pauses->mean_ms, pool),
                cb_cell_number(pauses->max_ms, pool));
        if (2 * summaries[i].ms_p50 < summaries[i].ms_mean && uneven++ < RUN_NOTES_SHOWN)
            notes = cb_pool_format(
                pool,
                "%s%s: %s of the frames take %s of the time, so go by the mean and the max, "
                "not p50.\n",
                notes, config, cb_cell_percent(summaries[i].slow_frames_pct, pool),
                cb_cell_percent(summaries[i].slow_ms_pct, pool));
    }
    fputs(*notes ? "\n" : "", stream);
    cb_print_wrapped(stream, notes);
}

static void print_break_evens(FILE *stream, const cb_run *runs, const cb_summary *summaries,
                              size_t count, cb_pool *pool)
{
    const char *reference = all_over_the_first(runs, count) ? runs[0].config : "its reference";
    fputc('\n', stream);
    cb_print_wrapped(
        stream,
        cb_pool_format(
            pool,
            "break-even: what drawing a quad of the %s mesher must cost for a shorter cold frame "
            "than with %s.",
            cb_mesher_name(runs->settings.streaming.mesher), cb_cell_name(reference, pool)));
    /* Runs of different views, as in a sweep of the distance, are not alternatives. Nor is one that
     * loses chunks. */
    cb_summary *rivals = cb_pool_array(pool, count, sizeof *rivals);
    const char **names = (const char **)cb_pool_array(pool, count, sizeof *names);
    size_t rival_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (summaries[i].total.candidates != summaries[0].total.candidates || !runs[i].cold.frames)
            return;
        rivals[rival_count] = summaries[i];
        names[rival_count] = cb_cell_name(runs[i].config, pool);
        rival_count += !runs[i].lossy;
    }
    if (rival_count < 2)
        return;
    const char *text =
        rival_count < count ? "Shortest frame that loses nothing:" : "Shortest frame:";
    for (double quad_ns = 0; isfinite(quad_ns);) {
        const bool first = quad_ns == 0;
        const size_t best = cb_cheapest_run(rivals, rival_count, &quad_ns);
        const char *end = first ? " at any cost." : ".";
        if (isfinite(quad_ns))
            end = cb_pool_format(pool, " up to %s ns%s", cb_cell_number(quad_ns, pool),
                                 first ? " a quad" : "");
        text = cb_pool_format(pool, "%s%s %s%s", text, first ? "" : ", then", names[best], end);
    }
    cb_print_wrapped(stream, text);
}

static void print_renderers(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    const char *last = NULL;
    bool gpu_culling = false;
    for (size_t i = 0; i < count; i++) {
        gpu_culling |= runs[i].gpu_culling;
        if (!runs[i].renderer || (last && strcmp(last, runs[i].renderer) == 0))
            continue;
        fputs(last ? "" : "\n", stream);
        cb_print_wrapped(
            stream, cb_pool_format(pool, "Drawn by %s%s.",
                                   cb_cell_name(cb_renderer_text(&runs[i], pool), pool),
                                   runs[i].software_renderer ? ": a GPU's times will differ" : ""));
        last = runs[i].renderer;
    }
    if (gpu_culling)
        fputs("Culling on the GPU counts in render_ms, not in cull ms.\n", stream);
}

static void print_declared_ranges(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    for (size_t i = 0; i < count; i++)
        if (runs[i].declared_range)
            cb_print_wrapped(
                stream,
                cb_pool_format(
                    pool,
                    "%s is scored in its own range, %s. --range gives every culler the same one.",
                    cb_cell_name(runs[i].config, pool), runs[i].declared_range));
}

static void print_table(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    cb_summary *summaries = cb_pool_array(pool, count, sizeof *summaries);
    cb_grid table = {.row_count = count, .pool = pool};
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
    cb_grid_print(&table, stream);
    print_notes(stream, runs, summaries, count, pool);
    if (break_evens)
        print_break_evens(stream, runs, summaries, count, pool);
    print_renderers(stream, runs, count, pool);
    print_declared_ranges(stream, runs, count, pool);
}

/* ---- The details of one run ---- */

void cb_worst_frame_print(const cb_run *run, FILE *stream, cb_pool *pool)
{
    const cb_summary summary = cb_run_summary(run);
    const size_t indexes[] = {summary.worst, summary.typical};
    const char *const titles[] = {"worst", "typical"};
    cb_grid table = {.row_count = 4 + run->column_count, .pool = pool};
    for (int side = 0; side < 2; side++) {
        const cb_frame_record *frame = &run->frames[indexes[side]];
        const char *const cells[][2] = {
            {"frame", cb_cell_whole((double)frame->frame, pool)},
            {"ms", cb_cell_number(frame->ms, pool)},
            {"candidates", cb_cell_whole((double)frame->candidates, pool)},
            {"drawn", cb_cell_whole((double)frame->drawn, pool)},
        };
        size_t row = 0;
        for (; row < CB_COUNT_OF(cells); row++) {
            cb_grid_set(&table, row, "", cells[row][0]);
            cb_grid_set(&table, row, titles[side], cells[row][1]);
        }
        for (size_t i = 0; i < run->column_count; i++, row++) {
            const cb_column *column = &run->columns[i];
            const double value = column->values[indexes[side]];
            cb_grid_set(&table, row, "", cb_cell_name(column->name, pool));
            cb_grid_set(&table, row, titles[side],
                        (cb_column_is_time(column) ? cb_cell_number : cb_cell_whole)(value, pool));
        }
    }
    cb_grid_print(&table, stream);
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
            timed ? cb_cell_number(mean, pool) : cb_pool_format(pool, "%.*f", mean < 100, mean);
        const char *item = cb_pool_format(pool, "%s %s", cb_cell_name(column->name, pool), value);
        if (at == 0)
            at = fprintf(stream, "%-*s", LABEL_WIDTH, label);
        else if (at + cb_text_width(item) + 3 > cb_prose_width(stream))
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
            cb_cell_number(run->load_ms, pool), cb_cell_number(run->prepare_ms, pool),
            cb_cell_number(run->score_ms, pool));
    if (run->memory_bytes)
        fprintf(stream, "%-*s%s MB\n", LABEL_WIDTH, "memory",
                cb_cell_number((double)run->memory_bytes / 1e6, pool));
    if (run->pauses.allocated_bytes > 0 || run->pauses.collections > 0)
        fprintf(stream, "%-*s%s kB a frame; collections in %zu frames: %.0f\n", LABEL_WIDTH,
                "garbage", cb_cell_number(run->pauses.allocated_bytes / 1e3, pool),
                run->pass_count * run->frame_count, (double)run->pauses.collections);
    fprintf(stream, "%-*s%s\n", LABEL_WIDTH, "kernels", cb_isa_name(run->isa_used));
    if (run->frame_count > 1) {
        fputc('\n', stream);
        cb_worst_frame_print(run, stream, pool);
    }
}

/* ---- All the results ---- */

static void print_instructions(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    cb_grid table = {.row_count = count, .pool = pool};
    bool any = false;
    for (size_t row = 0; row < count; row++) {
        const cb_instructions *own = &runs[row].instructions;
        cb_grid_set(&table, row, "config", config_cell(&runs[row], pool));
        if (!own->toolchain)
            continue;
        any = true;
        cb_grid_set(&table, row, "instructions", cb_cell_whole(own->frame.total, pool));
        cb_grid_set(&table, row, "to prepare", cb_cell_whole(own->prepare.total, pool));
    }
    if (!any)
        return;
    fputc('\n', stream);
    cb_grid_print(&table, stream);
    cb_print_wrapped(stream, "Instructions are a frame's mean. They miss cache effects, and "
                             "compare only under one compiler.");
}

static void print_scene(FILE *stream, const cb_run *runs, size_t count, cb_pool *pool)
{
    bool alike = true;
    for (size_t i = 1; i < count; i++)
        alike &= runs[i].frame_count == runs->frame_count &&
                 runs[i].pass_count == runs->pass_count &&
                 runs[i].settings.unit == runs->settings.unit;
    fputs(cb_cell_name(runs->scene, pool), stream);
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
    print_instructions(stream, runs, count, pool);
}

void cb_results_print(const cb_results *results, FILE *stream, cb_pool *pool)
{
    const cb_run *runs = results->runs;
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        while (end < results->count && strcmp(runs[end].scene, runs[first].scene) == 0)
            end++;
        if (first > 0)
            fputc('\n', stream);
        print_scene(stream, runs + first, end - first, pool);
    }
}
