// What the variables say about places, and how that is met on a given machine.
#pragma once

#include "settings/place_list.h"

enum place_source {
  PLACES_NONE,
  PLACES_LISTED,
  PLACES_BY_LEVEL, // one for each piece of hardware at `level`, as in cores(limit:stride)
  PLACES_PERMUTED, // one for each CPU, in KMP_AFFINITY's order
};

// KMP_AFFINITY orders CPUs by socket, core and thread.
enum { PERMUTED_LEVELS = 3 };

struct place_request {
  enum place_source source;
  enum topology_level granularity; // each place is widened to whole pieces at this level
  bool are_taken_in_turn;          // BIND_TRUE goes round the places, even in clang's regions

  struct place_list listed;

  enum topology_level level;
  enum core_kind core_kind;
  int limit;
  int stride;

  int permute; // how many of the inner levels vary slowest
  int offset;  // the place to start at
  bool offset_counts_cores;
  bool drops_duplicates;
};

static inline struct place_request place_request_for_level(enum topology_level level) {
  return (struct place_request){.source = PLACES_BY_LEVEL,
                                .granularity = TOPOLOGY_THREAD,
                                .level = level,
                                .limit = MAX_PLACES,
                                .stride = 1};
}

// Fills an empty list with the places of `request`, cut down to `allowed`. Those that this empties
// are left out. `root` is as for topology_group.
void place_request_build(struct place_list *list, const struct place_request *request,
                         const struct cpu_mask *allowed, const char *root);

// Cuts `cpus` into `count` runs of neighbours in the hardware, and keeps one. With more runs than
// CPUs, runs share a CPU.
void place_request_keep_share(struct cpu_mask *cpus, int index, int count, const char *root);
