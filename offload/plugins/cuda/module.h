// Cubins and their kernels. The functions are those of the plugin table.
#pragma once

#include "cuda/driver.h"

#include <stdatomic.h>

#define CUDA_CONSTRUCTOR_KERNEL "nvptx$device$init"
#define CUDA_DESTRUCTOR_KERNEL "nvptx$device$fini"

plugin_error cuda_accepts(int index, const void *image, size_t size);
unsigned cuda_distance(int index, const void *image, size_t size);
plugin_error cuda_load_image(struct plugin_device *device, const void *image, size_t size,
                             struct plugin_image **loaded);
void cuda_unload_image(struct plugin_device *device, struct plugin_image *image);
void *cuda_find_global(struct plugin_device *device, struct plugin_image *image, const char *name);
plugin_error cuda_find_kernel(struct plugin_device *device, struct plugin_image *image,
                              const char *name, struct plugin_kernel **kernel,
                              struct kernel_properties *properties);
uint32_t cuda_resident_teams(struct plugin_device *device, struct plugin_kernel *kernel,
                             uint32_t threads, uint32_t dynamic_shared_bytes);

plugin_error cuda_attribute(CUdevice device, CUdevice_attribute attribute, int *value);
