// Learns which task constructs are so brief that handing them to another thread costs more than
// running them. Only dependent tasks need this: they wait outside the deques, whose length
// throttles all others.
#pragma once

#include "base/heap.h"
#include "os/processor.h"
#include "state/task.h"

// A construct earns credit for the time by which its tasks are shorter than a limit, and loses it
// for the time by which they are longer. It is brief from when the credit is full until it is gone.
//
// A rare long task that its creator runs holds up all later ones. So after it the construct is not
// brief for ten times as long, which bounds that loss to a tenth of the program's time.
enum {
  // About what a dependent task costs its creator when it moves between two cores.
  INLINE_TASK_LIMIT = 500,
  // A task that has moved also waits for its data.
  QUEUED_TASK_LIMIT = 1000,
  FULL_CREDIT = 16000,
  DEEPEST_DEBT = -64000,
  DISTRUST_FACTOR = 10,
  GRAIN_TABLE_BITS = 10,
};

struct grain {
  _Atomic int32_t credit;
  atomic_bool is_brief;
  _Atomic uint64_t distrusted_until; // rough nanoseconds
};

// Races, and constructs that share a slot, only give a worse guess. The credit of a construct that
// is known stays at one end, so the table stays in every core's cache.
extern struct grain grains[1 << GRAIN_TABLE_BITS];

static inline struct grain *grain_of(union task_entry entry) {
  return &grains[hash_address(entry.address, GRAIN_TABLE_BITS)];
}

static inline bool grain_is_brief(union task_entry entry) {
  return atomic_load_explicit(&grain_of(entry)->is_brief, memory_order_relaxed);
}

// A task ran from `start` until `now`.
static inline void grain_record(union task_entry entry, uint64_t start, uint64_t now, int limit) {
  struct grain *grain = grain_of(entry);
  int64_t before = atomic_load_explicit(&grain->credit, memory_order_relaxed);
  int64_t credit = MIN(before + limit - (int64_t)(now - start), FULL_CREDIT);
  uint64_t distrusted_until = atomic_load_explicit(&grain->distrusted_until, memory_order_relaxed);
  if (credit < DEEPEST_DEBT && before > DEEPEST_DEBT)
    atomic_store_explicit(&grain->distrusted_until,
                          MAX(now + DISTRUST_FACTOR * (DEEPEST_DEBT - credit), distrusted_until),
                          memory_order_relaxed);
  credit = MAX(credit, DEEPEST_DEBT);
  bool was_brief = grain_is_brief(entry);
  if (was_brief ? credit <= 0 : credit == FULL_CREDIT && now >= distrusted_until) {
    atomic_store_explicit(&grain->is_brief, !was_brief, memory_order_relaxed);
    credit = was_brief ? DEEPEST_DEBT : FULL_CREDIT;
  }
  if (credit != before)
    atomic_store_explicit(&grain->credit, credit, memory_order_relaxed);
}
