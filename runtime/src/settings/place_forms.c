// The three ways to name places: OMP_PLACES, GOMP_CPU_AFFINITY and KMP_AFFINITY.
#include "settings/forms.h"

#include "settings/places.h"
#include "settings/scan.h"
#include "settings/settings.h"

#include <string.h>

static const struct keyword levels[] = {{"threads", TOPOLOGY_THREAD},
                                        {"thread", TOPOLOGY_THREAD},
                                        {"fine", TOPOLOGY_THREAD},
                                        {"cores", TOPOLOGY_CORE},
                                        {"core", TOPOLOGY_CORE},
                                        {"ll_caches", TOPOLOGY_LAST_CACHE},
                                        {"ll_cache", TOPOLOGY_LAST_CACHE},
                                        {"numa_domains", TOPOLOGY_NUMA_DOMAIN},
                                        {"numa_domain", TOPOLOGY_NUMA_DOMAIN},
                                        {"sockets", TOPOLOGY_SOCKET},
                                        {"socket", TOPOLOGY_SOCKET},
                                        {"package", TOPOLOGY_SOCKET},
                                        {0}};

static bool scan_cpu(const char **text, int *cpu) { return scan_int(text, 0, MAX_CPUS - 1, cpu); }

// Takes over the request's list, whether or not the text was `valid`.
static bool finish(struct settings *into, struct place_request *request, bool valid,
                   enum proc_bind policy) {
  if (!valid) {
    place_list_clear(&request->listed);
    return false;
  }
  place_list_clear(&into->places.listed);
  into->places = *request;
  settings_set_binding(into, policy);
  return true;
}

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

