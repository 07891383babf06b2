// The program's own locks and critical regions. A thread counts those that it holds, so that it
// does not start a task that may need one of them; see task/pace.h.
//
// `thread` is the caller's record, or NULL if the runtime has not met the caller.
#pragma once

#include "state/thread.h"
#include "wait/mutex.h"
#include "wait/neighbours.h"

// In a crowded team these also give way to teammates, in case the thread is polling for one.
void program_lock_unlock_in_crowd(const struct thread *thread, struct mutex *lock);
void program_lock_missed_in_crowd(const struct thread *thread);

// Taken for updates that the processor cannot do atomically, and for gcc's reductions of several
// variables. The program cannot name it, so a forked child finds it free whoever held it.
extern struct lone_mutex {
  OWN_LINE struct mutex mutex;
} program_atomic_lock;

static inline void program_lock_set(struct thread *thread, struct mutex *lock) {
  assert(thread == thread_self);
  if (LIKELY(thread))
    thread->locks_held++;
  mutex_lock(lock);
}

static inline bool program_lock_test(struct thread *thread, struct mutex *lock) {
  if (!mutex_try_lock(lock)) {
    if (neighbours_own_seat.is_crowded)
      program_lock_missed_in_crowd(thread);
    return false;
  }
  if (LIKELY(thread))
    thread->locks_held++;
  return true;
}

// libgomp lets one thread unset what another has set, so the count may be zero already.
static inline void program_lock_unset(struct thread *thread, struct mutex *lock) {
  if (LIKELY(thread && thread->locks_held))
    thread->locks_held--;
  if (UNLIKELY(neighbours_own_seat.is_crowded))
    program_lock_unlock_in_crowd(thread, lock);
  else
    mutex_unlock(lock);
}
