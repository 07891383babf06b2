// The program's own locks and critical regions. A thread counts those that it holds, so that it
// does not start a task that may need one of them; see task/pace.h.
#pragma once

#include "state/thread.h"
#include "wait/mutex.h"

static inline void program_lock_count(void) {
  struct thread *thread = thread_self;
  if (LIKELY(thread))
    thread->locks_held++;
}

static inline void program_lock_set(struct mutex *lock) {
  program_lock_count();
  mutex_lock(lock);
}

static inline bool program_lock_test(struct mutex *lock) {
  if (!mutex_try_lock(lock))
    return false;
  program_lock_count();
  return true;
}

// libgomp lets one thread unset what another has set, so the count may be zero already.
static inline void program_lock_unset(struct mutex *lock) {
  struct thread *thread = thread_self;
  if (LIKELY(thread && thread->locks_held))
    thread->locks_held--;
  mutex_unlock(lock);
}
