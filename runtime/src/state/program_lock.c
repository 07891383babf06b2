#include "state/program_lock.h"

#include "state/task.h"
#include "wait/spinner.h"

struct lone_mutex program_atomic_lock;

// Not with another lock held, nor in an explicit task: others may be waiting for either.
static void give_way(const struct thread *thread) {
  if (thread && !thread->locks_held && (thread->task->flags & TASK_IMPLICIT))
    spinner_give_way();
}

NOINLINE void program_lock_unlock_in_crowd(const struct thread *thread, struct mutex *lock) {
  mutex_unlock(lock);
  give_way(thread);
}

NOINLINE void program_lock_missed_in_crowd(const struct thread *thread) { give_way(thread); }
