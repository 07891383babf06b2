// The mock's checks can fail: each mistake below must end its process with the words beside it.
// RUN: %clang -I%S/mock -isystem %build/test/cuda/include %s %build/test/cuda/libcuda.so -o %t
// RUN: ulimit -c 0; env CUDA_MOCK_GPUS=sm_90,sm_90:no-memory-operations:no-concurrent-managed %run
#include "cuda_mock.h"
#include "mistakes.h"

#include <cuda.h>

#define OK(call) CHECK_EQUAL(call, CUDA_SUCCESS)

static CUcontext contexts[2];
static CUstream stream;
static CUevent event;
static CUdeviceptr on_device;
static void *pinned;
static char pageable[64];

static void use_gpu(int number) {
  OK(cuDevicePrimaryCtxRetain(&contexts[number], number));
  OK(cuCtxSetCurrent(contexts[number]));
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

static void prepare(void) {
  OK(cuInit(0));
  OK(cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED}));
  use_gpu(0);
  OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  OK(cuMemAlloc(&on_device, 64));
  OK(cuMemHostAlloc(&pinned, 64, 0));
}

static void raise_flag(void *flag) { *(_Atomic int *)flag = 1; }

// The kernel is over, but no call to the driver has said so.
static volatile char *await_kernel_on_managed_memory(void) {
  use_gpu(1);
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr managed;
  OK(cuMemAllocManaged(&managed, 64, CU_MEM_ATTACH_GLOBAL));
  OK(cuModuleLoadData(&module, ".entry tomte_copy("));
  OK(cuModuleGetFunction(&kernel, module, "tomte_copy"));
  CUdeviceptr words[1 + 8 * 6] = {0, managed, managed, 1, 1}; // no list, and then eight pieces
  void *parameters[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, words, CU_LAUNCH_PARAM_BUFFER_SIZE,
                        &(size_t){sizeof words}, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, parameters));
  static _Atomic int is_over;
  OK(cuLaunchHostFunc(stream, raise_flag, (void *)&is_over));
  while (!is_over)
    usleep(100);
  return (char *)managed;
}

static void check_contexts(void) {
  CUstream first;
  CAUGHT("no live context", cuCtxSetCurrent(NULL), cuMemAlloc(&on_device, 8));
  CAUGHT("the stream is of GPU 0, but GPU 1", first = stream, use_gpu(1), cuStreamQuery(first));
  CAUGHT("the event is of GPU 0", use_gpu(1), cuEventRecord(event, stream));
  CAUGHT("4 objects left", cuDevicePrimaryCtxRelease(0));
  CAUGHT("capture of a graph",
         cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_GLOBAL}),
         cuStreamQuery(stream));
}

static void check_memory(void) {
  CAUGHT("out of the reach of GPU 1", use_gpu(1), cuMemsetD8Async(on_device, 0, 8, stream));
  CAUGHT("out of the reach of GPU 1", use_gpu(1), cuMemAlloc(&on_device, 8),
         cuMemcpyHtoDAsync(on_device, pinned, 8, stream));
  CAUGHT("not memory that the runtime knows", cuMemcpyHtoDAsync(on_device, pageable, 8, stream));
  CAUGHT("passes the end", cuMemcpyDtoHAsync(pinned, on_device + 60, 8, stream));
  CAUGHT("while pending work uses it", cuda_mock_hold(true),
         cuMemsetD8Async(on_device, 0, 8, stream), cuMemFree(on_device));
  CAUGHT("while pending work uses it", cuda_mock_hold(true), cuMemHostRegister(pageable, 8, 0),
         cuMemcpyHtoDAsync(on_device, pageable, 8, stream), cuMemHostUnregister(pageable));
  ENDS_WITH(SIGSEGV, "", cuMemsetD8Async(on_device, 0, 8, stream), cuStreamSynchronize(stream),
            *(volatile char *)on_device = 1);
  ENDS_WITH(SIGSEGV, "", *await_kernel_on_managed_memory() = 1);
  volatile char *managed;
  ENDS_WITH(0, "", managed = await_kernel_on_managed_memory(), cuStreamSynchronize(stream),
            *managed = 1);
}

static void check_streams(void) {
  CAUGHT("before it has been recorded", cuStreamWaitEvent(stream, event, 0));
  CAUGHT("not a live event", cuEventDestroy(event), cuEventRecord(event, stream));
  CAUGHT("default stream", cuMemsetD8Async(on_device, 0, 8, NULL));
  CAUGHT("no stream memory operations", use_gpu(1),
         cuStreamWriteValue64(stream, (CUdeviceptr)pinned, 1, 0));
}

static void check_graphs(void) {
  CUgraph graph;
  CUgraphExec executable;
  CUgraphNode node = NULL;
  CUDA_KERNEL_NODE_PARAMS launch = {0};
#define MAKE_GRAPH cuGraphCreate(&graph, 0), cuGraphInstantiateWithFlags(&executable, graph, 0)
  CAUGHT("the two could overlap", MAKE_GRAPH,
         cuGraphAddKernelNode(&node, graph, &node, 1, &launch));
  CAUGHT("not one that the graph was made from", MAKE_GRAPH,
         cuGraphExecKernelNodeSetParams(executable, node, &launch));
  CAUGHT("not a live graph", MAKE_GRAPH, cuGraphDestroy(graph),
         cuGraphExecKernelNodeSetParams(executable, node, &launch));
  CAUGHT("graph is of GPU 0", MAKE_GRAPH, use_gpu(1), cuGraphLaunch(executable, stream));
}

int main(void) {
  check_contexts();
  check_memory();
  check_streams();
  check_graphs();
}
