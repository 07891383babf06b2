// The CUDA driver, opened on demand.
#pragma once

#include "plugin.h"

#include <cuda.h>

#if CUDA_VERSION < 12000
#error "Tomte needs the cuda.h of CUDA 12.0 or later: CUDA 11 names other stream memory operations"
#endif

// Its second version would need a driver of CUDA 12.8.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

// cuda.h turns some of these names into versioned ones, here and in every call.
// clang-format off
#define DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
  X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) \
  X(cuDevicePrimaryCtxRelease) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxSetLimit) \
  X(cuCtxGetLimit) \
  X(cuLinkCreate) X(cuLinkAddData) X(cuLinkComplete) X(cuLinkDestroy) \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetGlobal) X(cuModuleGetFunction) \
  X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuMemAlloc) X(cuMemAllocManaged) X(cuMemHostAlloc) X(cuMemFree) X(cuMemFreeHost) \
  X(cuMemHostRegister) X(cuMemHostUnregister) X(cuPointerGetAttributes) X(cuMemcpyHtoD) \
  X(cuMemcpyDtoH) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) \
  X(cuMemcpy2DAsync) X(cuMemsetD8Async) X(cuLaunchKernel) X(cuStreamCreate) X(cuStreamDestroy) \
  X(cuStreamQuery) X(cuStreamSynchronize) X(cuStreamWriteValue64) X(cuStreamWaitEvent) \
  X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) X(cuEventDestroy) \
  X(cuEventElapsedTime) X(cuEventQuery) X(cuThreadExchangeStreamCaptureMode) \
  X(cuDeviceGetUuid_v2) X(cuDeviceCanAccessPeer) X(cuCtxEnablePeerAccess) X(cuMemcpyPeerAsync) \
  X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphAddKernelNode) X(cuGraphInstantiateWithFlags) \
  X(cuGraphExecKernelNodeSetParams) X(cuGraphExecDestroy) X(cuGraphLaunch)
// clang-format on

#define DRIVER_FIELD(name) __typeof__(name) *name;
extern struct driver {
  DRIVER_FUNCTIONS(DRIVER_FIELD)
} driver;
#undef DRIVER_FIELD

// Loads the library, but does not start the driver.
void driver_expect_use(void);
plugin_error driver_start(void);
plugin_error driver_error(const char *call, CUresult result);

// Calls a driver function, and gives a plugin_error.
#define CUDA(name, ...) driver_check(#name, driver.name(__VA_ARGS__))
static inline plugin_error driver_check(const char *call, CUresult result) {
  return result == CUDA_SUCCESS ? NULL : driver_error(call, result);
}

enum { MOST_PEERS = 64 };

struct cuda_kernel {
  CUfunction function;
  bool prints; // its module may
  struct cuda_kernel *next;
};

struct cuda_device {
  CUdevice handle;
  CUcontext context; // the primary one, which the program's own CUDA code uses too
  CUmodule copy_module;
  struct cuda_kernel copy_kernel; // its function may be NULL
  bool has_chosen_stack;          // by LIBOMPTARGET_STACK_SIZE
  bool has_prompt_marks;          // see marks.h
  uint64_t opening;               // counts the openings of all devices, from 1
  // The size of a thread's stack, or 0 if the driver knows what every kernel needs.
  _Atomic size_t growing_stack_bytes;
  // For each peer, its `opening` when this device was last given access to it.
  _Atomic uint64_t connected[MOST_PEERS];
  struct cuda_anchor {
    CUstream stream;
    CUevent event;
    int64_t time_ns;
  } anchor; // see stamp.c
  struct cuda_delay {
    CUmodule module;
    CUfunction kernel;
    int64_t kernel_excess_ns, engine_excess_ns;
  } delay; // see delay.c
};

// Makes the device's context current, and returns what driver_leave must restore. A thread that
// had none keeps ours, as it would with CUDA's own runtime.
static inline CUcontext driver_enter(const struct cuda_device *device) {
  CUcontext previous = NULL;
  driver.cuCtxGetCurrent(&previous);
  if (previous == device->context)
    return NULL;
  driver.cuCtxSetCurrent(device->context);
  return previous;
}

// For assertions.
static inline bool driver_is_current(const struct cuda_device *device) {
  CUcontext current = NULL;
  return driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS || current == device->context;
}

static inline void driver_leave(CUcontext *previous) {
  if (*previous)
    driver.cuCtxSetCurrent(*previous);
}

// Until the end of the block.
#define IN_CONTEXT(device)                                                                         \
  __attribute__((cleanup(driver_leave), unused)) CUcontext previous_context =                      \
      driver_enter((const struct cuda_device *)(device))

static inline CUstreamCaptureMode driver_swap_capture_mode(const CUstreamCaptureMode *wanted) {
  CUstreamCaptureMode mode = *wanted;
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

// While the program captures a graph from a stream of its own, calls that allocate or synchronise
// fail on every thread and spoil the capture. This lifts that rule until the end of the block.
#define BESIDE_CAPTURES()                                                                          \
  __attribute__((cleanup(driver_swap_capture_mode), unused)) CUstreamCaptureMode previous_mode =   \
      driver_swap_capture_mode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED})
