// Host memory that kernels use in place, on a GPU that cannot reach pageable memory.
//
// The driver refuses to register a byte twice. Requests here may overlap freely: a byte stays
// registered until the last request for it is released. They are not rounded to pages, since the
// driver would then refuse the program's own copies of a neighbour that is partly registered.
#pragma once

#include "device/device.h"

struct registration;

// Lets the device's kernels use these bytes at their host address, until registration_release.
// The program must not free them meanwhile. Gives NULL if the device can use them already. It takes
// the driver 0.1 ms or more, and fails if the device has no such ability.
failure registration_take(struct device *device, const void *address, size_t size,
                          struct registration **registration);
// The device must have finished with the bytes. Takes NULL.
void registration_release(struct registration *registration);
