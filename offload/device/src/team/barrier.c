// The barrier for regions that the hardware has none for. The first lane of each warp reads the
// generation and then counts itself in; the last one resets the count and starts a generation.
#include "team/barrier.h"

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

NOINLINE void tomte_barrier_of(uint32_t size) {
  if (size == 1 || gpu_try_partial_barrier(size))
    return;
  gpu_warp_sync(lanes_of_region(size));
  if (gpu_lane() == 0 && size > gpu_warp_size())
    meet_other_warps(gpu_warps_for(size));
  gpu_warp_sync(lanes_of_region(size));
}
