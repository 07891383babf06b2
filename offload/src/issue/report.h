// Tells of a plan's steps as they are issued: the tool, and the user under LIBOMPTARGET_INFO. For
// the tool, the construct is the selected target of tool/targets.h.
#pragma once

#include "issue/copies.h"
#include "mapping/transaction.h"
#include "tool/hook.h"

// These do what copies_issue and launch_issue do. The first reports allocations too.
HOOK failure report_copies(const struct copies *copies);
HOOK failure report_launch(const struct plan *plan, struct batch *batch);
// For an update that mapping/read_ahead.h has served, which it does only under the profile or no
// tool.
HOOK void report_served_items(const struct plan *plan, struct device *device);
// After an exit or a withdrawal, for every mapping that has left and every private item.
HOOK void report_deletions(const struct plan *plan, const struct device *device);
HOOK void report_maps(const struct transaction *transaction, bool is_exit);

HOOK void report_print_steps(const struct plan *plan, const struct device *device);
