// Which CPUs share a piece of hardware. Each call reads sysfs, which is slow.
// `root` is put before /sys: "" outside tests.
#pragma once

#include "os/cpu_mask.h"

// From the largest piece to the smallest on a usual machine.
enum topology_level {
  TOPOLOGY_MACHINE,
  TOPOLOGY_SOCKET,
  TOPOLOGY_DIE,
  TOPOLOGY_NUMA_DOMAIN,
  TOPOLOGY_LAST_CACHE,
  TOPOLOGY_L3_CACHE,
  TOPOLOGY_CORE_KIND, // all the cores of one kind
  TOPOLOGY_MODULE,
  TOPOLOGY_L2_CACHE,
  TOPOLOGY_L1_CACHE,
  TOPOLOGY_CORE,
  TOPOLOGY_THREAD,
  TOPOLOGY_LEVEL_COUNT,
};

// The CPUs that share `level` with `cpu`, which is always one of them. A level that the machine
// lacks stands for a core if it is small, and otherwise for a socket. Without sysfs each CPU is a
// core of a single socket.
void topology_group(const char *root, enum topology_level level, int cpu, struct cpu_mask *group);

// The cores of Intel's hybrid processors.
enum core_kind { CORES_OF_ANY_KIND, CORES_EFFICIENT, CORES_FAST, CORE_KIND_COUNT };

// No CPU is efficient or fast if the machine has only one kind of core.
void topology_cores_of_kind(const char *root, enum core_kind kind, struct cpu_mask *cpus);

// The NUMA nodes that have memory, numbered like CPUs. Empty if that is not known.
void topology_memory_nodes(struct cpu_mask *nodes);
