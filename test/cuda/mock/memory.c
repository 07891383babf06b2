#include "memory.h"

#include <stdio.h>

enum { ALL_GPUS = (1 << MAX_GPUS) - 1 };

struct block *memory_for(CUcontext gpu, const void *address, size_t size, const char *what) {
  struct block *block = block_holding(address, size, what);
  REQUIRE(block->agents & gpu->bit, "%s, %p, is out of the reach of GPU %d", what, address,
          gpu->number);
  return block;
}

static void hide_managed_memory(bool hidden) {
  for (struct block *block = blocks_alive(); block; block = block->next)
    if (kind_of(block) == MANAGED_MEMORY) {
      block->is_hidden = true;
      // The worker hides it after its next piece of work, since a kernel may be using it now.
      if (!hidden)
        block_reveal(block, true);
      block->is_hidden = hidden;
    }
}

void memory_note_launch(CUcontext gpu) {
  if (!gpu->has_concurrent_managed)
    hide_managed_memory(true);
}

void memory_note_synchronization(CUcontext gpu) {
  if (!gpu->has_concurrent_managed && !gpu->pending)
    hide_managed_memory(false);
}

static int *count_of(enum memory_kind kind) {
  return kind == REGISTERED_MEMORY ? &counts.registrations : &counts.allocations;
}

static void classify(struct block *block, CUcontext context, enum memory_kind kind) {
  block->pool = object_create(context, sizeof *block->pool, count_of(kind));
  block->pool->kind = kind;
}

static CUresult allocate(CUcontext context, enum memory_kind kind, uint32_t gpus, size_t size,
                         void **address) {
  REQUIRE(size > 0, "an allocation needs a size");
  if (size > context->memory_bytes - (kind == DEVICE_MEMORY ? context->used_bytes : 0))
    return CUDA_ERROR_OUT_OF_MEMORY;
  context->used_bytes += kind == DEVICE_MEMORY ? size : 0;
  struct block *block = block_map(gpus, size);
  classify(block, context, kind);
  block_spoil(block);
  block->is_hidden = kind == DEVICE_MEMORY;
  // The worker hides it, since a kernel that is running may yet be told of it.
  *address = block->start;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  return allocate(context, DEVICE_MEMORY, context->bit, bytesize, (void **)dptr);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  REQUIRE(flags == CU_MEM_ATTACH_GLOBAL, "only global attachment is modelled");
  return allocate(context, MANAGED_MEMORY, ALL_GPUS, bytesize, (void **)dptr);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  uint32_t gpus = Flags & CU_MEMHOSTALLOC_PORTABLE ? ALL_GPUS : context->bit;
  return allocate(context, PINNED_MEMORY, gpus, bytesize, pp);
}

static CUresult release(const void *address, enum memory_kind kind, enum memory_kind other_kind) {
  if (!address)
    return CUDA_SUCCESS;
  struct block *block = block_at(address);
  REQUIRE(block && block->pool && block->start == address && !block->is_freed &&
              (kind_of(block) == kind || kind_of(block) == other_kind),
          "%p is not a live allocation of the kind that this call frees", address);
  block->pool->object.context->used_bytes -= kind_of(block) == DEVICE_MEMORY ? block->size : 0;
  object_destroy(&block->pool->object, NULL, "allocation", count_of(kind));
  if (kind == REGISTERED_MEMORY)
    block_forget(block);
  else
    block_free(block);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  return release((void *)dptr, DEVICE_MEMORY, MANAGED_MEMORY);
}

CUresult cuMemFreeHost(void *p) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  return release(p, PINNED_MEMORY, PINNED_MEMORY);
}

// Whether the process may read all of the range, and write it too if that is asked.
static bool is_accessible(uintptr_t begin, uintptr_t end, bool for_writing) {
  FILE *maps = fopen("/proc/self/maps", "re");
  REQUIRE(maps, "cannot read the process's mappings");
  char rights[5];
  for (uintptr_t low, high; fscanf(maps, "%lx-%lx %4s%*[^\n]", &low, &high, rights) == 3;)
    if (low <= begin && begin < high && rights[0] == 'r' && (!for_writing || rights[1] == 'w'))
      begin = high;
  fclose(maps);
  return begin >= end;
}

// The driver goes by bytes, and lets two registrations share a page.
CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  bool is_read_only = Flags & CU_MEMHOSTREGISTER_READ_ONLY;
  if (!bytesize || !is_accessible((uintptr_t)p, (uintptr_t)p + bytesize, !is_read_only))
    return CUDA_ERROR_INVALID_VALUE;
  if (block_overlapping(p, bytesize))
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  uint32_t gpus = Flags & CU_MEMHOSTREGISTER_PORTABLE ? ALL_GPUS : context->bit;
  struct block *block = block_adopt(gpus, p, bytesize);
  classify(block, context, REGISTERED_MEMORY);
  block->pool->is_read_only = is_read_only;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  return release(p, REGISTERED_MEMORY, REGISTERED_MEMORY);
}

static void answer(const struct block *block, CUpointer_attribute attribute, void *value) {
  bool is_managed = block && kind_of(block) == MANAGED_MEMORY;
  bool is_on_device = is_managed || (block && kind_of(block) == DEVICE_MEMORY);
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *(unsigned *)value = is_on_device ? CU_MEMORYTYPE_DEVICE : block ? CU_MEMORYTYPE_HOST : 0;
    break;
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    *(unsigned *)value = is_managed;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    *(void **)value = block ? block->start : NULL;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    *(size_t *)value = block ? block->size : 0;
    break;
  default:
    breach("pointer attribute %d is not modelled", attribute);
  }
}

// An address that the driver does not know is no error, and has zero for each attribute.
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  const struct block *block = block_at((void *)ptr);
  for (unsigned index = 0; index < numAttributes; index++)
    answer(block && !block->is_freed ? block : NULL, attributes[index], data[index]);
  return CUDA_SUCCESS;
}
