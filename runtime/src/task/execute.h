// Running a task's body, and completing the task.
#pragma once

#include "settings/settings.h"
#include "task/queue.h"
#include "task/record.h"
#include "tool/tasks.h"

// For a task that is not plain; see execute_end_undeferred.
enum {
  TASK_NEEDS_ENDING = TASK_HAS_DESTRUCTOR | TASK_HAS_NEXT_PART | TASK_HAS_CHILDREN | TASK_COUNTED |
                      TASK_DEPENDENT | TASK_LARGE | TASK_DATA_ON_HEAP,
};

bool execute_is_cancelled(const struct thread *thread, const struct task *task);
void execute_begin_slowly(const struct thread *thread, struct task *task);
void execute_end_undeferred_slowly(struct thread *thread, struct task *task);

// `flags` are the task's. A caller that knows TASK_TAKES_GTID and TASK_OBSERVED passes a constant.
ALWAYS_INLINE void execute_entry(const struct thread *thread, const struct task *task,
                                 uint32_t flags) {
  if (flags & TASK_TAKES_GTID)
    task->entry.with_gtid(thread->gtid.value, task->data);
  else
    task->entry.plain(task->data);
}

// Makes `task` the current task and calls it.
ALWAYS_INLINE void execute_begin(struct thread *thread, struct task *task, uint32_t flags) {
  thread->task = task;
  if (UNLIKELY(settings.cancellation | (flags & TASK_OBSERVED)))
    execute_begin_slowly(thread, task);
  else
    execute_entry(thread, task, flags);
}

// The body of a task that its creator ran has returned.
ALWAYS_INLINE void execute_end_undeferred(struct thread *thread, struct task *task) {
  if (UNLIKELY(task->flags & TASK_NEEDS_ENDING)) {
    execute_end_undeferred_slowly(thread, task);
    return;
  }
  thread->task = task_parent(task);
  slab_put_own(&thread->small_tasks, &task->block);
}

ALWAYS_INLINE void execute_undeferred_as(struct thread *thread, struct task *task, uint32_t flags) {
  execute_begin(thread, task, flags);
  execute_end_undeferred(thread, task);
}

ALWAYS_INLINE void execute_undeferred(struct thread *thread, struct task *task) {
  execute_undeferred_as(thread, task, task->flags);
}

// Runs a task from one of the team's queues, for a thread that may start the descendants of
// `ancestor`, or any task if that is NULL. Returns a successor to run next, or NULL.
struct task *execute_queued(struct thread *thread, struct task *task, struct task *ancestor);
// The same for a caller that goes on to look for tasks, and calls family_report when it finds none.
struct task *execute_in_batch(struct thread *thread, struct task *task, struct task *ancestor,
                              struct completions *unreported);
// The same as execute_queued, and queues the successor.
void execute_one_queued(struct thread *thread, struct task *task, struct task *ancestor);
// The same as execute_queued on a hidden helper.
struct task *execute_on_helper(struct thread *thread, struct task *task);

// Completion of a TASK_DETACHED task waits for its body and for each hold. Any thread may release.
void execute_add_hold(struct task *task);
void execute_release_hold(struct task *task);

// The event of a `detach` clause, made before the task is submitted.
void execute_create_event(struct task *task);
void execute_fulfil_event(struct task *task);
