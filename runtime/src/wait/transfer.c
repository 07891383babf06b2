// A thread writes its CPU's number to a probe twice. If another CPU wrote it last, only the first
// write had to fetch the line, so the difference between the two times is one transfer.
//
// Threads may overwrite each other's updates of the estimate, which only loses a sample.
#include "wait/transfer.h"

#include <sched.h>

enum {
  // The clocks tick at 1 to 4 GHz, and no machine moves a line in less than a few nanoseconds.
  LEAST_TICKS = 32,
  GUESSED_TICKS = 64,
  SAMPLES = 32,
  NEW_SAMPLE_WEIGHT = 8, // one part in this many
};

struct transfer_estimate transfer_estimate = {GUESSED_TICKS, SAMPLES};

static struct {
  OWN_LINE _Atomic int writer; // a CPU's number plus 1, or 0 at first
} probe;

static int64_t time_write(int writer, int *previous) {
  processor_finish_instructions();
  uint64_t start = processor_ticks();
  processor_finish_instructions();
  *previous = atomic_exchange_explicit(&probe.writer, writer, memory_order_relaxed);
  processor_finish_instructions();
  return (int64_t)(processor_ticks() - start);
}

void transfer_take_sample(void) {
  int self = sched_getcpu() + 1;
  int before_first = 0;
  int before_second = 0;
  int64_t ticks = time_write(self, &before_first);
  ticks -= time_write(self, &before_second);
  if (!before_first || before_first == self || before_second != self)
    return;
  // An interrupt, or a queue of other writers, can make a sample far too long.
  int64_t estimate = (int64_t)transfer_cost();
  estimate += (MIN(MAX(ticks, 0), 2 * estimate) - estimate) / NEW_SAMPLE_WEIGHT;
  atomic_store_explicit(&transfer_estimate.ticks, MAX(estimate, LEAST_TICKS), memory_order_relaxed);
  atomic_fetch_sub_explicit(&transfer_estimate.samples_wanted, 1, memory_order_relaxed);
}
