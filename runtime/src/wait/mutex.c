#include "wait/mutex.h"

#include "os/clock.h"
#include "wait/census.h"
#include "wait/spinner.h"

// Each look takes the lock's line from its holder, so the looks get rarer.
enum { FIRST_BACKOFF = 2, LONGEST_BACKOFF = 256 };

static bool spin_for_lock(struct mutex *mutex) {
  struct spinner spinner = {0};
  for (int backoff = FIRST_BACKOFF;; backoff = MIN(2 * backoff, LONGEST_BACKOFF)) {
    for (int i = 0; i < (spinner_shares_cpu ? 1 : backoff); i++)
      if (!spinner_again(&spinner))
        return false;
    if (atomic_load_explicit(&mutex->state, memory_order_relaxed) == MUTEX_FREE &&
        mutex_try_lock(mutex))
      return true;
  }
}

void mutex_lock_contended(struct mutex *mutex) {
  if (spin_for_lock(mutex))
    return;
  int64_t patience = 0;
  uint32_t found = MUTEX_FREE;
  while ((found = atomic_exchange_explicit(&mutex->state, MUTEX_CONTENDED, memory_order_acquire))) {
    if (found == MUTEX_HELD || patience)
      patience = MIN(MAX(2 * patience, MILLISECOND), SECOND);
    census_futex_wait(&mutex->state, MUTEX_CONTENDED,
                      patience ? clock_nanoseconds() + patience : NO_DEADLINE);
  }
}
