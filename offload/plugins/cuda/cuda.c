// NVIDIA GPUs through the CUDA Driver API: devices and their memory.
#include "cuda/copy_kernel.h"
#include "cuda/module.h"
#include "cuda/stamp.h"
#include "cuda/stream.h"

#include <elf.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { STREAMS = 32, VENDOR_NVIDIA = 11 };

static plugin_error count_devices(int *count) {
  plugin_error error = driver_start();
  return error ? error : CUDA(cuDeviceGetCount, count);
}

static plugin_error describe(int index, struct device_properties *properties) {
  CUdevice device;
  plugin_error error = CUDA(cuDeviceGet, &device, index);
  if (error)
    return error;
#define ATTRIBUTE(name) cuda_attribute(device, CU_DEVICE_ATTRIBUTE_##name)
  if (!ATTRIBUTE(UNIFIED_ADDRESSING) || !ATTRIBUTE(CAN_USE_64_BIT_STREAM_MEM_OPS))
    return "the GPU or its driver lacks unified addressing or 64-bit stream memory operations";
  *properties = (struct device_properties){.shared_bytes_per_team =
                                               ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                                           .clock_hertz = 1000000000,
                                           .multiprocessors = ATTRIBUTE(MULTIPROCESSOR_COUNT),
                                           .warp_size = ATTRIBUTE(WARP_SIZE),
                                           .max_threads = ATTRIBUTE(MAX_THREADS_PER_BLOCK),
                                           .max_teams = ATTRIBUTE(MAX_GRID_DIM_X),
                                           .max_queues = STREAMS,
                                           .reads_host_memory = ATTRIBUTE(PAGEABLE_MEMORY_ACCESS)};
  properties->reads_registered_memory =
      ATTRIBUTE(HOST_REGISTER_SUPPORTED) && ATTRIBUTE(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
  (void)snprintf(properties->architecture, sizeof properties->architecture, "sm_%d%d",
                 ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR), ATTRIBUTE(COMPUTE_CAPABILITY_MINOR));
#undef ATTRIBUTE
  error = CUDA(cuDeviceGetName, properties->name, sizeof properties->name, device);
  return error ? error : CUDA(cuDeviceTotalMem, &properties->memory_bytes, device);
}

static void close_device(struct plugin_device *handle) {
  struct cuda_device *device = (struct cuda_device *)handle;
  cuda_release_anchor(device);
  copy_kernel_unload(device);
  driver.cuDevicePrimaryCtxRelease(device->handle);
  free(device);
}

// The heap is that of the driver's own malloc, which LLVM's device runtime uses.
static plugin_error set_limits(struct cuda_device *device, const struct device_options *options) {
  IN_CONTEXT(device);
  device->has_chosen_stack = options->stack_bytes != 0;
  plugin_error error =
      options->stack_bytes ? CUDA(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, options->stack_bytes) : NULL;
  if (!error && options->heap_bytes)
    error = CUDA(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, options->heap_bytes);
  return error;
}

static plugin_error open_device(int index, const struct device_options *options,
                                struct plugin_device **handle) {
  struct cuda_device *device = calloc(1, sizeof *device);
  plugin_error error = device ? CUDA(cuDeviceGet, &device->handle, index) : "out of host memory";
  if (error || (error = CUDA(cuDevicePrimaryCtxRetain, &device->context, device->handle))) {
    free(device);
    return error;
  }
  *handle = (struct plugin_device *)device;
  if ((error = set_limits(device, options)))
    close_device(*handle);
  else
    copy_kernel_load(device);
  return error;
}

static plugin_error allocate(struct plugin_device *device, enum memory_kind kind, size_t size,
                             void **address) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  CUdeviceptr pointer = 0;
  void *pinned = NULL;
  CUresult result;
  if (kind == MEMORY_PINNED)
    result =
        driver.cuMemHostAlloc(&pinned, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  else if (kind == MEMORY_SHARED)
    result = driver.cuMemAllocManaged(&pointer, size, CU_MEM_ATTACH_GLOBAL);
  else
    result = driver.cuMemAlloc(&pointer, size);
  *address = result != CUDA_SUCCESS ? NULL : kind == MEMORY_PINNED ? pinned : (void *)pointer;
  return result == CUDA_ERROR_OUT_OF_MEMORY ? NULL : driver_check("allocating", result);
}

