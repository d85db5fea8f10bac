/* What --against names: another build of cullbench, or a folder with other builds of plug-ins. */
#ifndef CB_GATE_OTHER_BUILD_H
#define CB_GATE_OTHER_BUILD_H

#include "tool/gate/rules.h"

bool cb_run_has_plugin(const cb_run *run);

/* Times the baseline's run `index` in both builds, or adds a finding that says why not. */
bool cb_check_other_build(const cb_gate_setup *setup, size_t index, const cb_pair *pair,
                          cb_error *error);

#endif
