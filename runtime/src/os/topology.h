// Which CPUs share a piece of hardware. Each question reads sysfs, so only places ask.
#pragma once

#include "os/cpu_mask.h"

enum topology_level {
  TOPOLOGY_SOCKET,
  TOPOLOGY_NUMA_DOMAIN,
  TOPOLOGY_LAST_CACHE,
  TOPOLOGY_CORE,
  TOPOLOGY_THREAD,
};

// The CPUs that share `level` with `cpu`, which is always one of them. Without sysfs each CPU is
// a core, and all share the rest. `root` is put before /sys: "" outside tests.
void topology_group(const char *root, enum topology_level level, int cpu, struct cpu_mask *group);

// The NUMA nodes that have memory, numbered like CPUs. Empty if that is not known.
void topology_memory_nodes(struct cpu_mask *nodes);
