// Decides when libraries are loaded onto devices: one with variables before the device's table is
// first used, and any other at its first launch there. The program's own code comes at the first
// use too, as on LLVM's runtime, since programs time their first kernel and not their first map.
#pragma once

#include "program/discovery.h"
#include "program/image.h"
#include "program/registry.h"

failure loader_prepare_slowly(struct device *device);
// Also loads the images that could wait for their first launch.
failure loader_load_all(struct device *device);
// Opens the device, and declares every variable on it.
static inline failure loader_prepare(struct device *device) {
  bool ready =
      atomic_load_explicit(&device->loaded_version, memory_order_acquire) == registry_version();
  return ready ? NULL : loader_prepare_slowly(device);
}

// The device must be prepared. A NULL region is one that is not registered.
failure loader_find_kernel(struct device *device, const struct region *region,
                           struct kernel **kernel);

// Unloads every library from the device.
void loader_unload_device(struct device *device);
// Unloads a library that has been removed from the registry, and drops it.
void loader_unload_library(struct library *library);
