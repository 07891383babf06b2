// Small blocks come in size classes, and are cut from slabs. A large block is a slab by itself, and
// is reused for any request that nearly fills it.
#include "device/pool.h"

#include <stdlib.h>

enum {
  SLAB_BYTES = 2 * MIB, // what GPU drivers map at a time
  SMALLEST_BLOCK = 32,
  LARGEST_SMALL_BLOCK = MIB,
  CLASSES = 46,
  // The classes up to this size share their slabs, since pinning one takes 1.3 ms on an H200.
  LARGEST_MIXED_BLOCK = 64 * KIB,
  // Other libraries share the device, so idle large blocks may fill only this part of it.
  IDLE_SHARE = 8,
  // A large block serves a request that leaves no more than this part of the request's size unused.
  SLACK_SHARE = 4,
  // A block that replaces an outgrown one gets this part of its size as room to grow.
  HEADROOM_SHARE = 8,
};

struct slab {
  struct pool *pool;
  char *address;
  size_t cut;    // bytes made into blocks
  size_t taken;  // blocks in use
  size_t blocks; // blocks that exist
};

struct size_class {
  struct block *idle;
  struct slab *cutting;
};

struct pool {
  pthread_mutex_t lock;
  struct device *device;
  enum memory_kind kind;
  struct block *idle_large; // most recently used first
  size_t idle_large_bytes;
  struct size_class classes[CLASSES];
};

struct pool *pool_create(struct device *device, enum memory_kind kind) {
  struct pool *pool = host_allocate_zeroed(1, sizeof *pool);
  lock_init(&pool->lock);
  pool->device = device;
  pool->kind = kind;
  return pool;
}

void pool_lock(struct pool *pool) { lock(&pool->lock); }
void pool_unlock(struct pool *pool) { unlock(&pool->lock); }

// Powers of two up to 1 KiB, then four classes to each doubling. Rounds `size` up.
static struct size_class *class_for(struct pool *pool, size_t *size) {
  int top_bit = 63 - __builtin_clzl(larger(*size, SMALLEST_BLOCK) - 1);
  if (top_bit < 10) {
    *size = (size_t)2 << top_bit;
    return &pool->classes[top_bit - 4];
  }
  *size = round_up(*size, (size_t)1 << (top_bit - 2));
  return &pool->classes[1 + 4 * (top_bit - 10) + (*size >> (top_bit - 2))];
}

static struct slab **slab_to_cut(struct pool *pool, struct size_class *class, size_t size) {
  return &(size <= LARGEST_MIXED_BLOCK ? pool->classes : class)->cutting;
}

// Every class is a power of two or a multiple of BLOCK_ALIGNMENT.
static size_t next_offset(const struct slab *slab, size_t size) {
  return round_up(slab->cut, smaller(size, BLOCK_ALIGNMENT));
}

static bool has_room(const struct slab *slab, size_t size) {
  return slab && next_offset(slab, size) + size <= SLAB_BYTES;
}

static struct block *cut_block(struct slab *slab, size_t size) {
  size_t offset = next_offset(slab, size);
  struct block *block = host_allocate(sizeof *block);
  *block = (struct block){.address = slab->address + offset, .size = size, .slab = slab};
  slab->cut = offset + size;
  slab->blocks++;
  return block;
}

static struct block *reuse_small(struct pool *pool, struct size_class *class, size_t size) {
  struct block *block = class->idle;
  if (block) {
    class->idle = block->next;
    return block;
  }
  struct slab *slab = *slab_to_cut(pool, class, size);
  return has_room(slab, size) ? cut_block(slab, size) : NULL;
}

// The most recently used one whose size lies within the bounds, or NULL.
static struct block *take_idle_large(struct pool *pool, size_t least, size_t most) {
  for (struct block **link = &pool->idle_large; *link; link = &(*link)->next) {
    struct block *block = *link;
    if (least <= block->size && block->size <= most) {
      *link = block->next;
      block->next = NULL;
      pool->idle_large_bytes -= block->size;
      return block;
    }
  }
  return NULL;
}

static struct block *hand_out(struct block *block) {
  if (block) {
    block->slab->taken++;
    block->next = NULL;
    atomic_init(&block->owners, 1);
  }
  return block;
}

