#include "task/target.h"

#include "base/heap.h"
#include "os/clock.h"
#include "state/devices.h"
#include "task/execute.h"
#include "task/graph.h"
#include "task/helpers.h"
#include "task/scheduler.h"
#include "task/tally.h"

enum { TRUST_BITS = 12, TRUST_WAYS = 4, DRAIN_POLL = MILLISECOND };

// A cache: an entry that finds no place only loses the shortcuts.
SELDOM_USED static const void *_Atomic trusted_entries[(1 << TRUST_BITS) + TRUST_WAYS];

void target_mark(struct task *task, int64_t device) {
  if (!settings.helper_count)
    return;
  task->flags |= TASK_TARGET | TASK_MUST_RUN;
  task->device = device == -1 ? task->icvs.default_device : (int32_t)device;
  const struct offload_hooks *hooks = devices_hooks();
  if (hooks && task->device >= 0 && hooks->is_asynchronous(task->device))
    task->flags |= TASK_ASYNCHRONOUS;
}

bool target_is_trusted(const struct task *task) {
  size_t first = hash_address(task->entry.address, TRUST_BITS);
  for (size_t i = first; i < first + TRUST_WAYS; i++)
    if (atomic_load_explicit(&trusted_entries[i], memory_order_relaxed) == task->entry.address)
      return true;
  return false;
}

static void trust(const struct task *task) {
  size_t first = hash_address(task->entry.address, TRUST_BITS);
  for (size_t i = first; i < first + TRUST_WAYS && !target_is_trusted(task); i++) {
    const void *none = NULL;
    atomic_compare_exchange_strong_explicit(&trusted_entries[i], &none, task->entry.address,
                                            memory_order_relaxed, memory_order_relaxed);
  }
}

void target_forget_trust(void) {
  for (size_t i = 0; i < sizeof trusted_entries / sizeof trusted_entries[0]; i++)
    if (atomic_load_explicit(&trusted_entries[i], memory_order_relaxed))
      atomic_store_explicit(&trusted_entries[i], NULL, memory_order_relaxed);
}

void target_hold(struct task *task) {
  trust(task);
  execute_add_hold(task);
  atomic_fetch_add_explicit(&task->home->held_tasks, 1, memory_order_relaxed);
}

void target_submitted(struct task *task, ticket work) {
  if (task->flags & TASK_DEPENDENT)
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
         !helpers_are_idle() || inbox_length(&thread->member->team->inbox) ||
         deque_length(&thread->member->deque);
}

// What is left when nothing is under way waits for an event, which may never be fulfilled.
void target_drain(struct thread *thread) {
  struct task *task = thread->task;
  if (!thread->is_initial || thread->member->team->interrupted_task ||
      !(task->flags & TASK_IMPLICIT))
    return;
  while (!none_live(&task->tally) && any_under_way(thread))
    scheduler_wait(thread, &(struct wait){none_live, fold, &task->tally, task,
                                          .deadline = clock_nanoseconds() + DRAIN_POLL});
}
