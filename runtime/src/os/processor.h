// The instructions that differ between processors.
#pragma once

#include <stdint.h>

// processor_relax: one step of a spin loop.
// processor_prefetch_to_write: starts to fetch a line for writing. Any address will do.
// processor_rough_nanoseconds: a clock that is cheap enough to read around a task, and may be
// off by half. It only tells brief work from long work.

#if defined(__x86_64__)

static inline void processor_relax(void) { __builtin_ia32_pause(); }

static inline void processor_prefetch_to_write(const void *address) {
  __asm__("prefetchw (%0)" : : "r"(address));
}

// The time stamp counter ticks at 2 to 4 GHz.
static inline uint64_t processor_rough_nanoseconds(void) { return __builtin_ia32_rdtsc() / 3; }

#elif defined(__aarch64__)

// `yield` does nothing on cores without SMT.
static inline void processor_relax(void) { __asm__ volatile("isb" ::: "memory"); }

static inline void processor_prefetch_to_write(const void *address) {
  __builtin_prefetch(address, 1);
}

static inline uint64_t processor_rough_nanoseconds(void) {
  uint64_t ticks = 0;
  uint64_t hertz = 0;
  __asm__ volatile("mrs %0, cntvct_el0\n mrs %1, cntfrq_el0" : "=r"(ticks), "=r"(hertz));
  return ticks * ((1000000000 + hertz - 1) / hertz);
}

#else
#error "Tomte supports x86-64 and AArch64"
#endif
