// A kernel that copies a list of pieces between pinned and device memory. device/staging.c says
// when that is better than the copy engines.
#pragma once

#include "cuda/driver.h"

// If the driver cannot compile PTX, the engines do all copies.
void copy_kernel_load(struct cuda_device *device);
void copy_kernel_unload(struct cuda_device *device);
// The kernel must have been loaded, and the list not be empty.
plugin_error copy_kernel_launch(const struct cuda_device *device, CUstream stream,
                                const struct plugin_piece *pieces, size_t count);
