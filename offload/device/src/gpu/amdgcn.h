// AMD GPUs, with code objects v5 and v6. Include gpu/gpu.h, not this file.
#ifndef TOMTE_DEVICE_AMDGCN_H
#define TOMTE_DEVICE_AMDGCN_H

enum { GPU_LANES_IN_LOCKSTEP = true, GPU_HAS_LINK_STEP = false };

// The start of the hidden kernel arguments. Clang's builtins for them depend on ROCm's libraries.
struct hidden_arguments {
  uint32_t block_count[3];
  uint16_t block_size[3];
};

INLINE const __attribute__((address_space(4))) struct hidden_arguments *hidden_arguments(void) {
  return __builtin_amdgcn_implicitarg_ptr();
}

INLINE uint32_t gpu_thread(void) { return __builtin_amdgcn_workitem_id_x(); }
INLINE uint32_t gpu_thread_here(void) { return gpu_thread(); }
INLINE uint32_t gpu_block_size(void) { return hidden_arguments()->block_size[0]; }
INLINE uint32_t gpu_block(void) { return __builtin_amdgcn_workgroup_id_x(); }
INLINE uint32_t gpu_block_count(void) { return hidden_arguments()->block_count[0]; }

// Clang 18 has the intrinsic, but no builtin for it.
uint32_t amdgcn_wavefront_size(void) __asm__("llvm.amdgcn.wavefrontsize");
INLINE uint32_t gpu_warp_size(void) { return amdgcn_wavefront_size(); }

INLINE lane_mask gpu_active_lanes(void) { return __builtin_amdgcn_read_exec(); }

INLINE void gpu_warp_sync(lane_mask lanes) {
  (void)lanes;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

INLINE uint32_t gpu_shuffle(lane_mask lanes, uint32_t value, uint32_t from_lane) {
  (void)lanes;
  return __builtin_amdgcn_ds_bpermute((int)(from_lane * sizeof value), (int)value);
}

INLINE uint32_t gpu_shuffle_down(lane_mask lanes, uint32_t value, uint32_t distance) {
  return gpu_shuffle(lanes, value, (gpu_thread() + distance) & (gpu_warp_size() - 1));
}

INLINE void gpu_aligned_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

INLINE void gpu_unaligned_barrier(void) { gpu_aligned_barrier(); }

INLINE bool gpu_try_partial_barrier(uint32_t threads) {
  (void)threads;
  return false;
}

INLINE void gpu_fence_block(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
INLINE void gpu_fence_device(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
INLINE void gpu_fence_system(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

INLINE void gpu_pause(void) { __builtin_amdgcn_s_sleep(2); }

#if __has_builtin(__builtin_readsteadycounter)
INLINE uint64_t gpu_clock(void) { return __builtin_readsteadycounter(); }
#else
// The instruction depends on the GPU, which only the assembler knows.
INLINE uint64_t gpu_clock(void) {
  uint64_t ticks;
  __asm__ volatile(".if .amdgcn.gfx_generation_number >= 11\n"
                   "s_sendmsg_rtn_b64 %0, sendmsg(MSG_RTN_GET_REALTIME)\n"
                   ".else\n"
                   "s_memrealtime %0\n"
                   ".endif\n"
                   "s_waitcnt lgkmcnt(0)"
                   : "=s"(ticks));
  return ticks;
}
#endif

#define GPU_NOTE(comment, variable) ((void)0)
INLINE uint64_t gpu_exchangeable_index(uint64_t index, uint64_t total) { return index; }
INLINE uint64_t gpu_plain_stride(uint64_t stride) { return stride; }

// Indirect calls are taken to reach any function already.
INLINE void gpu_admit_spare_arguments(void) {}

// The stack grows up, so a caller's variable ends below this function's frame.
static inline NOINLINE size_t gpu_stack_variable_bound(const char *variable) {
  volatile char above = 0;
  if (!__builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)variable))
    return 0;
  return (uintptr_t)&above - (uintptr_t)variable;
}

#endif
