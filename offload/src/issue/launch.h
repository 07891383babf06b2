// Adds a plan's kernel to a batch.
#pragma once

#include "device/batch.h"
#include "mapping/plan.h"
#include "tomte_link_tool.h"

struct tool_kernel launch_describe(const struct plan *plan, const struct device *device);

// The items have their device memory.
failure launch_issue(const struct plan *plan, struct batch *batch);
// One step of the batch. For a front end that arranges its own arguments.
failure launch_submit(struct batch *batch, const struct kernel *kernel,
                      struct plugin_launch *launch, const char *location);
