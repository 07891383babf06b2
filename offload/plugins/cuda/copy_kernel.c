#include "cuda/copy_kernel.h"

#include "base/basics.h"

enum { VECTOR_BYTES = 16, BLOCK_THREADS = 256, MOST_THREADS = 16 * KIB };

// Thread i copies the ith of `vectors` pieces of 16 bytes, and the ith of the bytes after them.
static const char source[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry tomte_copy(.param .u64 to, .param .u64 from, .param .u64 vectors,\n"
    "                           .param .u64 size) {\n"
    "  .reg .u64 %to, %from, %vectors, %size, %i, %at, %source, %target, %low, %high;\n"
    "  .reg .u32 %thread, %block, %width, %byte;\n"
    "  .reg .pred %inside;\n"
    "  ld.param.u64 %to, [to];\n"
    "  ld.param.u64 %from, [from];\n"
    "  ld.param.u64 %vectors, [vectors];\n"
    "  ld.param.u64 %size, [size];\n"
    "  mov.u32 %thread, %tid.x;\n"
    "  mov.u32 %block, %ctaid.x;\n"
    "  mov.u32 %width, %ntid.x;\n"
    "  mad.lo.u32 %thread, %block, %width, %thread;\n"
    "  cvt.u64.u32 %i, %thread;\n"
    "  setp.lt.u64 %inside, %i, %vectors;\n"
    "  mad.lo.u64 %source, %i, 16, %from;\n"
    "  mad.lo.u64 %target, %i, 16, %to;\n"
    "  @%inside ld.global.v2.u64 {%low, %high}, [%source];\n"
    "  @%inside st.global.v2.u64 [%target], {%low, %high};\n"
    "  mad.lo.u64 %at, %vectors, 16, %i;\n"
    "  setp.lt.u64 %inside, %at, %size;\n"
    "  add.u64 %source, %from, %at;\n"
    "  add.u64 %target, %to, %at;\n"
    "  @%inside ld.global.u8 %byte, [%source];\n"
    "  @%inside st.global.u8 [%target], %byte;\n"
    "  ret;\n"
    "}\n";

void copy_kernel_load(struct cuda_device *device) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  CUmodule module;
  CUfunction kernel;
  if (driver.cuModuleLoadData(&module, source) != CUDA_SUCCESS)
    return;
  device->copy_module = module;
  if (driver.cuModuleGetFunction(&kernel, module, "tomte_copy") == CUDA_SUCCESS)
    device->copy_kernel = kernel;
}

void copy_kernel_unload(struct cuda_device *device) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  if (device->copy_module)
    driver.cuModuleUnload(device->copy_module);
}

static size_t vectors_in(const struct plugin_copy *copy) {
  bool aligned = ((uintptr_t)copy->to | (uintptr_t)copy->from) % VECTOR_BYTES == 0;
  return aligned ? copy->size / VECTOR_BYTES : 0;
}

static size_t threads_for(const struct plugin_copy *copy) {
  return larger(vectors_in(copy), copy->size - vectors_in(copy) * VECTOR_BYTES);
}

bool copy_kernel_suits(const struct cuda_device *device, const struct plugin_copy *copy) {
  return copy->may_use_kernel && device->copy_kernel && copy->size &&
         threads_for(copy) <= MOST_THREADS;
}

plugin_error copy_kernel_launch(const struct cuda_device *device, CUstream stream,
                                const struct plugin_copy *copy) {
  size_t vectors = vectors_in(copy);
  void *arguments[] = {(void *)&copy->to, (void *)&copy->from, &vectors, (void *)&copy->size};
  return CUDA(cuLaunchKernel, device->copy_kernel, divide_up(threads_for(copy), BLOCK_THREADS), 1,
              1, BLOCK_THREADS, 1, 1, 0, stream, arguments, NULL);
}
