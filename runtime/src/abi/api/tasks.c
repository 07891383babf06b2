// Routines for tasks.
#include "abi/api/current.h"

#include "abi/entry.h"
#include "task/execute.h"
#include "task/free_agents.h"

EXPORT int omp_get_max_task_priority(void) { return loaded_settings()->max_task_priority; }
EXPORT int omp_in_final(void) { return (thread_current()->task->flags & TASK_FINAL) != 0; }
EXPORT int omp_in_explicit_task(void) { return !(thread_current()->task->flags & TASK_IMPLICIT); }

EXPORT int omp_is_free_agent(void) { return thread_self && thread_self->is_free_agent; }

EXPORT int omp_ancestor_is_free_agent(int level) {
  const struct member *ancestor = member_ancestor(current_member(), level);
  return ancestor && ancestor->thread->is_free_agent;
}

_Static_assert((int)omp_unassigned_thread == UNASSIGNED_THREAD, "omp_get_thread_num gives it");

EXPORT void omp_fulfill_event(omp_event_handle_t event) {
  ENTRY(execute_fulfil_event((struct task *)event));
}
