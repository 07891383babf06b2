#include "wait/mutex.h"

#include "os/clock.h"
#include "wait/census.h"
#include "wait/spinner.h"

// Each look takes the lock's line from its holder, so the looks get rarer. If the pause doubled,
// a lock with sections of 1 us would stand idle for a fifth of the time.
enum { FIRST_BACKOFF = 2, LONGEST_BACKOFF = 256 };

// A thread that has done little but take locks since it last waited for one would pass the line
// back and forth. It goes on from its last backoff instead, which lets the holder keep the line a
// while.
enum {
  NANOSECONDS_PER_HAND_OVER = 500,
  NANOSECONDS_PER_QUICK_USE = 30,
  LONGEST_FIRST_BACKOFF = 64
};

DEFINE_HOT_THREAD_LOCAL(mutex_uses_since_wait);
static FAST_THREAD_LOCAL uint64_t last_wait_end;
static FAST_THREAD_LOCAL int last_backoff;

static int first_backoff(void) {
  uint64_t if_nothing_else =
      NANOSECONDS_PER_HAND_OVER + (uint64_t)mutex_uses_since_wait * NANOSECONDS_PER_QUICK_USE;
  return processor_rough_nanoseconds() - last_wait_end < if_nothing_else
             ? MIN(MAX(2 * last_backoff, FIRST_BACKOFF), LONGEST_FIRST_BACKOFF)
             : FIRST_BACKOFF;
}

static bool spin_for_lock(struct mutex *mutex) {
  struct spinner spinner = {0};
  for (int backoff = first_backoff();; backoff = MIN(backoff + backoff / 4 + 1, LONGEST_BACKOFF)) {
    for (int i = 0; i < (spinner_shares_cpu ? 1 : backoff); i++)
      if (!spinner_again(&spinner))
        return false;
    if (atomic_load_explicit(&mutex->state, memory_order_relaxed) == MUTEX_FREE &&
        mutex_try_lock(mutex)) {
      mutex_uses_since_wait = 0;
      last_wait_end = processor_rough_nanoseconds();
      last_backoff = backoff;
      return true;
    }
  }
}

void mutex_lock_contended(struct mutex *mutex) {
  if (spin_for_lock(mutex))
    return;
  int64_t patience = 0;
  uint32_t found = MUTEX_FREE;
  while ((found = atomic_exchange_explicit(&mutex->state, MUTEX_CONTENDED, memory_order_acquire))) {
    if (found == MUTEX_HELD)
      patience = MAX(patience, MILLISECOND);
    if (patience)
      census_futex_wait_patiently(&mutex->state, MUTEX_CONTENDED, &patience);
    else
      census_futex_wait(&mutex->state, MUTEX_CONTENDED, NO_DEADLINE);
  }
}
