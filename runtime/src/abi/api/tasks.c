// Routines for tasks.
#include "abi/api/current.h"

#include "abi/entry.h"
#include "task/execute.h"

EXPORT int omp_get_max_task_priority(void) { return loaded_settings()->max_task_priority; }
EXPORT int omp_in_final(void) { return (thread_current()->task->flags & TASK_FINAL) != 0; }
EXPORT int omp_in_explicit_task(void) { return !(thread_current()->task->flags & TASK_IMPLICIT); }

// threadset(omp_pool) allows free agents and does not demand them: a task's own team runs it.
EXPORT int omp_is_free_agent(void) { return false; }
EXPORT int omp_ancestor_is_free_agent(UNUSED int level) { return false; }

EXPORT void omp_fulfill_event(omp_event_handle_t event) {
  ENTRY(execute_fulfil_event((struct task *)event));
}
