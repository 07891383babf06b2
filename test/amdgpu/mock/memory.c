#include "memory.h"

enum { GRANULE = 4096 };

struct block *block_for(const struct agent *agent, const void *address, size_t size,
                        const char *what) {
  struct block *block = block_holding(address, size, what);
  REQUIRE(block->agents & agent->bit, "%s, %p, is out of the reach of %s %d", what, address,
          agent->is_gpu ? "GPU" : "CPU", agent->number);
  return block;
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
  struct block *block = block_map(pool->owner->bit, size);
  block_spoil(block);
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
