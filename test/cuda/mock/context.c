// Primary contexts, and what each thread has made current.
#include "device.h"

enum { USUAL_STACK_BYTES = 1024, MAX_STACK_BYTES = 512 << 10 };

static _Thread_local CUcontext current;
static _Thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUcontext current_context(const char *function) {
  REQUIRE(current && current->references, "%s is called with no live context current", function);
  return current;
}

void require_relaxed_capture(const char *function) {
  REQUIRE(capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED,
          "%s would spoil another thread's capture of a graph", function);
}

void *object_create(CUcontext context, size_t size, int *count) {
  struct object *object = new_record(size);
  object->context = context;
  context->objects++;
  ++*count;
  return object;
}

CUresult object_destroy(struct object *object, CUcontext context, const char *kind, int *count) {
  object_require(object, context, kind);
  object->context->objects--;
  object->context = NULL;
  --*count;
  return CUDA_SUCCESS;
}

void object_require(const struct object *object, CUcontext context, const char *kind) {
  REQUIRE(object && object->context, "%p is not a live %s", (void *)object, kind);
  REQUIRE(!context || object->context == context, "the %s is of GPU %d, but GPU %d is current",
          kind, object->context->number, context->number);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  CUcontext context = *pctx = gpu_at(dev);
  if (context->references++ == 0) {
    context->stack_bytes = USUAL_STACK_BYTES;
    counts.contexts++;
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  ENTER();
  CUcontext context = gpu_at(dev);
  REQUIRE(context->references > 0, "a context is released more often than it was retained");
  if (--context->references)
    return CUDA_SUCCESS;
  // The program may hold the context too, and would then keep these for ever.
  REQUIRE(context->objects == 0 || context->fault, "a context is released with %d objects left",
          context->objects);
  counts.contexts--;
  int gpu_count = 0;
  cuDeviceGetCount(&gpu_count);
  for (int number = 0; number < gpu_count; number++)
    gpu_at(number)->enabled_peers &= number == dev ? 0 : ~context->bit;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
  ENTER();
  *pctx = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  ENTER();
  current = ctx;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode previous = capture_mode;
  capture_mode = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  REQUIRE(limit == CU_LIMIT_STACK_SIZE || limit == CU_LIMIT_MALLOC_HEAP_SIZE,
          "limit %d is not modelled", limit);
  if (limit == CU_LIMIT_STACK_SIZE && value > MAX_STACK_BYTES)
    return CUDA_ERROR_INVALID_VALUE;
  if (limit == CU_LIMIT_STACK_SIZE)
    context->stack_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  REQUIRE(limit == CU_LIMIT_STACK_SIZE, "limit %d is not modelled", limit);
  *pvalue = context->stack_bytes;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev) {
  ENTER();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  *canAccessPeer = dev != peerDev && gpu_at(dev)->has_peers && gpu_at(peerDev)->has_peers;
  return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_TOO_MANY_PEERS);
  REQUIRE(Flags == 0 && peerContext != context && peerContext->references,
          "peer access needs another live context, and no flags");
  REQUIRE(context->has_peers && peerContext->has_peers, "these GPUs cannot be peers");
  if (context->enabled_peers & peerContext->bit)
    return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  context->enabled_peers |= peerContext->bit;
  return CUDA_SUCCESS;
}
