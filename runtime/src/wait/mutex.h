// A lock in one futex word, which is all that gcc's omp_lock_t has room for.
//
// FREE -> HELD by compare-and-swap. A thread that is about to sleep swaps in CONTENDED, and keeps
// that state when it gets the lock, since others may still sleep. Unlocking from CONTENDED wakes
// one. There is no queue: a fair hand-off would stall behind a preempted waiter.
//
// Unlocking is a load and a store, which halves the cost of an uncontended lock. The store may wipe
// out a CONTENDED that arrived after the load. So whoever turns HELD into CONTENDED sleeps with a
// time limit, and looks again. It seldom runs out: the kernel nearly always finds the word changed.
#pragma once

#include "base/compiler.h"
#include "os/futex.h"
#include "os/thread_local.h"

#include <stdbool.h>

enum { MUTEX_FREE, MUTEX_HELD, MUTEX_CONTENDED };

struct mutex {
  _Atomic uint32_t state;
};

DECLARE_HOT_THREAD_LOCAL(uint32_t, mutex_uses_since_wait);
#define mutex_uses_since_wait HOT_THREAD_LOCAL(mutex_uses_since_wait)

void mutex_lock_contended(struct mutex *mutex);

static inline bool mutex_try_lock(struct mutex *mutex) {
  uint32_t expected = MUTEX_FREE;
  // Pairs with mutex_unlock.
  return atomic_compare_exchange_strong_explicit(&mutex->state, &expected, MUTEX_HELD,
                                                 memory_order_acquire, memory_order_relaxed);
}

static inline void mutex_lock(struct mutex *mutex) {
  mutex_uses_since_wait++;
  if (UNLIKELY(!mutex_try_lock(mutex)))
    mutex_lock_contended(mutex);
}

static inline void mutex_unlock(struct mutex *mutex) {
  bool contended = atomic_load_explicit(&mutex->state, memory_order_relaxed) == MUTEX_CONTENDED;
  atomic_store_explicit(&mutex->state, MUTEX_FREE, memory_order_release);
  if (UNLIKELY(contended))
    futex_wake(&mutex->state, 1);
}
