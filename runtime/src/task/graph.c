#include "task/graph.h"

#include "base/heap.h"
#include "task/record.h"
#include "task/target.h"
#include "tool/tasks.h"

#include <stdlib.h>

struct edge graph_closed;

void graph_add(struct thread *thread, struct task *task) {
  task->flags |= TASK_DEPENDENT;
  task->serial = ++thread->task_serial;
  task->submitted_as = 0;
  atomic_store_explicit(&task->successors, NULL, memory_order_relaxed);
  atomic_store_explicit(&task->device_successors,
                        task->flags & TASK_ASYNCHRONOUS ? NULL : &graph_closed,
                        memory_order_relaxed);
}

// False if the stack is closed. Pairs with close_stack.
static bool push_edge(struct edge *_Atomic *stack, struct edge *edge) {
  edge->next = atomic_load_explicit(stack, memory_order_acquire);
  while (edge->next != &graph_closed)
    if (atomic_compare_exchange_weak_explicit(stack, &edge->next, edge, memory_order_release,
                                              memory_order_acquire))
      return true;
  return false;
}

// Returns the edges in the order in which their tasks were created.
static struct edge *close_stack(struct edge *_Atomic *stack) {
  struct edge *edge = atomic_exchange_explicit(stack, &graph_closed, memory_order_acq_rel);
  struct edge *oldest = NULL;
  while (edge) {
    struct edge *older = edge->next;
    edge->next = oldest;
    oldest = edge;
    edge = older;
  }
  return oldest;
}

// False if the edge is already met.
static bool attach(struct edge *edge, struct task *predecessor) {
  const struct task *task = edge->successor;
  // A predecessor's flags change as it runs, but `device` does not.
  if ((task->flags & TASK_ASYNCHRONOUS) && predecessor->device != NO_DEVICE) {
    if (push_edge(&predecessor->device_successors, edge))
      return true;
    if (predecessor->submitted_as && target_only_submits(task)) {
      edge->after = predecessor->submitted_as;
      return false;
    }
  }
  return push_edge(&predecessor->successors, edge);
}

// Sequentially consistent, since a creator may be asleep on `blockers`.
static bool unblock(struct task *task, uint32_t count) {
  return atomic_fetch_sub_explicit(&task->blockers, count, memory_order_seq_cst) == count;
}

bool graph_connect(struct task *task, struct task *const *predecessors, size_t count) {
  OBSERVE_TASK(task, tool_task_predecessors(task, predecessors, count));
  if (!(task->flags & TASK_ASYNCHRONOUS))
    task->device = NO_DEVICE;
  task->edge_count = count;
  task->edges = count <= INLINE_EDGES
                    ? task->inline_edges
                    : heap_allocate(count * sizeof(struct edge), _Alignof(struct edge));
  if (count == 0)
    return true;
  atomic_store_explicit(&task->blockers, count + 1, memory_order_relaxed);
  uint32_t met = 1;
  for (size_t i = 0; i < count; i++) {
    task->edges[i] = (struct edge){.successor = task};
    met += !attach(&task->edges[i], predecessors[i]);
  }
  return unblock(task, met);
}

bool graph_is_ready(const void *task) {
  return atomic_load_explicit(&((const struct task *)task)->blockers, memory_order_acquire) == 0;
}

static void meet(struct releaser *releaser, struct task *task) {
  // Once it is unblocked, an awaited task is its creator's to run and free.
  struct thread *awaiter = task->flags & TASK_AWAITED ? task->home : NULL;
  if (!unblock(task, 1))
    return;
  if (awaiter) {
    parker_wake(&awaiter->parker);
    return;
  }
  task_prefetch(task);
  queue_ready(releaser, task);
}

void graph_submitted(struct releaser *releaser, struct task *task, ticket work) {
  task->submitted_as = work;
  struct edge *next = NULL;
  for (struct edge *edge = close_stack(&task->device_successors); edge; edge = next) {
    next = edge->next;
    if (work && target_only_submits(edge->successor)) {
      edge->after = work;
      meet(releaser, edge->successor);
    } else {
      push_edge(&task->successors, edge);
    }
  }
}

void graph_complete(struct releaser *releaser, struct task *task) {
  if (atomic_load_explicit(&task->device_successors, memory_order_relaxed) != &graph_closed)
    graph_submitted(releaser, task, 0);
  if (task->edges != task->inline_edges)
    free(task->edges);
  struct edge *next = NULL;
  for (struct edge *edge = close_stack(&task->successors); edge; edge = next) {
    next = edge->next;
    meet(releaser, edge->successor);
  }
}
