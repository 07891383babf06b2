// Hooks for the life of devices and their images.
#pragma once

#include "device/device.h"
#include "tool/hook.h"

// The device is open, and has had no work.
HOOK void tool_device_initialize(struct device *device);
// Before it is closed. Does nothing the second time.
HOOK void tool_device_finalize(struct device *device);
// The address of `bytes` also names the image.
HOOK void tool_device_load(const struct device *device, const void *bytes, size_t size);
HOOK void tool_device_unload(const struct device *device, const void *bytes);

void tool_finalize_devices(void);
