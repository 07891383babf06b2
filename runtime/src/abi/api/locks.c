// Lock routines. Each uses no more of a lock than the smallest of the compilers' types has.
#include "abi/api/current.h"

#include "team/nest_lock.h"

EXPORT void omp_init_lock(omp_lock_t *lock) {
  atomic_init(&((struct mutex *)lock)->state, MUTEX_FREE);
}
EXPORT void omp_init_lock_with_hint(omp_lock_t *lock, UNUSED omp_sync_hint_t hint) {
  omp_init_lock(lock);
}
EXPORT void omp_destroy_lock(UNUSED omp_lock_t *lock) {}
EXPORT void omp_set_lock(omp_lock_t *lock) { mutex_lock((struct mutex *)lock); }
EXPORT void omp_unset_lock(omp_lock_t *lock) { mutex_unlock((struct mutex *)lock); }
EXPORT int omp_test_lock(omp_lock_t *lock) { return mutex_try_lock((struct mutex *)lock); }

EXPORT void omp_init_nest_lock(omp_nest_lock_t *lock) { nest_lock_init((nest_lock_handle *)lock); }

EXPORT void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, UNUSED omp_sync_hint_t hint) {
  omp_init_nest_lock(lock);
}

EXPORT void omp_destroy_nest_lock(omp_nest_lock_t *lock) {
  nest_lock_destroy((nest_lock_handle *)lock);
}
EXPORT void omp_set_nest_lock(omp_nest_lock_t *lock) {
  nest_lock_set(thread_current(), (nest_lock_handle *)lock);
}
EXPORT void omp_unset_nest_lock(omp_nest_lock_t *lock) {
  nest_lock_unset((nest_lock_handle *)lock);
}
EXPORT int omp_test_nest_lock(omp_nest_lock_t *lock) {
  return nest_lock_test(thread_current(), (nest_lock_handle *)lock);
}
