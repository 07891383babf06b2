#include "task/target.h"

#include "os/clock.h"
#include "state/devices.h"
#include "task/execute.h"
#include "task/graph.h"
#include "task/helpers.h"
#include "task/scheduler.h"
#include "task/tally.h"

#include <assert.h>
#include <stdlib.h>

enum { FIRST_DRAIN_PATIENCE = MILLISECOND };

void target_mark(struct task *task, int64_t device, enum target_body body) {
  if (!settings.helper_count)
    return;
  task->flags |= TASK_TARGET | TASK_MUST_RUN;
  int32_t number = device == -1 ? task->icvs.default_device : (int32_t)device;
  const struct offload_hooks *hooks = devices_hooks();
  if (!hooks || number < 0 || !hooks->may_be_asynchronous(number))
    return;
  task->flags |= TASK_ASYNCHRONOUS | (body == BODY_ONLY_SUBMITS ? TASK_ONLY_SUBMITS : 0);
  struct device_work *work = task->device_work =
      slab_take_or_refill(&task->home->device_works, sizeof *work, NULL, NULL);
  *work = (struct device_work){.device = number, .after = work->inline_after};
}

static uint64_t mix(uint64_t hash, uintptr_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

void target_note_kinship(struct task *task, const struct task *parent,
                         struct dependence_list dependences) {
  uint64_t hash = mix(mix(0, (uintptr_t)parent), (uintptr_t)parent->group);
  for (size_t i = 0; i < dependences.count; i++)
    hash = mix(mix(hash, (uintptr_t)dependences.items[i].address), dependences.items[i].kind);
  task->device_work->kinship = hash;
}

void target_release_device_work(struct task *task) {
  struct device_work *work = task->device_work;
  if (work->after != work->inline_after)
    free(work->after);
  slab_put_foreign(&task->home->device_works, &work->block, &work->block, 1);
}

void target_unmark(struct task *task) {
  if (task->flags & TASK_ASYNCHRONOUS)
    target_release_device_work(task);
  task->flags &= ~(TASK_TARGET | TASK_ASYNCHRONOUS);
}

bool target_only_submits(const struct task *task) {
  return (task->flags & TASK_ASYNCHRONOUS) &&
         ((task->flags & TASK_ONLY_SUBMITS) ||
          devices_hooks()->only_submits(task->entry.address, task->device_work->device));
}

void target_hold(struct task *task) {
  assert(task == thread_self->task && (task->flags & TASK_TARGET));
  helpers_note_submitting_body();
  execute_add_hold(task);
  atomic_fetch_add_explicit(&task->home->held_tasks, 1, memory_order_relaxed);
}

void target_submitted(struct task *task, ticket work) {
  if ((task->flags & TASK_DEPENDENT) && (task->flags & TASK_ASYNCHRONOUS))
    graph_submitted(&(struct releaser){0}, task, work);
}

// The count goes down last, so that target_drain sees the successors.
void target_completed(struct task *task) {
  struct thread *creator = task->home;
  execute_release_hold(task);
  atomic_fetch_sub_explicit(&creator->held_tasks, 1, memory_order_seq_cst);
}

static bool none_live(const void *tally) { return tally_outstanding(tally) == 0; }
static void fold(void *tally, struct parker *parker) { tally_fold(tally, parker); }

static bool any_under_way(const struct thread *thread) {
  return atomic_load_explicit(&thread->member->team->agents, memory_order_seq_cst) ||
         !helpers_are_idle() || atomic_load_explicit(&thread->held_tasks, memory_order_seq_cst) ||
         !helpers_are_idle() || posted_length(&thread->member->team->posted) ||
         deque_length(&thread->member->deque);
}

// What is left when nothing is under way waits for an event, which may never be fulfilled.
void target_drain(struct thread *thread) {
  struct task *task = thread->task;
  if (!thread->is_initial || thread->member->team->interrupted_task ||
      !(task->flags & TASK_IMPLICIT))
    return;
  // The last task's completion ends the wait at once. Each round begins by spinning, so they grow.
  for (int64_t patience = FIRST_DRAIN_PATIENCE; !none_live(&task->tally) && any_under_way(thread);
       patience = MIN(2 * patience, SECOND))
    scheduler_wait(thread, &(struct wait){none_live, fold, &task->tally, task,
                                          .deadline = clock_nanoseconds() + patience});
}
