// The hardware, in CUDA's words: a block of threads runs in warps (AMD's wavefronts, of 32 or 64
// lanes). Each vendor's header defines the same gpu_* functions, and nothing else in the runtime
// but printf knows the vendor.
//
// The lanes of an AMD warp run in lockstep: while some spin, the others stand still. No code here
// may therefore wait for a lane of its own warp, unless a gpu_warp_sync lies in between.
#ifndef TOMTE_DEVICE_GPU_H
#define TOMTE_DEVICE_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Code that must melt into the kernel, where the optimiser can fold the team's state away.
#define ALWAYS_INLINE __attribute__((always_inline))
#define INLINE static inline ALWAYS_INLINE
#define NOINLINE __attribute__((noinline))

// One copy for each block, with no initial value.
#define SHARED __attribute__((address_space(3)))
#define UNINITIALIZED __attribute__((loader_uninitialized))

enum { GPU_MAX_BLOCK_SIZE = 1024, GPU_MAX_WARP_SIZE = 64 };

// A bit for each lane of a warp.
typedef uint64_t lane_mask;

// Atomics are relaxed and ordered by the gpu_fence_* functions, since clang 19 has no other
// ordering for NVIDIA.
#define relaxed_load(at, scope) __scoped_atomic_load_n(at, __ATOMIC_RELAXED, scope)
#define relaxed_store(at, value, scope) __scoped_atomic_store_n(at, value, __ATOMIC_RELAXED, scope)
#define relaxed_add(at, value, scope) __scoped_atomic_fetch_add(at, value, __ATOMIC_RELAXED, scope)
#define relaxed_or(at, value, scope) __scoped_atomic_fetch_or(at, value, __ATOMIC_RELAXED, scope)
#define relaxed_and(at, value, scope) __scoped_atomic_fetch_and(at, value, __ATOMIC_RELAXED, scope)
#define relaxed_replace(at, expected, value, scope)                                                \
  __scoped_atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_RELAXED,                 \
                                     __ATOMIC_RELAXED, scope)
#define IN_BLOCK __MEMORY_SCOPE_WRKGRP
#define IN_DEVICE __MEMORY_SCOPE_DEVICE
#define IN_SYSTEM __MEMORY_SCOPE_SYSTEM

#ifdef __NVPTX__
#include "gpu/nvptx.h"
#else
#include "gpu/amdgcn.h"
#endif

INLINE uint32_t gpu_lane(void) { return gpu_thread() & (gpu_warp_size() - 1); }

INLINE uint32_t gpu_warps_for(uint32_t threads) {
  return (threads + gpu_warp_size() - 1) / gpu_warp_size();
}

INLINE lane_mask gpu_first_lanes(uint32_t count) {
  return count >= 64 ? ~(lane_mask)0 : ((lane_mask)1 << count) - 1;
}

INLINE uint64_t gpu_broadcast(lane_mask lanes, uint64_t value, uint32_t from_lane) {
  uint64_t high = gpu_shuffle(lanes, (uint32_t)(value >> 32), from_lane);
  return high << 32 | gpu_shuffle(lanes, (uint32_t)value, from_lane);
}

#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

#endif
