#include "memory.h"

#include <stdlib.h>

static plugin_error allocate(hsa_amd_memory_pool_t pool, size_t size, void **address) {
  if (!pool.handle)
    return plugin_fail("the HSA runtime offers the GPU no memory pool of the kind needed");
  hsa_status_t status = hsa.amd_memory_pool_allocate(pool, size ? size : 1, 0, address);
  if (status != HSA_STATUS_SUCCESS)
    *address = NULL;
  // The second means that the size is above the pool's limit.
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_ALLOCATION)
    return NULL;
  return amdgpu_status_error("hsa_amd_memory_pool_allocate", status);
}

// The pages are pinned here, so this too can run out of memory.
static plugin_error open_to(const hsa_agent_t *agents, uint32_t count, void **address) {
  hsa_status_t status = hsa.amd_agents_allow_access(count, agents, NULL, *address);
  if (status == HSA_STATUS_SUCCESS)
    return NULL;
  amdgpu_memory_release(*address);
  *address = NULL;
  return status == HSA_STATUS_ERROR_OUT_OF_RESOURCES
             ? NULL
             : amdgpu_status_error("hsa_amd_agents_allow_access", status);
}

// A call to allow access replaces the list of agents, so each call names all that may have it.
static uint32_t list_users(const struct amdgpu_agent *agent, hsa_amd_memory_pool_t pool,
                           hsa_agent_t *users) {
  uint32_t count = 0;
  for (int index = 0; index < amdgpu_agent_count; index++)
    if (&amdgpu_agents[index] == agent || amdgpu_agent_can_reach(amdgpu_agents[index].handle, pool))
      users[count++] = amdgpu_agents[index].handle;
  return count;
}

plugin_error amdgpu_memory_allocate(const struct amdgpu_agent *agent, enum memory_kind kind,
                                    size_t size, void **address) {
  if (kind == MEMORY_DEVICE)
    return allocate(agent->device_pool, size, address);
  TRY(allocate(agent->host_pool, size, address));
  if (!*address)
    return NULL;
  hsa_agent_t users[amdgpu_agent_count];
  return open_to(users, list_users(agent, agent->host_pool, users), address);
}

plugin_error amdgpu_memory_allocate_own(const struct amdgpu_agent *agent,
                                        hsa_amd_memory_pool_t pool, size_t size, void **address) {
  TRY(allocate(pool, size, address));
  if (*address)
    TRY(open_to(&agent->handle, 1, address));
  return *address ? NULL : plugin_fail("cannot pin %zu bytes of host memory", size);
}

void amdgpu_memory_release(void *address) {
  if (address)
    (void)hsa.amd_memory_pool_free(address);
}

// Fills in `info` too, or leaves its type unknown.
static bool reaches(const struct amdgpu_agent *agent, const void *address,
                    hsa_amd_pointer_info_t *info) {
  *info = (hsa_amd_pointer_info_t){.size = sizeof *info, .type = HSA_EXT_POINTER_TYPE_UNKNOWN};
  hsa_agent_t *users = NULL;
  uint32_t count = 0;
  if (hsa.amd_pointer_info(address, info, malloc, &count, &users) != HSA_STATUS_SUCCESS)
    return false;
  bool reachable = false;
  for (uint32_t index = 0; users && index < count; index++)
    reachable |= users[index].handle == agent->handle.handle;
  free(users);
  return reachable;
}

bool amdgpu_memory_open_to_peer(const struct amdgpu_agent *owner, const struct amdgpu_agent *peer,
                                const void *address) {
  hsa_amd_pointer_info_t info;
  if (reaches(peer, address, &info))
    return true;
  hsa_agent_t users[amdgpu_agent_count];
  return info.type == HSA_EXT_POINTER_TYPE_HSA && info.agentOwner.handle == owner->handle.handle &&
         amdgpu_agent_can_reach(peer->handle, owner->device_pool) &&
         hsa.amd_agents_allow_access(list_users(owner, owner->device_pool, users), users, NULL,
                                     info.agentBaseAddress) == HSA_STATUS_SUCCESS;
}

bool amdgpu_memory_is_pinned(const struct amdgpu_agent *agent, const void *address, size_t size) {
  hsa_amd_pointer_info_t info;
  bool reachable = reaches(agent, address, &info);
  // Memory that the program has locked may have another address on the GPU.
  size_t offset = (uintptr_t)address - (uintptr_t)info.hostBaseAddress;
  return reachable && info.type != HSA_EXT_POINTER_TYPE_UNKNOWN &&
         info.hostBaseAddress == info.agentBaseAddress && offset <= info.sizeInBytes &&
         size <= info.sizeInBytes - offset;
}

const struct amdgpu_agent *amdgpu_memory_owner(const void *address) {
  hsa_amd_pointer_info_t info = {.size = sizeof info};
  if (hsa.amd_pointer_info(address, &info, NULL, NULL, NULL) != HSA_STATUS_SUCCESS ||
      info.type != HSA_EXT_POINTER_TYPE_HSA)
    return NULL;
  for (int index = 0; index < amdgpu_agent_count; index++)
    if (amdgpu_agents[index].handle.handle == info.agentOwner.handle)
      return &amdgpu_agents[index];
  return NULL;
}
