// Device numbers, for the routines and constructs that take one.
#pragma once

#include "abi/api/current.h"
#include "state/devices.h"

#include <assert.h>

// A number does not say which compiler's omp.h it came from, so both spellings count.
enum { INVALID_DEVICE_OF_LLVM = -2, INVALID_DEVICE_OF_GCC = -4, DEFAULT_DEVICE_OF_GCC = -5 };

// Replaces omp_default_device, which neither libomptarget nor the functions below know.
static inline int device_resolve(int device) {
  return device == DEFAULT_DEVICE_OF_GCC ? current_icvs()->default_device : device;
}

static inline bool device_is_invalid_constant(int device) {
  return device == INVALID_DEVICE_OF_LLVM || device == INVALID_DEVICE_OF_GCC;
}

static inline bool device_is_host(int device) {
  assert(device != DEFAULT_DEVICE_OF_GCC);
  return device == omp_initial_device || device == devices_count();
}

static inline bool device_exists(int device) {
  assert(device != DEFAULT_DEVICE_OF_GCC);
  return device >= omp_initial_device && device <= devices_count();
}

// Whether a memory routine can go on. If not, reports the errors that the specification asks for.
bool device_check(int device, const char *routine);

// libgomp's versions, which have another UID for the host and another omp_invalid_device.
EXPORT const char *gomp_get_uid_from_device(int device_num);
EXPORT int gomp_get_device_from_uid(const char *uid);

// Whether the program or its environment has ever set the default device.
bool device_default_was_chosen(void);
