#include "settings/place_request.h"

#include "base/compiler.h"
#include "base/heap.h"

#include <stdlib.h>
#include <sys/param.h>

struct machine {
  const char *root;
  const struct cpu_mask *allowed;
};

static NOINLINE void widen(struct machine machine, struct cpu_mask *place,
                           enum topology_level level) {
  struct cpu_mask piece = {0};
  FOR_EACH_CPU(cpu, place) {
    if (cpu_mask_has(&piece, cpu))
      continue;
    topology_group(machine.root, level, cpu, &piece);
    cpu_mask_intersect(&piece, machine.allowed);
    cpu_mask_unite(place, &piece);
  }
}

static void build_listed(struct machine machine, struct place_list *list,
                         const struct place_list *listed) {
  for (int index = 0; index < listed->count; index++) {
    struct cpu_mask *place = place_list_add(list);
    *place = listed->masks[index];
    cpu_mask_intersect(place, machine.allowed);
    if (cpu_mask_count(place) == 0)
      place_list_drop_last(list);
  }
}

static void build_by_level(struct machine machine, struct place_list *list,
                           const struct place_request *request) {
  struct place_list all = {0};
  struct cpu_mask *cpus = place_list_add(&all);
  topology_cores_of_kind(machine.root, request->core_kind, cpus);
  cpu_mask_intersect(cpus, machine.allowed);
  place_list_split(&all, TOPOLOGY_MACHINE, request->level, machine.root);
  for (int place = 0; place < all.count && list->count < request->limit; place += request->stride)
    *place_list_add(list) = all.masks[place];
  place_list_clear(&all);
}

struct ranked_cpu {
  long long rank;
  int cpu;
};

static int compare_ranks(const void *left, const void *right) {
  long long difference =
      ((const struct ranked_cpu *)left)->rank - ((const struct ranked_cpu *)right)->rank;
  return (difference > 0) - (difference < 0);
}

static long long rank_of(const int position[PERMUTED_LEVELS], int permute) {
  long long rank = 0;
  for (int digit = 0; digit < PERMUTED_LEVELS; digit++)
    rank =
        rank * MAX_CPUS + position[digit < permute ? PERMUTED_LEVELS - 1 - digit : digit - permute];
  return rank;
}

// Returns the most threads that a core has.
static int rank_cpus(struct machine machine, int permute, struct ranked_cpu *ranked) {
  int threads_per_core = 1;
  struct place_list sockets = {0};
  *place_list_add(&sockets) = *machine.allowed;
  place_list_split(&sockets, TOPOLOGY_MACHINE, TOPOLOGY_SOCKET, machine.root);
  for (int socket = 0; socket < sockets.count; socket++) {
    struct place_list cores = {0};
    *place_list_add(&cores) = sockets.masks[socket];
    place_list_split(&cores, TOPOLOGY_SOCKET, TOPOLOGY_CORE, machine.root);
    for (int core = 0; core < cores.count; core++) {
      int thread = 0;
      FOR_EACH_CPU(cpu, &cores.masks[core]) {
        int position[PERMUTED_LEVELS] = {socket, core, thread++};
        *ranked++ = (struct ranked_cpu){rank_of(position, permute), cpu};
      }
      threads_per_core = MAX(threads_per_core, thread);
    }
    place_list_clear(&cores);
  }
  place_list_clear(&sockets);
  return threads_per_core;
}

static bool is_in_a_place(const struct place_list *list, int cpu) {
  for (int place = 0; place < list->count; place++)
    if (cpu_mask_has(&list->masks[place], cpu))
      return true;
  return false;
}

static void build_permuted(struct machine machine, struct place_list *list,
                           const struct place_request *request) {
  int count = cpu_mask_count(machine.allowed);
  struct ranked_cpu *ranked = heap_allocate(count * sizeof *ranked, _Alignof(struct ranked_cpu));
  int threads_per_core = rank_cpus(machine, request->permute, ranked);
  qsort(ranked, count, sizeof *ranked, compare_ranks);
  struct place_list all = {0};
  for (int index = 0; index < count; index++) {
    if (request->drops_duplicates && is_in_a_place(&all, ranked[index].cpu))
      continue;
    struct cpu_mask *place = place_list_add(&all);
    cpu_mask_add(place, ranked[index].cpu);
    widen(machine, place, request->granularity);
  }
  free(ranked);

  int start = request->offset * (request->offset_counts_cores ? threads_per_core : 1);
  for (int place = 0; place < all.count; place++)
    *place_list_add(list) = all.masks[(start + place) % all.count];
  place_list_clear(&all);
}

void place_request_build(struct place_list *list, const struct place_request *request,
                         const struct cpu_mask *allowed, const char *root) {
  assert(list->count == 0);
  struct machine machine = {root, allowed};
  if (request->source == PLACES_PERMUTED) {
    build_permuted(machine, list, request);
    return;
  }
  if (request->source == PLACES_LISTED)
    build_listed(machine, list, &request->listed);
  else if (request->source == PLACES_BY_LEVEL)
    build_by_level(machine, list, request);
  if (request->granularity != TOPOLOGY_THREAD)
    for (int place = 0; place < list->count; place++)
      widen(machine, &list->masks[place], request->granularity);
}

void place_request_keep_share(struct cpu_mask *cpus, int index, int count, const char *root) {
  assert(index >= 0 && index < count);
  struct place_list all = {0};
  *place_list_add(&all) = *cpus;
  place_list_split(&all, TOPOLOGY_MACHINE, TOPOLOGY_THREAD, root);
  long first = (long)all.count * index / count;
  long end = (long)all.count * (index + 1) / count;
  for (int place = 0; place < all.count; place++)
    if (place != first && (place < first || place >= end))
      cpu_mask_subtract(cpus, &all.masks[place]);
  place_list_clear(&all);
}
