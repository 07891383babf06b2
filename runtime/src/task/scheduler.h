// Waiting at a task scheduling point: run tasks, spin, then sleep.
#pragma once

#include "state/team.h"
#include "task/family.h"
#include "wait/spinner.h"

struct wait {
  bool (*done)(const void *argument);
  // Arranges for `parker` to be woken when `done` becomes true. May be NULL.
  void (*expect_wake)(void *argument, struct parker *parker);
  void *argument;
  // Only its descendants may start, as the rule for tied tasks demands. NULL in a barrier.
  struct task *ancestor;
  bool only_children; // of the ancestor, and none of its other descendants
  int64_t deadline;   // by clock_nanoseconds, or 0
  bool awaits_team;   // as in a spinner
  // The scheduler's own.
  struct completions unreported;
  uint64_t rests_until; // these three are by processor_ticks, or 0
  uint64_t first_turn;  // of chains of dependent tasks
  uint64_t turn_ends;
};

// Returns `done`, which is false only after the deadline.
bool scheduler_wait(struct thread *thread, struct wait *wait);

static inline bool scheduler_chains_take_turns(const struct member *member) {
  return member->team->follows_libgomp && member_team_size(member) > 1;
}

static inline bool scheduler_team_has_tasks(const struct member *member) {
  return atomic_load_explicit(&member->team->task_phase, memory_order_seq_cst) ==
         member->position.phase;
}

// The same for a barrier or the next region, where there are often no tasks and latency is all.
ALWAYS_INLINE void scheduler_wait_for_team(struct thread *thread, bool (*done)(const void *),
                                           void (*expect_wake)(void *, struct parker *),
                                           void *argument) {
  const struct member *member = thread->member;
  for (int polls = 0; !done(argument); polls++) {
    if (polls == POLLS_PER_CLOCK_READ || spinner_shares_cpu || scheduler_team_has_tasks(member)) {
      scheduler_wait(thread, &(struct wait){done, expect_wake, argument, .awaits_team = true});
      return;
    }
    processor_relax();
  }
}
