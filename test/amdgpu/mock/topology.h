// The mock's machine: three NUMA nodes, of which the first has no memory, then the GPUs. Even GPUs
// are nearer to the last node, and odd ones to the one before it.
#pragma once

#include "state.h"

enum {
  MAX_ISAS = 3,
  MAX_WORKGROUP_SIZE = 1024,
  GROUP_SEGMENT_BYTES = 64 << 10,
  MIN_QUEUE_PACKETS = 64,
  MAX_QUEUE_PACKETS = 256, // far below a real GPU's, so that queues fill
};

struct agent {
  bool is_gpu;
  int number;              // among its kind
  uint32_t bit;            // in sets of agents
  int kernel_copies;       // pending
  char isas[MAX_ISAS][96]; // full names; the unused ones are empty
};

struct pool {
  const struct agent *owner;
  hsa_amd_segment_t segment;
  uint32_t flags;
  size_t size, used;
};

struct agent *agent_of(hsa_agent_t handle);
hsa_agent_t handle_of_agent(const struct agent *agent);
// NULL past the last.
struct agent *agent_at(int index);
struct agent *first_gpu(void);
struct pool *pool_of(hsa_amd_memory_pool_t handle);
hsa_amd_memory_pool_access_t pool_access(const struct agent *agent, const struct pool *pool);
