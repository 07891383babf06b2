// The descriptor of a clang release. Each registered library has one.
#pragma once

#include "abi/clang/compiler.h"
#include "program/front_end.h"
#include "program/library.h"

struct release {
  struct front_end front_end;
  size_t entry_size;
  struct entry (*read_entry)(const char *bytes);
  uint32_t argument_version; // of its struct kernel_arguments
};

// Nothing that clang emits names its release, so this goes by the layout of the entries.
const struct release *release_of_descriptor(const struct library_descriptor *descriptor);
// The newest for NULL, which is a region that is not registered.
const struct release *release_of_region(const struct region *region);