static void release(struct plugin_device *device, enum memory_kind kind, void *address) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  if (kind == MEMORY_PINNED)
    driver.cuMemFreeHost(address);
  else
    driver.cuMemFree((CUdeviceptr)address);
}

// Managed memory counts too, since copies and kernels reach it.
static bool is_pinned(struct plugin_device *device, const void *address, size_t size) {
  IN_CONTEXT(device);
  CUpointer_attribute questions[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  unsigned type = 0;
  unsigned managed = 0;
  CUdeviceptr start = 0;
  size_t length = 0;
  void *answers[] = {&type, &managed, &start, &length};
  return driver.cuPointerGetAttributes(4, questions, answers, (CUdeviceptr)address) ==
             CUDA_SUCCESS &&
         (type == CU_MEMORYTYPE_HOST || managed) && start <= (CUdeviceptr)address &&
         (CUdeviceptr)address + size <= start + length;
}

static bool is_device_memory(struct plugin_device *device, const void *address) {
  IN_CONTEXT(device);
  CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                     CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0;
  unsigned managed = 0;
  void *answers[] = {&type, &managed};
  return driver.cuPointerGetAttributes(2, questions, answers, (CUdeviceptr)address) ==
             CUDA_SUCCESS &&
         type == CU_MEMORYTYPE_DEVICE && !managed;
}

static plugin_error pin(struct plugin_device *device, void *address, size_t size) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
  CUresult result = driver.cuMemHostRegister(address, size, flags);
  // The pages may hold constants.
  if (result != CUDA_SUCCESS &&
      driver.cuMemHostRegister(address, size, flags | CU_MEMHOSTREGISTER_READ_ONLY) == CUDA_SUCCESS)
    return NULL;
  return driver_check("cuMemHostRegister", result);
}

static void unpin(struct plugin_device *device, void *address) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  driver.cuMemHostUnregister(address);
}

static void native_handles(struct plugin_device *handle, void **native_device, void **context) {
  const struct cuda_device *device = (struct cuda_device *)handle;
  *native_device = (void *)(intptr_t)device->handle;
  *context = device->context;
}

const struct plugin cuda_plugin = {
    .name = "cuda",
    .elf_machine = EM_CUDA,
    .is_asynchronous = true,
    .has_separate_memory = true,
    .needs_staging = true,
    .is_lost_at_fork = true,
    .copies_rows = true,
    .constructor_kernel = CUDA_CONSTRUCTOR_KERNEL,
    .destructor_kernel = CUDA_DESTRUCTOR_KERNEL,
    // A driver's stream is a runtime's stream too, and this is the one that programs look for.
    .foreign_runtime = omp_ifr_cuda,
    .foreign_runtime_name = "cuda",
    .vendor = VENDOR_NVIDIA,
    .vendor_name = "nvidia",
    .expect_use = driver_preload,
    .count_devices = count_devices,
    .describe = describe,
    .accepts = cuda_accepts,
    .open = open_device,
    .close = close_device,
    .load_image = cuda_load_image,
    .unload_image = cuda_unload_image,
    .find_global = cuda_find_global,
    .find_kernel = cuda_find_kernel,
    .resident_teams = cuda_resident_teams,
    .allocate = allocate,
    .release = release,
    .is_pinned = is_pinned,
    .is_device_memory = is_device_memory,
    .pin = pin,
    .unpin = unpin,
    .create_queue = cuda_create_queue,
    .destroy_queue = cuda_destroy_queue,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .launch = cuda_launch,
    .mark = cuda_mark,
    .reached = cuda_reached,
    .follow = cuda_follow,
    .check = cuda_check,
    .stamp = cuda_stamp,
    .read_stamps = cuda_read_stamps,
    .native_handles = native_handles,
    .native_queue = cuda_native_queue,
};
