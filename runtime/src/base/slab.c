#include "base/slab.h"

#include "base/heap.h"

enum { FEWEST_BLOCKS = 8, MOST_BLOCKS = 128, CHUNK_HEADER = 2 * CACHE_LINE };

void slab_refill(struct slab *slab, size_t block_bytes,
                 void (*prepare)(void *block, void *argument), void *argument) {
  // Pairs with slab_put_foreign.
  slab->free = atomic_exchange_explicit(&slab->returned, NULL, memory_order_acquire);
  if (slab->free)
    return;

  size_t count = MIN(MAX(slab->block_count, FEWEST_BLOCKS), MOST_BLOCKS);
  struct slab_block *chunk = heap_allocate_zeroed(CHUNK_HEADER + count * block_bytes, CHUNK_HEADER);
  chunk->next = slab->chunks;
  slab->chunks = chunk;
  slab->block_count += count;
  while (count--) {
    void *block = (char *)chunk + CHUNK_HEADER + count * block_bytes;
    prepare(block, argument);
    slab_put_own(slab, block);
  }
}
