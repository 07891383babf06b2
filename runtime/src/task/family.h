// Who waits for whom: entering a task in its parent's tally, and taking it out again.
//
// A task that runs at once and leaves no descendants behind is never counted at all.
#pragma once

#include "state/team.h"

// For a task that may complete after its creator has gone on. Called by the creator.
void family_count(struct thread *thread, struct task *task);

// The task is complete. Frees it, and any ancestors that waited for it alone, unless it has live
// descendants. `thread` is the caller's record, or NULL.
void family_complete(struct thread *thread, struct task *task);

// Frees the completed ancestors that only `task`, which has not started, keeps alive. Otherwise a
// chain of tasks that each create the next would hold on to all of them.
void family_shorten(struct thread *thread, struct task *task);

// Safe on a task that another thread is freeing, though the answer then means nothing.
static inline bool family_descends_from(const struct task *task, const struct task *ancestor) {
  uint32_t ancestor_depth = task_depth(ancestor);
  for (uint32_t depth = UINT32_MAX; task && task != ancestor; task = task_parent(task)) {
    uint32_t next_depth = task_depth(task);
    if (next_depth <= ancestor_depth || next_depth >= depth)
      return false;
    depth = next_depth;
  }
  return task != NULL;
}
