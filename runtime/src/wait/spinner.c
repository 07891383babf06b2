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
  // In a denser team, yielding gets to the thread that has work later than a wake-up does.
  MOST_YIELDERS_PER_CPU = 8,
  // Outlasts a time slice of the kernel's.
  MOST_EARNED_SPIN = 7 * MILLISECOND,
};

FAST_THREAD_LOCAL bool spinner_shares_cpu;
FAST_THREAD_LOCAL int spinner_team_size;
static FAST_THREAD_LOCAL int64_t no_yield_until;
static FAST_THREAD_LOCAL int64_t earning_since;

void spinner_note_sleep(void) { earning_since = clock_nanoseconds(); }

// A long wait amid steady work most often means that another process has preempted a teammate. To
// sleep then would draw that teammate onto this CPU, where each barrier costs two context switches.
// So time awake earns as much further spinning, unless the user has set a limit.
static bool spend_earnings(const struct spinner *spinner, int64_t now) {
  if (atomic_load_explicit(&settings.spin_is_exact, memory_order_relaxed) ||
      spinner_team_size > settings.cpu_count)
    return false;
  earning_since = MAX(earning_since, now - MOST_EARNED_SPIN) + 2 * (now - spinner->last_look);
  return earning_since < now;
}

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
    spinner->start = spinner->last_look = spinner->last_yield = now;
  if (now - spinner->start >= budget && !spend_earnings(spinner, now))
    return false;
  spinner->last_look = now;
  bool has_own_cpu = !spinner_shares_cpu && spinner_team_size <= settings.cpu_count;
  if (has_own_cpu && now - spinner->last_yield < YIELD_INTERVAL)
    return true;
  if (budget != INT64_MAX &&
      (now < no_yield_until || spinner_team_size > MOST_YIELDERS_PER_CPU * settings.cpu_count))
    return false;
  yield_and_learn(spinner, now);
  return true;
}
