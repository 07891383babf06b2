// Device memory for a plan's new mappings and private items.
#pragma once

#include "mapping/plan.h"

// Issues its STEP_ALLOCATE. `pack` is set to the block that the small ones share, if there is one.
failure place_steps(const struct plan *plan, struct device *device, const struct block **pack);
