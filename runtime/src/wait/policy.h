// The one place that decides how a thread waits. These functions read no clock and keep no state:
// wait/spinner.c gathers the facts and does what is decided.
//
// Times are in nanoseconds, or in transfers of a cache line (wait/transfer.h) where their names say
// so. A stranger is any thread that runs on the same CPU and is not a teammate.
#pragma once

#include "os/clock.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_SPIN_LIMIT INT64_MAX

// The first time limit of a sleeper whose waker may miss it. It outlasts a tick of the kernel's
// clock, since an earlier timer is slow to set.
enum { FIRST_PATIENCE = 5 * MILLISECOND };

// How a thread last tried to leave a teammate's CPU.
enum parting { PARTING_MOVED, PARTING_COULD_NOT_MOVE, PARTING_SLEPT };

struct situation {
  int64_t spin_limit; // from the settings

  // This wait.
  int64_t waited;
  uint64_t transfers_spun; // since its start or its last yield
  uint32_t yields;
  bool awaits_team;           // the whole team takes part, as in a barrier
  bool awaits_running_thread; // which is about to finish, as a lock's holder most often is

  // The thread's team and CPU.
  int threads_per_cpu; // if the team were spread evenly, rounded up
  bool has_spare_cpus; // more CPUs than the team has threads
  bool has_teammate;   // one ran on this CPU during the thread's latest yield or sleep
  int yield_ban;       // see policy_ban_after_yield
  int64_t since_parting;
  enum parting last_parting;
  int64_t since_held_up; // see policy_is_hold_up
};

enum action {
  ACTION_SPIN,
  ACTION_YIELD,
  ACTION_SLEEP,
  ACTION_PART_BY_SLEEP, // the kernel looks for an idle CPU when it wakes a thread
  ACTION_PART_BY_MOVE,
};

enum action policy_decide(const struct situation *now);
// The same after a yield or a sleep, when the wait may be over and only a move is possible.
bool policy_moves_on_return(const struct situation *now);

// Whether a move may end on a CPU that another team of the process is using.
bool policy_moves_among_teams(const struct situation *now);
// Whether a CPU that has gone so long without a wait or a wake-up has held a team up.
bool policy_is_hold_up(int64_t stretch);

// Whether a thread of a crowded team yields between two uses of a lock.
bool policy_gives_way(uint64_t transfers_since_last, int ban);

// A yield to a busy process costs a whole time slice, whereas a sleeper is let back in
// when it is woken. So a CPU where that happens bans yields for a number of waits. The ban counts
// down to zero, and then goes negative for as long as a relapse would get a longer one.
// `lost` is for how long the CPU has just run none of the runtime's threads. A slice that goes to
// one of those is not lost: counting it makes PyTorch 10% slower with four threads for each CPU.
int policy_ban_after_yield(int ban, int64_t lost);
int policy_ban_at_new_wait(int ban);

// The transfers to let pass before the next look at a lock. `uses` counts the locks that the thread
// has taken since its last such pause.
uint64_t policy_lock_pause(uint64_t transfers_waited, uint32_t uses);
// Whether a waiter takes a lock that was handed over to others, who have not come for it.
bool policy_takes_unclaimed_lock(int64_t waited);
