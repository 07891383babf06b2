// A caching allocator for one kind of a device's memory. Drivers take microseconds to milliseconds
// to allocate, and may stop all queues to free, so memory goes back to them only under pressure.
#pragma once

#include "device/device.h"

enum { BLOCK_ALIGNMENT = 256 };

struct block {
  char *address;
  size_t size;
  struct block *next; // for the use of a sole owner
  atomic_size_t owners;
  struct slab *slab;
};

struct pool *pool_create(struct device *device, enum memory_kind kind);
// The block has one owner. Exhaustion gives success and NULL.
failure pool_take(struct pool *pool, size_t size, size_t alignment, struct block **block);
// Gives everything unused back to the driver.
void pool_trim(struct pool *pool);
// Around fork.
void pool_lock(struct pool *pool);
void pool_unlock(struct pool *pool);

static inline struct block *block_share(struct block *block) {
  atomic_fetch_add_explicit(&block->owners, 1, memory_order_relaxed);
  return block;
}
// For a block that has just been taken.
static inline void block_set_owners(struct block *block, size_t count) {
  atomic_store_explicit(&block->owners, count, memory_order_relaxed);
}
// The device must have finished with the caller's parts of it. These take NULL.
void block_drop_shares(struct block *block, size_t count);
static inline void block_drop(struct block *block) { block_drop_shares(block, 1); }
void block_drop_list(struct block *first);

static inline void block_push(struct block **list, struct block *block) {
  block->next = *list;
  *list = block;
}

// Leaves the larger of the two in `kept`, which may be NULL, and puts the other on the list.
static inline void block_keep_larger(struct block **kept, struct block *offered,
                                     struct block **list) {
  struct block *spare = *kept && (*kept)->size >= offered->size ? offered : *kept;
  if (spare != offered)
    *kept = offered;
  if (spare)
    block_push(list, spare);
}
