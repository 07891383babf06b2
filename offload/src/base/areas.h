// The areas of the process's memory, as /proc/self/maps lists them.
#pragma once

#include "base/basics.h"

struct area {
  uintptr_t begin, end;
  bool is_readable, is_writable, has_file;
};

// All zero at first. The file is read when it is first needed, and not again.
struct areas {
  LIST_FIELDS(struct area);
};

// The readable area that holds the address, or an empty one. A file's data and the zeroed variables
// after it are two areas, which an array may straddle, so they are taken together.
struct area areas_find(struct areas *areas, const void *address);
void areas_release(struct areas *areas);
