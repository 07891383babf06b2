#include "team/nest_lock.h"

#include "base/heap.h"
#include "base/message.h"
#include "state/program_lock.h"
#include "tool/mutexes.h"
#include "tool/order.h"

#include <stdlib.h>

struct nest_lock {
  struct mutex mutex;
  int depth;
  // Others read it only to learn that it is not their own task.
  const struct task *_Atomic owner;
};

// libgomp takes a zeroed lock for an initialised one, and programs have come to rely on that.
static struct nest_lock *lock_of(nest_lock_handle *handle) {
  struct nest_lock *lock = atomic_load_explicit(handle, memory_order_acquire);
  if (LIKELY(lock))
    return lock;
  struct nest_lock *fresh = HEAP_NEW(struct nest_lock);
  if (atomic_compare_exchange_strong_explicit(handle, &lock, fresh, memory_order_acq_rel,
                                              memory_order_acquire))
    return fresh;
  free(fresh);
  return lock;
}

static bool is_owner(const struct thread *thread, const struct nest_lock *lock) {
  return atomic_load_explicit(&lock->owner, memory_order_relaxed) == thread->task;
}

static int deepen(const struct thread *thread, struct nest_lock *lock) {
  atomic_store_explicit(&lock->owner, thread->task, memory_order_relaxed);
  return ++lock->depth;
}

void nest_lock_init(nest_lock_handle *handle) { atomic_init(handle, NULL); }

void nest_lock_destroy(nest_lock_handle *handle) {
  free(atomic_exchange_explicit(handle, NULL, memory_order_acquire));
}

int nest_lock_set(struct thread *thread, nest_lock_handle *handle) {
  struct nest_lock *lock = lock_of(handle);
  OBSERVE(tool_mutex_acquire(ompt_mutex_nest_lock, 0, handle));
  if (!is_owner(thread, lock))
    program_lock_set(&lock->mutex);
  int depth = deepen(thread, lock);
  OBSERVE(tool_mutex_acquired(ompt_mutex_nest_lock, handle, depth));
  return depth;
}

int nest_lock_test(struct thread *thread, nest_lock_handle *handle) {
  struct nest_lock *lock = lock_of(handle);
  OBSERVE(tool_mutex_acquire(ompt_mutex_test_nest_lock, 0, handle));
  int depth = is_owner(thread, lock) || program_lock_test(&lock->mutex) ? deepen(thread, lock) : 0;
  OBSERVE(tool_mutex_acquired(ompt_mutex_test_nest_lock, handle, depth));
  return depth;
}

int nest_lock_unset(nest_lock_handle *handle) {
  struct nest_lock *lock = lock_of(handle);
  if (lock->depth == 0) {
    message_error(NULL, "omp_unset_nest_lock: the lock at %p is not set", (void *)handle);
    return 0;
  }
  int depth = --lock->depth;
  if (depth == 0) {
    atomic_store_explicit(&lock->owner, NULL, memory_order_relaxed);
    OBSERVE(order_release(handle));
    program_lock_unset(&lock->mutex);
  }
  OBSERVE(tool_mutex_released(ompt_mutex_nest_lock, handle, depth));
  return depth;
}
