// A spinning thread yields now and then, and learns from how long that took whether it has its
// CPU to itself. Unlike a count of our own threads, this sees other processes and late changes of
// the affinity mask.
#include "wait/spinner.h"

#include "os/clock.h"
#include "settings/settings.h"

#include <sched.h>

enum {
  YIELD_INTERVAL = 20 * MICROSECOND,
  // A yield with nobody to yield to takes about 0.3 us, and two context switches over 1 us.
  YIELD_THAT_SWITCHED = 1 * MICROSECOND,
  // The other thread used up a time slice. Yielding to it again would cost another, whereas a
  // sleeper is let back in when it is woken.
  YIELD_THAT_LOST_A_SLICE = 500 * MICROSECOND,
  NO_YIELD_PERIOD = 50 * MILLISECOND,
};

FAST_THREAD_LOCAL bool spinner_shares_cpu;
static FAST_THREAD_LOCAL int64_t no_yield_until;

static void yield_and_learn(struct spinner *spinner, int64_t before) {
  sched_yield();
  int64_t after = clock_nanoseconds();
  spinner->last_yield = after;
  spinner_shares_cpu = after - before > YIELD_THAT_SWITCHED;
  if (after - before > YIELD_THAT_LOST_A_SLICE) {
    spinner_shares_cpu = false;
    no_yield_until = after + NO_YIELD_PERIOD;
  }
}

bool spinner_consult_clock(struct spinner *spinner) {
  int64_t now = clock_nanoseconds();
  int64_t budget = atomic_load_explicit(&settings.spin_nanoseconds, memory_order_relaxed);
  spinner->polls = 0;
  if (!spinner->start)
    spinner->start = spinner->last_yield = now;
  if (now - spinner->start >= budget)
    return false;
  if (!spinner_shares_cpu && now - spinner->last_yield < YIELD_INTERVAL)
    return true;
  if (now < no_yield_until && budget != INT64_MAX)
    return false;
  yield_and_learn(spinner, now);
  return true;
}
