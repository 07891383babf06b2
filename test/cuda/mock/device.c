#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char mock_name[] = "CUDA";
struct cuda_mock_counts counts;

static struct CUctx_st gpus[MAX_GPUS];
static int gpu_count;
static CUresult state = CUDA_ERROR_NOT_INITIALIZED;

CUresult driver_state(void) { return state; }

CUcontext gpu_at(CUdevice number) {
  REQUIRE(number >= 0 && number < gpu_count, "there is no device %d", number);
  return &gpus[number];
}

struct cuda_mock_counts cuda_mock_counts(void) {
  LOCK();
  return counts;
}

static void add_gpu(const char *text) {
  REQUIRE(gpu_count < MAX_GPUS && strncmp(text, "sm_", 3) == 0, "cannot model the GPU %s", text);
  gpus[gpu_count] = (struct CUctx_st){
      .number = gpu_count,
      .bit = 1U << gpu_count,
      .architecture = atoi(text + 3),
      .has_memory_operations = !strstr(text, ":no-memory-operations"),
      .has_concurrent_managed = !strstr(text, ":no-concurrent-managed"),
      .reads_pageable_memory = strstr(text, ":pageable"),
      .has_peers = !strstr(text, ":no-peers"),
      .memory_bytes = strstr(text, ":small") ? (size_t)48 << 20 : (size_t)16 << 30};
  gpu_count++;
}

static void shut_down(void) {
  LOCK();
  state = CUDA_ERROR_DEINITIALIZED;
}

static void lose_in_child(void) {
  mock_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  state = CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuInit(unsigned flags) {
  LOCK();
  REQUIRE(flags == 0, "cuInit takes no flags");
  if (gpu_count)
    return state;
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible && !*visible)
    return CUDA_ERROR_NO_DEVICE;
  char *list = strdupa(mock_setting("GPUS") ?: "sm_90");
  for (const char *text; (text = strsep(&list, ","));)
    add_gpu(text);
  atexit(shut_down);
  pthread_atfork(NULL, NULL, lose_in_child);
  return state = CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  *count = gpu_count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  *device = gpu_at(ordinal)->number;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  snprintf(name, len, "Mock GPU %d", gpu_at(dev)->number);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  for (size_t index = 0; index < sizeof uuid->bytes; index++)
    uuid->bytes[index] = (char)(16 * index + gpu_at(dev)->number);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  *bytes = gpu_at(dev)->memory_bytes;
  return CUDA_SUCCESS;
}

static int attribute_of(CUcontext gpu, CUdevice_attribute attribute) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
  case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
  case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    return true;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
    return gpu->reads_pageable_memory;
  case CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS:
    return gpu->has_memory_operations;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    return gpu->has_concurrent_managed;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return gpu->architecture / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return gpu->architecture % 10;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return MAX_SHARED;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 132;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    return 2048;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
    return 1980000;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return 32;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return MAX_THREADS;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    return INT32_MAX;
  default:
    breach("device attribute %d is not modelled", attribute);
  }
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  *pi = attribute_of(gpu_at(dev), attrib);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
  switch (error) {
#define NAME(name)                                                                                 \
  case name:                                                                                       \
    *pStr = #name;                                                                                 \
    return CUDA_SUCCESS
    NAME(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    NAME(CUDA_ERROR_ILLEGAL_ADDRESS);
    NAME(CUDA_ERROR_INVALID_VALUE);
    NAME(CUDA_ERROR_NO_BINARY_FOR_GPU);
    NAME(CUDA_ERROR_NO_DEVICE);
    NAME(CUDA_ERROR_OUT_OF_MEMORY);
    NAME(CUDA_ERROR_UNKNOWN);
#undef NAME
  default:
    *pStr = NULL;
    return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
  CUresult result = cuGetErrorName(error, pStr);
  if (result == CUDA_SUCCESS)
    *pStr = "from the mock";
  return result;
}
