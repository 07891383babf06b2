// A kernel that copies a list of pieces between pinned and device memory. device/staging.c says
// when that is better than the copy engines.
#pragma once

#include "cuda/driver.h"

// If the driver cannot compile PTX, the engines do all copies.
void copy_kernel_load(struct cuda_device *device);
void copy_kernel_unload(struct cuda_device *device);

// So many travel as parameters, which saves the kernel a trip over the link to read its list.
enum { NEAR_PIECES = 8 };

struct copy_launch {
  struct plugin_launch launch; // its arguments are `parameters`
  struct {
    const struct plugin_piece *list;
    struct plugin_piece near[NEAR_PIECES];
  } parameters;
};

// The kernel must have been loaded, and the list not be empty.
void copy_kernel_prepare(const struct cuda_device *device, const struct plugin_piece *pieces,
                         size_t count, struct copy_launch *copy);
