// Prints what kernels warn of; device_abi.h has their side.
#pragma once

#include "device/device.h"
#include "device_abi.h"

// The device's record, made on first need.
failure warnings_prepare(struct device *device, struct device_warnings **record);
// Prints those that are new. Never waits, and never runs program code.
void warnings_print(struct device *device);
// No image may be loaded.
void warnings_release(struct device *device);