static failure take_from_driver(struct pool *pool, struct size_class *class, size_t size,
                                struct block **block) {
  struct device *device = pool->device;
  void *address = NULL;
  failure failed =
      device->plugin->allocate(device->handle, pool->kind, class ? SLAB_BYTES : size, &address);
  if (failed || !address)
    return failed;
  struct slab *slab = host_allocate(sizeof *slab);
  *slab = (struct slab){.pool = pool, .address = address};
  *block = hand_out(cut_block(slab, size));
  if (class) {
    lock(&pool->lock);
    // Another thread may have added a slab meanwhile.
    struct slab **cutting = slab_to_cut(pool, class, size);
    while (has_room(*cutting, size))
      block_push(&class->idle, cut_block(*cutting, size));
    *cutting = slab;
    unlock(&pool->lock);
  }
  return NULL;
}

static size_t idle_limit(const struct pool *pool) {
  return pool->device->properties.memory_bytes / IDLE_SHARE;
}

static bool isolates(const struct pool *pool) {
  return pool->device->plugin->isolates_items && pool->kind == MEMORY_DEVICE;
}

// No other thread can reach these blocks or their slabs.
static void destroy_blocks(struct pool *pool, struct block *block) {
  for (struct block *next; block; block = next) {
    next = block->next;
    struct slab *slab = block->slab;
    free(block);
    if (--slab->blocks == 0) {
      pool->device->plugin->release(pool->device->handle, pool->kind, slab->address);
      free(slab);
    }
  }
}

// An idle block that is a little too small most likely held the same array before it grew. It will
// never be asked for again, and without headroom every step would leave another behind.
static failure take_large(struct pool *pool, size_t size, struct block **block) {
  lock(&pool->lock);
  *block = hand_out(take_idle_large(pool, size, size + size / SLACK_SHARE));
  struct block *outgrown = *block ? NULL : take_idle_large(pool, size - size / SLACK_SHARE, size);
  unlock(&pool->lock);
  if (outgrown) {
    destroy_blocks(pool, outgrown);
    size_t roomy = smaller(size + size / HEADROOM_SHARE, larger(size, idle_limit(pool)));
    TRY(take_from_driver(pool, NULL, roomy, block));
  }
  return *block ? NULL : take_from_driver(pool, NULL, size, block);
}

failure pool_take(struct pool *pool, size_t size, size_t alignment, struct block **block) {
  assert(alignment <= BLOCK_ALIGNMENT);
  if (isolates(pool)) {
    *block = NULL;
    return take_from_driver(pool, NULL, size, block);
  }
  if (size > LARGEST_SMALL_BLOCK)
    return take_large(pool, size, block);
  size = larger(size, alignment);
  struct size_class *class = class_for(pool, &size);
  lock(&pool->lock);
  *block = hand_out(reuse_small(pool, class, size));
  unlock(&pool->lock);
  return *block ? NULL : take_from_driver(pool, class, size, block);
}

// Unlinks the least recently used large blocks, until no more than `limit` bytes are idle.
static struct block *evict_large(struct pool *pool, size_t limit) {
  struct block **link = &pool->idle_large;
  size_t kept = 0;
  for (; *link && kept + (*link)->size <= limit; link = &(*link)->next)
    kept += (*link)->size;
  struct block *evicted = *link;
  *link = NULL;
  pool->idle_large_bytes = kept;
  return evicted;
}

void block_drop_shares(struct block *block, size_t count) {
  if (!block || atomic_fetch_sub_explicit(&block->owners, count, memory_order_acq_rel) != count)
    return;
  struct pool *pool = block->slab->pool;
  struct block *evicted = NULL;
  size_t size = block->size;
  lock(&pool->lock);
  block->slab->taken--;
  if (isolates(pool)) {
    block_push(&evicted, block);
  } else if (size <= LARGEST_SMALL_BLOCK) {
    block_push(&class_for(pool, &size)->idle, block);
  } else {
    size_t limit = idle_limit(pool);
    block_push(size > limit ? &evicted : &pool->idle_large, block);
    if (!evicted && (pool->idle_large_bytes += size) > limit)
      evicted = evict_large(pool, limit);
  }
  unlock(&pool->lock);
  destroy_blocks(pool, evicted);
}

void block_drop_list(struct block *first) {
  for (struct block *next; first; first = next) {
    next = first->next;
    block_drop(first);
  }
}

void pool_trim(struct pool *pool) {
  lock(&pool->lock);
  struct block *evicted = evict_large(pool, 0);
  for (struct size_class *class = pool->classes; class < pool->classes + CLASSES; class++) {
    if (class->cutting && class->cutting->taken == 0)
      class->cutting = NULL;
    for (struct block **link = &class->idle; *link;) {
      struct block *block = *link;
      if (block->slab->taken) {
        link = &block->next;
      } else {
        *link = block->next;
        block_push(&evicted, block);
      }
    }
  }
  unlock(&pool->lock);
  destroy_blocks(pool, evicted);
}
