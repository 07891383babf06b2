// Copies between host and device.
#pragma once

#include "device/batch.h"
#include "device/segment.h"

// Whether to copy straight from or to this host memory.
bool transfer_is_direct(struct device *device, const void *host, size_t size);

// Adds the segments to the batch, and may reorder them. A bulk transfer instead waits for the
// batch's earlier steps, and is complete on return.
failure transfer(struct batch *batch, enum copy_direction direction, struct segments *segments);

// These are complete on return.
failure transfer_segments_now(struct device *device, enum copy_direction direction,
                              struct segments *segments);
failure transfer_now(struct device *device, enum copy_direction direction, void *to,
                     const void *from, size_t size);
failure transfer_fill_now(struct device *device, void *address, uint8_t value, size_t size);
