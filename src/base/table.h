#ifndef CB_BASE_TABLE_H
#define CB_BASE_TABLE_H

#include "cullbench.h"

/* Copies a culler's table, which may have been built for another release, and checks it. */
bool cb_table_read(cb_culler_table *table, const cb_culler_table *theirs, cb_error *error);

#endif
