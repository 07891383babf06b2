// taskyield.
//
// A tied task makes way only for its own descendants, as OpenMP demands. An untied one that polls
// with taskyield may be waiting for any other task, so it makes way for whatever its thread may
// start, as in libomp. There are two ways to do that:
//
// - clang cuts an untied task's own code into parts, and ends one after each taskyield. The task is
//   then queued again, and any thread may run its next part.
// - At a second taskyield in the same part, which must be in a function that the task has called,
//   the other task runs on top of it.
#pragma once

#include "state/team.h"
#include "task/tally.h"

void yield_current_task(struct thread *thread);

// `task` is NULL, or suspended on this thread. Returns the task whose descendants the thread may
// start once the untied ones are disregarded, or NULL if it may start any.
static inline struct task *yield_constraint(const struct thread *thread, struct task *task) {
  while (task && (task->flags & TASK_UNTIED))
    task = task == thread->untied.task ? thread->untied.constraint : task_parent(task);
  return task;
}

// The same for a wait in `task`. Only a task that has children can be searched from.
struct task *yield_widen_search(const struct thread *thread, struct task *task);

// For the current task, between two parts. Children and taskgroups tie a task to its thread.
static inline bool yield_can_suspend(const struct thread *thread, const struct task *task) {
  return UNLIKELY(task->flags & TASK_YIELDED) && !thread->locks_held &&
         !(task->group && task->group->owner == task) &&
         !((task->flags & TASK_HAS_CHILDREN) && tally_outstanding(&task->tally));
}

void yield_suspend(struct task *task);
