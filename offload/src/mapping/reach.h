// Makes `requires unified_shared_memory` hold, as far as it can, on a GPU that cannot reach
// pageable memory. What a construct maps or captures is registered with the driver, and used in
// place, and so is what the pointers in a small item lead to. Anything deeper stays out of reach.
//
// The program may free its memory at any time that it has not mapped it. A registration that
// outlived that would give kernels the old pages. So one lasts as long as a data construct maps its
// bytes, or for one kernel, whose construct then waits for it.
#pragma once

#include "base/areas.h"
#include "device/batch.h"
#include "mapping/item.h"

// In these three the items have been resolved or decoded, and those with no mapping are meant.

// For an entry by a data construct. A failure names the item, and keeps nothing.
failure reach_keep(struct device *device, const struct items *items);
// For an exit. No kernel that the exit comes after may be running.
void reach_let_go(const struct items *items);
// Has `launch` add a kernel to the batch while the items are in reach.
failure reach_around_kernel(struct batch *batch, const struct items *items,
                            failure (*launch)(void *), void *argument);

// For a declare target variable, whose size is not known. NULL if that is needless or has failed.
// One `areas` serves all the variables of a library.
struct registration *reach_variable(struct device *device, const void *variable,
                                    struct areas *areas);
