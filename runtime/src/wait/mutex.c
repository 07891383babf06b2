#include "wait/mutex.h"

#include "os/clock.h"
#include "os/futex.h"
#include "wait/census.h"
#include "wait/policy.h"
#include "wait/spinner.h"
#include "wait/transfer.h"

DEFINE_HOT_THREAD_LOCAL(mutex_uses_since_pause);

struct waiter {
  struct spinner spinner;
  uint64_t start;   // by processor_ticks
  int64_t patience; // the time limit of its next sleep, or 0 for none
  bool has_asked;   // for a hand-over
  bool has_slept;
};

// Returns false when it is time to sleep.
static bool pause_before_look(struct waiter *waiter) {
  uint64_t transfers = policy_lock_pause(transfers_since(waiter->start), mutex_uses_since_pause);
  uint64_t end = processor_ticks() + transfers * transfer_cost();
  mutex_uses_since_pause = 0;
  do {
    if (!spinner_again(&waiter->spinner))
      return false;
  } while (processor_ticks() < end);
  return true;
}

static bool may_take(const struct waiter *waiter, uint32_t state) {
  if (state & MUTEX_HELD)
    return false;
  int64_t start = waiter->spinner.start;
  return state == MUTEX_FREE || waiter->has_asked || waiter->has_slept ||
         (start && policy_takes_unclaimed_lock(clock_nanoseconds() - start));
}

static bool replace(struct mutex *mutex, uint32_t found, uint32_t state) {
  // Pairs with mutex_unlock.
  return state == found ||
         atomic_compare_exchange_strong_explicit(&mutex->state, &found, state, memory_order_acquire,
                                                 memory_order_relaxed);
}

static void sleep_on(struct mutex *mutex, struct waiter *waiter, uint32_t found, uint32_t state) {
  if (!(found & MUTEX_SLEEPERS))
    waiter->patience = MAX(waiter->patience, FIRST_PATIENCE);
  if (waiter->patience)
    census_futex_wait_patiently(&mutex->state, state, &waiter->patience);
  else
    census_futex_wait(&mutex->state, state, NO_DEADLINE);
  waiter->has_slept = true;
}

void mutex_lock_contended(struct mutex *mutex) {
  struct waiter waiter = {.spinner.awaits_running_thread = true, .start = processor_ticks()};
  for (;;) {
    bool sleeps = !pause_before_look(&waiter);
    uint32_t found = atomic_load_explicit(&mutex->state, memory_order_relaxed);
    if (may_take(&waiter, found)) {
      uint32_t sleepers = waiter.has_slept ? MUTEX_SLEEPERS : found & MUTEX_SLEEPERS;
      if (replace(mutex, found, MUTEX_HELD | sleepers))
        return;
    } else {
      waiter.has_asked |= found & MUTEX_HELD;
      uint32_t state = found | MUTEX_HAND_OVER | (sleeps ? MUTEX_SLEEPERS : 0);
      if (replace(mutex, found, state) && sleeps)
        sleep_on(mutex, &waiter, found, state);
    }
  }
}

void mutex_unlock_contended(struct mutex *mutex, uint32_t state) {
  atomic_store_explicit(&mutex->state, state & MUTEX_HAND_OVER, memory_order_release);
  if (state & MUTEX_SLEEPERS)
    futex_wake(&mutex->state, 1);
}
