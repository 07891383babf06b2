// Parallel regions. In an SPMD kernel every thread arrives here and goes straight on. In a generic
// kernel the main thread arrives alone and wakes the workers.
#include "base/heap.h"
#include "constructs/outlined.h"
#include "team/barrier.h"
#include "team/region.h"

// The threads that an outermost region is to have, or WHOLE_BLOCK.
INLINE uint32_t choose_size(bool is_enabled, int32_t requested) {
  struct icvs icvs = task_state_at(LEVEL_TEAM).icvs;
  uint32_t limit = team_thread_limit();
  if (!is_enabled || icvs.forbids_active_regions)
    return 1;
  if (requested <= 0)
    requested = icvs.threads;
  if (requested > 0 && (uint32_t)requested < limit)
    return requested;
  return kernel_is_generic() ? limit : WHOLE_BLOCK;
}

INLINE void run_on_workers(region_wrapper wrapper, void **arguments, size_t count) {
  // The compiler's list is on the main thread's stack, which no other thread can read.
  void **copy = count <= SHARED_ARGUMENTS ? (void **)tomte_shared_arguments
                                          : (void **)tomte_heap_require(count * sizeof *copy);
  for (size_t i = 0; i < count; i++)
    copy[i] = arguments[i];
  tomte_work_arguments = copy;
  tomte_work = wrapper;
  gpu_unaligned_barrier();
  gpu_unaligned_barrier();
  if (count > SHARED_ARGUMENTS)
    tomte_heap_free((void *)copy);
}

// The threads of a kernel turned SPMD share the team's variables, so they meet on entering and
// leaving a region. Those of a kernel written as SPMD meet only to change the region's size.
INLINE void meet_at_region_edge(uint32_t size, uint32_t size_after) {
  if (size != WHOLE_BLOCK) {
    gpu_aligned_barrier();
    if (gpu_thread() == 0)
      region_set_size(size_after);
  }
  if (size != WHOLE_BLOCK || !kernel_is_written_spmd())
    gpu_aligned_barrier();
}

ALWAYS_INLINE void __kmpc_parallel_60(const struct ident *place, int32_t gtid, int32_t is_enabled,
                                      int32_t requested, int32_t binding, void (*outlined)(void),
                                      region_wrapper wrapper, void **arguments, size_t count,
                                      int32_t is_strict) {
  int32_t outer_level = tomte_may_nest ? gtid : LEVEL_TEAM;
  bool is_outermost = outer_level == LEVEL_TEAM;
  uint32_t size = is_outermost ? choose_size(is_enabled, requested) : 1;
  if (is_strict && is_enabled && (uint32_t)requested > (size ? size : gpu_block_size()))
    fail_with_number("a parallel region cannot have the %u threads that its strict num_threads "
                     "clause asks for",
                     requested);

  bool whole_block_is_here = is_outermost && !kernel_is_generic();
  if (whole_block_is_here) {
    meet_at_region_edge(size, size);
  } else if (is_outermost) {
    region_set_size(size);
    if (size > 1) {
      run_on_workers(wrapper, arguments, count);
      return;
    }
  }
  if (!whole_block_is_here || size == WHOLE_BLOCK || gpu_thread() < size) {
    struct task_state outer = region_enter(outer_level);
    int32_t level = MIN(outer_level + 1, (int32_t)LEVEL_MAX);
    int32_t unused = 0;
    call_outlined(outlined, &level, &unused, arguments, count);
    region_leave(outer_level, outer);
  }
  if (whole_block_is_here)
    meet_at_region_edge(size, WHOLE_BLOCK);
}

ALWAYS_INLINE void __kmpc_parallel_51(const struct ident *place, int32_t gtid, int32_t is_enabled,
                                      int32_t requested, int32_t binding, void (*outlined)(void),
                                      region_wrapper wrapper, void **arguments, size_t count) {
  __kmpc_parallel_60(place, gtid, is_enabled, requested, binding, outlined, wrapper, arguments,
                     count, false);
}
