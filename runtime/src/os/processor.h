// The instructions that differ between processors.
#pragma once

#include <stdint.h>

// processor_relax: one step of a spin loop.
// processor_prefetch_to_write: starts to fetch a line for writing. Any address will do.
// processor_ticks: a clock that is cheap enough to read around a task. Its rate is not known, so
// compare its differences with transfer_cost (wait/transfer.h).
// processor_finish_instructions: waits for those before it, so that a clock can time them.

#if defined(__x86_64__)

static inline void processor_relax(void) { __builtin_ia32_pause(); }

static inline void processor_prefetch_to_write(const void *address) {
  __asm__("prefetchw (%0)" : : "r"(address));
}

static inline uint64_t processor_ticks(void) { return __builtin_ia32_rdtsc(); }

static inline void processor_finish_instructions(void) { __builtin_ia32_lfence(); }

#elif defined(__aarch64__)

// `yield` does nothing on cores without SMT.
static inline void processor_relax(void) { __asm__ volatile("isb" ::: "memory"); }

static inline void processor_prefetch_to_write(const void *address) {
  __builtin_prefetch(address, 1);
}

// The counter may step only every 40 ns. It is scaled, so that an average can be finer than that.
static inline uint64_t processor_ticks(void) {
  uint64_t steps = 0;
  uint64_t hertz = 0;
  __asm__ volatile("mrs %0, cntvct_el0\n mrs %1, cntfrq_el0" : "=r"(steps), "=r"(hertz));
  return steps * ((1000000000 + hertz - 1) / hertz);
}

static inline void processor_finish_instructions(void) {
  __asm__ volatile("dsb ish\n isb" ::: "memory");
}

#else
#error "Tomte supports x86-64 and AArch64"
#endif
