// A lock for the whole device in one word: 0 when free, else a mark that the holder chose.
#ifndef TOMTE_DEVICE_SPIN_LOCK_H
#define TOMTE_DEVICE_SPIN_LOCK_H

#include "gpu/gpu.h"

// Returns 0 on success, or else the holder's mark. The fence pairs with spin_lock_release's.
INLINE uint32_t spin_lock_try(uint32_t *lock, uint32_t mark) {
  uint32_t holder = relaxed_load(lock, IN_DEVICE);
  if (holder == 0 && relaxed_replace(lock, &holder, mark, IN_DEVICE))
    gpu_fence_device();
  return holder;
}

// The holder must not be in the caller's warp.
INLINE void spin_lock_acquire(uint32_t *lock) {
  while (spin_lock_try(lock, 1) != 0)
    gpu_pause();
}

INLINE void spin_lock_release(uint32_t *lock) {
  gpu_fence_device();
  relaxed_store(lock, 0, IN_DEVICE);
}

// Runs the following statement in one lane of the warp after another, which is how lanes in
// lockstep can all take one lock. The statement must not jump out.
#define ONE_LANE_AT_A_TIME                                                                         \
  for (lane_mask all_lanes = gpu_active_lanes(), lanes_left = all_lanes; lanes_left;               \
       lanes_left &= lanes_left - 1, gpu_warp_sync(all_lanes))                                     \
    if (gpu_lane() == (uint32_t)__builtin_ctzl(lanes_left))

#endif
