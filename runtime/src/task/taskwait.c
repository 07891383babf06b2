#include "task/taskwait.h"

#include "os/clock.h"
#include "task/execute.h"
#include "task/reduction.h"
#include "task/scheduler.h"
#include "task/tally.h"
#include "tool/waits.h"

static bool none_incomplete(const void *tally) { return tally_incomplete(tally) == 0; }
static bool none_live(const void *tally) { return tally_outstanding(tally) == 0; }
static void fold(void *tally, struct parker *parker) { tally_fold(tally, parker); }

static void wait_for_tally(struct thread *thread, struct tally *tally, bool (*done)(const void *),
                           const struct task *ancestor) {
  if (!done(tally))
    scheduler_wait(thread, &(struct wait){done, fold, tally, .ancestor = ancestor});
}

void taskwait_counted_children(struct thread *thread) {
  struct task *task = thread->task;
  struct member *member = thread->member;
  // Most often the children are still in this thread's deque.
  while (!none_incomplete(&task->tally)) {
    struct task *child =
        inbox_length(&member->team->inbox) ? NULL : deque_pop(&member->deque, task->deque_floor);
    if (!child)
      break;
    while (child)
      child = execute_queued(thread, child);
  }
  wait_for_tally(thread, &task->tally, none_incomplete, task);
}

void taskwait_descendants(struct thread *thread) {
  if (thread->task->flags & TASK_HAS_CHILDREN)
    wait_for_tally(thread, &thread->task->tally, none_live, thread->task);
}

void taskwait_in_barrier(struct thread *thread) {
  struct task *task = thread->task;
  for (struct taskgroup *group = task->group; group; group = group->outer)
    wait_for_tally(thread, &group->tally, none_live, NULL);
  wait_for_tally(thread, &task->tally, none_live, NULL);
}

void taskwait_run_queued(struct thread *thread) {
  struct task *task = NULL;
  while (task || (task = deque_pop(&thread->member->deque, thread->task->deque_floor)))
    task = execute_queued(thread, task);
}

// The backlog may be waiting for something that only the creator's later code will do. So when
// nothing completes for a while, the limit and the patience both double and the creator goes on.
// That is to be expected if it has an event to fulfil, and otherwise needs a faulty program.
enum { BACKLOG_LIMIT = 16384, BACKLOG_PER_THREAD = 256, BACKLOG_POLL = 5 * MILLISECOND };
static const int64_t patience_with_events = 20 * (int64_t)MILLISECOND;
static const int64_t patience_without_events = 4 * (int64_t)SECOND;

struct backlog {
  const struct tally *tally;
  uint64_t goal;
};

static bool backlog_is_short(const void *argument) {
  const struct backlog *backlog = argument;
  return tally_incomplete(backlog->tally) <= backlog->goal;
}

void taskwait_limit_backlog(struct thread *thread) {
  struct task *task = thread->task;
  uint64_t limit =
      (uint64_t)MAX(BACKLOG_LIMIT, BACKLOG_PER_THREAD * member_team_size(thread->member))
      << task->backlog_doublings;
  uint32_t incomplete = tally_incomplete(&task->tally);
  if (incomplete < limit)
    return;

  struct backlog backlog = {&task->tally, limit / 2};
  int64_t last_progress = clock_nanoseconds();
  for (int64_t now = last_progress;
       !scheduler_wait(thread, &(struct wait){backlog_is_short, NULL, &backlog, task,
                                              .deadline = now + BACKLOG_POLL});) {
    now = clock_nanoseconds();
    if (tally_incomplete(&task->tally) < incomplete) {
      incomplete = tally_incomplete(&task->tally);
      last_progress = now;
    }
    int64_t patience = atomic_load_explicit(&thread->unfulfilled_events, memory_order_relaxed)
                           ? patience_with_events
                           : patience_without_events;
    if (now - last_progress > patience << task->backlog_doublings) {
      task->backlog_doublings++;
      return;
    }
  }
}

static void prepare_nothing(UNUSED void *block, UNUSED void *argument) {}

struct taskgroup *taskgroup_begin(struct thread *thread) {
  if (!thread->taskgroups.free)
    slab_refill(&thread->taskgroups, sizeof(struct taskgroup), prepare_nothing, NULL);
  struct taskgroup *group = slab_take(&thread->taskgroups);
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
  OBSERVE(tool_taskgroup_wait_begin(group));
  wait_for_tally(thread, &group->tally, none_live, thread->task);
  OBSERVE(tool_taskgroup_wait_end(group));
  if (group->reductions)
    task_reductions_finish(group->reductions);
  OBSERVE(tool_taskgroup_end());
  thread->task->group = group->outer;
  slab_put_own(&thread->taskgroups, &group->block);
}
