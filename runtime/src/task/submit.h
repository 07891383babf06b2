// Takes a new task to where it is run from, or runs it. task/pace.h decides which.
#pragma once

#include "task/dependence_table.h"
#include "task/execute.h"
#include "task/pace.h"

void submit_deferred(struct thread *thread, struct task *task);
// Any task. `undeferred` is a false `if` clause.
void submit_general(struct thread *thread, struct task *task, struct dependence_list dependences,
                    bool undeferred);

enum {
  TASK_NEEDS_GENERAL_SUBMISSION =
      TASK_DETACHED | TASK_TARGET | TASK_HAS_PRIORITY | TASK_OBSERVED | TASK_AMID_POOL,
};

// For a task with none of those flags, no dependences and no false `if` clause. If this is false,
// submit_independent decides.
ALWAYS_INLINE bool submit_surely_runs_at_once(const struct thread *thread,
                                              const struct task *task) {
  return pace_keeps_running(thread, task) || (thread->task->flags & TASK_FINAL);
}

// A task with no dependences and no false `if` clause.
void submit_independent(struct thread *thread, struct task *task);

// Returns when the creator may run the body of an undeferred task.
void submit_await(struct thread *thread, struct task *task, struct dependence_list dependences);

// `taskwait depend`, and its `nowait` form.
void submit_empty(struct thread *thread, struct dependence_list dependences, bool wait);

void submit_set_priority(struct task *task, int priority);
// threadset(omp_pool). Without free agents to be had, the task stays an ordinary one.
void submit_set_pool(const struct thread *thread, struct task *task);
