// Adds a plan's kernel to a batch.
#pragma once

#include "device/batch.h"
#include "mapping/plan.h"

// The items have their device memory.
failure launch_issue(const struct plan *plan, struct batch *batch);
