// Who waits for whom: entering a task in its parent's tally, and taking it out again.
//
// A task that runs at once and leaves no descendants behind is never counted at all.
#pragma once

#include "state/team.h"

// For a task that may complete after its creator has gone on. Called by the creator.
void family_count(struct thread *thread, struct task *task);

// Siblings that a thread has completed, and not yet reported to their parent on another thread. It
// may keep them for as long as it runs another sibling, for which the parent must wait as well.
// That spares a large team two writes to the parent's lines for each task. All zero is empty.
struct completions {
  struct task *newest; // linked through their blocks
  struct task *oldest;
  uint32_t count;
};

// The task is complete. Frees it, and any ancestors that waited for it alone, unless it has live
// descendants. `thread` is the caller's record, or NULL. It may add the task to `unreported`,
// unless that is NULL.
void family_complete(struct thread *thread, struct task *task, struct completions *unreported);

void family_report_slowly(struct thread *thread, struct completions *unreported);

static inline void family_report(struct thread *thread, struct completions *unreported) {
  if (unreported->count)
    family_report_slowly(thread, unreported);
}

// Reports them unless `next`, which the thread is about to run, lets it keep them.
static inline void family_report_before(struct thread *thread, struct completions *unreported,
                                        const struct task *next) {
  enum { MOST_UNREPORTED = 32 };
  const struct task *last = unreported->newest;
  if (unreported->count &&
      (unreported->count == MOST_UNREPORTED || task_parent(next) != task_parent(last) ||
       next->scope != last->scope || next->home != last->home))
    family_report_slowly(thread, unreported);
}

// The answer means nothing if another thread is freeing the task, but it is safe to ask.
bool family_descends_from(const struct task *task, const struct task *ancestor);
