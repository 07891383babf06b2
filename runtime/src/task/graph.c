#include "task/graph.h"

#include "base/heap.h"
#include "task/record.h"
#include "task/target.h"
#include "tool/tasks.h"

#include <stdlib.h>

struct edge graph_closed;

enum { EDGES_PER_LINE = CACHE_LINE / sizeof(struct edge) - 1 };

// Edges on the heap are laid out like those in the last line of a task.
struct edge_line {
  struct edge edges[EDGES_PER_LINE];
  struct task *successor;
};
_Static_assert(offsetof(struct task, self) % CACHE_LINE == offsetof(struct edge_line, successor),
               "either line ends with the successor");

static struct task *successor_of(const struct edge *edge) {
  return *(struct task **)((char *)edge - (uintptr_t)edge % CACHE_LINE +
                           offsetof(struct edge_line, successor));
}

static struct edge *new_edge(struct task *task, size_t index) {
  if (task->edge_count <= INLINE_EDGES)
    return &task->inline_edges[index];
  struct edge_line *lines = (struct edge_line *)round_up((uintptr_t)task->edge_memory, CACHE_LINE);
  struct edge_line *line = &lines[index / EDGES_PER_LINE];
  if (index % EDGES_PER_LINE == 0)
    line->successor = task;
  return &line->edges[index % EDGES_PER_LINE];
}

void graph_add(struct thread *thread, struct task *task) {
  assert(task->home == thread && !(task->flags & TASK_DEPENDENT));
  task->flags |= TASK_DEPENDENT;
  task->serial = ++thread->task_serial;
  atomic_store_explicit(&task->successors, NULL, memory_order_relaxed);
  if (!(task->flags & TASK_ASYNCHRONOUS))
    task->device_work = NULL;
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

// Several predecessors may do this at once. `blockers` orders it before the task's start.
static void follow_on_device(const struct task *task, ticket work) {
  struct device_work *own = task->device_work;
  own->after[atomic_fetch_add_explicit(&own->after_count, 1, memory_order_relaxed)] = work;
}

// False if the edge is already met.
static bool attach(const struct task *task, struct edge *edge, struct task *predecessor) {
  // A predecessor's flags change as it runs, but `device_work` does not.
  struct device_work *earlier = task->flags & TASK_ASYNCHRONOUS ? predecessor->device_work : NULL;
  if (earlier) {
    if (push_edge(&earlier->successors, edge))
      return true;
    if (earlier->submitted_as && target_only_submits(task)) {
      follow_on_device(task, earlier->submitted_as);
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
  assert((task->flags & TASK_DEPENDENT) && task->home == thread_self);
  OBSERVE_TASK(task, tool_task_predecessors(task, predecessors, count));
  task->edge_count = count;
  if (count > INLINE_EDGES)
    task->edge_memory = heap_allocate((count / EDGES_PER_LINE + 2) * CACHE_LINE, 1);
  if ((task->flags & TASK_ASYNCHRONOUS) && count > INLINE_TICKETS)
    task->device_work->after = heap_allocate(count * sizeof(ticket), _Alignof(ticket));
  if (count == 0)
    return true;
  atomic_store_explicit(&task->blockers, count + 1, memory_order_relaxed);
  uint32_t met = 1;
  for (size_t i = 0; i < count; i++)
    met += !attach(task, new_edge(task, i), predecessors[i]);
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
  assert(task->flags & TASK_ASYNCHRONOUS);
  task->device_work->submitted_as = work;
  struct edge *next = NULL;
  for (struct edge *edge = close_stack(&task->device_work->successors); edge; edge = next) {
    next = edge->next;
    struct task *successor = successor_of(edge);
    if (work && target_only_submits(successor)) {
      follow_on_device(successor, work);
      meet(releaser, successor);
    } else {
      push_edge(&task->successors, edge);
    }
  }
}

void graph_complete(struct releaser *releaser, struct task *task) {
  assert(task->flags & TASK_DEPENDENT);
  if ((task->flags & TASK_ASYNCHRONOUS) &&
      atomic_load_explicit(&task->device_work->successors, memory_order_relaxed) != &graph_closed)
    graph_submitted(releaser, task, 0);
  if (task->edge_count > INLINE_EDGES)
    free(task->edge_memory);
  struct edge *next = NULL;
  for (struct edge *edge = close_stack(&task->successors); edge; edge = next) {
    next = edge->next;
    meet(releaser, successor_of(edge));
  }
}
