#include "machine.h"

// The cores are numbered cache by cache and node by node.
struct machine machine = {.cores = 2,
                          .cores_per_cache = 8,
                          .cores_per_node = 64,
                          .transfer = {12 * NS, 60 * NS, 110 * NS},
                          .seed = 1};

static struct core_set within[MAX_CORES][OTHER_NODE];
static uint64_t random_state;

void machine_start(void) {
  random_state = machine.seed;
  for (int core = 0; core < machine.cores; core++)
    for (int other = 0; other < machine.cores; other++) {
      if (core / machine.cores_per_cache == other / machine.cores_per_cache)
        core_set_add(&within[core][SAME_CACHE], other);
      if (core / machine.cores_per_node == other / machine.cores_per_node)
        core_set_add(&within[core][SAME_NODE], other);
    }
}

// SplitMix64.
uint64_t machine_random(uint64_t below) {
  uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return (uint64_t)((unsigned __int128)(bits ^ bits >> 31) * below >> 64);
}

enum distance machine_nearest(int core, const struct core_set *others) {
  for (enum distance distance = SAME_CACHE; distance < OTHER_NODE; distance++)
    for (int word = 0; word < MAX_CORES / 64; word++)
      if (others->words[word] & within[core][distance].words[word])
        return distance;
  return OTHER_NODE;
}

enum distance machine_farthest(int core, const struct core_set *others) {
  for (enum distance distance = OTHER_NODE; distance > SAME_CACHE; distance--)
    for (int word = 0; word < MAX_CORES / 64; word++)
      if (others->words[word] & ~within[core][distance - 1].words[word])
        return distance;
  return SAME_CACHE;
}
