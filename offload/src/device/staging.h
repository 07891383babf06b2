// Adds a transfer to a batch, through one staging block and in as few driver calls as it can.
#pragma once

#include "device/batch.h"
#include "device/segment.h"

// The segments are sorted by device address, and are not needed after the call.
failure staging_submit(struct batch *batch, enum copy_direction direction,
                       const struct segment *segments, size_t count);
