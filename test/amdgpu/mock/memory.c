#include "memory.h"

#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GRANULE = 4096, GAP_BYTES = 16 << 20, PATTERN = 0xA5 };
// Only the start of a large block is filled or hidden: doing it to all would slow every kernel.
static const size_t watched_bytes = 2 << 20;

static void *tree;
static struct block *alive;

static int compare_ranges(const void *left, const void *right) {
  const struct block *a = left;
  const struct block *b = right;
  return (b->start + b->size <= a->start) - (a->start + a->size <= b->start);
}

struct block *block_at(const void *address) {
  if ((uintptr_t)address == UINTPTR_MAX)
    return NULL;
  struct block **found = (struct block **)tfind(
      &(struct block){.start = (char *)address, .size = 1}, &tree, compare_ranges);
  return found ? *found : NULL;
}

struct block *block_for(const struct agent *agent, const void *address, size_t size,
                        const char *what) {
  struct block *block = block_at(address);
  REQUIRE(block, "%s, %p, is not memory that the runtime knows", what, address);
  REQUIRE(!block->is_freed, "%s, %p, has been freed", what, address);
  REQUIRE(size <= (size_t)(block->start + block->size - (const char *)address),
          "%s, %zu bytes at %p, passes the end of its allocation", what, size, address);
  REQUIRE(block->agents & agent->bit, "%s, %p, is out of the reach of %s %d", what, address,
          agent->is_gpu ? "GPU" : "CPU", agent->number);
  return block;
}

struct block *block_adopt(const struct agent *gpu, void *start, size_t size) {
  struct block *block = new_record(sizeof *block);
  *block = (struct block){.start = start, .size = size, .agents = gpu->bit, .next = alive};
  REQUIRE(*(struct block **)tsearch(block, &tree, compare_ranges) == block, "blocks overlap");
  return alive = block;
}

// Nothing can touch the gaps around a block. The one before it is wide, since the base pointer of
// an array section lies there, and must not pass for a pointer into some other block.
struct block *block_map(const struct agent *gpu, size_t size) {
  char *gap = mmap(NULL, GAP_BYTES + size + getpagesize(), PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(gap != MAP_FAILED && mprotect(gap + GAP_BYTES, size, PROT_READ | PROT_WRITE) == 0,
          "cannot map %zu bytes", size);
  char *start = gap + GAP_BYTES;
  struct block *block = block_adopt(gpu, start, size);
  block->is_hidden = true;
  return block;
}

void block_free(struct block *block) {
  REQUIRE(block->users == 0, "%p is freed while pending work uses it", (void *)block->start);
  if (block->pool || block->is_hidden) {
    madvise(block->start, block->size, MADV_DONTNEED);
    mprotect(block->start, block->size, PROT_NONE);
  }
  block->is_freed = true;
  struct block **link = &alive;
  while (*link != block)
    link = &(*link)->next;
  *link = block->next;
}

void block_reveal(struct block *block, bool revealed) {
  if (!block->is_hidden || block->is_protected == !revealed)
    return;
  size_t size = block->size < watched_bytes ? block->size : watched_bytes;
  REQUIRE(mprotect(block->start, size, revealed ? PROT_READ | PROT_WRITE : PROT_NONE) == 0,
          "cannot protect %p", (void *)block->start);
  block->is_protected = !revealed;
}

void blocks_reveal_all(const struct agent *gpu) {
  for (struct block *block = alive; block; block = block->next)
    if (block->agents & gpu->bit)
      block_reveal(block, true);
}

void blocks_hide_after_work(void) {
  enum { ALWAYS_UP_TO = 256, THEN_ONE_IN = 61 };
  static uint64_t pieces;
  pieces++;
  if (pieces <= ALWAYS_UP_TO || pieces % THEN_ONE_IN == 0)
    for (struct block *block = alive; block; block = block->next)
      block_reveal(block, false);
}

static uint32_t default_agents(const struct pool *pool) {
  uint32_t agents = 0;
  for (int index = 0; agent_at(index); index++)
    if (pool_access(agent_at(index), pool) == HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT)
      agents |= agent_at(index)->bit;
  return agents;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
                                          uint32_t flags, void **ptr) {
  *ptr = (void *)1; // undefined after a failure
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  struct pool *pool = pool_of(memory_pool);
  REQUIRE(pool->segment == HSA_AMD_SEGMENT_GLOBAL, "the pool does not allow allocation");
  REQUIRE(size > 0 && flags == 0, "an allocation needs a size, and no flags");
  if (size > pool->size)
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  size = (size + GRANULE - 1) / GRANULE * GRANULE;
  if (size > pool->size - pool->used)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  pool->used += size;
  struct block *block = block_map(pool->owner, size);
  memset(block->start, PATTERN, size < watched_bytes ? size : watched_bytes);
  block->pool = pool;
  block->agents = default_agents(pool);
  block->is_hidden = pool->owner->is_gpu;
  block_reveal(block, false);
  mock.counts.allocations++;
  *ptr = block->start;
  return HSA_STATUS_SUCCESS;
}

static struct block *allocation_at(const void *address) {
  struct block *block = block_at(address);
  REQUIRE(block && block->pool && block->start == address && !block->is_freed,
          "%p is not a live allocation", address);
  return block;
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr) {
  ENTER();
  struct block *block = allocation_at(ptr);
  block_free(block);
  block->pool->used -= block->size;
  mock.counts.allocations--;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *ptr) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  struct block *block = allocation_at(ptr);
  REQUIRE(num_agents > 0 && agents && !flags, "allowing access needs agents, and no flags");
  block->agents = default_agents(block->pool);
  for (uint32_t index = 0; index < num_agents; index++) {
    const struct agent *agent = agent_of(agents[index]);
    REQUIRE(pool_access(agent, block->pool) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
            "the agent is never allowed in the pool of %p", ptr);
    block->agents |= agent->bit;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
                                  void *(*alloc)(size_t), uint32_t *num_agents_accessible,
                                  hsa_agent_t **accessible) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  REQUIRE(ptr && info->size == sizeof *info, "pointer info needs a pointer and its own size");
  const struct block *block = block_at(ptr);
  info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  if (!block || !block->pool || block->is_freed)
    return HSA_STATUS_SUCCESS;
  info->type = HSA_EXT_POINTER_TYPE_HSA;
  info->agentBaseAddress = block->start;
  info->hostBaseAddress = block->start; // as in ROCm, even where the host may not touch it
  info->sizeInBytes = block->size;
  info->agentOwner = handle_of_agent(block->pool->owner);
  info->global_flags = block->pool->flags;
  if (!alloc || !num_agents_accessible || !accessible)
    return HSA_STATUS_SUCCESS;
  *accessible = alloc(__builtin_popcount(block->agents) * sizeof **accessible);
  *num_agents_accessible = 0;
  for (int index = 0; agent_at(index); index++)
    if (block->agents & agent_at(index)->bit)
      (*accessible)[(*num_agents_accessible)++] = handle_of_agent(agent_at(index));
  return HSA_STATUS_SUCCESS;
}
