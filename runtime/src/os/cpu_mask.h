// Sets of CPUs, in the kernel's layout.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// The most that Linux can be configured for.
enum { MAX_CPUS = 8192, CPUS_PER_WORD = 8 * sizeof(unsigned long) };

struct cpu_mask {
  unsigned long words[MAX_CPUS / CPUS_PER_WORD];
};

static inline bool cpu_mask_has(const struct cpu_mask *mask, int cpu) {
  return mask->words[cpu / CPUS_PER_WORD] >> (cpu % CPUS_PER_WORD) & 1;
}

static inline void cpu_mask_add(struct cpu_mask *mask, int cpu) {
  mask->words[cpu / CPUS_PER_WORD] |= 1UL << (cpu % CPUS_PER_WORD);
}

static inline void cpu_mask_remove(struct cpu_mask *mask, int cpu) {
  mask->words[cpu / CPUS_PER_WORD] &= ~(1UL << (cpu % CPUS_PER_WORD));
}

// The lowest member that is at least `from`, or -1.
int cpu_mask_next(const struct cpu_mask *mask, int from);
int cpu_mask_count(const struct cpu_mask *mask);
void cpu_mask_intersect(struct cpu_mask *mask, const struct cpu_mask *other);
void cpu_mask_subtract(struct cpu_mask *mask, const struct cpu_mask *other);

#define FOR_EACH_CPU(cpu, mask)                                                                    \
  for (int cpu = cpu_mask_next(mask, 0); (cpu) >= 0; (cpu) = cpu_mask_next(mask, (cpu) + 1))

enum cpu_notation {
  CPUS_AS_RANGES,    // 0-3,8, as the kernel writes them
  CPUS_AS_INTERVALS, // 0:4,8, as in OMP_PLACES
};

void cpu_mask_print(FILE *out, const struct cpu_mask *mask, enum cpu_notation notation);
