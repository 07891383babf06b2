// Reductions. The compiler passes a list of pointers to the thread's private copies, and functions
// that move and combine such lists.
//
// Clang runs `teams distribute parallel for` as one parallel region for every block's worth of
// iterations, each with a reduction of its own into the team's copy. In an SPMD kernel that copy is
// private to each thread as well. So the region's reduction is put off: every thread adds to its
// own copy, and the block combines them once, in the league's reduction.
#ifndef TOMTE_DEVICE_REDUCTION_H
#define TOMTE_DEVICE_REDUCTION_H

#include "team/team.h"

typedef struct launch_environment *launch_environment_pointer;
extern SHARED launch_environment_pointer tomte_launch;
extern SHARED uint32_t tomte_league_reduction_size;

// The size of the reductions that are put off, or 0.
extern SHARED uint32_t tomte_put_off_size;

// Fetches the list of the lane `distance` further up and combines it into this lane's if
// `selector` is even.
typedef void (*shuffle_function)(void *list, int16_t selector, int16_t distance, int16_t algorithm);
enum { COMBINE_IF_EVEN = 2 };

// Copies the list of each warp's first lane to the thread with that warp's number, with barriers.
typedef void (*gather_function)(void *list, int32_t warps);

// Unrolled, its lane tests are hoisted into registers, which costs kernels a quarter of their
// occupancy.
INLINE void reduce_lanes(void *list, shuffle_function shuffle, uint32_t lanes) {
#pragma nounroll
  for (uint32_t distance = 1; distance < lanes; distance *= 2)
    shuffle(list, (int16_t)(gpu_lane() + distance >= lanes), (int16_t)distance, COMBINE_IF_EVEN);
}

// Combines the lists of the first `count` threads into thread 0's. The whole region takes part.
INLINE void reduce_threads(void *list, shuffle_function shuffle, gather_function gather,
                           uint32_t count) {
  uint32_t warp_start = gpu_thread() - gpu_lane();
  if (count > warp_start)
    reduce_lanes(list, shuffle, MIN(count - warp_start, gpu_warp_size()));
  if (count <= gpu_warp_size())
    return;
  gather(list, (int32_t)gpu_warps_for(count));
  if (warp_start == 0)
    reduce_lanes(list, shuffle, gpu_warps_for(count));
}

#endif
