// Learns which task constructs are so brief that handing them to another thread costs more than
// running them. Only dependent tasks need this: they wait outside the deques, whose length
// throttles all others.
#pragma once

#include "base/heap.h"
#include "os/processor.h"
#include "state/task.h"

enum {
  // About what a dependent task costs when it moves between two cores.
  BRIEF_NANOSECONDS = 400,
  BRIEF_STREAK = 32,
  GRAIN_TABLE_BITS = 10,
};

// Constructs that share a slot only get a worse guess. A slot stops changing once its construct is
// known, so the table stays in every core's cache.
extern _Atomic uint8_t grain_streaks[1 << GRAIN_TABLE_BITS];

static inline _Atomic uint8_t *grain_slot(union task_entry entry) {
  return &grain_streaks[hash_address(entry.address, GRAIN_TABLE_BITS)];
}

static inline bool grain_is_brief(union task_entry entry) {
  return atomic_load_explicit(grain_slot(entry), memory_order_relaxed) == BRIEF_STREAK;
}

static inline void grain_record(union task_entry entry, uint64_t nanoseconds) {
  uint8_t streak = atomic_load_explicit(grain_slot(entry), memory_order_relaxed);
  uint8_t next = nanoseconds < BRIEF_NANOSECONDS ? MIN(streak + 1, BRIEF_STREAK) : 0;
  if (next != streak)
    atomic_store_explicit(grain_slot(entry), next, memory_order_relaxed);
}
