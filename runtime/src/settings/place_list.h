// Lists of places. They do without malloc, from inside which a program may first use OpenMP.
#pragma once

#include "os/cpu_mask.h"
#include "os/topology.h"

enum { MAX_PLACES = MAX_CPUS };

struct place_list {
  int count;
  int capacity;
  struct cpu_mask *masks;
};

// Adds an empty place. It may move the others.
struct cpu_mask *place_list_add(struct place_list *list);
void place_list_drop_last(struct place_list *list);
void place_list_clear(struct place_list *list);
void place_list_print(FILE *out, const struct place_list *list);

// Cuts each place, which lies inside one piece of hardware at the level `within`, into its pieces
// at `level`. Cores that are neighbours in the hardware come next to each other. `root` is as for
// topology_group.
void place_list_split(struct place_list *list, enum topology_level within,
                      enum topology_level level, const char *root);
