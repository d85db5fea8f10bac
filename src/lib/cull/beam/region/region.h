/* Beam's answer to the region query. */
#ifndef CB_CULL_BEAM_REGION_REGION_H
#define CB_CULL_BEAM_REGION_REGION_H

#include "lib/cull/beam/sweeper.h"

/* The table's cull_region. It may use the sweeper, whose last sweep is then gone. */
bool cb_beam_cull_region(cb_beam_sweeper *sweeper, const cb_region_query *query,
                         cb_cull_result *result);

#endif
