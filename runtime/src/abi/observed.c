#include "abi/observed.h"

#include "state/program_lock.h"
#include "task/taskwait.h"
#include "team/barrier.h"
#include "team/single.h"
#include "tool/mutexes.h"
#include "tool/order.h"
#include "tool/waits.h"
#include "tool/work.h"

void observed_lock(struct mutex *mutex, ompt_mutex_t kind, unsigned hint, const char *location,
                   ENTRY_PARAMETERS) {
  struct thread *thread = thread_current();
  ENTRY_PASSED(.location = location);
  OBSERVE(tool_mutex_acquire(kind, hint, mutex));
  program_lock_set(thread, mutex);
  OBSERVE(tool_mutex_acquired(kind, mutex, 1));
}

int observed_test_lock(struct mutex *mutex, ENTRY_PARAMETERS) {
  ENTRY_PASSED();
  tool_mutex_acquire(ompt_mutex_test_lock, 0, mutex);
  bool taken = program_lock_test(thread_self, mutex);
  tool_mutex_acquired(ompt_mutex_test_lock, mutex, taken);
  return taken;
}

void observed_unlock(struct mutex *mutex, ompt_mutex_t kind, const char *location,
                     ENTRY_PARAMETERS) {
  ENTRY_PASSED(.location = location);
  order_release(mutex);
  program_lock_unset(thread_self, mutex);
  tool_mutex_released(kind, mutex, 0);
}

void observed_barrier(ompt_sync_region_t kind, const char *location, ENTRY_PARAMETERS) {
  ENTRY_PASSED(.location = location, .barrier = kind);
  barrier_wait(thread_self);
}

// The construct ends at once for a thread that does not run it.
bool observed_single(const char *location, ENTRY_PARAMETERS) {
  ENTRY_PASSED(.location = location);
  bool claimed = single_claim(thread_self->member);
  tool_work_begin(claimed ? ompt_work_single_executor : ompt_work_single_other, 1);
  if (!claimed)
    tool_work_end();
  return claimed;
}

void observed_taskwait(const char *location, ENTRY_PARAMETERS) {
  ENTRY_PASSED(.location = location);
  tool_taskwait_begin();
  taskwait_children(thread_self);
  tool_taskwait_end();
}
