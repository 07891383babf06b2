#include "cuda/module.h"

#include "cuda/stack.h"
#include "cuda/structors.h"
#include "elf_image.h"

#include <stdlib.h>
#include <string.h>

struct cuda_module {
  CUmodule handle;
  CUdeviceptr constructors, destructors;
  bool prints;
  _Atomic(struct cuda_kernel *) kernels;
};

int cuda_attribute(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  driver.cuDeviceGetAttribute(&value, attribute, device);
  return value;
}

// A cubin runs on its own major version of the architecture, from its minor version up.
plugin_error cuda_accepts(int index, const void *image, size_t size) {
  enum { FIRST_ABI_WITH_MOVED_FLAGS = 8 };
  struct elf_image elf;
  if (!elf_open(&elf, image, size))
    return "its image is not a cubin";
  bool moved = elf.header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_MOVED_FLAGS;
  int built_for = (int)(elf.header.e_flags >> (moved ? 8 : 0) & 0xff);
  CUdevice device;
  plugin_error error = CUDA(cuDeviceGet, &device, index);
  if (error)
    return error;
  int major = cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  int minor = cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (built_for / 10 == major && built_for % 10 <= minor)
    return NULL;
  return plugin_fail("it was built for sm_%d, and needs --offload-arch=sm_%d%d", built_for, major,
                     minor);
}

void cuda_unload_image(struct plugin_device *device, struct plugin_image *image) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  struct cuda_module *module = (struct cuda_module *)image;
  for (struct cuda_kernel *kernel = module->kernels, *next; kernel; kernel = next) {
    next = kernel->next;
    free(kernel);
  }
  driver.cuMemFree(module->constructors);
  driver.cuMemFree(module->destructors);
  driver.cuModuleUnload(module->handle);
  free(module);
}

plugin_error cuda_load_image(struct plugin_device *device, const void *image, size_t size,
                             struct plugin_image **loaded) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  struct elf_image elf;
  (void)elf_open(&elf, image, size);
  struct cuda_module *module = calloc(1, sizeof *module);
  plugin_error error =
      module ? CUDA(cuModuleLoadData, &module->handle, image) : "out of host memory";
  if (error) {
    free(module);
    return error;
  }
  if (!((struct cuda_device *)device)->has_chosen_stack)
    stack_make_room_for(&elf);
  module->prints = memmem(image, size, "vprintf", sizeof "vprintf") != NULL;
  if ((error = structors_list(module->handle, &elf, "init", &module->constructors)) ||
      (error = structors_list(module->handle, &elf, "fini", &module->destructors))) {
    cuda_unload_image(device, (struct plugin_image *)module);
    return error;
  }
  *loaded = (struct plugin_image *)module;
  return NULL;
}

void *cuda_find_global(struct plugin_device *device, struct plugin_image *image, const char *name) {
  IN_CONTEXT(device);
  CUdeviceptr address;
  CUresult result =
      driver.cuModuleGetGlobal(&address, NULL, ((struct cuda_module *)image)->handle, name);
  return result == CUDA_SUCCESS ? (void *)address : NULL;
}

static int function_attribute(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  driver.cuFuncGetAttribute(&value, attribute, function);
  return value;
}

plugin_error cuda_find_kernel(struct plugin_device *device, struct plugin_image *image,
                              const char *name, struct plugin_kernel **kernel,
                              struct kernel_properties *properties) {
  IN_CONTEXT(device);
  struct cuda_module *module = (struct cuda_module *)image;
  CUfunction function;
  *kernel = NULL;
  CUresult result = driver.cuModuleGetFunction(&function, module->handle, name);
  if (result != CUDA_SUCCESS)
    return result == CUDA_ERROR_NOT_FOUND ? NULL : driver_error("cuModuleGetFunction", result);
  int static_shared = function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  *properties = (struct kernel_properties){
      .max_threads = function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .registers = function_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
      .static_shared_bytes = static_shared};
  // Without this a launch may ask for only 48 KiB.
  int shared = cuda_attribute(((struct cuda_device *)device)->handle,
                              CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  plugin_error error =
      CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           shared - static_shared);
  struct cuda_kernel *found = error ? NULL : malloc(sizeof *found);
  if (!found)
    return error ? error : "out of host memory";
  *found = (struct cuda_kernel){function, module->prints, NULL};
  found->next = atomic_exchange_explicit(&module->kernels, found, memory_order_relaxed);
  *kernel = (struct plugin_kernel *)found;
  return NULL;
}

uint32_t cuda_resident_teams(struct plugin_device *device, struct plugin_kernel *kernel,
                             uint32_t threads, uint32_t dynamic_shared_bytes) {
  IN_CONTEXT(device);
  int teams = 0;
  driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
      &teams, ((struct cuda_kernel *)kernel)->function, (int)threads, dynamic_shared_bytes);
  return teams > 1 ? teams : 1;
}
