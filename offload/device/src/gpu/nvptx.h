// NVIDIA GPUs from sm_70 on. Include gpu/gpu.h, not this file.
#ifndef TOMTE_DEVICE_NVPTX_H
#define TOMTE_DEVICE_NVPTX_H

#include "device_abi.h"

enum { GPU_LANES_IN_LOCKSTEP = false, GPU_HAS_LINK_STEP = true };

INLINE uint32_t gpu_thread(void) { return __nvvm_read_ptx_sreg_tid_x(); }

// The same, but what is derived from it is not hoisted out of loops, where it would hold registers.
INLINE uint32_t gpu_thread_here(void) {
  uint32_t thread;
  __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  return thread;
}

#if __clang_major__ > 18
INLINE uint32_t gpu_block_size(void) { return __nvvm_read_ptx_sreg_ntid_x(); }
#else
// Later releases know the range, without which every loop keeps its code for a counter that wraps.
INLINE uint32_t gpu_block_size(void) {
  return ((__nvvm_read_ptx_sreg_ntid_x() - 1U) & (GPU_MAX_BLOCK_SIZE - 1)) + 1;
}
#endif
INLINE uint32_t gpu_block(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
INLINE uint32_t gpu_block_count(void) { return __nvvm_read_ptx_sreg_nctaid_x(); }
INLINE uint32_t gpu_warp_size(void) { return 32; }

// The lanes that are executing this call together.
#if __has_builtin(__nvvm_activemask)
INLINE lane_mask gpu_active_lanes(void) { return __nvvm_activemask(); }
#else
INLINE lane_mask gpu_active_lanes(void) {
  uint32_t lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}
#endif

INLINE void gpu_warp_sync(lane_mask lanes) { __nvvm_bar_warp_sync((uint32_t)lanes); }

INLINE uint32_t gpu_shuffle(lane_mask lanes, uint32_t value, uint32_t from_lane) {
  return __nvvm_shfl_sync_idx_i32((uint32_t)lanes, (int)value, (int)from_lane, 31);
}

INLINE uint32_t gpu_shuffle_down(lane_mask lanes, uint32_t value, uint32_t distance) {
  return __nvvm_shfl_sync_down_i32((uint32_t)lanes, (int)value, (int)distance, 31);
}

// Every live thread of the block must reach this very call.
INLINE void gpu_aligned_barrier(void) { __syncthreads(); }

// Every live thread of the block must reach some such call.
INLINE void gpu_unaligned_barrier(void) { __nvvm_barrier_sync(0); }

// A barrier among the first threads of the block. False if the hardware has none for that many.
INLINE bool gpu_try_partial_barrier(uint32_t threads) {
  if (threads % gpu_warp_size() != 0)
    return false;
  __nvvm_barrier_sync_cnt(1, threads);
  return true;
}

INLINE void gpu_fence_block(void) { __nvvm_membar_cta(); }
INLINE void gpu_fence_device(void) { __nvvm_membar_gl(); }
INLINE void gpu_fence_system(void) { __nvvm_membar_sys(); }

// Lets other warps have the issue slots and the memory system for a moment.
INLINE void gpu_pause(void) { __asm__ volatile("nanosleep.u32 64;"); }

INLINE uint64_t gpu_clock(void) {
  uint64_t nanoseconds;
  __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

// Leaves a comment in the PTX for the link step, if the 32-bit variable is used afterwards.
#define GPU_NOTE(comment, variable) __asm__("// " comment : "+r"(variable))

// Returns the thread's index among `total`, or one that the link step has given it in exchange. The
// instruction changes nothing, and shows the link step the three registers.
INLINE uint64_t gpu_exchangeable_index(uint64_t index, uint64_t total) {
  uint64_t result;
  __asm__("min.u64 %0, %1, %2; // " NOTE_INDEX_IN_LEAGUE : "=l"(result) : "l"(index), "l"(total));
  __builtin_assume(result < total);
  return result;
}

// Returns a loop's stride in a form that keeps LLVM from giving each of the loop's addresses a
// running register. Most threads have only one iteration, so that takes registers and saves
// nothing. LLVM leaves a loop alone if its stride holds a division that might be by zero, and ptxas
// then folds all of this away.
INLINE uint64_t gpu_plain_stride(uint64_t stride) {
  uint32_t zero, one;
  __asm__("mov.u32 %0, 0; mov.u32 %1, 1;" : "=r"(zero), "=r"(one));
  return stride + (uint64_t)(zero * (zero / one));
}

// Must never run. Code that could call it may call functions of 3 to 258 parameters through a type
// that has more.
void tomte_admit_spare_arguments(void);
INLINE void gpu_admit_spare_arguments(void) { tomte_admit_spare_arguments(); }

// An upper bound on the size of a caller's variable, or 0 if it is not on this thread's stack.
// The stack grows down from the end of the local window and holds at most 512 KiB.
static inline NOINLINE size_t gpu_stack_variable_bound(const char *variable) {
  if (!__nvvm_isspacep_local(variable))
    return 0;
  size_t bound = 1024;
  while (bound < (size_t)512 * 1024 && __nvvm_isspacep_local(variable + bound))
    bound *= 2;
  return bound;
}

#endif
