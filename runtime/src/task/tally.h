// Counts a task's unfinished children, with atomics only for those that finish elsewhere.
//
// There are two counts in one word. A child is INCOMPLETE until it completes, which is what
// `taskwait` waits for. It is LIVE until all its descendants have completed too, which is what
// taskgroups and barriers wait for, and what keeps its ancestors' records allocated.
//
// Outstanding = owed - settled. Only the owner, the thread that runs the parent, touches `owed`:
// it adds for each child, and subtracts for those that it finishes itself. Other threads add to
// `settled`.
//
// To sleep, the owner folds: it moves `owed` into `settled`, which becomes minus the outstanding
// amount. The child that brings a count to zero then sees that, and wakes it.
//
// A parent that completes while children are live folds with ENDED added. The child that then
// leaves exactly ENDED behind is the last, and retires the parent.
#pragma once

#include "state/task.h"
#include "wait/parker.h"

#define TALLY_ENDED UINT64_C(1)
#define TALLY_INCOMPLETE UINT64_C(2)
#define TALLY_LIVE (UINT64_C(1) << 32)

static inline void tally_init(struct tally *tally) {
  tally->owed = 0;
  atomic_store_explicit(&tally->settled, 0, memory_order_relaxed);
}

// For the owner. Pairs with tally_settle.
static inline uint64_t tally_outstanding(const struct tally *tally) {
  return tally->owed - atomic_load_explicit(&tally->settled, memory_order_acquire);
}

static inline uint32_t tally_incomplete(const struct tally *tally) {
  return (uint32_t)tally_outstanding(tally) / TALLY_INCOMPLETE;
}

static inline void tally_fold(struct tally *tally, struct parker *waiter) {
  atomic_store_explicit(&tally->waiter, waiter, memory_order_release);
  atomic_fetch_sub_explicit(&tally->settled, tally->owed, memory_order_seq_cst);
  tally->owed = 0;
}

// Returns whether the last child went in the meantime, so that the caller must retire the parent.
static inline bool tally_end(struct tally *tally) {
  uint64_t change = TALLY_ENDED - tally->owed;
  return atomic_fetch_add_explicit(&tally->settled, change, memory_order_acq_rel) + change ==
         TALLY_ENDED;
}

// For other threads. Returns whether the caller must retire the parent.
static inline bool tally_settle(struct tally *tally, uint64_t amount) {
  uint64_t now = atomic_fetch_add_explicit(&tally->settled, amount, memory_order_seq_cst) + amount;
  if ((uint32_t)now == 0) {
    // The tally may be in use for another task by now, which costs a needless wake-up at worst.
    struct parker *waiter = atomic_load_explicit(&tally->waiter, memory_order_acquire);
    if (waiter)
      parker_wake(waiter);
  }
  return now == TALLY_ENDED;
}

// For a thread whose task the tally counts, directly or not. Pairs with tally_end.
static inline bool tally_has_ended(const struct tally *tally) {
  return atomic_load_explicit(&tally->settled, memory_order_acquire) & TALLY_ENDED;
}

// For such a thread too: counts one more live task.
static inline void tally_add_live(struct tally *tally) {
  atomic_fetch_sub_explicit(&tally->settled, TALLY_LIVE, memory_order_relaxed);
}
