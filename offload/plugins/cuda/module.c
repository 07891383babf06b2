#include "cuda/module.h"

#include "base/basics.h"
#include "cuda/records.h"
#include "cuda/stack.h"
#include "cuda/structors.h"
#include "elf_image.h"
#include "tomte_link.h"

#include <stdlib.h>
#include <string.h>

struct cuda_module {
  CUmodule handle;
  CUdeviceptr constructors, destructors;
  bool prints;
  _Atomic(struct cuda_kernel *) kernels;
};

plugin_error cuda_attribute(CUdevice device, CUdevice_attribute attribute, int *value) {
  return CUDA(cuDeviceGetAttribute, value, attribute, device);
}

// Such as sm_90a. Before CUDA 13 a flag in the header says so.
static bool is_for_one_architecture(const struct elf_image *elf, bool has_moved_flags) {
  enum { OLD_FLAG = 0x800, MOVED_FLAG = 0x8, COMPAT_ATTRIBUTE = 9 };
  return elf->header.e_flags & (has_moved_flags ? MOVED_FLAG : OLD_FLAG) ||
         records_largest(elf, SECTION_COMPAT, COMPAT_ATTRIBUTE);
}

// Any other cubin runs on its own major version of the architecture, from its minor version up.
plugin_error cuda_accepts(int index, const void *image, size_t size) {
  enum { FIRST_ABI_WITH_MOVED_FLAGS = 8 };
  struct elf_image elf;
  if (!elf_open(&elf, image, size))
    return "its image is not a cubin";
  bool moved = elf.header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_MOVED_FLAGS;
  int built_for = (int)(elf.header.e_flags >> (moved ? 8 : 0) & 0xff);
  bool is_exact = is_for_one_architecture(&elf, moved);
  CUdevice device;
  int major;
  int minor;
  TRY(CUDA(cuDeviceGet, &device, index));
  TRY(cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major));
  TRY(cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor));
  if (built_for / 10 == major && (is_exact ? built_for % 10 == minor : built_for % 10 <= minor))
    return NULL;
  return plugin_fail("it was built for sm_%d%s, and needs --offload-arch=sm_%d%d", built_for,
                     is_exact ? "a" : "", major, minor);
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
  CUmodule handle;
  TRY(CUDA(cuModuleLoadData, &handle, image));
  struct cuda_module *module = host_allocate_zeroed(1, sizeof *module);
  module->handle = handle;
  if (!((struct cuda_device *)device)->has_chosen_stack)
    stack_make_room_for(&elf);
  module->prints = memmem(image, size, "vprintf", sizeof "vprintf") != NULL;
  plugin_error error = structors_list(module->handle, &elf, "init", &module->constructors);
  if (error || (error = structors_list(module->handle, &elf, "fini", &module->destructors))) {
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
  // The driver may load the module only now, and run out of memory. The variable is not absent.
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_FOUND)
    tomte_link_fatal(NULL, "cannot find the device's %s: %s", name,
                     driver_error("cuModuleGetGlobal", result));
  return result == CUDA_SUCCESS ? (void *)address : NULL;
}

static plugin_error describe_kernel(const struct cuda_device *device, CUfunction function,
                                    struct kernel_properties *properties) {
  int threads;
  int registers;
  int static_shared;
  int shared;
  TRY(CUDA(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  TRY(CUDA(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
  TRY(CUDA(cuFuncGetAttribute, &static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
  TRY(cuda_attribute(device->handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                     &shared));
  *properties = (struct kernel_properties){threads, registers, static_shared};
  // Without this a launch may ask for only 48 KiB.
  return CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              shared - static_shared);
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
  TRY(describe_kernel((struct cuda_device *)device, function, properties));
  struct cuda_kernel *found = host_allocate(sizeof *found);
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
