// The barrier of the outermost parallel region.
#ifndef TOMTE_DEVICE_BARRIER_H
#define TOMTE_DEVICE_BARRIER_H

#include "team/team.h"

// For regions that the hardware has no barrier for. The first lane of each warp reads the
// generation and then counts itself in; the last one resets the count and starts a generation.
extern SHARED uint32_t tomte_warps_arrived, tomte_barrier_generation;

INLINE void region_set_size(uint32_t size) {
  tomte_region_size = size;
  tomte_warps_arrived = 0;
  tomte_barrier_generation = 0;
}

INLINE void meet_other_warps(uint32_t warps) {
  uint32_t generation = relaxed_load(&tomte_barrier_generation, IN_BLOCK);
  gpu_fence_block();
  if (relaxed_add(&tomte_warps_arrived, 1, IN_BLOCK) == warps - 1) {
    relaxed_store(&tomte_warps_arrived, 0, IN_BLOCK);
    gpu_fence_block();
    relaxed_store(&tomte_barrier_generation, generation + 1, IN_BLOCK);
  }
  while (relaxed_load(&tomte_barrier_generation, IN_BLOCK) == generation)
    ;
  gpu_fence_block();
}

INLINE void region_barrier(void) {
  uint32_t size = tomte_region_size;
  if (!kernel_is_generic() && size == WHOLE_BLOCK) {
    gpu_aligned_barrier();
  } else if (size > 1 && !gpu_try_partial_barrier(size)) {
    gpu_warp_sync(region_lanes());
    if (gpu_lane() == 0 && size > gpu_warp_size())
      meet_other_warps(gpu_warps_for(size));
    gpu_warp_sync(region_lanes());
  }
}

#endif
