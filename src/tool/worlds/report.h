/* What the user should know about a load. */
#ifndef CB_WORLDS_REPORT_H
#define CB_WORLDS_REPORT_H

#include <stdio.h>

#include "base/error.h"
#include "tool/worlds/census.h"

#define CB_DAMAGE_NOTES 10
#define CB_REPORT_NOTES 8

/* All zeroes is empty. */
typedef struct cb_import_report {
    const char *format; /* its short name, such as cbw, anvil or hgt */
    const char *unit;   /* what the next four count: "chunk columns", "map blocks", or NULL */
    uint64_t stored;    /* found in the part of the source that was read */
    uint64_t unfinished;
    uint64_t left_out; /* of the unfinished ones */
    uint64_t damaged;
    char *damage[CB_DAMAGE_NOTES]; /* the place and the cause for the first few; then NULL */
    char notes[CB_REPORT_NOTES][400];
    bool table_unused; /* no name in the world matched the table of blocks */
    /* Names in no table, commonest first, and the class that they were given. */
    cb_block_class unknown_class;
    cb_census unknown;
    uint64_t drawn_blocks; /* opaque and clear; counted only if there are unknown names */
} cb_import_report;

void cb_import_report_note(cb_import_report *report, const char *format, ...) CB_PRINTF(2, 3);

/* Writes lines of the form "cullbench: note: PATH: ...", or nothing if nothing was left out and
 * every name was known. */
void cb_import_report_print(const cb_import_report *report, const char *path, FILE *stream);
/* Writes the unknown names, commonest first, as a table that --blocks reads. */
void cb_import_report_write_table(const cb_import_report *report, FILE *stream);
void cb_import_report_free(cb_import_report *report);

#endif
