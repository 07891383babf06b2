// Turns a device number into a device, by the rules of OMP_TARGET_OFFLOAD.
#pragma once

#include "device/device.h"

// What gcc 16's omp_default_device stands for. Any other number is returned as it is.
int select_resolve_default(int number);

// In both, `device` is set to NULL for the host. False means that there is no such device, and
// that anything due has been reported.

// For a construct, where -1 is the default device.
bool select_for_construct(const char *location, int64_t number, struct device **device);
// For a routine, where -1 is the host. The device is open.
bool select_for_routine(const char *routine, int number, struct device **device);

// Reports a routine's failure as a warning, since the routine can tell its caller. True if none.
bool routine_succeeded(const char *routine, failure failed);
