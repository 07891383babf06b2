// Large transfers of pageable memory. One thread copies to or from staging memory at a fraction of
// the link's speed, so several do it at once, each with two chunks in flight.
#pragma once

#include "device/device.h"
#include "device/segment.h"

// The segments are sorted by device address. Returns when the transfer is complete.
failure bulk_transfer(struct device *device, enum copy_direction direction,
                      const struct segments *segments);
