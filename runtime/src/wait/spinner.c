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

#include <limits.h>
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
  NO_YIELD_PERIOD = 50 * MILLISECOND,
  FIRST_NO_YIELD_PERIOD = 200 * MICROSECOND, // once may be chance
  // In a denser team, yielding gets to the one thread that has work later than a wake-up does.
  MOST_YIELDERS_PER_CPU = 8,
  TRY_FOR_CPU_INTERVAL = 1 * MILLISECOND,
  // Outlasts a time slice of the kernel's.
  MOST_EARNED_SPIN = 7 * MILLISECOND,
  // CPUs that share a slot only get a worse guess.
  CPU_SLOTS = 1024,
};

FAST_THREAD_LOCAL bool spinner_shares_cpu;
FAST_THREAD_LOCAL struct spinner_seat spinner_seat;
static FAST_THREAD_LOCAL int teammate_on_cpu; // its number, which may be the thread's own
static FAST_THREAD_LOCAL int64_t no_yield_until;
static FAST_THREAD_LOCAL int64_t next_try_for_cpu;
static FAST_THREAD_LOCAL int64_t earning_since;

// Who yielded each CPU last. A torn pair is one bad guess.
static struct cpu_slot {
  _Alignas(CACHE_LINE) const void *_Atomic team;
  _Atomic int number;
} last_yielders[CPU_SLOTS];

void spinner_note_sleep(void) { earning_since = clock_nanoseconds(); }

// A long wait amid steady work most often means that another process has preempted a teammate. To
// sleep then would draw that teammate onto this CPU, where each barrier costs two context switches.
// So time awake earns as much further spinning, unless the user has set a limit.
static bool spend_earnings(const struct spinner *spinner, int64_t now) {
  if (atomic_load_explicit(&settings.spin_is_exact, memory_order_relaxed) ||
      spinner_seat.team_size > settings.cpu_count)
    return false;
  earning_since = MAX(earning_since, now - MOST_EARNED_SPIN) + 2 * (now - spinner->last_look);
  return earning_since < now;
}

static int threads_per_cpu(void) { return (spinner_seat.team_size - 1) / settings.cpu_count + 1; }

static void yield_and_learn(struct spinner *spinner, int64_t before) {
  struct cpu_slot *slot = &last_yielders[(unsigned)sched_getcpu() % CPU_SLOTS];
  atomic_store_explicit(&slot->team, spinner_seat.team, memory_order_relaxed);
  atomic_store_explicit(&slot->number, spinner_seat.number, memory_order_relaxed);
  sched_yield();
  slot = &last_yielders[(unsigned)sched_getcpu() % CPU_SLOTS];
  bool same_team = atomic_load_explicit(&slot->team, memory_order_relaxed) == spinner_seat.team;
  teammate_on_cpu = same_team ? atomic_load_explicit(&slot->number, memory_order_relaxed) : INT_MAX;
  spinner->yields++;
  int64_t after = clock_nanoseconds();
  spinner->last_yield = after;
  spinner->yield_took = after - before;
  spinner_shares_cpu = spinner->yield_took > YIELD_THAT_SWITCHED;
  int64_t teammates_turns = (int64_t)LONGEST_TURN * threads_per_cpu();
  if (spinner->yield_took > YIELD_THAT_LOST_A_SLICE + teammates_turns) {
    spinner_shares_cpu = false;
    bool is_repeat = before - no_yield_until < NO_YIELD_PERIOD;
    no_yield_until = after + (is_repeat ? NO_YIELD_PERIOD : FIRST_NO_YIELD_PERIOD);
  }
}

static bool shares_cpu_with_teammate(void) {
  return teammate_on_cpu < spinner_seat.team_size && teammate_on_cpu != spinner_seat.number;
}

static int64_t spin_between_yields(const struct spinner *spinner) {
  if (!spinner_shares_cpu && spinner_seat.team_size <= settings.cpu_count)
    return YIELD_INTERVAL;
  if (!spinner->awaits_team)
    return 0;
  if (!shares_cpu_with_teammate())
    return SPIN_BEFORE_SWITCH;
  // After one yield each teammate on this CPU has had its turn, and all that follows needs the
  // primary. It stays for as long as another round of turns would take.
  bool holds_on = spinner_seat.number == 0 && spinner->yields == 1;
  return holds_on ? MIN(spinner->yield_took, YIELD_INTERVAL) : 0;
}

// The kernel looks for an idle CPU when it wakes a thread. It leaves two that yield to each other
// together for tens of milliseconds.
static bool tries_for_another_cpu(int64_t now) {
  if (now < next_try_for_cpu || !shares_cpu_with_teammate())
    return false;
  next_try_for_cpu = now + (int64_t)TRY_FOR_CPU_INTERVAL * threads_per_cpu();
  return true;
}

static bool prefers_sleep_to_yield(const struct spinner *spinner, int64_t now) {
  return now < no_yield_until ||
         (!spinner->awaits_team && threads_per_cpu() > MOST_YIELDERS_PER_CPU) ||
         tries_for_another_cpu(now);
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
  if (now - spinner->last_yield < spin_between_yields(spinner))
    return true;
  if (budget != INT64_MAX && prefers_sleep_to_yield(spinner, now))
    return false;
  yield_and_learn(spinner, now);
  return true;
}
