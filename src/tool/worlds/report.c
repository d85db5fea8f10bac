#include "tool/worlds/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/text/csv.h"

enum { NAMES_SHOWN = 8, MUCH_PCT = 10 };

void cb_import_report_note(cb_import_report *report, const char *format, ...)
{
    size_t slot = 0;
    while (slot + 1 < CB_REPORT_NOTES && report->notes[slot][0])
        slot++;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->notes[slot], sizeof report->notes[slot], format, arguments);
    va_end(arguments);
}

/* A name from an archive must not drive the terminal. */
static void print_line(const char *text, FILE *stream)
{
    for (; *text; text++)
        putc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stream);
    putc('\n', stream);
}

/* Clear blocks hide nothing, so a world that is largely of unknown ones gives misleading figures.
 */
static void warn_if_much_unknown(const cb_import_report *report, const char *path, FILE *stream)
{
    uint64_t unknown = 0;
    for (size_t i = 0; i < report->unknown.count; i++)
        unknown += report->unknown.names[i].by_class[CB_CLEAR];
    if (unknown == 0 || 100 * unknown < MUCH_PCT * report->drawn_blocks)
        return;
    fprintf(stream,
            "cullbench: warning: %s: %" PRIu64 "%% of the blocks have unknown names and so hide "
            "nothing, which may make cull rates far too low; \"cullbench info\" with "
            "--write-blocks FILE lists them, largest first, as a table to correct and give to "
            "--blocks\n",
            path, 100 * unknown / report->drawn_blocks);
}

static void print_unknown(const cb_import_report *report, const char *path, FILE *stream)
{
    const cb_census *unknown = &report->unknown;
    fprintf(stream, "cullbench: note: %s: %zu unknown block name%s taken as %s:", path,
            unknown->count, unknown->count == 1 ? "" : "s", cb_class_name(report->unknown_class));
    for (size_t i = 0; i < CB_MIN(unknown->count, NAMES_SHOWN); i++)
        fprintf(stream, "%s %s (%" PRIu64 ")", i ? "," : "", unknown->names[i].name,
                unknown->names[i].count);
    if (unknown->count > NAMES_SHOWN)
        fprintf(stream, " and %zu more, which \"cullbench info\" lists",
                unknown->count - NAMES_SHOWN);
    fputs("; --blocks FILE sets classes\n", stream);
}

void cb_import_report_print(const cb_import_report *report, const char *path, FILE *stream)
{
    for (size_t i = 0; i < CB_REPORT_NOTES && report->notes[i][0]; i++) {
        fprintf(stream, "cullbench: note: %s: ", path);
        print_line(report->notes[i], stream);
    }
    for (size_t i = 0; i < CB_DAMAGE_NOTES && report->damage[i]; i++) {
        fputs("cullbench: warning: skipped ", stream);
        print_line(report->damage[i], stream);
    }
    if (report->damaged > CB_DAMAGE_NOTES)
        fprintf(stream, "cullbench: warning: %s: skipped %" PRIu64 " more damaged parts\n", path,
                report->damaged - CB_DAMAGE_NOTES);
    if (report->left_out)
        fprintf(stream,
                "cullbench: note: %s: left out %" PRIu64 " of %" PRIu64
                " %s, which the game had not finished generating; --keep-unfinished "
                "loads them\n",
                path, report->left_out, report->stored, report->unit);
    if (report->table_unused)
        fprintf(stream, "cullbench: warning: %s: no block matches the --blocks table\n", path);
    if (report->unknown.count)
        print_unknown(report, path, stream);
    warn_if_much_unknown(report, path, stream);
}

void cb_import_report_write_table(const cb_import_report *report, FILE *stream)
{
    fputs("name,class,count\n", stream);
    for (size_t i = 0; i < report->unknown.count; i++) {
        cb_csv_put_text(stream, report->unknown.names[i].name);
        fprintf(stream, ",%s,%" PRIu64 "\n", cb_class_name(report->unknown_class),
                report->unknown.names[i].count);
    }
}

void cb_import_report_free(cb_import_report *report)
{
    for (size_t i = 0; i < CB_DAMAGE_NOTES; i++)
        free(report->damage[i]);
    cb_census_free(&report->unknown);
    *report = (cb_import_report){0};
}
