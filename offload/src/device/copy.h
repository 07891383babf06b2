// Copies between any two devices, where NULL is the host. They are complete on return.
#pragma once

#include "device/device.h"

// More dimensions than Fortran's arrays can have.
enum { COPY_MAX_DIMENSIONS = 32 };

// A box in two row-major arrays: `size` contiguous bytes for each index of the outer dimensions.
struct copy {
  struct device *to_device, *from_device;
  char *to;
  const char *from;
  size_t size;
  int outer_count;
  struct copy_dimension {
    size_t count, to_pitch, from_pitch;
  } outer[COPY_MAX_DIMENSIONS];
};

failure copy_now(const struct copy *copy);
