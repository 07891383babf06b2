// The barrier of the outermost parallel region.
#ifndef TOMTE_DEVICE_BARRIER_H
#define TOMTE_DEVICE_BARRIER_H

#include "team/team.h"

extern SHARED uint32_t tomte_warps_arrived, tomte_barrier_generation;

// Among the first threads of the block.
void tomte_barrier_of(uint32_t size);

INLINE void region_barrier(void) {
  uint32_t size = tomte_region_size;
  if (size == WHOLE_BLOCK)
    gpu_aligned_barrier();
  else
    tomte_barrier_of(size);
}

#endif
