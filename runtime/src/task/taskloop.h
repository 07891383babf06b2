// How a taskloop's iterations are divided among its tasks.
#pragma once

#include "state/team.h"

enum taskloop_clause { TASKLOOP_DEFAULT, TASKLOOP_GRAINSIZE, TASKLOOP_NUM_TASKS };

struct taskloop {
  uint64_t iterations_left;
  uint64_t size;         // of the smaller tasks
  uint64_t larger_tasks; // how many have one iteration more
};

// Enough to even out iterations of unequal cost.
enum { TASKLOOP_TASKS_PER_THREAD = 8 };

static inline struct taskloop taskloop_divide(const struct thread *thread, uint64_t trips,
                                              enum taskloop_clause clause, uint64_t value,
                                              bool strict) {
  if (clause == TASKLOOP_GRAINSIZE && strict && value)
    return (struct taskloop){trips, value, 0};
  uint64_t tasks = (uint64_t)TASKLOOP_TASKS_PER_THREAD * member_team_size(thread->member);
  if (clause != TASKLOOP_DEFAULT && value)
    tasks = clause == TASKLOOP_GRAINSIZE ? trips / value : value;
  tasks = MAX(MIN(tasks, trips), 1);
  return (struct taskloop){trips, trips / tasks, trips % tasks};
}

// The number of iterations of the next task; 0 at the end.
static inline uint64_t taskloop_next(struct taskloop *loop) {
  uint64_t count = MIN(loop->size + (loop->larger_tasks > 0), loop->iterations_left);
  loop->larger_tasks -= loop->larger_tasks > 0;
  loop->iterations_left -= count;
  return count;
}
