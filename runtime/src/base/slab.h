// Blocks of one size that one thread allocates and any thread frees.
//
// The owner's frees go to `free` with plain stores. Other threads push onto `returned`, which the
// owner takes whole when `free` runs out; nobody pops single blocks from it, so there is no ABA.
//
// A stale pointer to a block may always be read. Blocks start zeroed, and a freed one keeps its
// contents apart from its first word. After a burst, slab_trim gives the pages back to the system
// but keeps their addresses, which then read as zero again.
#pragma once

#include "base/compiler.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct slab_block {
  struct slab_block *next;
};

// All zero is an empty slab.
struct slab {
  OWN_LINE struct slab_block *free;
  uint64_t lent;              // blocks taken, less those that the owner has put back
  struct slab_chunk *chunks;  // the oldest first
  struct slab_chunk *current; // from which new blocks are cut
  size_t bytes_cut;           // since the last trim
  OWN_LINE struct slab_block *_Atomic returned;
  _Atomic uint64_t return_count;
};

// What a slab keeps for the next burst. Each page beyond it costs a fault in every burst.
enum { SLAB_KEPT_BYTES = 4 << 20 };

// Makes `free` non-empty. `prepare`, unless it is NULL, runs on a block before its first use, and
// again after a trim.
void slab_refill(struct slab *slab, size_t block_bytes,
                 void (*prepare)(void *block, void *argument), void *argument);

static inline bool slab_is_swollen(const struct slab *slab) {
  return slab->bytes_cut > SLAB_KEPT_BYTES;
}

// For the owner. Does nothing, and returns false, unless the slab is swollen and all blocks are
// free.
bool slab_trim(struct slab *slab);

static inline void *slab_take(struct slab *slab) {
  struct slab_block *block = slab->free;
  assert(block);
  slab->free = block->next;
  slab->lent++;
  return block;
}

// Takes a block, after slab_refill if none is free.
static inline void *slab_take_or_refill(struct slab *slab, size_t block_bytes,
                                        void (*prepare)(void *block, void *argument),
                                        void *argument) {
  if (!slab->free)
    slab_refill(slab, block_bytes, prepare, argument);
  return slab_take(slab);
}

static inline void slab_put_own(struct slab *slab, struct slab_block *block) {
  assert(slab->lent > 0);
  block->next = slab->free;
  slab->free = block;
  slab->lent--;
}

// Gives back a list of `count` blocks.
static inline void slab_put_foreign(struct slab *slab, struct slab_block *first,
                                    struct slab_block *last, uint64_t count) {
  last->next = atomic_load_explicit(&slab->returned, memory_order_relaxed);
  // Pairs with slab_refill.
  while (!atomic_compare_exchange_weak_explicit(&slab->returned, &last->next, first,
                                                memory_order_release, memory_order_relaxed)) {
  }
  // Pairs with slab_trim.
  atomic_fetch_add_explicit(&slab->return_count, count, memory_order_release);
}
