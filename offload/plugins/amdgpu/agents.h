// The machine's GPU agents, with what never changes about each: limits, target ids and pools.
#pragma once

#include "library.h"
#include "metadata.h"

enum {
  AMDGPU_MAX_TARGETS = 4,
  // Each is a hardware queue, of which a GPU has few for all its processes. HIP uses as many.
  AMDGPU_QUEUES_PER_DEVICE = 4,
};

struct amdgpu_agent {
  hsa_agent_t handle;
  struct device_properties properties;
  // Target ids such as "gfx90a:sramecc+:xnack-": its own first, then the generic ones it runs.
  char targets[AMDGPU_MAX_TARGETS][AMDGPU_TARGET_SIZE];
  uint32_t target_count;
  uint32_t waves_per_unit, simds_per_unit; // of a compute unit
  uint32_t max_queue_packets;
  hsa_amd_memory_pool_t device_pool;             // coarse-grained
  hsa_amd_memory_pool_t host_pool, kernarg_pool; // fine-grained, on the nearest NUMA node
};

extern struct amdgpu_agent *amdgpu_agents;
extern int amdgpu_agent_count;

plugin_error amdgpu_agents_find(void);
bool amdgpu_agent_can_reach(hsa_agent_t agent, hsa_amd_memory_pool_t pool);
bool amdgpu_agent_runs(const struct amdgpu_agent *agent, const char *target);
