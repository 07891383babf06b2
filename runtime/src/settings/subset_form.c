// KMP_HW_SUBSET, with the spellings that it had as KMP_PLACE_THREADS.
#include "settings/forms.h"

#include "settings/hardware_subset.h"
#include "settings/place_scan.h"
#include "settings/scan.h"

static bool scan_one_of(const char **text, const char *symbols) {
  for (; *symbols; symbols++)
    if (scan_symbol(text, *symbols))
      return true;
  return false;
}

// In "4co2" the o stands for @, although it could be a part of "cores".
static bool scan_unit(const char **text, enum topology_level *level) {
  if (!scan_level(text, level))
    return false;
  *text -= ((*text)[-1] == 'o' || (*text)[-1] == 'O') && **text >= '0' && **text <= '9';
  return *level != TOPOLOGY_CORE_KIND;
}

// "[count|*]unit[@offset][:kind]", where the kind may also come before the offset; or "countO",
// the offset of the cores.
static bool scan_item(const char **text, struct hardware_subset *subset) {
  struct piece_range range = {.count = ALL_PIECES};
  if (!scan_decimal(text, 0, MAX_CPUS, &range.count))
    scan_symbol(text, '*');
  else if (scan_one_of(text, "oO")) {
    struct piece_range *cores = &subset->ranges[TOPOLOGY_CORE][CORES_OF_ANY_KIND];
    *cores = (struct piece_range){cores->count ? cores->count : ALL_PIECES, range.count};
    return true;
  }

  enum topology_level level;
  enum core_kind kind = CORES_OF_ANY_KIND;
  if (range.count == 0 || !scan_unit(text, &level) || !scan_core_kind(text, &kind) ||
      (scan_one_of(text, "@oO") && !scan_decimal(text, 0, MAX_CPUS, &range.offset)) ||
      !scan_core_kind(text, &kind))
    return false;
  // A level may be named again only for the other kind of core.
  struct piece_range *ranges = subset->ranges[level];
  bool is_allowed = kind == CORES_OF_ANY_KIND ? !hardware_subset_names(subset, level)
                                              : level == TOPOLOGY_CORE && !ranges[kind].count &&
                                                    !ranges[CORES_OF_ANY_KIND].count;
  ranges[kind] = range;
  return is_allowed;
}

static bool read_subset(const char *text, void *field) {
  struct hardware_subset subset = {.is_set = true, .is_absolute = scan_symbol(&text, ':')};
  do {
    if (!scan_item(&text, &subset))
      return false;
  } while (scan_one_of(&text, ",&xX"));
  if (!scan_end(text))
    return false;
  *(struct hardware_subset *)field = subset;
  return true;
}

static void show_subset(FILE *out, const void *field) {
  static const char units[TOPOLOGY_LEVEL_COUNT][3] = {
      [TOPOLOGY_SOCKET] = "s",      [TOPOLOGY_DIE] = "d",       [TOPOLOGY_NUMA_DOMAIN] = "n",
      [TOPOLOGY_LAST_CACHE] = "ll", [TOPOLOGY_L3_CACHE] = "l3", [TOPOLOGY_MODULE] = "m",
      [TOPOLOGY_L2_CACHE] = "l2",   [TOPOLOGY_L1_CACHE] = "l1", [TOPOLOGY_CORE] = "c",
      [TOPOLOGY_THREAD] = "t"};
  const struct hardware_subset *subset = field;
  const char *separator = subset->is_absolute ? ":" : "";
  for (enum topology_level level = 0; level < TOPOLOGY_LEVEL_COUNT; level++)
    for (enum core_kind kind = 0; kind < CORE_KIND_COUNT; kind++) {
      struct piece_range range = subset->ranges[level][kind];
      if (range.count == 0)
        continue;
      if (range.count == ALL_PIECES)
        fprintf(out, "%s*%s", separator, units[level]);
      else
        fprintf(out, "%s%d%s", separator, range.count, units[level]);
      if (range.offset > 0)
        fprintf(out, "@%d", range.offset);
      if (kind != CORES_OF_ANY_KIND)
        fputs(kind == CORES_FAST ? ":intel_core" : ":intel_atom", out);
      separator = ",";
    }
}

const struct form form_subset = {
    read_subset, show_subset,
    .accepted = "a list of [count|*]unit[@offset] that names each unit once, such as 1s,4c@2,1t"};
