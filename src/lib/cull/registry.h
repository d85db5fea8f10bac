/* The built-in cullers. */
#ifndef CB_CULL_REGISTRY_H
#define CB_CULL_REGISTRY_H

#include "cullbench.h"

extern const cb_culler_table cb_frustum_table, cb_raster_table, cb_beam_table, cb_graph_table,
    cb_grid_table;

#endif
