#include "abi/clang/release.h"

#include "abi/clang/device_runtime.h"
#include "base/basics.h"
#include "base/loaded_file.h"
#include "program/registry.h"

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

static void *count_of_iterations(const struct plugin_launch *launch) {
  return (void *)(uintptr_t)launch->extra_iterations; // NOLINT(performance-no-int-to-ptr)
}

static void put_scratch_first(const struct kernel *kernel, struct plugin_launch *launch,
                              void *scratch) {
  (void)kernel;
  *--launch->arguments = scratch ?: count_of_iterations(launch);
  launch->argument_count++;
}

static void put_scratch_last(const struct kernel *kernel, struct plugin_launch *launch,
                             void *scratch) {
  launch->arguments[launch->argument_count++] =
      scratch ? device_runtime_launch_environment_23(kernel->image, scratch)
              : count_of_iterations(launch);
  launch->passes_addresses = true;
  launch->context = kernel->image;
}

#define FRONT_END(calling_convention)                                                              \
  {.prepare_image = device_runtime_prepare,                                                        \
   .describe_kernel = device_runtime_describe_kernel,                                              \
   .write_scratch_header = device_runtime_write_scratch_header,                                    \
   .add_hidden_arguments = calling_convention}

enum { CLANG_18_AND_19, CLANG_20_TO_22, CLANG_23, RELEASES };

static const struct release releases[RELEASES] = {
    [CLANG_18_AND_19] = {FRONT_END(put_scratch_first), sizeof(struct short_entry), read_short_entry,
                         .first_argument_version = 2, .last_argument_version = 3,
                         .kernel_environment_size = 48},
    [CLANG_20_TO_22] = {FRONT_END(put_scratch_first), sizeof(struct entry), read_entry,
                        .first_argument_version = 3, .last_argument_version = 3,
                        .kernel_environment_size = 48},
    [CLANG_23] = {FRONT_END(put_scratch_last), sizeof(struct entry), read_entry,
                  .first_argument_version = 5, .last_argument_version = 5, .hidden_items = 1,
                  .kernel_environment_size = 40, .has_byte_offsets = true},
};

// A short entry starts with zero only if it is for a requires directive.
static bool has_short_entries(const struct library_descriptor *descriptor) {
  if (descriptor->entries_begin == descriptor->entries_end)
    return false;
  struct entry first = read_short_entry(descriptor->entries_begin);
  return first.address || (first.size == 0 && first.flags == ENTRY_REQUIRES);
}

// The version of the container around the first image, or 0. A descriptor points past the
// container's header and a few short strings, at the image itself.
static uint32_t container_version(const struct library_descriptor *descriptor) {
  enum { FARTHEST_HEADER = 1024 };
  if (!descriptor->image_count)
    return 0;
  const char *image = descriptor->images->begin;
  struct loaded_file file = loaded_file_of(image);
  size_t room = file.begin ? smaller((uintptr_t)image - file.begin, FARTHEST_HEADER) : 0;
  struct container_header header;
  for (size_t back = sizeof header; back <= room; back += sizeof header) {
    memcpy(&header, image - back, sizeof header);
    if (header.magic == CONTAINER_MAGIC)
      return header.version;
  }
  return 0;
}

// Set once a library from clang 23 has registered. Until then no caller's release need be found.
static atomic_bool has_met_byte_offsets;

const struct release *release_of_descriptor(const struct library_descriptor *descriptor) {
  if (has_short_entries(descriptor))
    return &releases[CLANG_18_AND_19];
  if (container_version(descriptor) < 2)
    return &releases[CLANG_20_TO_22];
  atomic_store_explicit(&has_met_byte_offsets, true, memory_order_relaxed);
  return &releases[CLANG_23];
}

const struct release *release_of_library(const struct library *library) {
  bool is_clangs = library->front_end->prepare_image == device_runtime_prepare;
  return is_clangs ? CONTAINER_OF(library->front_end, const struct release, front_end) : NULL;
}

bool release_has_byte_offsets_at(const void *address) {
  if (!atomic_load_explicit(&has_met_byte_offsets, memory_order_relaxed))
    return false;
  struct loaded_file file = loaded_file_of(address);
  const struct release *release = NULL;
  lock(&registry.lock);
  for (struct library *library = registry.libraries; library && !release; library = library->next)
    if ((uintptr_t)library->key >= file.begin && (uintptr_t)library->key < file.end)
      release = release_of_library(library);
  unlock(&registry.lock);
  return !release || release->has_byte_offsets;
}

const struct release *release_of_argument_version(uint32_t version) {
  for (const struct release *release = releases; release < releases + RELEASES; release++)
    if (release_has_argument_version(release, version))
      return release;
  return NULL;
}
