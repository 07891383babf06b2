// A spinning thread yields now and then, and learns from how long that took whether it has its
// CPU to itself. Unlike a count of our own threads, this sees other processes and late changes of
// the affinity mask.
//
// Threads that share a CPU also learn who had it last. A teammate needs the CPU at once. A stranger
// can wait a moment, and if the teammates on other CPUs answer in that moment, the team stays on
// its CPUs together and passes its barriers with no context switch at all.
#include "wait/spinner.h"

#include "os/clock.h"
#include "settings/settings.h"
#include "wait/neighbours.h"
#include "wait/transfer.h"

#include <sched.h>

enum {
  YIELD_INTERVAL = 20 * MICROSECOND,
  // About what it costs to give the CPU away and get it back.
  SPIN_BEFORE_SWITCH = 3 * MICROSECOND,
  // A yield with nobody to yield to takes about 0.3 us, and two context switches over 1 us.
  YIELD_THAT_SWITCHED = 1 * MICROSECOND,
  // The other thread used up a time slice. Yielding to it again would cost another, whereas a
  // sleeper is let back in when it is woken.
  YIELD_THAT_LOST_A_SLICE = 500 * MICROSECOND,
  LONGEST_TURN = 20 * MICROSECOND, // of a teammate that wakes others and waits again
  LONGEST_NO_YIELD_PERIOD = 50 * MILLISECOND,
  FIRST_NO_YIELD_PERIOD = 200 * MICROSECOND, // once may be chance
  // Longer than a wake-up takes, or two threads would put each other to sleep at every barrier.
  SPIN_BEFORE_EARLY_SLEEP = 200 * MICROSECOND,
  // In a denser team, yielding gets to the one thread that has work later than a wake-up does.
  MOST_YIELDERS_PER_CPU = 8,
  // Outlasts a time slice of the kernel's.
  MOST_EARNED_SPIN = 7 * MILLISECOND,
};

DEFINE_HOT_THREAD_LOCAL(spinner_shares_cpu);
static FAST_THREAD_LOCAL int64_t no_yield_until;
static FAST_THREAD_LOCAL int no_yield_period;
static FAST_THREAD_LOCAL int64_t earning_since;

void spinner_note_sleep(void) {
  earning_since = clock_nanoseconds();
  bool had_teammate = neighbours_include_teammate();
  neighbours_return_to_cpu();
  if (had_teammate != neighbours_include_teammate())
    spinner_shares_cpu = !had_teammate;
}

// A long wait amid steady work most often means that another process has preempted a teammate. To
// sleep then would draw that teammate onto this CPU, where each barrier costs two context switches.
// So time awake earns as much further spinning, unless the user has set a limit.
static bool spend_earnings(const struct spinner *spinner, int64_t now) {
  if (atomic_load_explicit(&settings.spin_is_exact, memory_order_relaxed) ||
      neighbours_own_seat.team_size > settings.cpu_count)
    return false;
  earning_since = MAX(earning_since, now - MOST_EARNED_SPIN) + 2 * (now - spinner->last_look);
  return earning_since < now;
}

static void yield_and_learn(struct spinner *spinner, int64_t before) {
  neighbours_leave_cpu();
  sched_yield();
  neighbours_return_to_cpu();
  spinner->yields++;
  int64_t after = clock_nanoseconds();
  spinner->last_yield = after;
  spinner->yield_took = after - before;
  spinner_shares_cpu = spinner->yield_took > YIELD_THAT_SWITCHED;
  int64_t teammates_turns = (int64_t)LONGEST_TURN * neighbours_team_density();
  if (spinner->yield_took > YIELD_THAT_LOST_A_SLICE + teammates_turns) {
    spinner_shares_cpu = neighbours_include_teammate();
    bool is_repeat = before - no_yield_until < LONGEST_NO_YIELD_PERIOD;
    no_yield_period =
        is_repeat ? MIN(16 * no_yield_period, LONGEST_NO_YIELD_PERIOD) : FIRST_NO_YIELD_PERIOD;
    no_yield_until = after + no_yield_period;
  }
}

static int64_t spin_between_yields(const struct spinner *spinner, int64_t now) {
  if (!spinner_shares_cpu && neighbours_own_seat.team_size <= settings.cpu_count)
    return now < no_yield_until ? SPIN_BEFORE_EARLY_SLEEP : YIELD_INTERVAL;
  if (!spinner->awaits_team)
    return 0;
  if (!neighbours_include_teammate())
    return SPIN_BEFORE_SWITCH;
  // After one yield each teammate on this CPU has had its turn, and all that follows needs the
  // primary. It stays for as long as another round of turns would take.
  bool holds_on = neighbours_own_seat.number == 0 && spinner->yields == 1;
  return holds_on ? MIN(spinner->yield_took, YIELD_INTERVAL) : 0;
}

// False if the thread should do so by sleeping.
static bool give_up_cpu(struct spinner *spinner, int64_t now, bool may_sleep) {
  enum parting parting = neighbours_try_to_part(now);
  if (parting == PARTING_DONE) {
    spinner_shares_cpu = false;
    spinner->start = 0;
    return true;
  }
  if (may_sleep && (parting == PARTING_BY_SLEEP || now < no_yield_until ||
                    (!spinner->awaits_team && neighbours_team_density() > MOST_YIELDERS_PER_CPU)))
    return false;
  yield_and_learn(spinner, now);
  return true;
}

bool spinner_consult_clock(struct spinner *spinner) {
  int64_t now = clock_nanoseconds();
  int64_t budget = atomic_load_explicit(&settings.spin_nanoseconds, memory_order_relaxed);
  spinner->polls = 0;
  transfer_measure();
  if (!spinner->start)
    spinner->start = spinner->last_look = spinner->last_yield = now;
  if (now - spinner->start >= budget && !spend_earnings(spinner, now))
    return false;
  spinner->last_look = now;
  return now - spinner->last_yield < spin_between_yields(spinner, now) ||
         give_up_cpu(spinner, now, budget != INT64_MAX);
}
