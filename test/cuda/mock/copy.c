#include "copy.h"

#include <string.h>

struct copy {
  struct operation operation;
  char *to;
  const char *from; // NULL for a fill
  size_t size, rows, to_pitch, from_pitch;
  unsigned char value;
};

static void run_copy(struct operation *operation) {
  const struct copy *copy = (struct copy *)operation;
  for (int side = 0; side < 2; side++)
    if (operation->blocks[side])
      block_reveal(operation->blocks[side], true);
  for (size_t row = 0; row < copy->rows; row++)
    if (copy->from)
      memmove(copy->to + row * copy->to_pitch, copy->from + row * copy->from_pitch, copy->size);
    else
      memset(copy->to, copy->value, copy->size);
  blocks_hide_after_work();
}

static bool is_of_other_gpu(CUcontext context, const struct block *block) {
  return kind_of(block) == DEVICE_MEMORY && !(block->agents & context->bit);
}

// With unified addressing a copy may name the memory of any GPU.
static void add_copy(CUcontext context, CUstream stream, struct copy copy) {
  REQUIRE(copy.size && copy.rows, "a copy is empty");
  struct block *to =
      block_holding(copy.to, (copy.rows - 1) * copy.to_pitch + copy.size, "a copy's destination");
  struct block *from =
      block_holding(copy.from, (copy.rows - 1) * copy.from_pitch + copy.size, "a copy's source");
  REQUIRE(!to->pool || !to->pool->is_read_only, "a copy's destination is read-only");
  if (is_of_other_gpu(context, from)) {
    counts.peer_copies++;
    counts.direct_copies += (context->enabled_peers & from->agents) != 0;
  }
  counts.host_copies += kind_of(to) != DEVICE_MEMORY || kind_of(from) != DEVICE_MEMORY;
  copy.operation = (struct operation){.blocks = {to, from}, .run = run_copy};
  stream_add(context, stream, &copy.operation, sizeof copy);
}

static void require_device(CUcontext gpu, CUdeviceptr address, size_t size) {
  memory_for(gpu, (void *)address, size, "the device's side of a copy");
}

// The driver would stage pageable memory itself, and make the caller wait.
static void require_pinned(CUcontext gpu, const void *address, size_t size) {
  REQUIRE(kind_of(memory_for(gpu, address, size, "the host's side of a copy")) != DEVICE_MEMORY,
          "the host's side of a copy, %p, is device memory", address);
}

static CUresult add_bytes(CUcontext context, CUstream stream, void *to, const void *from,
                          size_t size) {
  add_copy(context, stream, (struct copy){.to = to, .from = from, .size = size, .rows = 1});
  return CUDA_SUCCESS;
}

void copy_add_for_kernel(CUcontext context, CUstream stream, const struct kernel_piece *pieces,
                         size_t count) {
  int host_copies = counts.host_copies;
  for (const struct kernel_piece *piece = pieces; piece < pieces + count; piece++) {
    memory_for(context, piece->to, piece->size, "a kernel's destination");
    memory_for(context, piece->from, piece->size, "a kernel's source");
    add_copy(context, stream,
             (struct copy){.to = piece->to,
                           .from = piece->from,
                           .size = piece->size,
                           .rows = piece->rows,
                           .to_pitch = piece->to_pitch,
                           .from_pitch = piece->from_pitch});
  }
  counts.host_copies = host_copies + (counts.host_copies > host_copies);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  require_device(context, dstDevice, ByteCount);
  require_pinned(context, srcHost, ByteCount);
  return add_bytes(context, hStream, (void *)dstDevice, srcHost, ByteCount);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  require_pinned(context, dstHost, ByteCount);
  require_device(context, srcDevice, ByteCount);
  return add_bytes(context, hStream, dstHost, (void *)srcDevice, ByteCount);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  require_device(context, dstDevice, ByteCount);
  require_device(context, srcDevice, ByteCount);
  return add_bytes(context, hStream, (void *)dstDevice, (void *)srcDevice, ByteCount);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  require_device(dstContext, dstDevice, ByteCount);
  require_device(srcContext, srcDevice, ByteCount);
  return add_bytes(context, hStream, (void *)dstDevice, (void *)srcDevice, ByteCount);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_INVALID_VALUE);
  REQUIRE(pCopy->srcMemoryType == CU_MEMORYTYPE_UNIFIED &&
              pCopy->dstMemoryType == CU_MEMORYTYPE_UNIFIED &&
              !(pCopy->srcXInBytes | pCopy->srcY | pCopy->dstXInBytes | pCopy->dstY),
          "only unified addresses without offsets are modelled");
  if (pCopy->srcPitch < pCopy->WidthInBytes || pCopy->dstPitch < pCopy->WidthInBytes ||
      pCopy->srcPitch > INT32_MAX || pCopy->dstPitch > INT32_MAX)
    return CUDA_ERROR_INVALID_VALUE;
  add_copy(context, hStream,
           (struct copy){.to = (char *)pCopy->dstDevice,
                         .from = (char *)pCopy->srcDevice,
                         .size = pCopy->WidthInBytes,
                         .rows = pCopy->Height,
                         .to_pitch = pCopy->dstPitch,
                         .from_pitch = pCopy->srcPitch});
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  struct block *block = memory_for(context, (void *)dstDevice, N, "a fill");
  struct copy fill = {
      {.blocks = {block}, .run = run_copy}, .to = (char *)dstDevice, .size = N, 1, .value = uc};
  stream_add(context, hStream, &fill.operation, sizeof fill);
  return CUDA_SUCCESS;
}

// The worker hides the block again.
static void *reveal(CUcontext context, CUdeviceptr address, size_t size) {
  block_reveal(memory_for(context, (void *)address, size, "the device's side of a copy"), true);
  return (void *)address;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  memcpy(reveal(context, dstDevice, ByteCount), srcHost, ByteCount);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  memcpy(dstHost, reveal(context, srcDevice, ByteCount), ByteCount);
  return CUDA_SUCCESS;
}
