// What a code object says of itself, in its ELF header and its NT_AMDGPU_METADATA notes.
#pragma once

#include "msgpack.h"
#include "plugin.h"

enum { AMDGPU_TARGET_SIZE = 96 };

struct kernel_metadata {
  struct msgpack_text name; // inside the image
  uint32_t argument_count;  // without the hidden arguments
  bool has_odd_arguments;   // not each in an 8-byte slot of its own, as OpenMP's are
  uint32_t kernarg_bytes, group_bytes, private_bytes;
  uint32_t has_dynamic_stack;
  uint32_t max_threads, wave_size, vector_registers;
};

struct code_metadata {
  int version; // of the code object
  char target[AMDGPU_TARGET_SIZE];
  struct kernel_metadata *kernels; // sorted by name
  size_t kernel_count;
  bool lists_kernels;
};

// The target id at the end of an ISA name such as "amdgcn-amd-amdhsa--gfx90a:xnack-".
const char *amdgpu_target_of(const char *isa_name);
plugin_error amdgpu_metadata_read(const void *image, size_t size, struct code_metadata *metadata);
// The same without the list of kernels. It allocates nothing, so its answer never varies.
plugin_error amdgpu_metadata_check(const void *image, size_t size, struct code_metadata *metadata);
void amdgpu_metadata_free(struct code_metadata *metadata);
const struct kernel_metadata *amdgpu_metadata_find(const struct code_metadata *metadata,
                                                   const char *name);
