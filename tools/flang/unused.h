// Drops the implicit maps of variables that a kernel never touches.
//
// flang maps an array that is `private` on a combined construct, as `tofrom`. That costs two
// copies, and with `nowait` the second lands on a stack frame that has returned.
#pragma once

#include "flang/map_lists.h"

struct unused_maps {
  struct unused_map {
    struct map_list list;
    size_t index;
  } *items;
  size_t count, capacity;
};

// Those that the host's version of a kernel does not use.
struct unused_maps unused_maps_find(LLVMModuleRef host);
// The host works out loop bounds and clauses before its version, whereas a device does so inside
// the kernel. So this drops only those that `device`, the same file for a device, does not use
// either.
void unused_maps_drop(const struct unused_maps *maps, LLVMModuleRef device);
