// An image that is not a cubin but modules of PTX, each ended by a zero byte, as gcc's are.
#pragma once

#include "cuda/driver.h"

bool ptx_link_suits(const char *image, size_t size);
// The driver compiles each module, or finds it in its cache. The context must be current.
plugin_error ptx_link_load(const char *image, size_t size, CUmodule *module);
