// A team's ready tasks that may not go on a deque: those with a priority, and those that a thread
// outside the team has released. Any thread may post one, under the lock.
//
// Posts are numbered. A thread that waits inside a task may take only that task's descendants, and
// remembers up to which number it has found none. So it looks at no task twice in vain, however
// many are waiting.
#pragma once

#include "state/task.h"

// The tasks of one priority, linked both ways.
struct priority_level {
  struct task *oldest;
  struct task *newest;
  int priority;
};

// All zero is empty.
struct posted_tasks {
  struct mutex lock;
  _Atomic uint32_t length;
  _Atomic uint64_t posts;
  struct priority_level *levels; // in rising order; the last is not empty
  uint32_t level_count;
  uint32_t level_capacity;
};

typedef bool task_test(const struct task *task, const void *argument);

// Both are sequentially consistent, like their changes, as a parker's condition must be.
static inline uint32_t posted_length(const struct posted_tasks *posted) {
  return atomic_load_explicit(&posted->length, memory_order_seq_cst);
}

static inline uint64_t posted_count(const struct posted_tasks *posted) {
  return atomic_load_explicit(&posted->posts, memory_order_seq_cst);
}

void posted_add(struct posted_tasks *posted, struct task *task, int priority);

// Each removes a task that suits, of the highest priority that has one.
struct task *posted_take_oldest(struct posted_tasks *posted, task_test *suits,
                                const void *argument);
// This passes over the first `*rejected` posts, and raises that number if it finds nothing.
struct task *posted_take_newest(struct posted_tasks *posted, uint64_t *rejected, task_test *suits,
                                const void *argument);
