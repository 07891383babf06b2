// flang makes the same calls for the host device as for a GPU. These pass them on to libomp.
#include "fortran/platform.h"

typedef void (*outlined_function)(int32_t *gtid, int32_t *thread, void *variables);

void __kmpc_push_num_teams(const void *place, int32_t gtid, int32_t teams, int32_t threads);
void __kmpc_fork_teams(const void *place, int32_t count, outlined_function body, ...);
void __kmpc_push_num_threads(const void *place, int32_t gtid, int32_t threads);
void __kmpc_push_proc_bind(const void *place, int32_t gtid, int32_t binding);
void __kmpc_fork_call(const void *place, int32_t count, outlined_function body, ...);
void __kmpc_critical(const void *place, int32_t gtid, void *lock);
void __kmpc_end_critical(const void *place, int32_t gtid, void *lock);

// In offload/plugins/host/region.c.
void tomte_host_region_clauses(int32_t *teams, int32_t *threads);

enum { RUN_KERNEL = -1, COMBINE_WITH_ORIGINAL = 1 };

int32_t __kmpc_target_init(const void *kernel, void *launch) { return RUN_KERNEL; }
void __kmpc_target_deinit(void) {}

// Device code does not evaluate the clauses of `teams`, since a GPU's launch has dealt with them.
void tomte_fortran_fork_teams(outlined_function body, void *variables) {
  int32_t teams;
  int32_t threads;
  tomte_host_region_clauses(&teams, &threads);
  if (teams || threads)
    __kmpc_push_num_teams(NULL, __kmpc_global_thread_num(NULL), teams, threads);
  __kmpc_fork_teams(NULL, 1, body, variables);
}

void __kmpc_parallel_60(const void *place, int32_t gtid, int32_t is_enabled, int32_t threads,
                        int32_t binding, outlined_function body, void *wrapper, void **arguments,
                        size_t count, int32_t is_strict) {
  if (!is_enabled || threads > 0)
    __kmpc_push_num_threads(place, gtid, is_enabled ? threads : 1);
  if (binding >= 0)
    __kmpc_push_proc_bind(place, gtid, binding);
  __kmpc_fork_call(place, 1, body, count ? arguments[0] : NULL);
}

// In a combined construct, flang reduces within each team only, straight into the original
// variable. So the threads of all teams take turns. A barrier follows where one is due.
int32_t __kmpc_reduce(const void *place, int32_t gtid, int32_t count, size_t size, void *list,
                      void *combine, void *lock) {
  __kmpc_critical(place, gtid, lock);
  return COMBINE_WITH_ORIGINAL;
}

void __kmpc_end_reduce(const void *place, int32_t gtid, void *lock) {
  __kmpc_end_critical(place, gtid, lock);
}

int32_t __kmpc_reduce_nowait(const void *place, int32_t gtid, int32_t count, size_t size,
                             void *list, void *combine, void *lock) {
  return __kmpc_reduce(place, gtid, count, size, list, combine, lock);
}

void __kmpc_end_reduce_nowait(const void *place, int32_t gtid, void *lock) {
  __kmpc_end_reduce(place, gtid, lock);
}
