// The three ways to name places: OMP_PLACES, GOMP_CPU_AFFINITY and KMP_AFFINITY.
#include "settings/forms.h"

#include "settings/place_scan.h"
#include "settings/places.h"
#include "settings/scan.h"
#include "settings/settings.h"

#include <sys/param.h>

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

// The optional "(limit[:stride])".
static bool scan_level_limit(const char **text, struct place_request *request) {
  if (!scan_symbol(text, '('))
    return true;
  return scan_int(text, 1, MAX_PLACES, &request->limit) &&
         (!scan_symbol(text, ':') || scan_int(text, 1, MAX_PLACES, &request->stride)) &&
         scan_symbol(text, ')');
}

static bool read_places(const char *text, void *field) {
  struct place_request request = place_request_for_level(TOPOLOGY_THREAD);
  bool valid;
  if (scan_level(&text, &request.level)) {
    valid = (request.level != TOPOLOGY_CORE || scan_core_kind(&text, &request.core_kind)) &&
            scan_level_limit(&text, &request);
  } else {
    request.source = PLACES_LISTED;
    valid = scan_place_list(&text, &request.listed);
  }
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

static bool read_cpu_affinity(const char *text, void *field) {
  struct place_request request = {
      .source = PLACES_LISTED, .granularity = TOPOLOGY_THREAD, .are_taken_in_turn = true};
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
  TYPE_EXPLICIT,
  TYPE_LOGICAL,
  TYPE_PHYSICAL,
};

struct kmp_affinity {
  int type;
  struct affinity_modifiers modifiers;
  bool verbose;
  bool drops_duplicates;
  int number_count;
  int numbers[2]; // permute and offset
  struct place_list listed;
};

static bool scan_switch(const char **text, const char *on, const char *off, bool *field) {
  bool is_on = scan_word(text, on);
  if (!is_on && !scan_word(text, off))
    return false;
  *field = is_on;
  return true;
}

static bool scan_kmp_item(const char **text, struct kmp_affinity *affinity) {
  static const struct keyword types[] = {
      {"none", TYPE_NONE},       {"disabled", TYPE_DISABLED}, {"compact", TYPE_COMPACT},
      {"scatter", TYPE_SCATTER}, {"balanced", TYPE_BALANCED}, {"explicit", TYPE_EXPLICIT},
      {"logical", TYPE_LOGICAL}, {"physical", TYPE_PHYSICAL}, {0}};
  struct affinity_modifiers *modifiers = &affinity->modifiers;
  if (scan_word(text, "granularity") || scan_word(text, "gran"))
    return scan_symbol(text, '=') && scan_level(text, &modifiers->granularity);
  if (scan_word(text, "proclist"))
    return scan_symbol(text, '=') && scan_symbol(text, '[') &&
           scan_cpu_list(text, &affinity->listed) && scan_symbol(text, ']');
  if (affinity->number_count < 2 &&
      scan_int(text, 0, MAX_CPUS, &affinity->numbers[affinity->number_count])) {
    affinity->number_count++;
    return true;
  }
  return scan_keyword(text, types, &affinity->type) ||
         scan_switch(text, "verbose", "noverbose", &affinity->verbose) ||
         scan_switch(text, "nowarnings", "warnings", &modifiers->is_quiet) ||
         scan_switch(text, "norespect", "respect", &modifiers->ignores_mask) ||
         scan_switch(text, "reset", "noreset", &modifiers->resets_primary) ||
         scan_switch(text, "noduplicates", "duplicates", &affinity->drops_duplicates) ||
         scan_switch(text, "nodups", "dups", &affinity->drops_duplicates);
}

static bool scan_kmp_affinity(const char *text, struct kmp_affinity *affinity) {
  do {
    if (!scan_kmp_item(&text, affinity))
      return false;
  } while (scan_symbol(&text, ',') && !scan_end(text));
  if (affinity->type == TYPE_UNSAID && affinity->listed.count > 0)
    affinity->type = TYPE_EXPLICIT;
  return scan_end(text) && (affinity->type == TYPE_EXPLICIT) == (affinity->listed.count > 0);
}

// Returns the policy that deals threads out to the request's places.
static enum proc_bind make_request(const struct kmp_affinity *affinity,
                                   struct place_request *request) {
  enum topology_level granularity = affinity->modifiers.granularity;
  int permute = MIN(affinity->numbers[0], PERMUTED_LEVELS - 1);
  *request = (struct place_request){.source = PLACES_PERMUTED,
                                    .granularity = granularity,
                                    .are_taken_in_turn = true,
                                    .permute = permute,
                                    .offset = affinity->numbers[1],
                                    .drops_duplicates = affinity->drops_duplicates};
  switch (affinity->type) {
  case TYPE_COMPACT:
    return BIND_TRUE;
  case TYPE_SCATTER:
    request->permute = PERMUTED_LEVELS - 1 - permute;
    return BIND_TRUE;
  case TYPE_LOGICAL:
  case TYPE_PHYSICAL:
    request->permute = affinity->type == TYPE_PHYSICAL;
    request->offset = affinity->numbers[0];
    request->offset_counts_cores = true;
    return BIND_TRUE;
  case TYPE_BALANCED:
    // Both policies give each core a thread before any has two, and keep numbers together.
    *request = place_request_for_level(MAX(granularity, TOPOLOGY_CORE));
    request->granularity = granularity;
    return granularity == TOPOLOGY_THREAD ? BIND_SPREAD : BIND_CLOSE;
  case TYPE_EXPLICIT:
    request->source = PLACES_LISTED;
    request->listed = affinity->listed;
    return BIND_TRUE;
  default:
    request->source = PLACES_NONE;
    return BIND_FALSE;
  }
}

static bool read_kmp_affinity(const char *text, void *field) {
  struct kmp_affinity affinity = {.modifiers.granularity = TOPOLOGY_CORE};
  if (!scan_kmp_affinity(text, &affinity)) {
    place_list_clear(&affinity.listed);
    return false;
  }
  struct settings *into = field;
  into->affinity = affinity.modifiers;
  into->affinity.has_type = affinity.type != TYPE_UNSAID;
  into->leaves_masks_alone |= affinity.type == TYPE_DISABLED;
  if (affinity.verbose)
    into->display_affinity = into->affinity_to_stderr = true;
  if (affinity.type == TYPE_UNSAID)
    return true;
  struct place_request request;
  enum proc_bind policy = make_request(&affinity, &request);
  return finish(into, &request, true, policy);
}

const struct form form_kmp_affinity = {
    read_kmp_affinity,
    .accepted =
        "[verbose,][granularity=fine|core|socket,]none|compact|scatter|balanced[,permute[,offset]] "
        "or explicit,proclist=[0,2,4-7]"};
