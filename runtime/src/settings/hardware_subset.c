#include "settings/hardware_subset.h"

#include "base/compiler.h"
#include "settings/place_list.h"

#include <sys/param.h>

bool hardware_subset_names(const struct hardware_subset *subset, enum topology_level level) {
  for (enum core_kind kind = 0; kind < CORE_KIND_COUNT; kind++)
    if (subset->ranges[level][kind].count > 0)
      return true;
  return false;
}

static NOINLINE int piece_size(enum topology_level level, int cpu, const char *root) {
  struct cpu_mask piece;
  topology_group(root, level, cpu, &piece);
  return cpu_mask_count(&piece);
}

// Machines differ in which level holds which, so the sizes of the pieces around `cpu` decide.
static int list_levels_largest_first(const struct hardware_subset *subset, int cpu,
                                     const char *root, enum topology_level *levels) {
  int sizes[TOPOLOGY_LEVEL_COUNT];
  int count = 0;
  for (enum topology_level level = 0; level < TOPOLOGY_LEVEL_COUNT; level++) {
    bool is_implied = !subset->is_absolute && (level == TOPOLOGY_SOCKET || level == TOPOLOGY_CORE);
    if (!is_implied && !hardware_subset_names(subset, level))
      continue;
    sizes[level] = piece_size(level, cpu, root);
    int at = count++;
    for (; at > 0 && sizes[levels[at - 1]] < sizes[level]; at--)
      levels[at] = levels[at - 1];
    levels[at] = level;
  }
  return count;
}

// One step down the levels.
struct descent {
  const char *root;
  enum topology_level outer_level;
  enum topology_level level;
  struct place_list outer; // the pieces that the last step kept
  struct place_list kept;
};

// False if no outer piece has all that the range asks for.
static bool keep_range(struct descent *descent, enum core_kind kind, struct piece_range range) {
  int most = 0;
  for (int outer = 0; outer < descent->outer.count; outer++) {
    struct place_list pieces = {0};
    struct cpu_mask *cpus = place_list_add(&pieces);
    topology_cores_of_kind(descent->root, kind, cpus);
    cpu_mask_intersect(cpus, &descent->outer.masks[outer]);
    place_list_split(&pieces, descent->outer_level, descent->level, descent->root);
    for (int piece = range.offset; piece < MIN(range.offset + range.count, pieces.count); piece++)
      *place_list_add(&descent->kept) = pieces.masks[piece];
    most = MAX(most, pieces.count);
    place_list_clear(&pieces);
  }
  return most >= range.offset + (range.count == ALL_PIECES ? 1 : range.count);
}

static bool keep_level(struct descent *descent, const struct hardware_subset *subset) {
  if (!hardware_subset_names(subset, descent->level))
    return keep_range(descent, CORES_OF_ANY_KIND, (struct piece_range){ALL_PIECES, 0});
  for (enum core_kind kind = 0; kind < CORE_KIND_COUNT; kind++) {
    struct piece_range range = subset->ranges[descent->level][kind];
    if (range.count > 0 && !keep_range(descent, kind, range))
      return false;
  }
  return true;
}

bool hardware_subset_apply(const struct hardware_subset *subset, struct cpu_mask *cpus,
                           const char *root) {
  assert(subset->is_set && cpu_mask_count(cpus) > 0);
  enum topology_level levels[TOPOLOGY_LEVEL_COUNT];
  int level_count = list_levels_largest_first(subset, cpu_mask_next(cpus, 0), root, levels);
  struct descent descent = {.root = root, .level = TOPOLOGY_MACHINE};
  *place_list_add(&descent.kept) = *cpus;
  bool is_met = true;
  for (int step = 0; step < level_count && is_met; step++) {
    descent = (struct descent){root, descent.level, levels[step], .outer = descent.kept};
    is_met = keep_level(&descent, subset);
    place_list_clear(&descent.outer);
  }
  if (is_met) {
    cpu_mask_clear(cpus);
    for (int piece = 0; piece < descent.kept.count; piece++)
      cpu_mask_unite(cpus, &descent.kept.masks[piece]);
  }
  place_list_clear(&descent.kept);
  return is_met;
}
