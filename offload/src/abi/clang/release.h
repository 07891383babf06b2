// What differs between clang's releases on the host. Each registered library has one descriptor.
#pragma once

#include "abi/clang/compiler.h"
#include "program/front_end.h"
#include "program/library.h"

#define USE_KNOWN_RELEASE "build the program with clang 18 to 23"

struct release {
  struct front_end front_end;
  size_t entry_size;
  struct entry (*read_entry)(const char *bytes);
  uint32_t first_argument_version, last_argument_version; // of its struct kernel_arguments
  uint32_t hidden_items;          // the last of a kernel's items, which stand for hidden parameters
  size_t kernel_environment_size; // its struct kernel_environment may be shorter than ours
  bool has_byte_offsets;          // in the dimensions of a strided section
};

// Nothing that clang emits names its release, so this goes by the layout of the entries and images.
const struct release *release_of_descriptor(const struct library_descriptor *descriptor);
// NULL unless clang's front end registered it.
const struct release *release_of_library(const struct library *library);
// For the program or shared library that holds the address. May take the registry's lock.
bool release_has_byte_offsets_at(const void *address);
// For a region that is not registered. NULL if no release has the version.
const struct release *release_of_argument_version(uint32_t version);

static inline bool release_has_argument_version(const struct release *release, uint32_t version) {
  return version >= release->first_argument_version && version <= release->last_argument_version;
}
