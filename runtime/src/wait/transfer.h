// What it costs to move a cache line between two CPUs: the unit of the runtime's short thresholds.
//
//   uint64_t start = processor_ticks();
//   ...
//   bool was_brief = processor_ticks() - start < 32 * transfer_cost();
//
// Threads measure it during their first waits, when they have nothing better to do.
#pragma once

#include "base/compiler.h"
#include "os/processor.h"

#include <stdatomic.h>
#include <stdint.h>

// Nobody writes this line once the samples are taken.
extern struct transfer_estimate {
  OWN_LINE _Atomic uint32_t ticks;
  _Atomic int samples_wanted;
} transfer_estimate;

void transfer_take_sample(void);

// In processor_ticks, and never 0. It comes to about 15 ns between cores that share a cache, and
// 60 ns or more between others. Until two CPUs have waited, it is a guess.
static inline uint64_t transfer_cost(void) {
  return atomic_load_explicit(&transfer_estimate.ticks, memory_order_relaxed);
}

// For a thread with a moment to spare.
static inline void transfer_measure(void) {
  if (UNLIKELY(atomic_load_explicit(&transfer_estimate.samples_wanted, memory_order_relaxed) > 0))
    transfer_take_sample();
}

// `start` is from processor_ticks.
static inline uint64_t transfers_since(uint64_t start) {
  return (processor_ticks() - start) / transfer_cost();
}
