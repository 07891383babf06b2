#include "os/topology.h"

#include "base/compiler.h"
#include "os/kernel_file.h"

#include <assert.h>
#include <sys/param.h>

enum { MAX_CACHE_INDEX = 7, ANY_CACHE_LEVEL = 0 };

#define CPU_FOLDER "%s/sys/devices/system/cpu/cpu%d/"
#define NODE_FOLDER "%s/sys/devices/system/node/"

// Reads the kernel's "0-3,8\n".
struct list_reader {
  struct cpu_mask *mask;
  int number; // the digits so far, or -1
  int first;  // the number before a dash, or -1
};

static void take_list_character(char character, void *state) {
  struct list_reader *reader = state;
  if (character >= '0' && character <= '9') {
    reader->number = MIN(MAX(reader->number, 0) * 10 + (character - '0'), MAX_CPUS);
    return;
  }
  int first = reader->first >= 0 ? reader->first : reader->number;
  for (int cpu = MAX(first, 0); cpu <= reader->number && cpu < MAX_CPUS; cpu++)
    cpu_mask_add(reader->mask, cpu);
  reader->first = character == '-' ? reader->number : -1;
  reader->number = -1;
}

#define READ_LIST(mask, ...)                                                                       \
  (cpu_mask_clear(mask),                                                                           \
   kernel_file_scan(take_list_character, &(struct list_reader){mask, -1, -1}, __VA_ARGS__))

static NOINLINE bool read_numa_domain(const char *root, int cpu, struct cpu_mask *group) {
  struct cpu_mask nodes;
  READ_LIST(&nodes, NODE_FOLDER "online", root);
  FOR_EACH_CPU(node, &nodes) {
    if (READ_LIST(group, NODE_FOLDER "node%d/cpulist", root, node) && cpu_mask_has(group, cpu))
      return true;
  }
  return false;
}

static bool cache_has_level(const char *root, int cpu, int index, int level) {
  char text[8];
  return level == ANY_CACHE_LEVEL ||
         (kernel_file_read(text, sizeof text, CPU_FOLDER "cache/index%d/level", root, cpu, index) &&
          text[0] == '0' + level);
}

// The kernel numbers caches outwards.
static bool read_cache(const char *root, int cpu, int level, struct cpu_mask *group) {
  for (int index = MAX_CACHE_INDEX; index >= 0; index--)
    if (cache_has_level(root, cpu, index, level) &&
        READ_LIST(group, CPU_FOLDER "cache/index%d/shared_cpu_list", root, cpu, index))
      return true;
  return false;
}

static bool read_core_kind(const char *root, int cpu, struct cpu_mask *group) {
  for (enum core_kind kind = CORES_EFFICIENT; kind < CORE_KIND_COUNT; kind++) {
    topology_cores_of_kind(root, kind, group);
    if (cpu_mask_has(group, cpu))
      return true;
  }
  return false;
}

static bool read_siblings(const char *root, int cpu, const char *name, struct cpu_mask *group) {
  return READ_LIST(group, CPU_FOLDER "topology/%s_list", root, cpu, name);
}

static bool read_group(const char *root, enum topology_level level, int cpu,
                       struct cpu_mask *group) {
  switch (level) {
  case TOPOLOGY_SOCKET:
    return read_siblings(root, cpu, "core_siblings", group);
  case TOPOLOGY_DIE:
    return read_siblings(root, cpu, "die_cpus", group);
  case TOPOLOGY_NUMA_DOMAIN:
    return read_numa_domain(root, cpu, group);
  case TOPOLOGY_LAST_CACHE:
    return read_cache(root, cpu, ANY_CACHE_LEVEL, group);
  case TOPOLOGY_L3_CACHE:
    return read_cache(root, cpu, 3, group);
  case TOPOLOGY_CORE_KIND:
    return read_core_kind(root, cpu, group);
  case TOPOLOGY_MODULE:
    return read_siblings(root, cpu, "cluster_cpus", group);
  case TOPOLOGY_L2_CACHE:
    return read_cache(root, cpu, 2, group);
  case TOPOLOGY_L1_CACHE:
    return read_cache(root, cpu, 1, group);
  case TOPOLOGY_CORE:
    return read_siblings(root, cpu, "thread_siblings", group);
  default:
    return false;
  }
}

void topology_group(const char *root, enum topology_level level, int cpu, struct cpu_mask *group) {
  assert(cpu >= 0 && cpu < MAX_CPUS);
  bool is_small = level >= TOPOLOGY_CORE_KIND;
  bool has_stand_in = level > TOPOLOGY_SOCKET && level < TOPOLOGY_CORE;
  if (!read_group(root, level, cpu, group) &&
      !(has_stand_in && read_group(root, is_small ? TOPOLOGY_CORE : TOPOLOGY_SOCKET, cpu, group)))
    (is_small ? cpu_mask_clear : cpu_mask_fill)(group);
  cpu_mask_add(group, cpu);
}

// Each kind has a performance monitoring unit, which lists its CPUs.
void topology_cores_of_kind(const char *root, enum core_kind kind, struct cpu_mask *cpus) {
  if (kind == CORES_OF_ANY_KIND)
    cpu_mask_fill(cpus);
  else
    READ_LIST(cpus, "%s/sys/devices/cpu_%s/cpus", root, kind == CORES_FAST ? "core" : "atom");
}

void topology_memory_nodes(struct cpu_mask *nodes) {
  READ_LIST(nodes, NODE_FOLDER "has_memory", "");
}
