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

// `rejected` is NULL for a taker that accepts nearly any task. Otherwise it is the number of posts
// that the taker has found unsuitable.
static inline bool posted_may_have(const struct posted_tasks *posted, const uint64_t *rejected) {
  return (!rejected || posted_count(posted) != *rejected) && posted_length(posted);
}

// With the lock, removes a task that suits, of the highest priority that has one. That is the
// oldest if `rejected` is NULL. Otherwise it is the newest, and `*rejected` is raised if there is
// none.
struct task *posted_take(struct posted_tasks *posted, uint64_t *rejected, task_test *suits,
                         const void *argument);
