// Code objects: whether a GPU runs one, loading it, and its kernels and globals.
#pragma once

#include "agents.h"

struct amdgpu_image;

struct amdgpu_kernel {
  const struct kernel_metadata *metadata;
  _Atomic uint64_t object; // the address of its descriptor on the GPU
};

plugin_error amdgpu_image_accepted(const struct amdgpu_agent *agent, const void *bytes,
                                   size_t size);
plugin_error amdgpu_image_load(const struct amdgpu_agent *agent, const void *bytes, size_t size,
                               struct amdgpu_image **loaded);
// The code stays on a GPU that is not idle, as after a fault.
void amdgpu_image_unload(struct amdgpu_image *image, bool is_idle);
void *amdgpu_image_find_global(const struct amdgpu_image *image, const char *name);
plugin_error amdgpu_image_find_kernel(struct amdgpu_image *image, const char *name,
                                      struct amdgpu_kernel **kernel,
                                      struct kernel_properties *properties);
