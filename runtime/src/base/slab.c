#include "base/slab.h"

#include "base/heap.h"
#include "os/pages.h"

enum { FEWEST_BLOCKS = 8, MOST_BLOCKS_PER_REFILL = 128, BLOCK_ALIGNMENT = 2 * CACHE_LINE };

struct slab_chunk {
  struct slab_chunk *next;
  size_t bytes;
  size_t bytes_cut;
};

static char *blocks_of(struct slab_chunk *chunk) {
  return (char *)round_up((uintptr_t)(chunk + 1), BLOCK_ALIGNMENT);
}

// A new chunk doubles the slab. Its pages cost no memory until blocks are cut from them.
static struct slab_chunk *chunk_with_room(struct slab *slab, size_t block_bytes) {
  struct slab_chunk *chunk = slab->current;
  if (chunk && chunk->bytes_cut < chunk->bytes)
    return chunk;
  struct slab_chunk **next = chunk ? &chunk->next : &slab->chunks;
  if (!*next) {
    size_t bytes = MAX(slab->bytes_cut, FEWEST_BLOCKS * block_bytes);
    *next = heap_allocate_zeroed(sizeof **next + BLOCK_ALIGNMENT + bytes, 1);
    (*next)->bytes = bytes;
  }
  (*next)->bytes_cut = 0;
  return slab->current = *next;
}

void slab_refill(struct slab *slab, size_t block_bytes,
                 void (*prepare)(void *block, void *argument), void *argument) {
  assert(!slab->free);
  // Pairs with slab_put_foreign.
  slab->free = atomic_exchange_explicit(&slab->returned, NULL, memory_order_acquire);
  if (slab->free)
    return;

  struct slab_chunk *chunk = chunk_with_room(slab, block_bytes);
  size_t bytes = MIN(chunk->bytes - chunk->bytes_cut, MOST_BLOCKS_PER_REFILL * block_bytes);
  char *first = blocks_of(chunk) + chunk->bytes_cut;
  chunk->bytes_cut += bytes;
  slab->bytes_cut += bytes;
  for (size_t count = bytes / block_bytes; count--;) {
    struct slab_block *block = (struct slab_block *)(first + count * block_bytes);
    if (prepare)
      prepare(block, argument);
    block->next = slab->free;
    slab->free = block;
  }
}

bool slab_trim(struct slab *slab) {
  if (!slab_is_swollen(slab) ||
      atomic_load_explicit(&slab->return_count, memory_order_acquire) != slab->lent)
    return false;
  size_t kept = SLAB_KEPT_BYTES;
  for (struct slab_chunk *chunk = slab->chunks; chunk; chunk = chunk->next) {
    size_t kept_here = MIN(kept, chunk->bytes);
    pages_discard(blocks_of(chunk) + kept_here, chunk->bytes - kept_here);
    kept -= kept_here;
  }
  slab->free = NULL;
  atomic_store_explicit(&slab->returned, NULL, memory_order_relaxed);
  slab->current = NULL;
  slab->bytes_cut = 0;
  return true;
}
