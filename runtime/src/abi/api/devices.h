// Device numbers, for the routines that take one.
#pragma once

#include "state/devices.h"

#include <omp.h>

static inline bool device_is_host(int device) {
  return device == omp_initial_device || device == devices_count();
}

static inline bool device_exists(int device) {
  return device >= omp_initial_device && device <= devices_count();
}
