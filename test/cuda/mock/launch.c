// Checks a launch against the kernel that it names, and runs the kernel's twin.
#include "launch.h"

#include "copy.h"
#include "module.h"

#include <string.h>

enum { MAX_PARAMETER_BYTES = 32764, MAX_GRID_Y_AND_Z = 65535, MAX_BLOCK_Z = 64 };

struct launch {
  struct operation operation;
  CUfunction function;
  uint64_t arguments[];
};

static unsigned argument_count(CUfunction function) {
  return function->symbol->parameter_bytes / sizeof(uint64_t);
}

static void run_kernel(struct operation *operation) {
  const struct launch *launch = (struct launch *)operation;
  CUcontext gpu = operation->stream->gpu;
  CUfunction function = launch->function;
  blocks_reveal_all(gpu->bit | gpu->enabled_peers);
  if (function->environment && function->latest_kernel && *function->latest_kernel)
    **function->latest_kernel = function->environment;
  if (function->twin && fault_is_due("memory")) {
    gpu->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    return;
  }
  pthread_mutex_unlock(&mock_lock);
  if (function->twin)
    twin_run(function->twin, gpu->number, launch->arguments, argument_count(function));
  pthread_mutex_lock(&mock_lock);
  blocks_hide_after_work();
  function->module->launches--;
}

// Its parameters are a list in memory, or NULL and then the list itself. Block x copies piece x.
static void launch_copy_kernel(CUcontext context, CUstream stream, size_t count,
                               const void *const *parameters) {
  enum { NEAR_PIECES = 8 };
  const struct kernel_piece *list = parameters[0];
  REQUIRE(list || count <= NEAR_PIECES, "the copy kernel has too many pieces among its parameters");
  REQUIRE((uintptr_t)list % 16 == 0, "the copy kernel's list is unaligned");
  if (list)
    memory_for(context, list, count * sizeof *list, "the copy kernel's list");
  copy_add_for_kernel(context, stream, list ? list : (const void *)&parameters[1], count);
}

size_t launch_parameter_bytes(CUfunction function, void **extra) {
  size_t size = 0;
  if (extra) {
    REQUIRE(extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == CU_LAUNCH_PARAM_BUFFER_SIZE &&
                extra[4] == CU_LAUNCH_PARAM_END,
            "parameters are modelled only as a buffer and then its size");
    size = *(size_t *)extra[3];
  }
  REQUIRE(size == (size_t)function->symbol->parameter_bytes && size <= MAX_PARAMETER_BYTES,
          "%s takes %d bytes of parameters and was given %zu", function->symbol->name,
          function->symbol->parameter_bytes, size);
  return size;
}

static void launch_twin(CUcontext context, CUstream stream, CUfunction function,
                        const void *parameters) {
  size_t size = function->symbol->parameter_bytes;
  struct launch *launch = __builtin_alloca(sizeof *launch + size);
  *launch = (struct launch){{.run = run_kernel}, function};
  if (parameters)
    memcpy(launch->arguments, parameters, size);
  function->module->launches++;
  counts.kernels += function->twin != NULL;
  if (stream && function->module->cubin.prints)
    stream->printed = stream->added + 1;
  stream_add(context, stream, &launch->operation, sizeof *launch + size);
}

void launch_kernel(CUcontext context, CUstream stream, CUfunction function, unsigned blocks,
                   const void *parameters) {
  if (function->module->is_copy_kernel)
    launch_copy_kernel(context, stream, blocks, (const void *const *)parameters);
  else
    launch_twin(context, stream, function, parameters);
}

static size_t threads_in_block(const CUDA_KERNEL_NODE_PARAMS *launch) {
  return (size_t)launch->blockDimX * launch->blockDimY * launch->blockDimZ;
}

static size_t threads_in_grid(const CUDA_KERNEL_NODE_PARAMS *launch) {
  return threads_in_block(launch) * launch->gridDimX * launch->gridDimY * launch->gridDimZ;
}

bool launch_is_valid(CUcontext context, const CUDA_KERNEL_NODE_PARAMS *launch) {
  CUfunction function = launch->func;
  object_require(&function->module->object, context, "kernel's module");
  REQUIRE(!launch->kernelParams || !launch->extra, "parameters are given twice");
  return threads_in_grid(launch) && launch->gridDimX <= INT32_MAX &&
         launch->gridDimY <= MAX_GRID_Y_AND_Z && launch->gridDimZ <= MAX_GRID_Y_AND_Z &&
         threads_in_block(launch) <= (size_t)function->symbol->max_threads &&
         launch->blockDimZ <= MAX_BLOCK_Z &&
         launch->sharedMemBytes <= (unsigned)function->max_dynamic_shared_bytes;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  const CUDA_KERNEL_NODE_PARAMS launch = {
      f,         gridDimX,  gridDimY,       gridDimZ,     blockDimX,
      blockDimY, blockDimZ, sharedMemBytes, kernelParams, .extra = extra};
  if (!launch_is_valid(context, &launch))
    return CUDA_ERROR_INVALID_VALUE;
  memory_note_launch(context);
  launch_kernel(context, hStream, f, gridDimX, launch_parameter_bytes(f, extra) ? extra[1] : NULL);
  return CUDA_SUCCESS;
}
