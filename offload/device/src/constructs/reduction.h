// Reductions. The compiler passes a list of pointers to the thread's private copies, and functions
// that move and combine such lists.
#ifndef TOMTE_DEVICE_REDUCTION_H
#define TOMTE_DEVICE_REDUCTION_H

#include "team/team.h"

typedef struct launch_environment *launch_environment_pointer;
extern SHARED launch_environment_pointer tomte_launch;
extern SHARED uint32_t tomte_slot_size; // 0 unless the kernel reduces over the league

// Fetches the list of the lane `distance` further up and combines it into this lane's if
// `selector` is even.
typedef void (*shuffle_function)(void *list, int16_t selector, int16_t distance, int16_t algorithm);
enum { COMBINE_IF_EVEN = 2 };

// Copies the list of each warp's first lane to the thread with that warp's number, with barriers.
typedef void (*gather_function)(void *list, int32_t warps);

// Up to so many bytes, the steps of a warp's reduction are worth writing out.
enum { SMALL_REDUCTION = 16 };

// `lanes_on` counts the lanes that have a list, from this one up.
INLINE void combine_lanes(void *list, shuffle_function shuffle, uint32_t distance,
                          int32_t lanes_on) {
  shuffle(list, (int16_t)((int32_t)distance >= lanes_on), (int16_t)distance, COMBINE_IF_EVEN);
}

// Combines the lists of a warp, which has at most `most` of them, into its first lane's.
INLINE void reduce_lanes(void *list, shuffle_function shuffle, int32_t lanes_on, uint32_t most) {
#pragma nounroll
  for (uint32_t distance = 1; distance < most; distance *= 2)
    combine_lanes(list, shuffle, distance, lanes_on);
}

// Combines the lists of the first `count` threads into thread 0's. The whole region takes part.
INLINE void reduce_threads(void *list, uint64_t size, shuffle_function shuffle,
                           gather_function gather, uint32_t count) {
  uint32_t thread = gpu_thread_here();
  int32_t lanes_on = (int32_t)(MIN(count, (thread | (gpu_warp_size() - 1)) + 1) - thread);
  if (size <= SMALL_REDUCTION) {
#pragma unroll
    for (uint32_t distance = 1; distance < GPU_MAX_WARP_SIZE; distance *= 2)
      if (distance < gpu_warp_size())
        combine_lanes(list, shuffle, distance, lanes_on);
  } else {
    GPU_NOTE(NOTE_REDUCES_ARRAY, lanes_on);
    reduce_lanes(list, shuffle, lanes_on, MIN(count, gpu_warp_size()));
  }
  if (count <= gpu_warp_size())
    return;
  uint32_t warps = gpu_warps_for(count);
  gather(list, (int32_t)warps);
  if (thread < gpu_warp_size())
    reduce_lanes(list, shuffle, (int32_t)(warps - thread), warps);
}

#endif
