// The start and end of a kernel, the workers of a generic one, and the calls that the optimiser
// adds to kernels.
#include "base/environment.h"
#include "base/heap.h"
#include "constructs/escaping.h"
#include "constructs/loop.h"
#include "constructs/reduction.h"
#include "team/barrier.h"
#include "team/region.h"

// What __kmpc_target_init tells a thread. A worker loop from the optimiser takes the answer for a
// thread number, which it compares with the number of workers and passes on as the gtid.
enum { RUN_KERNEL = -1, RUN_AS_WORKER = LEVEL_REGION, RUN_NOTHING = INT32_MAX };

ALWAYS_INLINE int32_t __kmpc_get_hardware_thread_id_in_block(void) { return (int32_t)gpu_thread(); }
ALWAYS_INLINE int32_t __kmpc_get_warp_size(void) { return (int32_t)gpu_warp_size(); }

// In a kernel written as SPMD, compiled code asks only in order to choose the chunk of a
// `distribute` without dist_schedule. The configuration files keep the optimiser from folding that.
ALWAYS_INLINE int32_t __kmpc_get_hardware_num_threads_in_block(void) {
  tomte_chunk_is_default = true;
  return (int32_t)gpu_block_size();
}

ALWAYS_INLINE void __kmpc_barrier_simple_spmd(const struct ident *place, int32_t level) {
  gpu_aligned_barrier();
}

ALWAYS_INLINE void __kmpc_barrier_simple_generic(const struct ident *place, int32_t level) {
  gpu_unaligned_barrier();
}

// Whether this worker has a part in the work.
ALWAYS_INLINE bool __kmpc_kernel_parallel(region_wrapper *work) {
  *work = tomte_work;
  if (!*work || gpu_thread() >= tomte_region_size)
    return false;
  region_enter(LEVEL_TEAM);
  return true;
}

ALWAYS_INLINE void __kmpc_kernel_end_parallel(void) {}

ALWAYS_INLINE void __kmpc_get_shared_variables(void ***arguments) {
  *arguments = tomte_work_arguments;
}

INLINE void serve_main_thread(void) {
  for (;;) {
    region_wrapper work;
    gpu_unaligned_barrier();
    bool has_part = __kmpc_kernel_parallel(&work);
    if (!work)
      return;
    if (has_part)
      work(0, LEVEL_REGION);
    gpu_unaligned_barrier();
  }
}

INLINE void start_team(const struct kernel_environment *kernel, struct launch_environment *launch) {
  tomte_mode = kernel->mode;
  tomte_may_nest = kernel->may_nest_parallelism;
  tomte_region_size = kernel->mode == KERNEL_MODE_GENERIC ? 1 : WHOLE_BLOCK;
  tomte_records = NULL;
  tomte_records_made = 0;
  tomte_warps_arrived = 0;
  tomte_barrier_generation = 0;
  tomte_in_doacross = false;
  tomte_shared_stack_used = 0;
  tomte_launch = launch;
  tomte_slot_size = kernel->reduction_size;
  tomte_chunk_is_default = false;
  if (kernel->reduction_size)
    tomte_loop_spans_league = false;
}

ALWAYS_INLINE int32_t __kmpc_target_init(const struct kernel_environment *kernel,
                                         struct launch_environment *launch) {
  bool is_generic = kernel->mode == KERNEL_MODE_GENERIC;
  bool is_main = gpu_thread() == (is_generic ? generic_main_thread() : 0);
  if (is_main)
    start_team(kernel, launch);
  if (!is_generic)
    gpu_aligned_barrier();
  // Before the barrier, this store would keep that in every kernel.
  if (is_main & (gpu_block() == 0) & (tomte_latest_kernel != NULL))
    *tomte_latest_kernel = kernel;
  if (!is_generic || is_main) {
    thread_set_level(LEVEL_TEAM);
    return RUN_KERNEL;
  }
  if (gpu_thread() >= generic_worker_count())
    return RUN_NOTHING;
  if (!kernel->uses_generic_state_machine)
    return RUN_AS_WORKER;
  serve_main_thread();
  return RUN_NOTHING;
}

ALWAYS_INLINE void __kmpc_target_deinit(void) {
  if (kernel_is_generic()) {
    tomte_work = NULL;
    gpu_unaligned_barrier();
  } else {
    gpu_aligned_barrier();
  }
  struct team_records *all = tomte_records;
  if (all && thread_is_main())
    tomte_heap_free(all);
}

ALWAYS_INLINE int32_t __kmpc_global_thread_num(const struct ident *place) { return thread_level(); }
