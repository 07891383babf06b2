// A task as clang and flang see it.
#pragma once

#include "task/submit.h"

typedef int32_t kmpc_routine(int32_t gtid, void *task);

// The start of a task's data. The private variables follow, then the addresses of the shared ones.
struct kmpc_task {
  void *shareds;
  kmpc_routine *routine;
  int32_t part;
  uint32_t bytes; // the size of all the data, which Tomte keeps in the compiler's padding
  kmpc_routine *destructors;
  int32_t priority;
};

// Reads what compiled code has stored since the allocation.
ALWAYS_INLINE struct task *kmpc_finish_creation(struct thread *thread,
                                                const struct kmpc_task *data) {
  struct task *task = task_of_data(data);
  if (UNLIKELY(task->flags & (TASK_HAS_PRIORITY | TASK_DETACHED))) {
    thread->newest_detached = NULL;
    if (task->flags & TASK_HAS_PRIORITY)
      submit_set_priority(task, data->priority);
  }
  return task;
}
