// Parallel regions. In an SPMD kernel every thread arrives here and goes straight on. In a generic
// kernel the main thread arrives alone and wakes the workers.
#include "base/heap.h"
#include "base/warning.h"
#include "constructs/outlined.h"
#include "team/barrier.h"
#include "team/region.h"

// The threads that an outermost region is to have, or WHOLE_BLOCK.
INLINE uint32_t choose_size(enum kernel_mode mode, bool is_enabled, int32_t requested) {
  struct icvs icvs = task_state_at(LEVEL_TEAM).icvs;
  uint32_t limit = thread_limit_in(mode);
  if (!is_enabled || icvs.forbids_active_regions)
    return 1;
  if (requested <= 0)
    requested = icvs.threads;
  // This volatile read keeps SIZED_REGIONS_SYMBOL in the image.
  if (requested > 0)
    (void)tomte_has_sized_regions;
  if (requested > 0 && (uint32_t)requested < limit)
    return requested;
  return mode == KERNEL_MODE_GENERIC ? limit : WHOLE_BLOCK;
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
INLINE void meet_at_region_edge(enum kernel_mode mode, uint32_t size, uint32_t size_after) {
  if (size != WHOLE_BLOCK) {
    gpu_aligned_barrier();
    if (gpu_thread() == 0)
      tomte_region_size = size_after;
  }
  if (size != WHOLE_BLOCK || mode != KERNEL_MODE_SPMD)
    gpu_aligned_barrier();
}

// Clang 22 drops the strict modifier on GPUs, with a warning, so is_strict is always false.
ALWAYS_INLINE void __kmpc_parallel_60(const struct ident *place, int32_t gtid, int32_t is_enabled,
                                      int32_t requested, int32_t binding,
                                      outlined_function outlined, region_wrapper wrapper,
                                      void **arguments, size_t count, int32_t is_strict) {
  // Regions in a kernel written as SPMD have no wrapper, which shows as soon as this is inlined.
  enum kernel_mode mode = wrapper ? tomte_mode : KERNEL_MODE_SPMD;
  // flang gives none in a generic kernel either, so the workers cannot be handed the region.
  if (!wrapper && kernel_is_generic()) {
    mode = KERNEL_MODE_GENERIC;
    is_enabled = false;
  }
  int32_t outer_level = tomte_may_nest ? gtid : LEVEL_TEAM;
  bool is_outermost = outer_level == LEVEL_TEAM;
  uint32_t size = is_outermost ? choose_size(mode, is_enabled, requested) : 1;
  // The host knows the clause of a kernel written as SPMD, and has warned already.
  if (wrapper && is_outermost && is_enabled && requested > 0 &&
      (uint32_t)requested > thread_limit_in(mode) &&
      (mode == KERNEL_MODE_GENERIC || gpu_thread() == 0))
    warn_of_reduced_team(place->source, requested, thread_limit_in(mode));

  bool whole_block_is_here = is_outermost && mode != KERNEL_MODE_GENERIC;
  if (whole_block_is_here) {
    meet_at_region_edge(mode, size, size);
  } else if (is_outermost) {
    tomte_region_size = size;
    if (size > 1) {
      run_on_workers(wrapper, arguments, count);
      return;
    }
  }
  if (!whole_block_is_here || size == WHOLE_BLOCK || gpu_thread() < size) {
    struct task_state outer = region_enter(outer_level);
    call_outlined(outlined, MIN(outer_level + 1, (int32_t)LEVEL_MAX), arguments, count);
    region_leave(outer_level, outer);
  }
  if (whole_block_is_here)
    meet_at_region_edge(mode, size, WHOLE_BLOCK);
}

ALWAYS_INLINE void __kmpc_parallel_51(const struct ident *place, int32_t gtid, int32_t is_enabled,
                                      int32_t requested, int32_t binding,
                                      outlined_function outlined, region_wrapper wrapper,
                                      void **arguments, size_t count) {
  __kmpc_parallel_60(place, gtid, is_enabled, requested, binding, outlined, wrapper, arguments,
                     count, false);
}
