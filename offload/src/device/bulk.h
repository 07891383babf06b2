// Large transfers of pageable memory. One thread copies to or from staging memory at a fraction of
// the link's speed, so helpers join in, while the device moves the chunks that are ready.
#pragma once

#include "device/staging.h"

// The segments are sorted by device address, and `cost` is the sum of their segment_cost. Returns
// when the transfer is complete.
failure bulk_transfer(struct device *device, enum copy_direction direction, enum copier copier,
                      const struct segments *segments, size_t cost);
