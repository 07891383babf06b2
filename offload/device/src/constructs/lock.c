// OpenMP's locks.
#include <omp.h>

#include "base/fault.h"
#include "base/spin_lock.h"
#include "team/record.h"

struct nest_lock {
  uint32_t holder;
  uint16_t holding_task; // which of the holder's tasks
  uint16_t count;
};
_Static_assert(sizeof(struct nest_lock) <= sizeof(omp_nest_lock_t), "must fit");

// Never 0, and unique among the threads that run at one time.
INLINE uint32_t thread_mark(void) {
  uint32_t member = thread_level() == LEVEL_TEAM ? 0 : region_member();
  return 1U << 31 | gpu_block() * GPU_MAX_BLOCK_SIZE | member;
}

// A thread's tasks are nested inside each other, so their depth tells them apart.
INLINE uint16_t task_mark(void) { return (uint16_t)(thread_level() + task_state().depth); }

INLINE void acquire_for_thread(uint32_t *lock) {
  uint32_t mark = thread_mark();
  // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): only lanes in lockstep read it
  for (uint32_t holder; (holder = spin_lock_try(lock, mark)) != 0; gpu_pause())
    if (GPU_LANES_IN_LOCKSTEP && holder / gpu_warp_size() == mark / gpu_warp_size())
      fail("a thread waits for a lock held in its own wavefront, which would never end; "
           "use a critical construct or omp_test_lock");
}

void omp_init_lock(omp_lock_t *lock) { *(uint32_t *)lock = 0; }
void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t hint) { omp_init_lock(lock); }
void omp_destroy_lock(omp_lock_t *lock) {}
ALWAYS_INLINE void omp_set_lock(omp_lock_t *lock) { acquire_for_thread((uint32_t *)lock); }
void omp_unset_lock(omp_lock_t *lock) { spin_lock_release((uint32_t *)lock); }

ALWAYS_INLINE int omp_test_lock(omp_lock_t *lock) {
  return spin_lock_try((uint32_t *)lock, thread_mark()) == 0;
}

void omp_init_nest_lock(omp_nest_lock_t *lock) {
  *(struct nest_lock *)lock = (struct nest_lock){0};
}

void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t hint) {
  omp_init_nest_lock(lock);
}

void omp_destroy_nest_lock(omp_nest_lock_t *lock) {}

INLINE bool is_held_by_this_task(struct nest_lock *lock) {
  return relaxed_load(&lock->holder, IN_DEVICE) == thread_mark() &&
         lock->holding_task == task_mark();
}

INLINE int count_hold(struct nest_lock *lock) {
  lock->holding_task = task_mark();
  return ++lock->count;
}

ALWAYS_INLINE void omp_set_nest_lock(omp_nest_lock_t *lock) {
  struct nest_lock *nest = (struct nest_lock *)lock;
  if (!is_held_by_this_task(nest))
    acquire_for_thread(&nest->holder);
  count_hold(nest);
}

ALWAYS_INLINE int omp_test_nest_lock(omp_nest_lock_t *lock) {
  struct nest_lock *nest = (struct nest_lock *)lock;
  if (!is_held_by_this_task(nest) && spin_lock_try(&nest->holder, thread_mark()) != 0)
    return 0;
  return count_hold(nest);
}

void omp_unset_nest_lock(omp_nest_lock_t *lock) {
  struct nest_lock *nest = (struct nest_lock *)lock;
  if (--nest->count == 0)
    spin_lock_release(&nest->holder);
}
