#include "settings/place_scan.h"

#include "settings/scan.h"

bool scan_level(const char **text, enum topology_level *level) {
  static const struct keyword levels[] = {
      {"threads", TOPOLOGY_THREAD},
      {"cores", TOPOLOGY_CORE},
      {"sockets", TOPOLOGY_SOCKET},
      {"fine", TOPOLOGY_THREAD},
      {"packages", TOPOLOGY_SOCKET},
      {"dies", TOPOLOGY_DIE},
      {"dice", TOPOLOGY_DIE},
      {"numa_domains", TOPOLOGY_NUMA_DOMAIN},
      {"nodes", TOPOLOGY_NUMA_DOMAIN},
      {"ll_caches", TOPOLOGY_LAST_CACHE},
      {"l3_caches", TOPOLOGY_L3_CACHE},
      {"l2_caches", TOPOLOGY_L2_CACHE},
      {"l1_caches", TOPOLOGY_L1_CACHE},
      {"tiles", TOPOLOGY_L2_CACHE},
      {"modules", TOPOLOGY_MODULE},
      {"core_types", TOPOLOGY_CORE_KIND},
      {"core_efficiencies", TOPOLOGY_CORE_KIND},
      {"core_effs", TOPOLOGY_CORE_KIND},
      {"groups", TOPOLOGY_CORE}, // of Windows; libomp too takes cores in their place
      {0}};
  int found;
  if (!scan_abbreviation(text, levels, &found))
    return false;
  *level = found;
  return true;
}

bool scan_core_kind(const char **text, enum core_kind *kind) {
  static const struct keyword kinds[] = {{"intel_atom", CORES_EFFICIENT},
                                         {"intel_core", CORES_FAST},
                                         {"eff0", CORES_EFFICIENT},
                                         {"eff1", CORES_FAST},
                                         {0}};
  int found;
  if (!scan_symbol(text, ':'))
    return true;
  if (!scan_keyword(text, kinds, &found))
    return false;
  *kind = found;
  return true;
}

static bool scan_cpu(const char **text, int *cpu) { return scan_int(text, 0, MAX_CPUS - 1, cpu); }

struct interval {
  int length;
  int stride;
};

// The optional ":length[:stride]".
static bool scan_interval(const char **text, struct interval *interval) {
  *interval = (struct interval){1, 1};
  if (!scan_symbol(text, ':'))
    return true;
  return scan_int(text, 1, MAX_CPUS, &interval->length) &&
         (!scan_symbol(text, ':') || scan_int(text, -MAX_CPUS, MAX_CPUS, &interval->stride));
}

static bool add_cpu(struct cpu_mask *place, int cpu) {
  if (cpu < 0 || cpu >= MAX_CPUS)
    return false;
  cpu_mask_add(place, cpu);
  return true;
}

static bool scan_resources(const char **text, struct cpu_mask *place, struct cpu_mask *excluded) {
  int first;
  struct interval interval;
  if (scan_symbol(text, '!'))
    return scan_cpu(text, &first) && add_cpu(excluded, first);
  if (!scan_cpu(text, &first) || !scan_interval(text, &interval))
    return false;
  for (int step = 0; step < interval.length; step++)
    if (!add_cpu(place, first + step * interval.stride))
      return false;
  return true;
}

// Adds to `place`.
static bool scan_place(const char **text, struct cpu_mask *place) {
  int cpu;
  if (!scan_symbol(text, '{'))
    return scan_cpu(text, &cpu) && add_cpu(place, cpu);
  struct cpu_mask excluded = {0};
  do {
    if (!scan_resources(text, place, &excluded))
      return false;
  } while (scan_symbol(text, ','));
  cpu_mask_subtract(place, &excluded);
  return scan_symbol(text, '}');
}

// Makes the last place the first of the interval.
static bool repeat_last(struct place_list *list, struct interval interval) {
  if (list->count - 1 + interval.length > MAX_PLACES)
    return false;
  for (int step = 1; step < interval.length; step++) {
    struct cpu_mask *place = place_list_add(list);
    FOR_EACH_CPU(cpu, place - 1) {
      if (!add_cpu(place, cpu + interval.stride))
        return false;
    }
  }
  return true;
}

// Removes the last place, and all that equal it.
static void exclude_last(struct place_list *list) {
  int last = list->count - 1;
  list->count = 0;
  for (int index = 0; index < last; index++)
    if (!cpu_mask_equals(&list->masks[index], &list->masks[last]))
      list->masks[list->count++] = list->masks[index];
}

bool scan_place_list(const char **text, struct place_list *list) {
  // Excluded places count too, so that the work is bounded.
  int room = MAX_PLACES;
  do {
    bool excluded = scan_symbol(text, '!');
    struct interval interval = {1, 1};
    if (!scan_place(text, place_list_add(list)) || (!excluded && !scan_interval(text, &interval)))
      return false;
    room -= interval.length;
    if (room < 0 || !repeat_last(list, interval))
      return false;
    if (excluded)
      exclude_last(list);
  } while (scan_symbol(text, ','));
  return list->count > 0;
}

// The optional "-last[:stride]" after the CPU `first`.
static bool scan_range_end(const char **text, int first, struct interval *interval) {
  int last;
  if (!scan_symbol(text, '-'))
    return true;
  if (!scan_cpu(text, &last) ||
      (scan_symbol(text, ':') && !scan_int(text, -MAX_CPUS, MAX_CPUS, &interval->stride)) ||
      interval->stride == 0 || (last - first) * interval->stride < 0)
    return false;
  interval->length = (last - first) / interval->stride + 1;
  return true;
}

bool scan_cpu_list(const char **text, struct place_list *list) {
  for (;;) {
    const char *ahead = *text;
    bool is_set = scan_symbol(&ahead, '{');
    struct cpu_mask *place = place_list_add(list);
    struct interval interval = {1, 1};
    if (!scan_place(text, place) ||
        (!is_set && !scan_range_end(text, cpu_mask_next(place, 0), &interval)) ||
        !repeat_last(list, interval))
      return false;
    ahead = *text;
    if (scan_end(ahead) || scan_symbol(&ahead, ']'))
      return true;
    scan_symbol(text, ',');
  }
}
