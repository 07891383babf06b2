// Host memory that kernels use in place, on a GPU that cannot reach pageable memory.
//
// The driver registers whole pages, and refuses a page twice. Requests may overlap and share pages
// freely: a page stays registered until the last request for it is released.
#pragma once

#include "device/device.h"

struct registration;

// Lets the device's kernels use these bytes at their host address, until registration_release.
// The program must not free them meanwhile. Gives NULL if the device can use them already. It takes
// the driver about 0.1 ms and more for each page, and fails if the device has no such ability.
failure registration_take(struct device *device, const void *address, size_t size,
                          struct registration **registration);
// The device must have finished with the bytes. Takes NULL.
void registration_release(struct registration *registration);
