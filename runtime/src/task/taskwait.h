// Waiting for a task's children and descendants: taskwait, taskgroup and the first half of a
// barrier.
#pragma once

#include "state/team.h"

void taskwait_counted_children(struct thread *thread);

static inline void taskwait_children(struct thread *thread) {
  if (thread->task->flags & TASK_HAS_CHILDREN)
    taskwait_counted_children(thread);
}

// The same, but it starts no task other than those children.
void taskwait_running_only_children(struct thread *thread);

// All descendants of the current task, running only those meanwhile.
void taskwait_descendants(struct thread *thread);
// All descendants of the implicit task, running any of the team's tasks meanwhile.
void taskwait_in_barrier(struct thread *thread);
// Runs the descendants in this thread's deque, and waits for nothing.
void taskwait_run_queued(struct thread *thread);

struct taskgroup *taskgroup_begin(struct thread *thread);
void taskgroup_end(struct thread *thread);
