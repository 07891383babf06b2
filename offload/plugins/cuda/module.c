#include "cuda/module.h"

#include "base/basics.h"
#include "cuda/appendix.h"
#include "cuda/ptx_link.h"
#include "cuda/records.h"
#include "cuda/stack.h"
#include "cuda/structors.h"
#include "elf_image.h"
#include "tomte_link.h"

#include <limits.h>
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

// An architecture is a number such as 90, for sm_90.
struct target {
  int architecture;
  bool is_exact; // such as sm_90a
};

// Before CUDA 13 a flag in the header says whether it is exact.
static struct target target_of(const struct elf_image *elf) {
  enum { FIRST_ABI_WITH_MOVED_FLAGS = 8, OLD_FLAG = 0x800, MOVED_FLAG = 0x8, COMPAT_ATTRIBUTE = 9 };
  bool moved = elf->header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_MOVED_FLAGS;
  return (struct target){(int)(elf->header.e_flags >> (moved ? 8 : 0) & 0xff),
                         elf->header.e_flags & (moved ? MOVED_FLAG : OLD_FLAG) ||
                             records_largest(elf, SECTION_COMPAT, COMPAT_ATTRIBUTE)};
}

// Any other cubin runs on its own major version of the architecture, from its minor version up.
static bool runs_on(struct target target, int architecture) {
  if (target.is_exact)
    return target.architecture == architecture;
  return target.architecture / 10 == architecture / 10 && target.architecture <= architecture;
}

static plugin_error architecture_of(CUdevice device, int *architecture) {
  int major;
  int minor;
  TRY(cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major));
  TRY(cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor));
  *architecture = 10 * major + minor;
  return NULL;
}

static plugin_error measure_distance(int index, const void *image, size_t size,
                                     unsigned *distance) {
  struct elf_image elf;
  if (!elf_open(&elf, image, size))
    return ptx_link_suits(image, size) ? NULL : "its image is not a cubin";
  struct target target = target_of(&elf);
  CUdevice device;
  int architecture;
  TRY(CUDA(cuDeviceGet, &device, index));
  TRY(architecture_of(device, &architecture));
  if (runs_on(target, architecture))
    return NULL;
  if (target.architecture > architecture || !appendix_read(&elf).ptx)
    return plugin_fail("it was built for sm_%d%s, and needs --offload-arch=sm_%d",
                       target.architecture, target.is_exact ? "a" : "", architecture);
  *distance = architecture - target.architecture;
  return NULL;
}

plugin_error cuda_accepts(int index, const void *image, size_t size) {
  return measure_distance(index, image, size, &(unsigned){0});
}

unsigned cuda_distance(int index, const void *image, size_t size) {
  unsigned distance = 0;
  return measure_distance(index, image, size, &distance) ? UINT_MAX : distance;
}

// A failure for lack of memory is ignored, since kernels that need little stack can still run.
static void make_room_on_stacks(struct cuda_device *device, size_t wanted) {
  size_t present;
  if (driver.cuCtxGetLimit(&present, CU_LIMIT_STACK_SIZE) != CUDA_SUCCESS)
    return;
  if (!device->has_chosen_stack && present < wanted &&
      driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, wanted) == CUDA_SUCCESS)
    present = wanted;
  atomic_store_explicit(&device->growing_stack_bytes, present, memory_order_relaxed);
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

static struct cuda_module *new_module(CUmodule handle, const void *image, size_t size) {
  struct cuda_module *module = host_allocate_zeroed(1, sizeof *module);
  module->handle = handle;
  module->prints = memmem(image, size, "vprintf", strlen("vprintf")) != NULL;
  return module;
}

plugin_error cuda_load_image(struct plugin_device *device, const void *image, size_t size,
                             struct plugin_image **loaded) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  struct elf_image elf;
  CUmodule handle;
  if (!elf_open(&elf, image, size)) {
    TRY(ptx_link_load(image, size, &handle));
    *loaded = (struct plugin_image *)new_module(handle, image, size);
    return NULL;
  }
  struct appendix appendix = appendix_read(&elf);
  int architecture;
  TRY(architecture_of(((struct cuda_device *)device)->handle, &architecture));
  // The cubin's symbols describe its PTX too.
  bool runs = runs_on(target_of(&elf), architecture);
  TRY(!runs && appendix.needs_linking
          ? ptx_link_load(appendix.ptx, strlen(appendix.ptx) + 1, &handle)
          : CUDA(cuModuleLoadData, &handle, runs ? image : appendix.ptx));
  struct cuda_module *module = new_module(handle, image, size);
  size_t stack_bytes = appendix.stack_bytes ?: stack_bytes_to_reserve(&elf, false);
  if (stack_bytes)
    make_room_on_stacks((struct cuda_device *)device, stack_bytes);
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
  int local;
  int shared;
  TRY(CUDA(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  TRY(CUDA(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
  TRY(CUDA(cuFuncGetAttribute, &static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
  TRY(CUDA(cuFuncGetAttribute, &local, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function));
  TRY(cuda_attribute(device->handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                     &shared));
  *properties = (struct kernel_properties){threads, registers, static_shared, .local_bytes = local};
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
  properties->may_print = module->prints;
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
