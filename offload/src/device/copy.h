// Copies between any two devices, where NULL is the host.
#pragma once

#include "device/batch.h"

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

// Complete on return.
failure copy_now(const struct copy *copy);

// Whether the host takes no part: the copy is within one GPU, or from a peer.
bool copy_stays_on_devices(const struct copy *copy);
// Adds such a copy to a batch of its `to_device`, without waiting for anything.
failure copy_submit(struct batch *batch, const struct copy *copy);
