#include "team/record.h"

#include "base/heap.h"

// tomte_records_made goes from 0 to BEING_MADE, by the one thread that makes them, to their
// address.
enum { BEING_MADE = 1 };

NOINLINE struct team_records *tomte_records_make(void) {
  lane_mask lanes = gpu_active_lanes();
  uintptr_t made = 0;
  if (relaxed_replace(&tomte_records_made, &made, BEING_MADE, IN_BLOCK)) {
    size_t size = sizeof(struct team_records) + gpu_block_size() * sizeof(struct thread_record);
    void *memory = tomte_heap_require_zeroed(size);
    gpu_fence_block();
    relaxed_store(&tomte_records_made, (uintptr_t)memory, IN_BLOCK);
  }
  gpu_warp_sync(lanes);
  while ((made = relaxed_load(&tomte_records_made, IN_BLOCK)) == BEING_MADE)
    ;
  gpu_fence_block();
  return (struct team_records *)made; // NOLINT(performance-no-int-to-ptr)
}
