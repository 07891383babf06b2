// Blocks of one size that one thread allocates and any thread frees.
//
// The owner's frees go to `free` with plain stores. Other threads push onto `returned`, which the
// owner takes whole when `free` runs out; nobody pops single blocks from it, so there is no ABA.
//
// Blocks start zeroed and never go back to the system. Apart from its first word a freed block
// keeps its contents, so a stale pointer may still be read.
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stddef.h>

struct slab_block {
  struct slab_block *next;
};

// All zero is an empty slab.
struct slab {
  OWN_LINE struct slab_block *free;
  struct slab_block *chunks; // keeps the memory visible to leak checkers
  size_t block_count;
  OWN_LINE struct slab_block *_Atomic returned;
};

// Makes `free` non-empty. `prepare` runs once in the life of each block.
void slab_refill(struct slab *slab, size_t block_bytes,
                 void (*prepare)(void *block, void *argument), void *argument);

// NULL when the slab needs a refill.
static inline void *slab_take(struct slab *slab) {
  struct slab_block *block = slab->free;
  if (LIKELY(block))
    slab->free = block->next;
  return block;
}

static inline void slab_put_own(struct slab *slab, struct slab_block *block) {
  block->next = slab->free;
  slab->free = block;
}

static inline void slab_put_foreign(struct slab *slab, struct slab_block *block) {
  block->next = atomic_load_explicit(&slab->returned, memory_order_relaxed);
  // Pairs with slab_refill.
  while (!atomic_compare_exchange_weak_explicit(&slab->returned, &block->next, block,
                                                memory_order_release, memory_order_relaxed)) {
  }
}
