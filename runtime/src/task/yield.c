#include "task/yield.h"

#include "task/dependence_table.h"
#include "task/execute.h"
#include "task/scheduler.h"
#include "task/search.h"

struct task *yield_widen_search(const struct thread *thread, struct task *task) {
  struct task *widest = task;
  while (task->flags & TASK_UNTIED) {
    task = task == thread->untied.task ? thread->untied.constraint : task_parent(task);
    if (!task)
      return NULL;
    if (task->flags & TASK_HAS_CHILDREN)
      widest = task;
  }
  return widest;
}

// Returns whether there was one.
static bool run_descendant_of(struct thread *thread, struct task *ancestor) {
  if ((ancestor && !(ancestor->flags & TASK_HAS_CHILDREN)) ||
      !scheduler_team_has_tasks(thread->member))
    return false;
  struct task *task = search_thoroughly(thread, ancestor);
  if (!task)
    return false;
  thread->has_switched_at_yield |= ancestor != thread->task;
  OBSERVE_TASK(task, tool_task_yield());
  execute_one_queued(thread, task, ancestor);
  return true;
}

void yield_current_task(struct thread *thread) {
  struct task *task = thread->task;
  // An unrelated task might want the lock that this thread holds. Free agents take no yielded
  // tasks.
  if (run_descendant_of(thread, task) ||
      (task->flags & (TASK_UNTIED | TASK_AMID_POOL)) != TASK_UNTIED || thread->locks_held)
    return;
  if (task->flags & TASK_YIELDED)
    run_descendant_of(thread, yield_widen_search(thread, task));
  task->flags |= TASK_YIELDED;
}

void yield_suspend(struct task *task) {
  assert((task->flags & TASK_UNTIED) && (task->flags & TASK_HAS_NEXT_PART));
  if ((task->flags & TASK_HAS_CHILDREN) && task->table)
    dependence_table_free(task->table);
  task->flags &= ~(TASK_HAS_CHILDREN | TASK_HAS_NEXT_PART | TASK_YIELDED);
  task->flags |= TASK_MUST_RUN;
  OBSERVE_TASK(task, tool_task_suspend(task));
  queue_post_yielded(task);
}
