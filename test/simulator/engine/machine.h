// The simulated machine: its shape, what everything costs on it, and its source of chance.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Virtual time. A memory access takes well under a nanosecond.
typedef int64_t picoseconds;
#define NS INT64_C(1000)
#define US (1000 * NS)
#define MS (1000 * US)
#define NEVER INT64_MAX

enum { MAX_CORES = 256, MAX_THREADS = 1024, LINE_BYTES = 64 };

// docs/simulator.md says where each cost comes from.
#define COST_ACCESS 200      // a load or store that hits, with the arithmetic around it
#define COST_LOCKED (4 * NS) // a read-modify-write or a fence, beyond its transfer
#define COST_PAUSE (20 * NS)
#define COST_TIME_STAMP (8 * NS)
#define COST_CLOCK (20 * NS)
#define COST_MALLOC (10 * NS)
#define COST_SHARED_READ (4 * NS) // between two readers of a line that is already shared
#define COST_SYSTEM_CALL (380 * NS)
#define COST_SWITCH (600 * NS) // between two threads of one core
#define COST_WAKE (1500 * NS)  // to the waker, for each sleeper
#define COST_LEAVE_IDLE (16 * US)
#define COST_THREAD_START (15 * US)

enum distance { SAME_CACHE, SAME_NODE, OTHER_NODE, DISTANCES };

struct core_set {
  uint64_t words[MAX_CORES / 64];
};

struct machine {
  int cores;
  int cores_per_cache;
  int cores_per_node;
  picoseconds transfer[DISTANCES]; // of one cache line
  uint64_t seed;
  bool shakes;     // delays threads at random, to find races
  bool runs_polls; // never skips an idle spin
};

extern struct machine machine;

// Once `machine` is filled in.
void machine_start(void);
uint64_t machine_random(uint64_t below);

// From `core` to the members of a set that is not empty.
enum distance machine_nearest(int core, const struct core_set *others);
enum distance machine_farthest(int core, const struct core_set *others);

static inline bool core_set_has(const struct core_set *set, unsigned core) {
  return set->words[core / 64] >> core % 64 & 1;
}

static inline void core_set_add(struct core_set *set, unsigned core) {
  set->words[core / 64] |= UINT64_C(1) << core % 64;
}

static inline bool core_set_is_empty(const struct core_set *set) {
  uint64_t any = 0;
  for (int word = 0; word < MAX_CORES / 64; word++)
    any |= set->words[word];
  return !any;
}

// Removes and returns the lowest core, or -1.
static inline int core_set_take(struct core_set *set) {
  for (int word = 0; word < MAX_CORES / 64; word++)
    if (set->words[word]) {
      int bit = __builtin_ctzll(set->words[word]);
      set->words[word] &= set->words[word] - 1;
      return word * 64 + bit;
    }
  return -1;
}
