// Sets of CPUs, in the kernel's layout.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// The most that Linux can be configured for.
enum { MAX_CPUS = 8192, CPUS_PER_WORD = 8 * sizeof(unsigned long) };

struct cpu_mask {
  unsigned long words[MAX_CPUS / CPUS_PER_WORD];
};

static inline void cpu_mask_clear(struct cpu_mask *mask) { memset(mask, 0, sizeof *mask); }
static inline void cpu_mask_fill(struct cpu_mask *mask) { memset(mask, 0xff, sizeof *mask); }

static inline bool cpu_mask_equals(const struct cpu_mask *mask, const struct cpu_mask *other) {
  return memcmp(mask, other, sizeof *mask) == 0;
}

static inline bool cpu_mask_has(const struct cpu_mask *mask, int cpu) {
  assert(cpu >= 0 && cpu < MAX_CPUS);
  return mask->words[cpu / CPUS_PER_WORD] >> (cpu % CPUS_PER_WORD) & 1;
}

static inline void cpu_mask_add(struct cpu_mask *mask, int cpu) {
  assert(cpu >= 0 && cpu < MAX_CPUS);
  mask->words[cpu / CPUS_PER_WORD] |= 1UL << (cpu % CPUS_PER_WORD);
}

static inline void cpu_mask_remove(struct cpu_mask *mask, int cpu) {
  assert(cpu >= 0 && cpu < MAX_CPUS);
  mask->words[cpu / CPUS_PER_WORD] &= ~(1UL << (cpu % CPUS_PER_WORD));
}

// The lowest member that is at least `from`, or -1.
int cpu_mask_next(const struct cpu_mask *mask, int from);
int cpu_mask_count(const struct cpu_mask *mask);
bool cpu_mask_is_within(const struct cpu_mask *mask, const struct cpu_mask *other);
void cpu_mask_unite(struct cpu_mask *mask, const struct cpu_mask *other);
void cpu_mask_intersect(struct cpu_mask *mask, const struct cpu_mask *other);
void cpu_mask_subtract(struct cpu_mask *mask, const struct cpu_mask *other);

static inline bool cpu_mask_is_narrower(const struct cpu_mask *mask, const struct cpu_mask *other) {
  return !cpu_mask_equals(mask, other) && cpu_mask_is_within(mask, other);
}

#define FOR_EACH_CPU(cpu, mask)                                                                    \
  for (int cpu = cpu_mask_next(mask, 0); (cpu) >= 0; (cpu) = cpu_mask_next(mask, (cpu) + 1))

enum cpu_notation {
  CPUS_AS_RANGES,    // 0-3,8, as the kernel writes them
  CPUS_AS_INTERVALS, // 0:4,8, as in OMP_PLACES
};

void cpu_mask_print(FILE *out, const struct cpu_mask *mask, enum cpu_notation notation);
