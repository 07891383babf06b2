// Nestable locks, which belong to tasks. Simple locks are a `struct mutex` in place.
#pragma once

#include "state/thread.h"
#include "wait/mutex.h"

// All zero is an initialised lock, as it is in libgomp, and programs have come to rely on that.
struct nest_lock {
  struct mutex mutex;
  _Atomic uint32_t hold; // the number of the record that says who has set it, or 0
};
_Static_assert(sizeof(struct nest_lock) == 8, "the smallest of the compilers' types");

static inline void nest_lock_init(struct nest_lock *lock) {
  atomic_init(&lock->mutex.state, MUTEX_FREE);
  atomic_init(&lock->hold, 0);
}

// These three return the nesting count after the call; nest_lock_test gives 0 on failure.
int nest_lock_set(struct thread *thread, struct nest_lock *lock);
int nest_lock_test(struct thread *thread, struct nest_lock *lock);
int nest_lock_unset(struct thread *thread, struct nest_lock *lock);
// Unsets the lock if it is still set, however deeply.
void nest_lock_destroy(struct thread *thread, struct nest_lock *lock);
