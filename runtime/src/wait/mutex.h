// A lock in one futex word, which is all that gcc's omp_lock_t has room for.
//
// Whoever finds the lock free takes it. There is no queue, which would stall behind a preempted
// waiter. Waiters leave requests in the word, and unlocking answers them:
//
//   SLEEPERS   Set before sleeping. Unlocking clears it and wakes one thread, which sets it again
//              when it gets the lock or goes back to sleep, since others may still sleep.
//   HAND_OVER  Set by a waiter that finds the lock held. Unlocking keeps it, and the lock is then
//              for threads that have asked or slept, so the last holder cannot take it back.
//
// Unlocking is a load and a store, which halves the cost of an uncontended lock. The store may wipe
// out a request that arrived after the load. A waiter simply asks again for a hand-over. One that
// sets SLEEPERS sleeps with a time limit, which seldom runs out: the kernel nearly always finds the
// word changed. test/models/mutex.pml checks the protocol.
#pragma once

#include "base/compiler.h"
#include "os/thread_local.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MUTEX_FREE = 0, MUTEX_HELD = 1, MUTEX_SLEEPERS = 2, MUTEX_HAND_OVER = 4 };

struct mutex {
  _Atomic uint32_t state;
};

DECLARE_HOT_THREAD_LOCAL(uint32_t, mutex_uses_since_pause);
#define mutex_uses_since_pause HOT_THREAD_LOCAL(mutex_uses_since_pause)

void mutex_lock_contended(struct mutex *mutex);
void mutex_unlock_contended(struct mutex *mutex, uint32_t state);

static inline bool mutex_try_lock(struct mutex *mutex) {
  uint32_t expected = MUTEX_FREE;
  // Pairs with mutex_unlock.
  return atomic_compare_exchange_strong_explicit(&mutex->state, &expected, MUTEX_HELD,
                                                 memory_order_acquire, memory_order_relaxed);
}

static inline void mutex_lock(struct mutex *mutex) {
  mutex_uses_since_pause++;
  if (UNLIKELY(!mutex_try_lock(mutex)))
    mutex_lock_contended(mutex);
}

// Any thread may unlock.
static inline void mutex_unlock(struct mutex *mutex) {
  uint32_t state = atomic_load_explicit(&mutex->state, memory_order_relaxed);
  if (UNLIKELY(state > MUTEX_HELD))
    mutex_unlock_contended(mutex, state);
  else
    atomic_store_explicit(&mutex->state, MUTEX_FREE, memory_order_release);
}
