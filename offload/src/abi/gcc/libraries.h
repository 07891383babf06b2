// The images that the constructors of gcc's programs and shared libraries register.
#pragma once

#include "device/device.h"

void gcc_expect_image(void);
void gcc_register_image(unsigned version, const void *host_table, int type, const void *image);
void gcc_unregister_image(const void *image);

// Why no image from gcc is for this kind of device, or NULL if one is. Clang's images may have
// brought the device into the process.
const char *gcc_explain_missing_code(const struct device *device);
