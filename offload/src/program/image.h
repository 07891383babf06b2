// One library's code and variables on one device.
#pragma once

#include "device/pool.h"
#include "device_abi.h"
#include "program/durations.h"
#include "program/front_end.h"
#include "program/library.h"

struct kernel {
  struct plugin_kernel *handle;
  const struct image *image;
  const struct front_end *front_end; // its library's
  const char *name;
  struct kernel_properties properties;
  struct kernel_traits traits;
  // The last answers of the plugin's resident_teams, each together with its question: for the
  // largest block, and for any other.
  _Atomic uint64_t residency[2];
  atomic_bool has_been_launched, announces_itself; // see kernel_traits
  struct durations durations;
};

struct image {
  struct device *device;
  const struct library *library;
  struct plugin_image *handle;
  char *bytes; // our own copy
  size_t size;
  void *front_end_data;                      // from host_allocate, or NULL
  void **variables;                          // the device address of each of the library's, or NULL
  LIST(struct indirect_call) indirect_calls; // sorted by host address
  struct block *blocks;
  LIST(struct registration *) registrations; // of the variables that it shares with the host
  bool constructed;
  bool may_stop_program;              // with Fortran's STOP
  _Atomic(struct kernel *) kernels[]; // for each of the library's regions, found on first use
};

// Takes ownership of `bytes`. Runs the constructors.
failure image_load(struct device *device, const struct library *library, char *bytes, size_t size,
                   struct image **image);
// Waits for the device if there are any. They run only once.
void image_run_destructors(struct image *image);
void image_unload(struct image *image);
// Runs a kernel on one thread once the device is idle, and waits for it.
failure image_run_alone(struct image *image, struct plugin_kernel *kernel, void **arguments,
                        uint32_t argument_count);

failure image_find_kernel(struct image *image, const struct region *region, struct kernel **kernel);
// The device's version of an indirect function or of a vtable. Any other value is returned as it
// is.
void *image_translate_function(const struct image *image, void *host);
