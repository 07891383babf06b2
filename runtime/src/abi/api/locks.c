// Lock routines. The compilers' lock types differ in size, and Tomte's locks fit the smallest.
#include "abi/api/current.h"

#include "abi/observed.h"
#include "state/program_lock.h"
#include "team/nest_lock.h"
#include "tool/mutexes.h"

// This starts the runtime, and so any tool, which spares the other routines that check.
ALWAYS_INLINE void report_init(ompt_mutex_t kind, omp_sync_hint_t hint, const void *lock) {
  thread_current();
  ENTRY_HOOK(tool_lock_init(kind, hint, lock));
}

ALWAYS_INLINE void init_lock(omp_lock_t *lock, omp_sync_hint_t hint) {
  atomic_init(&((struct mutex *)lock)->state, MUTEX_FREE);
  report_init(ompt_mutex_lock, hint, lock);
}

EXPORT void omp_init_lock(omp_lock_t *lock) { init_lock(lock, omp_sync_hint_none); }
EXPORT void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t hint) {
  init_lock(lock, hint);
}

// Programs destroy locks that they have set. Neither kind must go on counting as held.
EXPORT void omp_destroy_lock(omp_lock_t *lock) {
  struct mutex *mutex = (struct mutex *)lock;
  if (UNLIKELY(atomic_load_explicit(&mutex->state, memory_order_relaxed) == MUTEX_HELD))
    program_lock_unset(thread_self, mutex);
  ENTRY_HOOK(tool_lock_destroy(ompt_mutex_lock, lock));
}

EXPORT void omp_set_lock(omp_lock_t *lock) {
  struct mutex *mutex = (struct mutex *)lock;
  if (OBSERVED)
    observed_lock(mutex, ompt_mutex_lock, 0, NULL, ENTRY_ARGUMENTS);
  else
    program_lock_set(thread_self, mutex);
}

EXPORT void omp_unset_lock(omp_lock_t *lock) {
  struct mutex *mutex = (struct mutex *)lock;
  if (OBSERVED)
    observed_unlock(mutex, ompt_mutex_lock, NULL, ENTRY_ARGUMENTS);
  else
    program_lock_unset(thread_self, mutex);
}

EXPORT int omp_test_lock(omp_lock_t *lock) {
  struct mutex *mutex = (struct mutex *)lock;
  return OBSERVED ? observed_test_lock(mutex, ENTRY_ARGUMENTS)
                  : program_lock_test(thread_self, mutex);
}

ALWAYS_INLINE void init_nest_lock(omp_nest_lock_t *lock, omp_sync_hint_t hint) {
  nest_lock_init((struct nest_lock *)lock);
  report_init(ompt_mutex_nest_lock, hint, lock);
}

EXPORT void omp_init_nest_lock(omp_nest_lock_t *lock) { init_nest_lock(lock, omp_sync_hint_none); }

EXPORT void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t hint) {
  init_nest_lock(lock, hint);
}

EXPORT void omp_destroy_nest_lock(omp_nest_lock_t *lock) {
  nest_lock_destroy(thread_current(), (struct nest_lock *)lock);
  ENTRY_HOOK(tool_lock_destroy(ompt_mutex_nest_lock, lock));
}

EXPORT void omp_set_nest_lock(omp_nest_lock_t *lock) {
  struct thread *thread = thread_current();
  ENTRY(nest_lock_set(thread, (struct nest_lock *)lock));
}

EXPORT void omp_unset_nest_lock(omp_nest_lock_t *lock) {
  struct thread *thread = thread_current();
  ENTRY(nest_lock_unset(thread, (struct nest_lock *)lock));
}

EXPORT int omp_test_nest_lock(omp_nest_lock_t *lock) {
  struct thread *thread = thread_current();
  ENTRY(return nest_lock_test(thread, (struct nest_lock *)lock));
}
