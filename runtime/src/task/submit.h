// Deciding whether a new task is queued or run at once.
#pragma once

#include "task/dependence_table.h"
#include "task/execute.h"

enum {
  // Recursion exposes its largest tasks first, so a few queued ones are enough to feed thieves.
  RECURSION_QUEUE_LIMIT = 3,
  // Tasks this near the root, or from a creator with this many children, get the long queue.
  SHALLOW_DEPTH = 4,
  CHILDREN_OF_A_PRODUCER = 16,
  PRODUCER_QUEUE_LIMIT = 256,
  QUEUED_PER_THREAD = 8,
  // One generation in so many is always queued, so that a chain of tasks unwinds the stack.
  GENERATIONS_PER_UNWIND = 32,
};

// Whether enough is queued already for the task to run at once. `alone`: nobody could steal it.
ALWAYS_INLINE bool submit_enough_queued(struct member *member, const struct task *task,
                                        bool alone) {
  uint32_t depth = task_depth(task);
  if (UNLIKELY(depth % GENERATIONS_PER_UNWIND == 0))
    return false;
  if (UNLIKELY(alone))
    return true;
  int64_t queued = deque_length(&member->deque);
  if (depth > SHALLOW_DEPTH && task_parent(task)->children_created <= CHILDREN_OF_A_PRODUCER)
    return queued >= RECURSION_QUEUE_LIMIT;
  // A full queue is left alone until half of it is gone, and then refilled in one burst.
  if (LIKELY(queued > member->queue_limit && member->queue_limit))
    return true;
  int64_t full = MAX(PRODUCER_QUEUE_LIMIT, QUEUED_PER_THREAD * member_team_size(member));
  member->queue_limit = queued + 1 >= full ? full / 2 : 0;
  return false;
}

void submit_deferred(struct thread *thread, struct task *task);
// Any task. `undeferred` is a false `if` clause.
void submit_general(struct thread *thread, struct task *task, struct dependence_list dependences,
                    bool undeferred);

enum {
  TASK_NEEDS_GENERAL_SUBMISSION =
      TASK_DETACHED | TASK_TARGET | TASK_HAS_PRIORITY | TASK_OBSERVED | TASK_AMID_POOL,
};

// For a task with none of those flags, no dependences and no false `if` clause.
ALWAYS_INLINE bool submit_runs_at_once(const struct thread *thread, const struct task *task) {
  struct member *member = thread->member;
  return LIKELY(submit_enough_queued(member, task, member_team_size(member) == 1) ||
                (thread->task->flags & TASK_FINAL));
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
