// Copies and fills.
#pragma once

#include "stream.h"

struct kernel_piece {
  char *to;
  const char *from;
  size_t size, rows, to_pitch, from_pitch;
};

// For a kernel that copies. The GPU must reach both sides. All the pieces count as one copy.
void copy_add_for_kernel(CUcontext context, CUstream stream, const struct kernel_piece *pieces,
                         size_t count);
