// Parallel regions. In an SPMD kernel every thread arrives here and goes straight on. In a generic
// kernel the main thread arrives alone and wakes the workers.
#include "base/heap.h"
#include "constructs/outlined.h"
#include "team/barrier.h"
#include "team/region.h"

// Returns the function, in a way that the OpenMP optimiser cannot follow. It would turn the call of
// a region into a choice among all the image's regions, which makes the entry point below recursive
// and so keeps it out of every kernel. The optimiser drops NOINLINE from names that start with
// __kmpc, and the inliner then sees that the two numbers are equal.
NOINLINE outlined_function __kmpc_tomte_disguise(outlined_function outlined, long number,
                                                 long same_number) {
  return (outlined_function)((char *)outlined + (number - same_number));
}

// The threads that an outermost region is to have, or WHOLE_BLOCK.
INLINE uint32_t choose_size(enum kernel_mode mode, bool is_enabled, int32_t requested) {
  struct icvs icvs = task_state_at(LEVEL_TEAM).icvs;
  uint32_t limit = thread_limit_in(mode);
  if (!is_enabled || icvs.forbids_active_regions)
    return 1;
  if (requested <= 0)
    requested = icvs.threads;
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

INLINE void run_region(int32_t gtid, bool is_enabled, int32_t requested, bool is_strict,
                       outlined_function outlined, region_wrapper wrapper, void **arguments,
                       size_t count) {
  // Regions in a kernel written as SPMD have no wrapper, which shows as soon as this is inlined.
  enum kernel_mode mode = wrapper ? tomte_mode : KERNEL_MODE_SPMD;
  int32_t outer_level = tomte_may_nest ? gtid : LEVEL_TEAM;
  bool is_outermost = outer_level == LEVEL_TEAM;
  uint32_t size = is_outermost ? choose_size(mode, is_enabled, requested) : 1;
  if (is_strict && is_enabled && (uint32_t)requested > threads_in_region(size))
    fail_with_number("a parallel region cannot have the %u threads that its strict num_threads "
                     "clause asks for",
                     requested);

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
    int32_t level = MIN(outer_level + 1, (int32_t)LEVEL_MAX);
    int32_t unused = 0;
    outlined = __kmpc_tomte_disguise(outlined, gpu_thread(), gpu_thread());
    call_outlined(outlined, &level, &unused, arguments, count);
    region_leave(outer_level, outer);
  }
  if (whole_block_is_here)
    meet_at_region_edge(mode, size, WHOLE_BLOCK);
}

// At -O0 a program keeps every entry point, and these are large, so each clang gets only its own.
#if __clang_major__ >= 22
ALWAYS_INLINE void __kmpc_parallel_60(const struct ident *place, int32_t gtid, int32_t is_enabled,
                                      int32_t requested, int32_t binding,
                                      outlined_function outlined, region_wrapper wrapper,
                                      void **arguments, size_t count, int32_t is_strict) {
  run_region(gtid, is_enabled, requested, is_strict, outlined, wrapper, arguments, count);
}
#else
ALWAYS_INLINE void __kmpc_parallel_51(const struct ident *place, int32_t gtid, int32_t is_enabled,
                                      int32_t requested, int32_t binding,
                                      outlined_function outlined, region_wrapper wrapper,
                                      void **arguments, size_t count) {
  run_region(gtid, is_enabled, requested, false, outlined, wrapper, arguments, count);
}
#endif
