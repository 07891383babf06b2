#include "task/execute.h"

#include "task/exclusion.h"
#include "task/family.h"
#include "task/grain.h"
#include "task/graph.h"
#include "task/target.h"
#include "task/taskwait.h"
#include "task/yield.h"

bool execute_is_cancelled(const struct thread *thread, const struct task *task) {
  for (const struct taskgroup *group = task->group; group; group = group->outer)
    if (atomic_load_explicit(&group->cancelled, memory_order_relaxed))
      return true;
  return team_is_cancelled(thread->member->team);
}

static void call_entry(const struct thread *thread, const struct task *task) {
  if (!TASK_IS_OBSERVED(task))
    execute_entry(thread, task, task->flags);
  else if (task->flags & TASK_TAKES_GTID)
    tool_call_body((void (*)(void))task->entry.plain, (void *)(intptr_t)thread->gtid.value,
                   task->data, 0, NULL);
  else
    call_body(task->entry.plain, task->data);
}

static int cancelled_construct(const struct thread *thread) {
  return team_is_cancelled(thread->member->team) ? ompt_cancel_parallel : ompt_cancel_taskgroup;
}

void execute_begin_slowly(const struct thread *thread, struct task *task) {
  bool discarded =
      settings.cancellation && !(task->flags & TASK_MUST_RUN) && execute_is_cancelled(thread, task);
  OBSERVE_TASK(task, tool_task_start(task, discarded ? cancelled_construct(thread) : 0));
  if (!discarded)
    call_entry(thread, task);
}

static HOOK void report_end(const struct thread *thread, struct task *task) {
  tool_task_end(task, settings.cancellation && execute_is_cancelled(thread, task));
}

static void run_next_part(const struct thread *thread, struct task *task) {
  task->flags &= ~(TASK_HAS_NEXT_PART | TASK_YIELDED);
  call_entry(thread, task);
}

ALWAYS_INLINE void finish_body(const struct thread *thread, struct task *task) {
  while (UNLIKELY(task->flags & TASK_HAS_NEXT_PART))
    run_next_part(thread, task);
  if (UNLIKELY(task->flags & TASK_HAS_DESTRUCTOR))
    task->destructor.with_gtid(thread->gtid.value, task->data);
}

static void complete(struct thread *thread, struct releaser *releaser, struct task *task) {
  OBSERVE_TASK(task, tool_task_complete(task));
  if (task->flags & TASK_EXCLUSIVE)
    exclusion_release(releaser, task);
  if (task->flags & TASK_DEPENDENT)
    graph_complete(releaser, task);
  if (UNLIKELY(task->flags & TASK_ASYNCHRONOUS))
    target_release_device_work(task);
  queue_push_kept(releaser);
  family_complete(thread, task, releaser->unreported);
}

// Pairs with itself: the last to let go sees all that the others did.
static bool drop_last_hold(struct task *task) {
  return atomic_fetch_sub_explicit(&task->holds, 1, memory_order_acq_rel) == 1;
}

static void end(struct thread *thread, struct releaser *releaser, struct task *task) {
  OBSERVE_TASK(task, report_end(thread, task));
  if (LIKELY(!(task->flags & TASK_DETACHED)) || drop_last_hold(task))
    complete(thread, releaser, task);
}

void execute_end_undeferred_slowly(struct thread *thread, struct task *task) {
  assert(thread->task == task);
  struct task *parent = task_parent(task);
  finish_body(thread, task);
  thread->task = parent;
  end(thread, &(struct releaser){0}, task);
  // Outside parallel regions there may never be a barrier at which to run what it left queued.
  if ((parent->flags & TASK_IMPLICIT) && member_runs_tasks_alone(thread->member))
    taskwait_run_queued(thread);
}

// Returns false if it has left the task between two parts, to make way for others.
static bool run_untied_parts(struct thread *thread, struct task *task, struct task *ancestor) {
  struct untied_start outer = thread->untied;
  thread->untied = (struct untied_start){task, yield_constraint(thread, ancestor)};
  execute_begin(thread, task, task->flags);
  while ((task->flags & TASK_HAS_NEXT_PART) && !yield_can_suspend(thread, task))
    run_next_part(thread, task);
  thread->untied = outer;
  return !(task->flags & TASK_HAS_NEXT_PART);
}

ALWAYS_INLINE struct task *run_queued(struct thread *thread, struct task *task,
                                      struct task *ancestor, struct completions *unreported) {
  assert(task->flags & TASK_COUNTED);
  struct task *suspended = thread->task;
  uint64_t start = task->flags & TASK_DEPENDENT ? processor_ticks() : 0;
  if (!(task->flags & TASK_UNTIED)) {
    execute_begin(thread, task, task->flags);
  } else if (UNLIKELY(!run_untied_parts(thread, task, ancestor))) {
    thread->task = suspended;
    yield_suspend(task);
    return NULL;
  }
  finish_body(thread, task);
  if (start) {
    thread->dependent_task_end = processor_ticks();
    grain_record(task->entry, start, thread->dependent_task_end, true);
  }
  thread->task = suspended;
  struct releaser releaser = {.member = thread->member, .unreported = unreported};
  end(thread, &releaser, task);
  return releaser.next;
}

struct task *execute_queued(struct thread *thread, struct task *task, struct task *ancestor) {
  return run_queued(thread, task, ancestor, NULL);
}

struct task *execute_in_batch(struct thread *thread, struct task *task, struct task *ancestor,
                              struct completions *unreported) {
  family_report_before(thread, unreported, task);
  return run_queued(thread, task, ancestor, unreported);
}

void execute_one_queued(struct thread *thread, struct task *task, struct task *ancestor) {
  struct task *successor = execute_queued(thread, task, ancestor);
  if (successor)
    queue_push(thread->member, successor);
}

struct task *execute_on_helper(struct thread *thread, struct task *task) {
  struct task *suspended = thread->task;
  execute_begin(thread, task, task->flags);
  finish_body(thread, task);
  // A region that fell back to the host has its tasks in this helper's team, which never meets.
  taskwait_descendants(thread);
  thread->task = suspended;
  struct releaser releaser = {.is_helper = true};
  end(thread, &releaser, task);
  return releaser.next;
}

void execute_add_hold(struct task *task) {
  OBSERVE_TASK(task, tool_task_hold(task));
  if (task->flags & TASK_DETACHED) {
    atomic_fetch_add_explicit(&task->holds, 1, memory_order_relaxed);
  } else {
    task->flags |= TASK_DETACHED | TASK_MUST_RUN;
    atomic_store_explicit(&task->holds, 2, memory_order_relaxed);
  }
}

static void release_hold(struct task *task, bool is_event) {
  assert(atomic_load_explicit(&task->holds, memory_order_relaxed) > 0);
  OBSERVE(tool_task_release_hold(task, is_event));
  if (!drop_last_hold(task))
    return;
  // A parent may queue its children on its own deque, whoever has made them ready.
  struct thread *thread = thread_self;
  struct releaser releaser = {0};
  if (thread && thread->task == task_parent(task) && thread->member->team == task_team(task))
    releaser.member = thread->member;
  complete(thread, &releaser, task);
  if (releaser.next)
    queue_push(thread->member, releaser.next);
}

void execute_release_hold(struct task *task) { release_hold(task, false); }

void execute_create_event(struct task *task) {
  execute_add_hold(task);
  OBSERVE_TASK(task, tool_task_await_event(task));
}

void execute_fulfil_event(struct task *task) { release_hold(task, true); }
