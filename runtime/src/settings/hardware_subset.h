// The part of the machine that KMP_HW_SUBSET asks for.
#pragma once

#include "os/topology.h"

enum { ALL_PIECES = MAX_CPUS + 1 };

// Which pieces of a level to keep in each piece of the next larger level that is named.
struct piece_range {
  int count; // 0 if the level is not named
  int offset;
};

struct hardware_subset {
  bool is_set;
  // Sockets and cores count as named unless this is set, so "1t" is a thread of every core.
  bool is_absolute;
  // Only cores have kinds.
  struct piece_range ranges[TOPOLOGY_LEVEL_COUNT][CORE_KIND_COUNT];
};

bool hardware_subset_names(const struct hardware_subset *subset, enum topology_level level);

// Cuts `cpus` down to the subset, counting only the pieces that have one of them. If they have too
// few pieces at some level, changes nothing and returns false. `root` is as for topology_group.
bool hardware_subset_apply(const struct hardware_subset *subset, struct cpu_mask *cpus,
                           const char *root);
