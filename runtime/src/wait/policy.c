// Each rule names a program that is slower without it. A number is a seed of bench/search.py, and
// other names are rows of bench/run.py.
#include "wait/policy.h"

#include "base/compiler.h"

#include <assert.h>

enum {
  // About what it costs to give the CPU away and get it back.
  TRANSFERS_PER_SWITCH = 256,
  // Linux lets a busy thread run for at least this long.
  TIME_SLICE = 500 * MICROSECOND,
  SPIN_DURING_BAN = TIME_SLICE / 8,
  HOLD_UP_MEMORY = 64 * TIME_SLICE,
  // In a denser team, a round of yields takes longer than a wake-up.
  MOST_YIELDERS_PER_CPU = 8,
  MOST_YIELDS_WHEN_DENSE = 4,
  // In waits. One lost slice may be chance.
  FIRST_BAN = 64,
  REPEATED_BAN = 1024,
  // A thread that polls under a lock spends one part in this many on giving way.
  SWITCHES_BETWEEN_GIVING_WAY = 8,
  // A lock's waiter pauses for this part of its wait so far, so the lock stands idle for less.
  LOCK_PAUSE_DIVISOR = 8,
  TRANSFERS_EARNED_PER_USE = 2,
};

// Teammates on one CPU switch at every barrier, or for whole slices if they spin on flags of their
// own, and the kernel leaves them so while the other CPUs are busy (two_jobs_with_own_spin).
static bool should_part(const struct situation *now) {
  return now->has_teammate && now->threads_per_cpu == 1 && now->since_parting >= TIME_SLICE;
}

// Sleeping works in a sandbox too, where a team that starts on one CPU otherwise loses 5 ms. And if
// there is a choice of CPUs, a wake-up finds a near and idle one, where a move takes any.
static bool parts_by_sleep(const struct situation *now) {
  return now->last_parting == PARTING_COULD_NOT_MOVE ||
         (now->last_parting == PARTING_MOVED && now->has_spare_cpus);
}

// A teammate needs the CPU at once. A stranger can wait a moment, in which teammates on other CPUs
// may answer, so that jobs take turns on all their CPUs together (375). To give the CPU away while
// the awaited thread runs on another only lengthens the queue behind it (52, 95, 31044). A stranger
// that keeps the CPU for a whole slice has to wait longer, since the team's threads then seldom run
// at the same time again (two_jobs_with_own_spin).
static bool should_spin(const struct situation *now) {
  bool is_in_the_way = now->has_teammate || now->threads_per_cpu > 1;
  if (now->yield_ban > 0 && !is_in_the_way && now->waited < SPIN_DURING_BAN)
    return true;
  return now->transfers_spun < TRANSFERS_PER_SWITCH &&
         (now->awaits_running_thread || !is_in_the_way);
}

// Threads that yield in vain delay the one that has work (165, and ordered loops at 64 threads). In
// a barrier all have work, and it takes each about one yield.
static bool is_too_dense_to_yield(const struct situation *now) {
  return now->threads_per_cpu > MOST_YIELDERS_PER_CPU &&
         (!now->awaits_team || now->yields >= MOST_YIELDS_WHEN_DENSE);
}

enum action policy_decide(const struct situation *now) {
  assert(now->threads_per_cpu >= 1 && !(now->awaits_team && now->awaits_running_thread));
  bool may_sleep = now->spin_limit != NO_SPIN_LIMIT;
  if (now->waited >= now->spin_limit)
    return ACTION_SLEEP;
  if (should_part(now))
    return may_sleep && parts_by_sleep(now) ? ACTION_PART_BY_SLEEP : ACTION_PART_BY_MOVE;
  if (should_spin(now))
    return ACTION_SPIN;
  if (may_sleep && (now->yield_ban > 0 || is_too_dense_to_yield(now)))
    return ACTION_SLEEP;
  return ACTION_YIELD;
}

// The next wait may be far off, and the kernel takes milliseconds to part two busy threads (20662).
bool policy_moves_on_return(const struct situation *now) {
  return should_part(now) && now->last_parting != PARTING_COULD_NOT_MOVE;
}

// There each region would wait for the other team's long stretches of work (43437, 60518), whereas
// teammates that share a CPU hand it over in microseconds. That changes if they spin on flags of
// their own, and keep the CPU until the kernel takes it away (two_teams_with_own_spin).
bool policy_moves_among_teams(const struct situation *now) {
  return now->since_held_up < HOLD_UP_MEMORY;
}

bool policy_is_hold_up(int64_t stretch) { return stretch >= 4 * TIME_SLICE; }

// A thread that polls under a lock never waits in the runtime, so teammates on its CPU, whose work
// it is polling for, would stand still until its time slice ends (40260, 40309).
bool policy_gives_way(uint64_t transfers_since_last, int ban) {
  return transfers_since_last >= (uint64_t)SWITCHES_BETWEEN_GIVING_WAY * TRANSFERS_PER_SWITCH &&
         ban <= 0;
}

// Without bans, work beside a busy process takes over three times as long (324, 335).
int policy_ban_after_yield(int ban, int64_t lost) {
  if (lost < TIME_SLICE || ban > 0)
    return ban;
  return ban < 0 ? REPEATED_BAN : FIRST_BAN;
}

int policy_ban_at_new_wait(int ban) {
  if (ban == 1)
    return -FIRST_BAN;
  return ban - (ban > 0) + (ban < 0);
}

// Each look takes the lock's line from its holder. Threads that do little but take a lock are twice
// as fast if each keeps it for many uses, and a pause that grows with the uses costs others little.
uint64_t policy_lock_pause(uint64_t transfers_waited, uint32_t uses) {
  uint64_t earned = (uint64_t)uses * TRANSFERS_EARNED_PER_USE;
  return MIN(transfers_waited / LOCK_PAUSE_DIVISOR + earned, TRANSFERS_PER_SWITCH);
}

// Sooner, the last holder would take it back while the thread that asked is still waking (165).
bool policy_takes_unclaimed_lock(int64_t waited) { return waited >= TIME_SLICE; }
