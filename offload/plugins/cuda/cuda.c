// NVIDIA GPUs through the CUDA Driver API: devices and their memory.
#include "base/basics.h"
#include "cuda/copy_kernel.h"
#include "cuda/delay.h"
#include "cuda/module.h"
#include "cuda/other_users.h"
#include "cuda/stamp.h"
#include "cuda/stream.h"

#include <elf.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STREAMS = 32, VENDOR_NVIDIA = 11 };

static plugin_error count_devices(int *count) {
  plugin_error error = driver_start();
  return error ? error : CUDA(cuDeviceGetCount, count);
}

// As nvidia-smi prints it.
static plugin_error describe_uid(CUdevice device, char *uid) {
  CUuuid uuid;
  TRY(CUDA(cuDeviceGetUuid_v2, &uuid, device));
  uid = stpcpy(uid, "GPU");
  for (size_t index = 0; index < sizeof uuid.bytes; index++) {
    bool starts_group = index == 0 || (index >= 4 && index <= 10 && index % 2 == 0);
    uid += sprintf(uid, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.bytes[index]);
  }
  return NULL;
}

// clang-format off
#define ATTRIBUTES(X) \
  X(UNIFIED_ADDRESSING) X(CAN_USE_64_BIT_STREAM_MEM_OPS) X(CONCURRENT_MANAGED_ACCESS) \
  X(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) X(MULTIPROCESSOR_COUNT) X(WARP_SIZE) \
  X(MAX_THREADS_PER_BLOCK) X(MAX_GRID_DIM_X) X(PAGEABLE_MEMORY_ACCESS) X(HOST_REGISTER_SUPPORTED) \
  X(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) X(COMPUTE_CAPABILITY_MAJOR) \
  X(COMPUTE_CAPABILITY_MINOR) X(MAX_THREADS_PER_MULTIPROCESSOR)
// clang-format on

static plugin_error describe(int index, struct device_properties *properties) {
  CUdevice device;
  TRY(CUDA(cuDeviceGet, &device, index));
#define ASK(name)                                                                                  \
  int name;                                                                                        \
  TRY(cuda_attribute(device, CU_DEVICE_ATTRIBUTE_##name, &(name)));
  ATTRIBUTES(ASK)
#undef ASK
  if (!UNIFIED_ADDRESSING)
    return "the GPU lacks unified addressing";
  *properties = (struct device_properties){
      .shared_bytes_per_team = MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
      .clock_hertz = 1000000000,
      .multiprocessors = MULTIPROCESSOR_COUNT,
      .threads_per_multiprocessor = MAX_THREADS_PER_MULTIPROCESSOR,
      .warp_size = WARP_SIZE,
      .max_threads = MAX_THREADS_PER_BLOCK,
      .max_teams = MAX_GRID_DIM_X,
      .max_queues = STREAMS,
      .reads_host_memory = PAGEABLE_MEMORY_ACCESS,
      .reads_registered_memory = HOST_REGISTER_SUPPORTED && CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
      .takes_shared_memory_from_host = !CONCURRENT_MANAGED_ACCESS,
      .has_only_light_marks = !CAN_USE_64_BIT_STREAM_MEM_OPS || !CONCURRENT_MANAGED_ACCESS};
  (void)snprintf(properties->architecture, sizeof properties->architecture, "sm_%d%d",
                 COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR);
  TRY(describe_uid(device, properties->uid));
  TRY(CUDA(cuDeviceGetName, properties->name, sizeof properties->name, device));
  return CUDA(cuDeviceTotalMem, &properties->memory_bytes, device);
}

static void close_device(struct plugin_device *handle) {
  struct cuda_device *device = (struct cuda_device *)handle;
  cuda_release_anchor(device);
  cuda_release_delay(device);
  copy_kernel_unload(device);
  driver.cuDevicePrimaryCtxRelease(device->handle);
  free(device);
}

// The heap is that of the driver's own malloc, which LLVM's device runtime uses.
static plugin_error set_limits(struct cuda_device *device, const struct device_options *options) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  device->has_chosen_stack = options->stack_bytes != 0;
  plugin_error error =
      options->stack_bytes ? CUDA(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, options->stack_bytes) : NULL;
  if (!error && options->heap_bytes)
    error = CUDA(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, options->heap_bytes);
  return error;
}

static plugin_error open_device(int index, const struct device_options *options,
                                struct plugin_device **handle) {
  static _Atomic uint64_t openings;
  struct device_properties properties;
  TRY(describe(index, &properties));
  struct cuda_device opened = {
      .has_prompt_marks = !properties.has_only_light_marks,
      .opening = 1 + atomic_fetch_add_explicit(&openings, 1, memory_order_relaxed)};
  TRY(CUDA(cuDeviceGet, &opened.handle, index));
  TRY(CUDA(cuDevicePrimaryCtxRetain, &opened.context, opened.handle));
  struct cuda_device *device = host_duplicate(&opened, sizeof opened);
  *handle = (struct plugin_device *)device;
  plugin_error error = set_limits(device, options);
  if (error)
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

// Without direct access the driver still copies between the two, through host memory of its own.
static bool connect_to_peer(struct plugin_device *handle, struct plugin_device *peer_handle,
                            const void *from) {
  (void)from;
  struct cuda_device *device = (struct cuda_device *)handle;
  const struct cuda_device *peer = (struct cuda_device *)peer_handle;
  _Atomic uint64_t *connected = &device->connected[peer->handle % MOST_PEERS];
  if (atomic_exchange_explicit(connected, peer->opening, memory_order_relaxed) == peer->opening)
    return true;
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  int is_possible;
  if (!CUDA(cuDeviceCanAccessPeer, &is_possible, device->handle, peer->handle) && is_possible)
    driver.cuCtxEnablePeerAccess(peer->context, 0);
  return true;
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

static plugin_error cycle_rate(struct plugin_device *handle, double *hertz) {
  int kilohertz;
  TRY(cuda_attribute(((struct cuda_device *)handle)->handle, CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
                     &kilohertz));
  *hertz = 1e3 * kilohertz;
  return NULL;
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
    .expect_use = driver_expect_use,
    .may_have_other_users = cuda_may_have_other_users,
    .count_devices = count_devices,
    .describe = describe,
    .accepts = cuda_accepts,
    .distance = cuda_distance,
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
    .connect = connect_to_peer,
    .pin = pin,
    .unpin = unpin,
    .create_queue = cuda_create_queue,
    .destroy_queue = cuda_destroy_queue,
    .copy = cuda_copy,
    .copy_list = cuda_copy_list,
    .fill = cuda_fill,
    .launch = cuda_launch,
    .launch_several = cuda_launch_several,
    .forget_launches = cuda_forget_launches,
    .mark = cuda_mark,
    .mark_lightly = cuda_mark_lightly,
    .inquire = cuda_inquire,
    .reached = cuda_reached,
    .follow = cuda_follow,
    .check = cuda_check,
    .stamp = cuda_stamp,
    .prepare_close_stamps = cuda_prepare_delay,
    .stamp_closely = cuda_stamp_closely,
    .read_stamps = cuda_read_stamps,
    .cycle_rate = cycle_rate,
    .native_handles = native_handles,
    .native_queue = cuda_native_queue,
};
