// Small copies around a deferred kernel are made by a kernel too. The copy engines have only a few
// channels for all streams, in which a copy that waits for its own stream's kernel holds up all the
// others. A few bytes of results also arrive sooner this way.
#pragma once

#include "cuda/driver.h"

// If the driver cannot compile PTX, the engines do all copies.
void copy_kernel_load(struct cuda_device *device);
void copy_kernel_unload(struct cuda_device *device);
bool copy_kernel_suits(const struct cuda_device *device, const struct plugin_copy *copy);
plugin_error copy_kernel_launch(const struct cuda_device *device, CUstream stream,
                                const struct plugin_copy *copy);
