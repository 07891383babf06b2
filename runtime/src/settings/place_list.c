#include "settings/place_list.h"

#include "base/message.h"

#include <stdlib.h>

bool place_list_append(struct place_list *list, const struct cpu_mask *place) {
  if (list->count == MAX_PLACES)
    return false;
  bool may_be_full = (list->count & (list->count - 1)) == 0;
  if (may_be_full) {
    size_t capacity = list->count ? 2 * (size_t)list->count : 1;
    struct cpu_mask *masks = realloc(list->masks, capacity * sizeof *masks);
    if (!masks)
      return false;
    list->masks = masks;
  }
  list->masks[list->count++] = *place;
  return true;
}

void place_list_clear(struct place_list *list) {
  free(list->masks);
  *list = (struct place_list){0};
}

void place_list_print(FILE *out, const struct place_list *list) {
  for (int place = 0; place < list->count; place++) {
    fputs(place ? ",{" : "{", out);
    cpu_mask_print(out, &list->masks[place], CPUS_AS_INTERVALS);
    fputc('}', out);
  }
}

struct machine {
  const char *root;
  const struct cpu_mask *allowed;
};

static _Noreturn void fail_for_memory(void) {
  message_fatal(NULL, "out of memory for the list of places");
}

static void append(struct place_list *list, const struct cpu_mask *place) {
  if (!place_list_append(list, place))
    fail_for_memory();
}

// Moves the lowest CPU of `rest`, and those that share `level` with it, to `group`.
static bool take_group(struct machine machine, enum topology_level level, struct cpu_mask *rest,
                       struct cpu_mask *group) {
  int cpu = cpu_mask_next(rest, 0);
  if (cpu < 0)
    return false;
  topology_group(machine.root, level, cpu, group);
  cpu_mask_intersect(group, rest);
  cpu_mask_subtract(rest, group);
  return true;
}

static void split(struct machine machine, struct place_list *list, enum topology_level level) {
  struct place_list finer = {0};
  for (int place = 0; place < list->count; place++)
    for (struct cpu_mask group; take_group(machine, level, &list->masks[place], &group);)
      append(&finer, &group);
  place_list_clear(list);
  *list = finer;
}

static void build_by_level(struct machine machine, struct place_list *list,
                           const struct place_request *request) {
  // Splitting level by level keeps neighbours in the hardware next to each other. A NUMA domain
  // may span sockets and a cache may span domains, so those two are split off directly.
  struct place_list all = {0};
  append(&all, machine.allowed);
  enum topology_level first = request->level < TOPOLOGY_CORE ? request->level : TOPOLOGY_SOCKET;
  for (enum topology_level level = first; level <= request->level; level++)
    split(machine, &all, level);

  for (int place = 0; place < all.count && list->count < request->limit; place += request->stride)
    append(list, &all.masks[place]);
  place_list_clear(&all);
}

static void append_widened(struct machine machine, struct place_list *list, int cpu,
                           enum topology_level level) {
  struct cpu_mask place;
  topology_group(machine.root, level, cpu, &place);
  cpu_mask_intersect(&place, machine.allowed);
  append(list, &place);
}

static int build_listed(struct machine machine, struct place_list *list,
                        const struct place_request *request) {
  for (int index = 0; index < request->listed.count; index++) {
    struct cpu_mask place = request->listed.masks[index];
    cpu_mask_intersect(&place, machine.allowed);
    int cpu_count = cpu_mask_count(&place);
    if (cpu_count == 1)
      append_widened(machine, list, cpu_mask_next(&place, 0), request->level);
    else if (cpu_count > 1)
      append(list, &place);
  }
  return request->listed.count - list->count;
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
  struct cpu_mask rest = *machine.allowed;
  struct cpu_mask socket;
  struct cpu_mask core;
  for (int socket_num = 0; take_group(machine, TOPOLOGY_SOCKET, &rest, &socket); socket_num++)
    for (int core_num = 0; take_group(machine, TOPOLOGY_CORE, &socket, &core); core_num++) {
      int thread_num = 0;
      FOR_EACH_CPU(cpu, &core) {
        int position[PERMUTED_LEVELS] = {socket_num, core_num, thread_num++};
        *ranked++ = (struct ranked_cpu){rank_of(position, permute), cpu};
      }
      if (thread_num > threads_per_core)
        threads_per_core = thread_num;
    }
  return threads_per_core;
}

static void build_permuted(struct machine machine, struct place_list *list,
                           const struct place_request *request) {
  int count = cpu_mask_count(machine.allowed);
  struct ranked_cpu *ranked = calloc(count, sizeof *ranked);
  if (!ranked)
    fail_for_memory();
  int threads_per_core = rank_cpus(machine, request->permute, ranked);
  qsort(ranked, count, sizeof *ranked, compare_ranks);
  int start = request->offset * (request->permute == 0 ? threads_per_core : 1);
  for (int index = 0; index < count; index++)
    append_widened(machine, list, ranked[(start + index) % count].cpu, request->level);
  free(ranked);
}

int place_list_build(struct place_list *list, const struct place_request *request,
                     const struct cpu_mask *allowed, const char *root) {
  struct machine machine = {root, allowed};
  switch (request->source) {
  case PLACES_LISTED:
    return build_listed(machine, list, request);
  case PLACES_BY_LEVEL:
    build_by_level(machine, list, request);
    break;
  case PLACES_PERMUTED:
    build_permuted(machine, list, request);
    break;
  case PLACES_NONE:
    break;
  }
  return 0;
}

void place_list_keep_share(struct cpu_mask *cpus, int index, int count, const char *root) {
  static const struct place_request threads = {
      .source = PLACES_BY_LEVEL, .level = TOPOLOGY_THREAD, .limit = MAX_PLACES, .stride = 1};
  struct place_list all = {0};
  place_list_build(&all, &threads, cpus, root);
  long first = (long)all.count * index / count;
  long end = (long)all.count * (index + 1) / count;
  for (int place = 0; place < all.count; place++)
    if (place != first && (place < first || place >= end))
      cpu_mask_subtract(cpus, &all.masks[place]);
  place_list_clear(&all);
}
