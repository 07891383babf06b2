// The edges between dependent tasks.
//
// A task's `successors` is a stack of edges that its creator pushes onto and that its completion
// closes, by swapping in a mark. An edge that finds the stack closed is already met. `blockers`
// counts a task's unmet edges, plus one while its creator is still adding them; whoever takes it
// to zero makes the task ready.
//
// The creator refers to earlier siblings without keeping them alive. Their records are in its own
// slab, so only it can reuse one: a record is either the same task, perhaps freed and therefore
// closed, or has a new `serial`.
//
// A target task on an asynchronous device has a second stack, in its `device_work`, for target
// tasks on any such device. It closes when the task is submitted, and its successors get the ticket
// of that work. An edge to a task that is not known only to submit moves to the first stack.
#pragma once

#include "task/device_work.h"
#include "task/queue.h"

struct task_reference {
  struct task *task;
  uint64_t serial;
};

extern struct edge graph_closed;

// Pairs with graph_complete.
static inline bool graph_is_complete(struct task_reference reference) {
  assert(reference.task->home == thread_self || !reference.task->home); // trimmed records are zero
  return reference.task->serial != reference.serial ||
         atomic_load_explicit(&reference.task->successors, memory_order_acquire) == &graph_closed;
}

// Lets a new task have edges. It stays blocked until graph_connect.
void graph_add(struct thread *thread, struct task *task);
// Returns whether the task is ready. If not, it may be run and freed at any moment, unless it is
// TASK_AWAITED: then its creator is woken when graph_is_ready.
bool graph_connect(struct task *task, struct task *const *predecessors, size_t count);
bool graph_is_ready(const void *task);

void graph_submitted(struct releaser *releaser, struct task *task, ticket work);
void graph_complete(struct releaser *releaser, struct task *task);
