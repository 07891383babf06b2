// Copies and fills.
#pragma once

#include "stream.h"

// For a kernel that copies. The GPU must reach both sides.
void copy_add_for_kernel(CUcontext context, CUstream stream, void *to, const void *from,
                         size_t size);
