#include "abi/clang/release.h"

#include "abi/clang/device_runtime.h"
#include "base/basics.h"

#include <string.h>

struct short_entry {
  void *address;
  const char *name;
  uint64_t size;
  uint32_t flags, data;
};
_Static_assert(sizeof(struct short_entry) == 32 && sizeof(struct entry) == 56, "clang's layouts");

static struct entry read_short_entry(const char *bytes) {
  struct short_entry old;
  memcpy(&old, bytes, sizeof old);
  return (struct entry){0,        ENTRY_VERSION, LANGUAGE_OPENMP, old.flags, old.address,
                        old.name, old.size,      old.data,        NULL};
}

static struct entry read_entry(const char *bytes) {
  struct entry entry;
  memcpy(&entry, bytes, sizeof entry);
  return entry;
}

static void put_scratch_first(struct plugin_launch *launch, void *scratch) {
  *--launch->arguments = scratch;
  launch->argument_count++;
}

#define FRONT_END(calling_convention)                                                              \
  {.prepare_image = device_runtime_prepare,                                                        \
   .describe_kernel = device_runtime_describe_kernel,                                              \
   .write_scratch_header = device_runtime_write_scratch_header,                                    \
   .add_hidden_arguments = calling_convention}

static const struct release clang_19 = {FRONT_END(put_scratch_first), sizeof(struct short_entry),
                                        read_short_entry, .argument_version = 3};
static const struct release clang_22 = {FRONT_END(put_scratch_first), sizeof(struct entry),
                                        read_entry, .argument_version = 3};

// A short entry starts with zero only if it is for a requires directive.
const struct release *release_of_descriptor(const struct library_descriptor *descriptor) {
  if (descriptor->entries_begin == descriptor->entries_end)
    return &clang_22;
  struct entry first = read_short_entry(descriptor->entries_begin);
  bool is_short = first.address || (first.size == 0 && first.flags == ENTRY_REQUIRES);
  return is_short ? &clang_19 : &clang_22;
}

const struct release *release_of_region(const struct region *region) {
  return region ? CONTAINER_OF(region->library->front_end, const struct release, front_end)
                : &clang_22;
}
