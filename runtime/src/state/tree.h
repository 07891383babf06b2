// The tree over a team's thread numbers that forks, barriers, joins and reductions follow.
//
// Write the numbers in base TREE_RADIX. At stride s (1, R, R*R, ...), the threads first, first + s,
// first + 2s, ... that differ only in that digit are siblings, and `first` is their parent. So
// neighbours, which binding puts close together, meet first. A thread's parent does not depend on
// the size of the team.
#pragma once

#include "settings/settings.h"
#include "state/team.h"

// Whether the team has more threads than CPUs. Some are then waiting for a CPU, and would delay any
// release that had to pass through them.
static inline bool tree_is_crowded(int size) { return size > settings.cpu_count; }

// The stride at which `number` has a parent; for thread 0, the first one past the team.
static inline int tree_own_stride(int number, int size) {
  int stride = 1;
  while (stride < size && number % (stride * TREE_RADIX) == 0)
    stride *= TREE_RADIX;
  return stride;
}

static inline int tree_first_sibling(int number, int stride) {
  return number & ~(stride * TREE_RADIX - 1);
}

static inline int tree_sibling_count(int first, int stride, int size) {
  return MIN(((size - first - 1) >> __builtin_ctz(stride)) + 1, TREE_RADIX);
}
