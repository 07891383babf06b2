// Lists of places, and how a request for them is met on a given machine.
#pragma once

#include "os/cpu_mask.h"
#include "os/topology.h"

enum { MAX_PLACES = MAX_CPUS };

struct place_list {
  int count;
  struct cpu_mask *masks;
};

// False if the list is full or memory is short.
bool place_list_append(struct place_list *list, const struct cpu_mask *place);
void place_list_clear(struct place_list *list);
void place_list_print(FILE *out, const struct place_list *list);

enum place_source {
  PLACES_NONE,
  PLACES_LISTED,   // `listed`, each widened to `level`
  PLACES_BY_LEVEL, // one for each piece of hardware at `level`, as in cores(limit:stride)
  PLACES_PERMUTED, // one for each CPU, widened to `level`, in KMP_AFFINITY's order
};

// KMP_AFFINITY orders CPUs by socket, core and thread.
enum { PERMUTED_LEVELS = 3 };

struct place_request {
  enum place_source source;
  enum topology_level level;
  struct place_list listed;
  int limit;
  int stride;
  int permute; // how many of the inner levels vary slowest
  int offset;  // the core to start at
};

// Appends the places of `request`, cut down to `allowed`, and returns how many listed places
// that left empty. `root` is as for topology_group.
int place_list_build(struct place_list *list, const struct place_request *request,
                     const struct cpu_mask *allowed, const char *root);

// Cuts `cpus` into `count` runs of neighbours in the hardware, and keeps one. With more runs than
// CPUs, runs share a CPU.
void place_list_keep_share(struct cpu_mask *cpus, int index, int count, const char *root);
