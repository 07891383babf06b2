#include "device/memory.h"

#include "device/wait.h"

#include <stdlib.h>

struct allocation {
  struct range range;
  struct block *block;
};

void memory_trim(struct device *device) {
  for (int kind = 0; kind < MEMORY_KINDS; kind++)
    pool_trim(device->pools[kind]);
}

failure memory_take(struct device *device, enum memory_kind kind, size_t size, size_t alignment,
                    struct block **block) {
  struct pool *pool = device->pools[kind];
  failure failed = pool_take(pool, size, alignment, block);
  // First give back the cache, and then what regions in flight are holding.
  for (int attempt = 0; attempt < 2 && !failed && !*block; attempt++) {
    if (attempt == 1)
      wait_for_device(device);
    memory_trim(device);
    failed = pool_take(pool, size, alignment, block);
  }
  return failed;
}

failure memory_require(struct device *device, enum memory_kind kind, size_t size,
                       const char *purpose, struct block **block) {
  failure failed = memory_take(device, kind, size, BLOCK_ALIGNMENT, block);
  if (failed || *block)
    return failed;
  return fail("device %d is out of %smemory: %zu bytes are needed for %s", device->number,
              kind == MEMORY_PINNED ? "pinned host " : "", size, purpose);
}

failure memory_allocate_for_program(struct device *device, enum memory_kind kind, size_t size,
                                    void **address) {
  struct block *block;
  *address = NULL;
  failure failed = memory_take(device, kind, size, BLOCK_ALIGNMENT, &block);
  if (failed || !block)
    return failed;
  struct allocation *allocation = host_allocate(sizeof *allocation);
  uintptr_t begin = (uintptr_t)block->address;
  *allocation = (struct allocation){{.begin = begin, .end = begin + size}, block};
  *address = block->address;
  lock(&device->allocations_lock);
  range_tree_insert(&device->allocations, &allocation->range);
  unlock(&device->allocations_lock);
  return NULL;
}

bool memory_free_for_program(struct device *device, void *address) {
  lock(&device->allocations_lock);
  struct range *range = range_tree_neighbours(&device->allocations, (uintptr_t)address).below;
  bool found = range && range->begin == (uintptr_t)address;
  if (found)
    range_tree_remove(&device->allocations, range);
  unlock(&device->allocations_lock);
  if (found) {
    struct allocation *allocation = CONTAINER_OF(range, struct allocation, range);
    block_drop(allocation->block);
    free(allocation);
  }
  return found;
}

bool memory_is_programs(struct device *device, const void *address, size_t size) {
  lock(&device->allocations_lock);
  struct range *range = range_tree_neighbours(&device->allocations, (uintptr_t)address).below;
  bool found = range && (uintptr_t)address < range->end && size <= range->end - (uintptr_t)address;
  unlock(&device->allocations_lock);
  return found;
}

size_t memory_held_by_program(struct device *device) {
  size_t bytes = 0;
  lock(&device->allocations_lock);
  for (struct range *range = range_tree_first_from(&device->allocations, 0); range;
       range = range_tree_first_from(&device->allocations, range->end))
    bytes += range->end - range->begin;
  unlock(&device->allocations_lock);
  return bytes;
}
