#include "task/taskwait.h"

#include "task/dependence_table.h"
#include "task/execute.h"
#include "task/reduction.h"
#include "task/scheduler.h"
#include "task/search.h"
#include "task/tally.h"
#include "tool/waits.h"

static bool none_incomplete(const void *tally) { return tally_incomplete(tally) == 0; }
static bool none_live(const void *tally) { return tally_outstanding(tally) == 0; }
static void fold(void *tally, struct parker *parker) { tally_fold(tally, parker); }

static void wait_for_tally(struct thread *thread, struct tally *tally, bool (*done)(const void *),
                           struct task *ancestor) {
  if (!done(tally))
    scheduler_wait(thread, &(struct wait){done, fold, tally, .ancestor = ancestor});
}

// What is known about the children of an implicit task would otherwise last as long as its thread.
static void forget_finished_children(struct thread *thread, struct task *task) {
  task->children_since_wait = 0;
  if (LIKELY(!(task->flags & TASK_IMPLICIT)))
    return;
  if (task->table && dependence_table_is_large(task->table) && none_incomplete(&task->tally)) {
    dependence_table_free(task->table);
    task->table = NULL;
  }
  task_trim_memory(thread);
}

void taskwait_counted_children(struct thread *thread) {
  struct task *task = thread->task;
  struct member *member = thread->member;
  // Most often the children are still in this thread's deque.
  bool has_turns = task->table && scheduler_chains_take_turns(member);
  while (!has_turns && !none_incomplete(&task->tally) &&
         posted_count(&member->team->posted) == task->posts_rejected) {
    struct task *child = queue_pop(member, task->deque_floor);
    if (!child)
      break;
    while (child)
      child = execute_queued(thread, child, task);
  }
  wait_for_tally(thread, &task->tally, none_incomplete, task);
  forget_finished_children(thread, task);
}

void taskwait_running_only_children(struct thread *thread) {
  struct task *task = thread->task;
  if (!(task->flags & TASK_HAS_CHILDREN))
    return;
  scheduler_wait(thread, &(struct wait){none_incomplete, fold, &task->tally, .ancestor = task,
                                        .only_children = true});
  forget_finished_children(thread, task);
}

void taskwait_descendants(struct thread *thread) {
  if (thread->task->flags & TASK_HAS_CHILDREN)
    wait_for_tally(thread, &thread->task->tally, none_live, thread->task);
}

void taskwait_in_barrier(struct thread *thread) {
  struct task *task = thread->task;
  assert(task->flags & TASK_IMPLICIT);
  for (struct taskgroup *group = task->group; group; group = group->outer)
    wait_for_tally(thread, &group->tally, none_live, NULL);
  wait_for_tally(thread, &task->tally, none_live, NULL);
  forget_finished_children(thread, task);
}

void taskwait_run_queued(struct thread *thread) {
  struct member *member = thread->member;
  struct task *task = NULL;
  while (task || (task = queue_pop(member, thread->task->deque_floor)) ||
         (inbox_length(&member->team->yielded) && (task = search_thoroughly(thread, thread->task))))
    task = execute_queued(thread, task, thread->task);
}

struct taskgroup *taskgroup_begin(struct thread *thread) {
  struct taskgroup *group = slab_take_or_refill(&thread->taskgroups, sizeof *group, NULL, NULL);
  group->outer = thread->task->group;
  group->owner = thread->task;
  group->reductions = NULL;
  group->compiled_reductions = NULL;
  group->implicit = false;
  atomic_store_explicit(&group->cancelled, false, memory_order_relaxed);
  tally_init(&group->tally);
  OBSERVE(tool_taskgroup_begin());
  return thread->task->group = group;
}

void taskgroup_end(struct thread *thread) {
  struct taskgroup *group = thread->task->group;
  assert(group && group->owner == thread->task);
  OBSERVE(tool_taskgroup_wait_begin(group));
  wait_for_tally(thread, &group->tally, none_live, thread->task);
  OBSERVE(tool_taskgroup_wait_end(group));
  if (group->reductions)
    task_reductions_finish(group->reductions);
  OBSERVE(tool_taskgroup_end());
  thread->task->group = group->outer;
  slab_put_own(&thread->taskgroups, &group->block);
  forget_finished_children(thread, thread->task);
}
