/* Users' text, written so that it stays text. Control characters become visible marks. */
#ifndef CB_REPORT_EXPORT_ESCAPE_H
#define CB_REPORT_EXPORT_ESCAPE_H

#include <stdio.h>

/* For an element's content or a quoted attribute. */
void cb_put_xml(FILE *file, const char *text);

/* A code span on one line. Nothing in one is markup, nor on GitHub a link, a mention or an emoji,
 * which no backslash prevents. */
void cb_put_markdown_code(FILE *file, const char *text);
/* The same in a table, where a bar needs a backslash even within code. */
void cb_put_markdown_cell(FILE *file, const char *text);

/* For a terminal or a CI log: one line, with no escape sequences. */
void cb_put_plain(FILE *file, const char *text);

#endif
