// Which devices the program has: those that can run one of its images, GPUs first. No driver is
// opened until the program asks about devices, and no device until it is used.
#pragma once

#include "device/device.h"

// Tell the plugins of a library as it is registered, and as it is unregistered.
struct library;
void discovery_expect_library(const struct library *library);
void discovery_forget_library(const struct library *library);

// Brings the list up to date with the registry, and returns its length.
int discovery_count_devices(void);
// Starts no driver. Until the list is up to date, any device may be if there is code for a GPU.
bool discovery_may_be_asynchronous(int number);
// Why images have found no device, or NULL. `mismatch` tells whether the fault lies with the
// images: there is hardware that they were not built for, or they are in a form that is no use.
failure discovery_explain(bool *mismatch);

failure discovery_open_slowly(struct device *device);
static inline failure discovery_open(struct device *device) {
  return atomic_load_explicit(&device->open, memory_order_acquire) ? NULL
                                                                   : discovery_open_slowly(device);
}
// Nothing of the device's may be left. It stays open while host memory is registered through it.
void discovery_close(struct device *device);
void discovery_reset_in_child(void);
