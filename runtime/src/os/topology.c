#include "os/topology.h"

#include "os/kernel_file.h"

#include <stdlib.h>
#include <string.h>

enum { LIST_BYTES = 4096, MAX_CACHE_INDEX = 7 };

#define CPU_FOLDER "%s/sys/devices/system/cpu/cpu%d/"
#define NODE_FOLDER "%s/sys/devices/system/node/"

// Reads the kernel's "0-3,8".
static void read_list(char *text, struct cpu_mask *mask) {
  *mask = (struct cpu_mask){0};
  while (*text >= '0' && *text <= '9') {
    unsigned long first = strtoul(text, &text, 10);
    unsigned long last = *text == '-' ? strtoul(text + 1, &text, 10) : first;
    for (unsigned long cpu = first; cpu <= last && cpu < MAX_CPUS; cpu++)
      cpu_mask_add(mask, (int)cpu);
    text += *text == ',';
  }
}

static bool find_numa_domain(const char *root, int cpu, char *list) {
  if (!kernel_file_read(list, LIST_BYTES, NODE_FOLDER "online", root))
    return false;
  struct cpu_mask nodes;
  read_list(list, &nodes);
  FOR_EACH_CPU(node, &nodes) {
    if (!kernel_file_read(list, LIST_BYTES, NODE_FOLDER "node%d/cpulist", root, node))
      continue;
    struct cpu_mask members;
    read_list(list, &members);
    if (cpu_mask_has(&members, cpu))
      return true;
  }
  return false;
}

// The kernel numbers caches outwards.
static bool find_last_cache(const char *root, int cpu, char *list) {
  for (int index = MAX_CACHE_INDEX; index >= 0; index--)
    if (kernel_file_read(list, LIST_BYTES, CPU_FOLDER "cache/index%d/shared_cpu_list", root, cpu,
                         index))
      return true;
  return false;
}

static bool find_list(const char *root, enum topology_level level, int cpu, char *list) {
  switch (level) {
  case TOPOLOGY_SOCKET:
    return kernel_file_read(list, LIST_BYTES, CPU_FOLDER "topology/core_siblings_list", root, cpu);
  case TOPOLOGY_NUMA_DOMAIN:
    return find_numa_domain(root, cpu, list);
  case TOPOLOGY_LAST_CACHE:
    return find_last_cache(root, cpu, list);
  case TOPOLOGY_CORE:
    return kernel_file_read(list, LIST_BYTES, CPU_FOLDER "topology/thread_siblings_list", root,
                            cpu);
  case TOPOLOGY_THREAD:
    break;
  }
  return false;
}

void topology_group(const char *root, enum topology_level level, int cpu, struct cpu_mask *group) {
  char list[LIST_BYTES];
  if (find_list(root, level, cpu, list))
    read_list(list, group);
  else
    memset(group, level < TOPOLOGY_CORE ? 0xff : 0, sizeof *group);
  cpu_mask_add(group, cpu);
}

void topology_memory_nodes(struct cpu_mask *nodes) {
  char list[LIST_BYTES] = "";
  kernel_file_read(list, sizeof list, NODE_FOLDER "has_memory", "");
  read_list(list, nodes);
}
