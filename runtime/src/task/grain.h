// Learns which task constructs are so brief that handing them to another thread costs more than
// running them. Only dependent tasks need this: they wait outside the deques, whose length
// throttles all others. Times are in processor_ticks.
//
// A construct earns credit for the time by which its tasks are shorter than two moves, as their
// edges move too, and loses it for the time by which they are longer. It is brief from when the
// credit is full until it is gone.
//
// A rare long task that its creator runs holds up all later ones. So after it the construct is not
// brief for ten times as long, which bounds that loss to a tenth of the program's time.
#pragma once

#include "base/heap.h"
#include "state/task.h"
#include "wait/transfer.h"

// What it costs to move a task to another core: the lines of its record, of the deque and of its
// parent, there and back.
static inline int64_t grain_move_cost(void) { return 10 * (int64_t)transfer_cost(); }

enum {
  FULL_CREDIT = 128, // in moves; the deepest debt is four times as much
  DISTRUST_FACTOR = 10,
  GRAIN_TABLE_BITS = 10,
};

struct grain {
  _Atomic int32_t credit;
  atomic_bool is_brief;
  _Atomic uint64_t distrusted_until;
  const void *_Atomic needs_no_creator; // the construct, once pace_test_independence has shown it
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

static inline bool grain_needs_no_creator(union task_entry entry) {
  return atomic_load_explicit(&grain_of(entry)->needs_no_creator, memory_order_relaxed) ==
         entry.address;
}

static inline void grain_set_needs_no_creator(union task_entry entry) {
  atomic_store_explicit(&grain_of(entry)->needs_no_creator, entry.address, memory_order_relaxed);
}

// A task ran from `start` until `now`. One that was queued may also have waited for its data.
static inline void grain_record(union task_entry entry, uint64_t start, uint64_t now,
                                bool was_queued) {
  struct grain *grain = grain_of(entry);
  const int64_t move = grain_move_cost(), full = FULL_CREDIT * move, deepest = -4 * full;
  int64_t before = atomic_load_explicit(&grain->credit, memory_order_relaxed);
  int64_t credit = MIN(before + (was_queued ? 4 * move : 2 * move) - (int64_t)(now - start), full);
  uint64_t distrusted_until = atomic_load_explicit(&grain->distrusted_until, memory_order_relaxed);
  if (credit < deepest && before > deepest)
    atomic_store_explicit(&grain->distrusted_until,
                          MAX(now + DISTRUST_FACTOR * (deepest - credit), distrusted_until),
                          memory_order_relaxed);
  credit = MAX(credit, deepest);
  bool was_brief = grain_is_brief(entry);
  if (was_brief ? credit <= 0 : credit == full && now >= distrusted_until) {
    atomic_store_explicit(&grain->is_brief, !was_brief, memory_order_relaxed);
    credit = was_brief ? deepest : full;
  }
  if (credit != before)
    atomic_store_explicit(&grain->credit, credit, memory_order_relaxed);
}
