// Waiting at a task scheduling point: run tasks, spin, then sleep.
#pragma once

#include "state/team.h"

struct wait {
  bool (*done)(const void *argument);
  // Arranges for `parker` to be woken when `done` becomes true. May be NULL.
  void (*expect_wake)(void *argument, struct parker *parker);
  void *argument;
  // Only its descendants may start, as the rule for tied tasks demands. NULL in a barrier.
  const struct task *ancestor;
  int64_t deadline; // by clock_nanoseconds, or 0
};

// Returns `done`, which is false only after the deadline.
bool scheduler_wait(struct thread *thread, const struct wait *wait);

// Runs one queued descendant of the current task, if there is one.
void scheduler_yield(struct thread *thread);