static bool scan_place(const char **text, struct cpu_mask *place) {
  *place = (struct cpu_mask){0};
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

static bool append_interval(struct place_list *list, const struct cpu_mask *first,
                            struct interval interval) {
  for (int step = 0; step < interval.length; step++) {
    struct cpu_mask place = {0};
    FOR_EACH_CPU(cpu, first) {
      if (!add_cpu(&place, cpu + step * interval.stride))
        return false;
    }
    if (!place_list_append(list, &place))
      return false;
  }
  return true;
}

static void exclude_place(struct place_list *list, const struct cpu_mask *place) {
  int kept = 0;
  for (int index = 0; index < list->count; index++)
    if (memcmp(&list->masks[index], place, sizeof *place) != 0)
      list->masks[kept++] = list->masks[index];
  list->count = kept;
}

static bool scan_place_list(const char **text, struct place_list *list) {
  // Excluded places count too, so that the work is bounded.
  int room = MAX_PLACES;
  do {
    bool excluded = scan_symbol(text, '!');
    struct cpu_mask place;
    struct interval interval = {1, 1};
    if (!scan_place(text, &place) || (!excluded && !scan_interval(text, &interval)))
      return false;
    room -= interval.length;
    if (room < 0)
      return false;
    if (excluded)
      exclude_place(list, &place);
    else if (!append_interval(list, &place, interval))
      return false;
  } while (scan_symbol(text, ','));
  return list->count > 0;
}

// The optional "(limit[:stride])".
static bool scan_level_limit(const char **text, struct place_request *request) {
  if (!scan_symbol(text, '('))
    return true;
  return scan_int(text, 1, MAX_PLACES, &request->limit) &&
         (!scan_symbol(text, ':') || scan_int(text, 1, MAX_PLACES, &request->stride)) &&
         scan_symbol(text, ')');
}

static bool read_places(const char *text, void *field) {
  int level = TOPOLOGY_THREAD;
  bool by_level = scan_keyword(&text, levels, &level);
  struct place_request request = {.source = by_level ? PLACES_BY_LEVEL : PLACES_LISTED,
                                  .level = level,
                                  .limit = MAX_PLACES,
                                  .stride = 1};
  bool valid =
      by_level ? scan_level_limit(&text, &request) : scan_place_list(&text, &request.listed);
  return finish(field, &request, valid && scan_end(text), BIND_TRUE);
}

static void show_places(FILE *out, const void *field) {
  (void)field;
  places_print(out);
}

_Static_assert(MAX_CPUS == 8192 && MAX_PLACES == 8192, "named in the message below");
const struct form form_places = {
    read_places, show_places,
    .accepted =
        "threads, cores, ll_caches, numa_domains or sockets, perhaps with (count), or up to "
        "8192 places of CPUs below 8192, such as {0,1},{2,3} or {0:4}:8:4"};

// "first[-last[:stride]]" gives a place for each CPU.
static bool scan_cpu_range(const char **text, struct place_list *list) {
  int first;
  if (!scan_cpu(text, &first))
    return false;
  int last = first;
  int stride = 1;
  if (scan_symbol(text, '-') && (!scan_int(text, first, MAX_CPUS - 1, &last) ||
                                 (scan_symbol(text, ':') && !scan_int(text, 1, MAX_CPUS, &stride))))
    return false;
  struct cpu_mask place = {0};
  cpu_mask_add(&place, first);
  return append_interval(list, &place, (struct interval){(last - first) / stride + 1, stride});
}

// Ranges and {sets}, with commas or blanks between, up to the end or a closing bracket.
static bool scan_cpu_list(const char **text, struct place_list *list) {
  for (;;) {
    const char *ahead = *text;
    struct cpu_mask place;
    bool valid = scan_symbol(&ahead, '{')
                     ? scan_place(text, &place) && place_list_append(list, &place)
                     : scan_cpu_range(text, list);
    if (!valid)
      return false;
    ahead = *text;
    if (scan_end(ahead) || scan_symbol(&ahead, ']'))
      return true;
    scan_symbol(text, ',');
  }
}

static bool read_cpu_affinity(const char *text, void *field) {
  struct place_request request = {.source = PLACES_LISTED, .level = TOPOLOGY_THREAD};
  bool valid = scan_cpu_list(&text, &request.listed) && scan_end(text);
  return finish(field, &request, valid, BIND_TRUE);
}

const struct form form_cpu_affinity = {read_cpu_affinity,
                                       .accepted = "a list of CPUs below 8192, such as 0 3 4-15:2"};

enum kmp_type {
  TYPE_UNSAID,
  TYPE_NONE,
  TYPE_DISABLED,
  TYPE_COMPACT,
  TYPE_SCATTER,
  TYPE_BALANCED,
  TYPE_EXPLICIT
};

struct kmp_affinity {
  int type;
  int level;
  int verbose;
  int number_count;
  int numbers[2]; // permute and offset
  struct place_list listed;
};

static bool scan_kmp_item(const char **text, struct kmp_affinity *affinity) {
  static const struct keyword types[] = {{"none", TYPE_NONE},
                                         {"disabled", TYPE_DISABLED},
                                         {"compact", TYPE_COMPACT},
                                         {"scatter", TYPE_SCATTER},
                                         {"balanced", TYPE_BALANCED},
                                         {"explicit", TYPE_EXPLICIT},
                                         {0}};
  static const struct keyword verbosities[] = {{"verbose", true}, {"noverbose", false}, {0}};
  static const struct keyword without_effect[] = {
      {"respect", 0}, {"norespect", 0}, {"warnings", 0},   {"nowarnings", 0},
      {"reset", 0},   {"noreset", 0},   {"duplicates", 0}, {0}};
  int ignored;
  if (scan_word(text, "granularity") || scan_word(text, "gran"))
    return scan_symbol(text, '=') && scan_keyword(text, levels, &affinity->level);
  if (scan_word(text, "proclist"))
    return scan_symbol(text, '=') && scan_symbol(text, '[') &&
           scan_cpu_list(text, &affinity->listed) && scan_symbol(text, ']');
  if (affinity->number_count < 2 && scan_cpu(text, &affinity->numbers[affinity->number_count])) {
    affinity->number_count++;
    return true;
  }
  return scan_keyword(text, types, &affinity->type) ||
         scan_keyword(text, verbosities, &affinity->verbose) ||
         scan_keyword(text, without_effect, &ignored);
}

static bool read_kmp_affinity(const char *text, void *field) {
  struct kmp_affinity affinity = {.level = TOPOLOGY_CORE};
  bool valid;
  do
    valid = scan_kmp_item(&text, &affinity);
  while (valid && scan_symbol(&text, ','));
  valid =
      valid && scan_end(text) && (affinity.type == TYPE_EXPLICIT) == (affinity.listed.count > 0);

  struct settings *into = field;
  if (valid && affinity.verbose)
    into->display_affinity = into->affinity_to_stderr = true;
  if (valid && affinity.type == TYPE_UNSAID)
    return true;
  if (valid && affinity.type == TYPE_DISABLED)
    into->leaves_masks_alone = true;
  if (valid && (affinity.type == TYPE_NONE || affinity.type == TYPE_DISABLED))
    return finish(into, &(struct place_request){.source = PLACES_NONE}, true, BIND_FALSE);

  int permute = affinity.numbers[0] < PERMUTED_LEVELS ? affinity.numbers[0] : PERMUTED_LEVELS - 1;
  struct place_request request = {
      .source = affinity.type == TYPE_EXPLICIT ? PLACES_LISTED : PLACES_PERMUTED,
      .level = affinity.level,
      .listed = affinity.listed,
      .permute = affinity.type == TYPE_SCATTER ? PERMUTED_LEVELS - 1 - permute : permute,
      .offset = affinity.numbers[1]};
  return finish(into, &request, valid, affinity.type == TYPE_BALANCED ? BIND_SPREAD : BIND_TRUE);
}

const struct form form_kmp_affinity = {
    read_kmp_affinity,
    .accepted =
        "[verbose,][granularity=fine|core|socket,]none|compact|scatter|balanced[,permute[,offset]] "
        "or explicit,proclist=[0,2,4-7]"};
