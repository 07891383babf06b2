// Carries out a plan. No lock is held.
#pragma once

#include "device/batch.h"
#include "mapping/plan.h"

// Issues the steps that are new, kind by kind; a launch comes by itself. After a failure the rest
// are dropped.
failure issue_plan(struct plan *plan, struct batch *batch);
