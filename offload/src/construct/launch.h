// Adds a kernel to a batch.
#pragma once

#include "device/batch.h"
#include "mapping/item.h"
#include "program/image.h"

// The items have been mapped, and `launch` lacks only its arguments.
failure launch_kernel(struct batch *batch, const struct kernel *kernel, struct plugin_launch launch,
                      const struct items *items, const char *location);
